"""Throws, rounds and who won."""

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
