"""What people in general do, for a reason to quote. No throw depends on it.

The figures are from games recorded by Erik Brockbank and Edward Vul (2024), Cognitive Psychology
151, 101654 (CC0). `python -m benchmarks.reasons people vs_learning_bots.csv` prints the table.
A share is in it only if it is at least 36% and its 95% interval lies above a third.
"""

from collections.abc import Iterator
from functools import cache

from rps import THROWS, Outcome, Throw
from rps.rules.sentences import Sentence, Template, Value

STEPS = ("repeat", "beats", "loses")
"""From a throw to the same one, to what beats it, and to what loses to it."""

SHARES = {
    ("P", "S"): 0.390,
    ("PP", "P"): 0.434,
    ("PR", "S"): 0.415,
    ("PS", "R"): 0.388,
    ("R", "P"): 0.358,
    ("RP", "S"): 0.504,
    ("RR", "R"): 0.449,
    ("RS", "P"): 0.513,
    ("S", "P"): 0.387,
    ("SP", "R"): 0.420,
    ("SR", "P"): 0.471,
    ("SS", "S"): 0.480,
    ("loss", "beats"): 0.364,
    ("loss", "loses"): 0.397,
    ("start", "P"): 0.438,
    ("win", "repeat"): 0.387,
}
"""By situation and move, where that is above chance. Letters are the person's own throws."""

_AT_THE_START = Template(
    "I expected {expected}. In the first round, {people} people in 10 throw {expected}."
)
_AFTER_AN_OUTCOME = {
    (Outcome.WIN, "repeat"): Template(
        "I expected {expected}. After a win, {people} people in 10 repeat their throw."
    ),
    (Outcome.LOSS, "beats"): Template(
        "I expected {expected}. After a loss, {people} people in 10 copy the throw that beat them."
    ),
    (Outcome.LOSS, "loses"): Template(
        "I expected {expected}. "
        "After a loss, {people} people in 10 switch to the throw that would have won."
    ),
}
_AFTER_A_THROW = Template(
    "I expected {expected}. After throwing {last}, {people} people in 10 move to {expected}."
)
_AFTER_A_REPEAT = Template(
    "I expected {expected}. After throwing {last} twice, {people} people in 10 throw it again."
)
_AFTER_TWO_THROWS = Template(
    "I expected {expected}. "
    "After throwing {earlier} then {last}, {people} people in 10 move to {expected}."
)

_Candidate = tuple[tuple[str, str], Template | None, dict[str, Value]]


@cache
def tendency(last_two_rounds: bytes, expected: Throw) -> Sentence | None:
    """The simplest of the strongest tendencies that point at `expected` now, if any does.

    The rounds are codes, as in `contexts`. A new game has fewer.
    """
    best, most = None, 0
    for key, template, values in _candidates(last_two_rounds, expected):
        people = round(10 * SHARES.get(key, 0))
        if template and people > most:
            best, most = template(expected=expected, people=people, **values), people
    return best


def _candidates(rounds: bytes, expected: Throw) -> Iterator[_Candidate]:
    """Each way to describe a move to `expected` now, simplest first."""
    if not rounds:
        yield ("start", expected.letter), _AT_THE_START, {}
        return
    last, mine = (THROWS[number] for number in divmod(rounds[-1], 3))
    move = last.against(mine), STEPS[(expected.number - last.number) % 3]
    yield move, _AFTER_AN_OUTCOME.get(move), {}
    yield (last.letter, expected.letter), _AFTER_A_THROW, {"last": last}
    if len(rounds) > 1:
        earlier = THROWS[rounds[-2] // 3]
        key = earlier.letter + last.letter, expected.letter
        if earlier is last is expected:
            yield key, _AFTER_A_REPEAT, {"last": last}
        else:
            yield key, _AFTER_TWO_THROWS, {"earlier": earlier, "last": last}
