"""What a player's rounds give away, and which rounds are looked at."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise

from rps.rules.read.patterns import Pattern
from rps.rules.read.progress import Change

OFFERED_AT = 20
"""The round after which a read is worth offering."""
HABIT_FROM = 10
BAND_FROM = 50
STRETCH_STEP = 200

# The mean log loss that parts the easiest and the hardest third of people, over their first so many
# rounds. From `python -m benchmarks.read --held-out` on the 128 people whom Brockbank and Vul
# (2024) recorded against learning bots.
_THIRDS = {
    50: (0.996, 1.053),
    100: (0.948, 1.030),
    200: (0.899, 0.995),
    290: (0.890, 0.977),
}


class Band(Enum):
    """How hard a player is to read, beside the recorded people."""

    EASY = auto()
    MIDDLE = auto()
    HARD = auto()


@dataclass(frozen=True, slots=True)
class Read:
    rounds: int
    """All that the player has played."""
    first_round: int
    """Of those that the tells come from, counted from 1: the stretch, or less after a change."""
    throws: str
    """Theirs from `first_round` on, a letter each."""
    readable: bool
    tells: tuple[Pattern, ...]
    habit: Pattern | None
    """The strongest: the first tell if there is one. None if no habit is worth naming."""
    band: Band | None
    """None after a change, too: it would mix the player as they were and as they are."""
    changes: tuple[Change, ...] = ()
    """What the latest rounds show beyond chance. A tell that has grown is `habit`."""


@dataclass(frozen=True, slots=True)
class Tell:
    """A tell that is shown outside the read, with the rounds that it was counted in."""

    pattern: Pattern
    first_round: int
    last_round: int


def stretch_of(rounds: int) -> int:
    """The number of the stretch that is read. It starts after that many times STRETCH_STEP rounds.

    Its start stays put while it grows to two steps, and then jumps by one. A window that slid with
    each round would be a new bet each time, and luck would win one of them in the end.
    """
    return max(0, (rounds - 1) // STRETCH_STEP - 1)


def band_of(log_loss: float, rounds: int, *, readable: bool) -> Band | None:
    """`log_loss` is summed over a stretch of `rounds`. Nobody is easy who may be random."""
    if rounds < BAND_FROM:
        return None
    easy, hard = _thirds_over(rounds)
    if log_loss / rounds > hard:
        return Band.HARD
    return Band.EASY if readable and log_loss / rounds < easy else Band.MIDDLE


def _thirds_over(rounds: int) -> tuple[float, ...]:
    for fewer, more in pairwise(_THIRDS):
        if rounds <= more:
            part = (rounds - fewer) / (more - fewer)
            ends = zip(_THIRDS[fewer], _THIRDS[more], strict=True)
            return tuple(start + part * (end - start) for start, end in ends)
    return _THIRDS[max(_THIRDS)]
