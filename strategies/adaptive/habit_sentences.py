"""The words for each habit that a reason can cite."""

from rps.rules.sentences import Template, templates
from strategies import citing
from strategies.adaptive.contexts import Context, Fact

YOU, YOU_2, ME, END = (Fact.YOURS, 1), (Fact.YOURS, 2), (Fact.MINE, 1), (Fact.OUTCOME, 1)
DRAW, WIN, LOSS = range(3)
SAME, BEATS, LOSES = range(3)

Forms = tuple[Template, ...]
"""For a count over all the rounds, and for one over the last so many times."""

STREAK = Template("I expected {expected}: you had thrown it {hits} times in a row.")

# By context, simplest first. A context that counts steps has a sentence for each step, and for
# each outcome if it looks at that. The others name throws, which are values.
SENTENCES: dict[Context, dict[tuple[int, ...], Forms]] = {
    Context(()): {
        (): templates(
            "I expected {expected}: you had thrown it {hits} times out of {seen}.",
            "I expected {expected}: you had thrown it {hits} of the last {seen} times.",
        ),
    },
    Context((), YOU): {
        (SAME,): templates(
            "I expected {expected}: you had repeated your throw {hits} times out of {seen}.",
            "I expected {expected}: you had repeated your throw {hits} of the last {seen} times.",
        ),
        (BEATS,): templates(
            "I expected {expected}: you had thrown what beats your own last throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: you had thrown what beats your own last throw "
            "{hits} of the last {seen} times.",
        ),
        (LOSES,): templates(
            "I expected {expected}: you had thrown what loses to your own last throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: you had thrown what loses to your own last throw "
            "{hits} of the last {seen} times.",
        ),
    },
    Context((YOU,)): {
        (): (
            citing.AFTER_YOUR_THROW,
            Template(
                "I expected {expected}: after your {yours} "
                "you had thrown {expected} {hits} of the last {seen} times."
            ),
        ),
    },
    Context((), ME): {
        (SAME,): templates(
            "I expected {expected}: you had copied my last throw {hits} times out of {seen}.",
            "I expected {expected}: you had copied my last throw {hits} of the last {seen} times.",
        ),
        (BEATS,): templates(
            "I expected {expected}: you had thrown what beats my last throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: you had thrown what beats my last throw "
            "{hits} of the last {seen} times.",
        ),
        (LOSES,): templates(
            "I expected {expected}: you had thrown what loses to my last throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: you had thrown what loses to my last throw "
            "{hits} of the last {seen} times.",
        ),
    },
    Context((END,), YOU): {
        (WIN, SAME): templates(
            "I expected {expected}: after a win you had repeated {hits} times out of {seen}.",
            "I expected {expected}: after a win you had repeated {hits} of the last {seen} times.",
        ),
        (WIN, BEATS): templates(
            "I expected {expected}: after a win you had thrown what beats your own throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: after a win you had thrown what beats your own throw "
            "{hits} of the last {seen} times.",
        ),
        (WIN, LOSES): templates(
            "I expected {expected}: after a win you had copied my throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: after a win you had copied my throw "
            "{hits} of the last {seen} times.",
        ),
        (LOSS, SAME): templates(
            "I expected {expected}: after a loss you had repeated {hits} times out of {seen}.",
            "I expected {expected}: after a loss you had repeated {hits} of the last {seen} times.",
        ),
        (LOSS, BEATS): templates(
            "I expected {expected}: after a loss you had copied my throw "
            "{hits} times out of {seen}.",
            "I expected {expected}: after a loss you had copied my throw "
            "{hits} of the last {seen} times.",
        ),
        (LOSS, LOSES): templates(
            "I expected {expected}: after a loss you had thrown what would have won "
            "{hits} times out of {seen}.",
            "I expected {expected}: after a loss you had thrown what would have won "
            "{hits} of the last {seen} times.",
        ),
        (DRAW, SAME): templates(
            "I expected {expected}: after a draw you had repeated {hits} times out of {seen}.",
            "I expected {expected}: after a draw you had repeated {hits} of the last {seen} times.",
        ),
        (DRAW, BEATS): templates(
            "I expected {expected}: after a draw you had thrown what would have won "
            "{hits} times out of {seen}.",
            "I expected {expected}: after a draw you had thrown what would have won "
            "{hits} of the last {seen} times.",
        ),
        (DRAW, LOSES): templates(
            "I expected {expected}: after a draw you had thrown what would have lost "
            "{hits} times out of {seen}.",
            "I expected {expected}: after a draw you had thrown what would have lost "
            "{hits} of the last {seen} times.",
        ),
    },
    Context((ME,)): {
        (): (
            citing.AFTER_MY_THROW,
            Template(
                "I expected {expected}: after my {mine} you had thrown {expected} "
                "{hits} of the last {seen} times."
            ),
        ),
    },
    Context((YOU_2, YOU)): {
        (): (
            citing.AFTER_TWO_THROWS,
            Template(
                "I expected {expected}: after your {earlier} and then {yours}, "
                "you had thrown {expected} {hits} of the last {seen} times."
            ),
        ),
    },
    Context((END, YOU)): {
        (): (
            citing.AFTER_A_ROUND,
            Template(
                "I expected {expected}: after your {yours} met my {mine} you had thrown {expected} "
                "{hits} of the last {seen} times."
            ),
        ),
    },
}
