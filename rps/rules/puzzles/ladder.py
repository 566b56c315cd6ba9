"""The ladder's opponents, from the bottom up."""

from dataclasses import dataclass, field

from rps.rules.puzzles.scripts import codes
from rps.rules.sentences import Sentence, say

STREAK_TO_PASS = 8
"""Wins in a row that pass a fixed rung at once: whoever gets them has found the rule."""


@dataclass(frozen=True, slots=True)
class LearningOpponent:
    """An opponent that studies the attempt. Its rung is a match."""

    spec: str
    hint: Sentence
    explanation: Sentence


@dataclass(frozen=True, slots=True)
class Rung:
    title: Sentence
    pass_mark: int
    """The wins that pass it. Against a fixed rule, random throws pass under 1 time in 20."""
    rounds: int
    rules: tuple[str, ...] = field(default=(), repr=False)
    """Each attempt draws one."""
    learner: LearningOpponent | None = None


# Stored progress counts these, so a new rung goes on top.
RUNGS = (
    Rung(say("The Statue"), 8, 12, codes("loop", "R, P, S")),
    Rung(say("The Dancer"), 11, 20, codes("loop", "RP, PS, SR, RPS, RSP")),
    Rung(say("The Shadow"), 15, 30, codes("answer 1", "RPS, PSR")),
    Rung(
        say("The Drummer"),
        15,
        30,
        codes("loop", "RRPPSS, RRSSPP, RRPPS, PPSSR, SSRRP, RRSSP, SSPPR, PPRRS"),
    ),
    Rung(say("The Hothead"), 19, 40, codes("react", "0 1 0, 0 1 1, 0 2 0, 0 2 2, 2 1 1, 2 2 1")),
    Rung(
        say("The Twins"),
        23,  # higher, because one throw, repeated, can win half of the rounds
        40,
        codes("alternate", "R copy, P copy, S copy, R beat, P beat, S beat"),
    ),
    Rung(say("The Elephant"), 19, 40, codes("answer 2", "RPS, PSR, PSS, PPR, RSR")),
    Rung(
        say("Habit Counter"),
        10,
        40,
        learner=LearningOpponent(
            "markov:n=2",
            say("I expect what you usually throw after your last throw. Beat my answer to that."),
            say("I count what you throw after each of your throws, and beat the commonest."),
        ),
    ),
    Rung(
        say("Pattern Hunter"),
        10,
        40,
        learner=LearningOpponent(
            "multi-sequence",
            say("When a round comes up again, I expect you to go on as you did before. Do not."),
            say("I look for runs of rounds that came up before, and beat what you threw next."),
        ),
    ),
    Rung(
        say("Mind Reader"),
        10,
        40,
        learner=LearningOpponent(
            "adaptive",
            say("I expect your first impulse. Think of a throw, then play what loses to it."),
            say("I start from how people play, and learn your habits within a few rounds."),
        ),
    ),
)
