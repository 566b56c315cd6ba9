"""The situations in which throws are counted, and where each count lives in one flat table.

A round is the code `3 * the player's throw + the bot's`. A state is the last three codes as the
digits of a number, newest last, with `UNPLAYED` for a round before the first.
"""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

UNPLAYED = 9
STATES = 1000
FIRST_STATE = 999


class Fact(Enum):
    """Something with three values that is known of a finished round."""

    YOURS = auto()
    MINE = auto()
    OUTCOME = auto()
    """For the player: 0 is a draw, 1 a win and 2 a loss."""
    YOUR_STEP = auto()
    """From the throw before: 0 repeats it, 1 beats it and 2 loses to it."""
    MY_STEP = auto()


Term = tuple[Fact, int]
"""A fact, and how many rounds ago."""


@dataclass(frozen=True, slots=True)
class Context:
    """Counts the next throw for each value of `terms`; with an `origin`, as a step from that."""

    terms: tuple[Term, ...]
    origin: Term | None = None


def value(term: Term, state: int) -> int:
    """`term` must not reach back before the first round."""
    return int(_VALUES[term][state])


def next_state(state: int, code: int) -> int:
    return state % 100 * 10 + code


def _values() -> dict[Term, NDArray[np.int64]]:
    """Each term in each state, or -1 where it is unknown."""
    codes = {ago: np.arange(STATES) // 10 ** (ago - 1) % 10 for ago in (1, 2, 3)}
    found: dict[Term, NDArray[np.int64]] = {}
    for ago, code in codes.items():
        yours, mine = np.divmod(code, 3)
        facts = {Fact.YOURS: yours, Fact.MINE: mine, Fact.OUTCOME: (yours - mine) % 3}
        found |= {(fact, ago): np.where(code == UNPLAYED, -1, v) for fact, v in facts.items()}
    for step, side in ((Fact.YOUR_STEP, Fact.YOURS), (Fact.MY_STEP, Fact.MINE)):
        for ago in (1, 2):
            new, old = found[side, ago], found[side, ago + 1]
            found[step, ago] = np.where(old < 0, -1, (new - old) % 3)
    return found


def _cells(context: Context) -> NDArray[np.int64]:
    """For each state and next throw, its count's place in the context's part of the table.

    Places start at 1, and 0 means that the game is too short for this context.
    """
    row, known = np.zeros(STATES, np.int64), np.ones(STATES, bool)
    for term in context.terms:
        row = 3 * row + _VALUES[term]
        known &= _VALUES[term] >= 0
    origin = _VALUES[context.origin] if context.origin else np.zeros(STATES, np.int64)
    cells = 1 + 3 * row[:, None] + (np.arange(3) - origin[:, None]) % 3
    return np.where((known & (origin >= 0))[:, None], cells, 0)


_VALUES = _values()
_YOU, _YOU_2, _YOU_3 = ((Fact.YOURS, ago) for ago in (1, 2, 3))
_ME, _ME_2, _ME_3 = ((Fact.MINE, ago) for ago in (1, 2, 3))
_MY_STEP = Fact.MY_STEP, 1
_END, _END_2 = ((Fact.OUTCOME, ago) for ago in (1, 2))
_STEP, _STEP_2 = ((Fact.YOUR_STEP, ago) for ago in (1, 2))

HABITS = (
    Context(()),
    Context((), _YOU),
    Context((), _ME),
    Context((), _YOU_2),
    Context((), _ME_2),
    Context((_YOU,)),
    Context((_ME,)),
    Context((_END,)),
    Context((_END, _YOU)),
    Context((_YOU_2, _YOU)),
    Context((_ME_2, _ME)),
    Context((_YOU_3, _YOU_2, _YOU)),
    Context((_END,), _YOU),
    Context((_STEP,), _YOU),
    Context((_END, _STEP), _YOU),
    Context((_END_2, _END), _YOU),
    Context((_STEP_2, _STEP), _YOU),
    Context((_END_2, _END, _STEP), _YOU),
    Context((_MY_STEP,), _ME),
)
"""These count the player's throws."""

MIRRORS = (
    Context(()),
    Context((), _ME),
    Context((_ME,)),
    Context((_YOU,)),
    Context((_END, _YOU)),
    Context((_ME_2, _ME)),
    Context((_YOU_2, _YOU)),
    Context((_ME_3, _ME_2, _ME)),
    Context((_END_2, _YOU_2, _END, _YOU)),
    Context((_END,), _ME),
    Context((_MY_STEP,), _ME),
)
"""These count the bot's throws, as a player who tries to read it would."""

CELLS = np.stack([_cells(context) for context in HABITS + MIRRORS]).astype(np.uint8)
"""By context, state and next throw."""

_SIZES = CELLS.max(axis=(1, 2)).astype(np.int16)
TABLE_SIZE = 1 + int(_SIZES.sum())
_STARTS = (np.cumsum(_SIZES) - _SIZES).astype(np.int16)
PLACES = np.where(CELLS, CELLS + _STARTS[:, None, None], 0).transpose(1, 2, 0).copy()
"""In the whole table, by state, next throw and context. Place 0 must always hold no count."""
