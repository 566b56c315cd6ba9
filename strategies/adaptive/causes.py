"""Finds what drove a forecast.

The nets have no biases, so the lead of the expected throw is exactly the sum of each input times
the lead's slope along it. A blend passes its part on to the experts who voted for that throw.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np
from numpy.typing import NDArray

from strategies.adaptive.contexts import HABITS, MIRRORS, Context, Fact
from strategies.adaptive.evidence import (
    BLENDS,
    COUNTED,
    EXPERT_OF_INPUT,
    EXPERTS,
    INPUTS,
    LAGGED,
    RUNS,
)
from strategies.adaptive.model import Model

_MINOR = 0.3
"""A cause with less than this share of the strongest one's push is not worth citing."""


@dataclass(frozen=True, slots=True)
class Habit:
    index: int
    """In `HABITS`."""


@dataclass(frozen=True, slots=True)
class Run:
    tape: int


class Hunch(Enum):
    """A cause that has no count to show."""

    PEOPLE = auto()
    MY_PATTERN = auto()
    CHANGE = auto()
    RHYTHM = auto()
    MIXED = auto()


Cause = Habit | Run | Hunch


def causes(model: Model) -> Iterator[Cause]:
    """The main causes of `model.expected`, strongest first."""
    evidence, weights, expected = model.evidence, model.weights, model.expected
    inputs, share = evidence.inputs, model.share
    gates = np.sign(model.active) * _LEAD[expected]
    slopes = (gates[::2] * weights.people.output).dot(weights.people.hidden.T)
    general = share * float(np.vdot(slopes, inputs * _IS_GENERAL))
    outputs = model.output * np.array(((share,), (1 - share,)), np.float32)
    slopes = (gates.reshape(3, -1) * outputs.ravel()).dot(weights.hidden.T)
    parts = _EVERY_THROW.dot(slopes * inputs)
    if 2 * general >= parts.dot(_EVERY_INPUT):
        yield Hunch.PEOPLE
        return
    backing = evidence.trust * evidence.votes.take(_TURNS[expected], 0).ravel()
    passed_on = (parts[:BLENDS] / (backing.dot(_EVERY_VOTE) + _TINY)).dot(backing)
    pushes = np.bincount(_OWNER, np.concatenate((parts[BLENDS:], passed_on)))
    order = pushes.argsort()[::-1]
    least = max(0, _MINOR * pushes[order[0]])
    for index in order:
        if pushes[index] <= least:
            return
        yield _CAUSES[index]


def _owners() -> tuple[list[Cause], NDArray[np.intp]]:
    """The causes; and by turn and expert, the place of its cause among them."""
    found: list[Cause] = [Habit(index) for index in range(len(HABITS))]
    owners = np.zeros((3, EXPERTS), np.intp)

    def add(cause: Cause) -> int:
        found.append(cause)
        return len(found) - 1

    for index, habit in enumerate(HABITS):
        owners[:, COUNTED[:, index]] = index
        if habit.terms:
            owners[1:, COUNTED[:, index]] = add(Hunch.CHANGE)
    for index in range(len(MIRRORS)):
        owners[:, COUNTED[:, len(HABITS) + index]] = add(Hunch.MY_PATTERN)
    for tape in range(3):
        owners[:, RUNS[0, tape]] = add(Hunch.CHANGE)
        owners[0, RUNS[0, tape]] = add(Run(tape))
        owners[:, RUNS[1, tape]] = add(Hunch.MY_PATTERN)
    for side, hunch, experts in zip(
        (Fact.YOURS, Fact.MINE), (Hunch.RHYTHM, Hunch.MY_PATTERN), LAGGED, strict=True
    ):
        for ago, expert in enumerate(experts, 1):
            step = Context((), (side, ago))
            owners[:, expert] = HABITS.index(step) if step in HABITS else add(hunch)
    return [*found, Hunch.MIXED], owners


_CAUSES, _OWNERS = _owners()
_MOODS = [_CAUSES.index(Hunch.MIXED)] * (INPUTS - BLENDS - len(EXPERT_OF_INPUT) - 3)
_OWNER = np.concatenate(
    [_OWNERS[0, EXPERT_OF_INPUT], _MOODS, [HABITS.index(Context(()))] * 3, _OWNERS.ravel()]
)
"""The cause behind each input after the blends, and then behind each vote."""
_LEAD = np.repeat(np.eye(3, dtype=np.float32) - np.float32(1 / 3), 2, axis=1)[:, :, None]
_TURNS = (np.arange(3)[:, None] - np.arange(3)) % 3
_EVERY_THROW, _EVERY_INPUT, _EVERY_VOTE = (np.ones(n, np.float32) for n in (3, INPUTS, 3 * EXPERTS))
_TINY = np.array(1e-9, np.float32)
# The last throws and the score say where the game stands. Counts and runs say who is playing.
_IS_GENERAL = np.ones((3, INPUTS), np.float32)
_IS_GENERAL[:, :BLENDS] = 0
_IS_GENERAL[:, BLENDS : BLENDS + len(EXPERT_OF_INPUT)] = np.isin(EXPERT_OF_INPUT, LAGGED)
