"""Throws, rounds, who won, and what a strategy answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    WIN = "win"
    LOSS = "loss"
    DRAW = "draw"

    @property
    def payoff(self) -> int:
        """+1, -1 or 0."""
        return _PAYOFFS[self]


class Throw(StrEnum):
    ROCK = "rock"
    PAPER = "paper"
    SCISSORS = "scissors"

    @staticmethod
    def parse(text: str) -> "Throw":
        """Reads a name or its first letter, in any case. Raises ValueError otherwise."""
        try:
            return _SPELLINGS[text.strip().lower()]
        except KeyError:
            raise ValueError(f"{text[:20]!r} is not rock, paper or scissors") from None

    @property
    def letter(self) -> str:
        """R, P or S."""
        return _LETTERS[self]

    @property
    def number(self) -> int:
        """0 for rock, 1 for paper and 2 for scissors. Each beats the one before it, modulo 3."""
        return _NUMBERS[self]

    @property
    def counter(self) -> "Throw":
        """The throw that beats this one."""
        return THROWS[(_NUMBERS[self] + 1) % 3]

    def against(self, other: "Throw") -> Outcome:
        """The outcome for whoever threw this."""
        return _BY_LEAD[(_NUMBERS[self] - _NUMBERS[other]) % 3]


THROWS = (Throw.ROCK, Throw.PAPER, Throw.SCISSORS)
BY_LETTER = dict(zip("RPS", THROWS, strict=True))

_LETTERS = {throw: letter for letter, throw in BY_LETTER.items()}
_NUMBERS = {throw: number for number, throw in enumerate(THROWS)}
_SPELLINGS = {text: throw for throw in THROWS for text in (throw.value, throw.value[0])}
_BY_LEAD = (Outcome.DRAW, Outcome.WIN, Outcome.LOSS)
_PAYOFFS = {Outcome.WIN: 1, Outcome.LOSS: -1, Outcome.DRAW: 0}


@dataclass(frozen=True, slots=True)
class Round:
    """A finished round, as one side saw it."""

    own: Throw
    opponent: Throw

    @property
    def outcome(self) -> Outcome:
        """The outcome for `own`."""
        return self.own.against(self.opponent)


@dataclass(frozen=True, slots=True)
class Decision:
    """A throw and why it was chosen."""

    throw: Throw
    predicted: Throw | None = None
    """The throw that the strategy expects from the other side; None when it is guessing."""
    reason: str = ""
    """One plain sentence for the player, who reads it after the reveal."""
    forecast: Mapping[Throw, float] | None = None
    """The chance of each of the other side's throws: a dict from each Throw to a float.

    They add up to 1, as in `{Throw.ROCK: 0.5, Throw.PAPER: 0.3, Throw.SCISSORS: 0.2}`.
    """
