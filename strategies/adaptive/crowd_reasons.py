"""The figure of the crowd's that a reason quotes."""

import math
from collections.abc import Iterator

from rps import Crowd, Throw
from rps.rules.crowds import FIRST_ROUNDS
from rps.rules.sentences import Sentence, Template, Value
from rps.rules.throws import BY_LETTER
from strategies.adaptive.crowd import SITUATIONS

# With less than this, in the whole crowd and in the situation, the crowd backs no throw.
_FEWEST_PLAYERS = 5
_FEWEST_SEEN = 10
_FEWEST_QUOTED = 10
"""Players behind a figure. This, and rounding to tenths, hide what any one of them threw."""

_HUNCH = Template("I expected {expected} on a hunch, from other games that I have played here.")
_AT_THE_START = Template("I expected {expected}: new players here open with it {hits} times in 10.")
_AFTER_A_THROW = Template(
    "I expected {expected}: after throwing {last}, "
    "new players here throw {expected} {hits} times in 10."
)
_AFTER_TWO_THROWS = Template(
    "I expected {expected}: after {earlier} then {last}, "
    "new players here throw {expected} {hits} times in 10."
)
_AFTER_A_ROUND = Template(
    "I expected {expected}: after their {last} meets my {mine}, "
    "new players here throw {expected} {hits} times in 10."
)

_Candidate = tuple[Template, dict[str, Value], list[str]]
"""A sentence, its values, and the situations that it speaks of."""


def crowd_reason(crowd: Crowd, known: str, expected: Throw) -> Sentence | None:
    """The figure that backs `expected` most surely. None unless one rounds to above a third.

    Where too few players may be behind each such figure, it is a hunch that quotes none.
    """
    if crowd.players < _FEWEST_PLAYERS:
        return None
    best: tuple[Template, dict[str, Value]] | None = None
    surest = 0.0
    for template, values, situations in _CANDIDATES[known]:
        count = crowd.counts.get
        seen = sum(count(each + letter, 0) for each in situations for letter in BY_LETTER)
        if seen >= _FEWEST_SEEN:
            hits = sum(count(each + expected.letter, 0) for each in situations)
            tenths, sureness = round(10 * hits / seen), (3 * hits - seen) / math.sqrt(seen)
            if tenths > 10 / 3 and sureness > surest:
                if _fewest_behind(crowd, situations, seen) >= _FEWEST_QUOTED:
                    best, surest = (template, values | {"hits": tenths}), sureness
                best = best or (_HUNCH, {})
    return best[0](expected=expected, **best[1]) if best else None


def _fewest_behind(crowd: Crowd, situations: list[str], seen: int) -> int:
    """How many players it must have taken to be in these situations `seen` times.

    A situation of under three letters is a first or a second round, which each player has once.
    """
    once = sum(sum(crowd.thrown_in(each).values()) for each in situations if len(each) < 3)
    return max(once, math.ceil((seen - once) / (FIRST_ROUNDS - 2)))


def _candidates(known: str) -> Iterator[_Candidate]:
    if not known:
        yield _AT_THE_START, {}, [known]
        return

    def alike(start: int, stop: int | None) -> list[str]:
        return [other for other in SITUATIONS if other[start:stop] == known[start:stop]]

    *earlier, last, mine = (BY_LETTER[letter] for letter in known)
    yield _AFTER_A_THROW, {"last": last}, alike(-2, -1)
    yield _AFTER_A_ROUND, {"last": last, "mine": mine}, alike(-2, None)
    if earlier:
        yield _AFTER_TWO_THROWS, {"earlier": earlier[0], "last": last}, alike(-3, -1)


_CANDIDATES = {known: list(_candidates(known)) for known in SITUATIONS}
