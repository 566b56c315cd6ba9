"""Finds today's words for a reason that an earlier release sealed.

A seal stores its reason's English template, which is the key to its translations. So whoever
rewords a released reason adds a row here, or players would read their next one in English.
"""

_OLD_AND_NEW = (
    ("win you had moved to what beats your", "win you had thrown what beats your own"),
    ("win you had moved to what loses to your", "win you had copied my"),
    ("loss you had moved to what beats your", "loss you had copied my"),
    ("loss you had moved to what loses to your throw", "loss you had thrown what would have won"),
    ("draw you had moved to what beats your throw", "draw you had thrown what would have won"),
    ("draw you had moved to what loses to your throw", "draw you had thrown what would have lost"),
    ("moved to what beats your last", "thrown what beats your own last"),
    ("moved to what loses to your last", "thrown what loses to your own last"),
    ("move to what beats their throw", "copy the throw that beat them"),
    ("move to what loses to their throw", "switch to the throw that would have won"),
    ("after your {earlier} then {yours} you", "after your {earlier} and then {yours}, you"),
)


def current_template(template: str) -> str:
    for old, new in _OLD_AND_NEW:
        template = template.replace(old, new)
    return template
