"""Finds what drove a forecast.

The net has no biases, so the lead of the expected throw is exactly the sum of each input times the
lead's slope along it. A blend passes its part on to the experts who voted for that throw.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from strategies.adaptive.contexts import HABITS, MIRRORS, Context, Fact
from strategies.adaptive.evidence import (
    BLENDS,
    COUNTED,
    EXPERT_OF_INPUT,
    EXPERTS,
    INPUTS,
    LAGGED,
    RUNS,
    Floats,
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


Cause = Habit | Run | Hunch


def causes(model: Model) -> Iterator[Cause]:
    """The main causes of `model.expected`, strongest first."""
    evidence, weights, expected = model.evidence, model.weights, model.expected
    parts = evidence.inputs.T.dot(np.sign(model.active) * _LEAD[expected])
    parts *= weights.hidden
    general = parts.dot(weights.output)
    personal = parts.dot(model.personal) + general * _IS_LEARNT
    if general.dot(_IS_GENERAL) >= personal.dot(_EVERY_INPUT):
        yield Hunch.PEOPLE
        return
    backing = evidence.trust.reshape(BLENDS, -1) * evidence.votes.take(_TURNS[expected], 0).ravel()
    passed_on = (personal[:BLENDS] / (backing.dot(_EVERY_VOTE) + _TINY)).dot(backing)
    pushes = _OF_INPUT.dot(personal) + np.bincount(_OF_VOTE, passed_on, len(_CAUSES))
    order = pushes.argsort()[::-1]
    least = max(0, _MINOR * pushes[order[0]])
    for index in order:
        if pushes[index] <= least:
            return
        yield _CAUSES[index]


def _owners() -> tuple[list[Cause], list[list[int]]]:
    """The causes; and by turn and expert, the place of its cause among them."""
    found: list[Cause] = [Habit(index) for index in range(len(HABITS))]
    owners = np.zeros((3, EXPERTS), int)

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
        owners[:, RUNS[0, tape]] = add(Run(tape)), *[add(Hunch.CHANGE)] * 2
        owners[:, RUNS[1, tape]] = add(Hunch.MY_PATTERN)
    for side, hunch, experts in zip(
        (Fact.YOURS, Fact.MINE), (Hunch.RHYTHM, Hunch.MY_PATTERN), LAGGED, strict=True
    ):
        for ago, expert in enumerate(experts, 1):
            step = Context((), (side, ago))
            owners[:, expert] = HABITS.index(step) if step in HABITS else add(hunch)
    return found, owners.tolist()


def _inputs_by_cause() -> Floats:
    table = np.zeros((len(_CAUSES), INPUTS), np.float32)
    table[_OF_VOTE[EXPERT_OF_INPUT], BLENDS + np.arange(len(EXPERT_OF_INPUT))] = 1
    table[HABITS.index(Context(())), -3:] = 1
    return table


_CAUSES, _OWNERS = _owners()
_OF_VOTE = np.array(_OWNERS).ravel()
_OF_INPUT = _inputs_by_cause()
_LEAD = (np.eye(3, dtype=np.float32) - np.float32(1 / 3))[:, :, None]
_TURNS = (np.arange(3)[:, None] - np.arange(3)) % 3
_EVERY_INPUT, _EVERY_VOTE = np.ones(INPUTS, np.float32), np.ones(3 * EXPERTS, np.float32)
_TINY = np.array(1e-9, np.float32)
# The last throws and the score say where the game stands. Counts and runs say who is playing.
_IS_LEARNT = np.zeros(INPUTS, np.float32)
_IS_LEARNT[:BLENDS] = 1
_IS_LEARNT[BLENDS : BLENDS + len(EXPERT_OF_INPUT)] = ~np.isin(EXPERT_OF_INPUT, LAGGED)
_IS_GENERAL = 1 - _IS_LEARNT
