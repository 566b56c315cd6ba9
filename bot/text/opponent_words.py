"""How each opponent is presented to players."""

from typing import NamedTuple

from rps.rules.sentences import Sentence, say
from rps.services.opponents import DEFAULT_WORD, Opponents, name_of, normal_name

from .language import phrase, translate


class OpponentProfile(NamedTuple):
    """A built-in opponent's name and description, and the figures that rate its difficulty."""

    label: Sentence
    line: Sentence
    edge: float
    """Its lead a round over recorded people's first 50, as docs/authors/results.md gives it."""
    live_edge: float
    """The same against a script that beats its last throw. Recordings cannot punish a habit."""


PROFILES = {
    "adaptive": OpponentProfile(
        say("Mind Reader"),
        say("Knows how people play, and learns you within a few rounds."),
        0.257,
        0.921,
    ),
    "markov": OpponentProfile(
        say("Habit Counter"),
        say("Counts what you throw after your own last throws."),
        0.119,
        0.088,
    ),
    "multi-sequence": OpponentProfile(
        say("Pattern Hunter"),
        say("Looks for short and long patterns in our rounds."),
        0.117,
        0.834,
    ),
    "sequence": OpponentProfile(
        say("Historian"),
        say("Looks for the same situation in our earlier rounds."),
        0.089,
        0.743,
    ),
    "easy": OpponentProfile(
        say("Rookie"),
        say("Has a favourite throw, and changes it now and then."),
        0.001,
        -0.46,
    ),
    "random": OpponentProfile(
        say("Dice"), say("Throws at random and learns nothing."), 0.0, -0.025
    ),
}
_HARD_FROM, _LUCK_WITHIN, _EASY_UP_TO = 0.2, 0.03, -0.2


def label_of(spec: str) -> str:
    """The name that players see. A plug-in goes by its own."""
    profile = PROFILES.get(name_of(spec))
    return translate(profile.label) if profile else name_of(spec)


def line_of(opponents: Opponents, name: str) -> str:
    profile = PROFILES.get(name)
    return translate(profile.line) if profile else opponents.summaries().get(name, "")


def difficulty_of(name: str) -> str:
    if (profile := PROFILES.get(name)) is None:
        return phrase("unrated")
    if profile.edge <= -_LUCK_WITHIN or profile.live_edge <= _EASY_UP_TO:
        return phrase("easy")
    if profile.edge < _LUCK_WITHIN:
        return phrase("pure luck")
    return phrase("hard") if profile.edge >= _HARD_FROM else phrase("medium")


def title_of(name: str) -> str:
    """The label and the difficulty, as a menu lists them."""
    return f"{label_of(name)} ({difficulty_of(name)})"


def default_label() -> str:
    return phrase("The default opponent")


def name_for(opponents: Opponents, typed: str | None) -> str | None:
    """The name of whatever a screen calls an opponent. Raises Refused with the labels on offer."""
    wanted, names = normal_name((typed or "")[:200]), opponents.summaries()
    if wanted in names:
        return typed
    for name in names:
        english = [PROFILES[name].label] if name in PROFILES else []
        if wanted in map(normal_name, [*english, label_of(name), title_of(name)]):
            return name
    if wanted == normal_name(default_label()):
        return DEFAULT_WORD
    opponents.read(typed, lambda name: default_label() if name == DEFAULT_WORD else label_of(name))
    return typed


def gives_reasons(spec: str) -> bool:
    """Whether it says what it expected of each throw. A plug-in need not."""
    profile = PROFILES.get(name_of(spec))
    return profile is not None and profile.edge >= _LUCK_WITHIN
