"""Which count a reason cites, and the sentences that several strategies share.

A reason is read after the throw, and speaks of the rounds before it. In each template the throw
called `expected` came `hits` times out of `seen`, and `hits` is never 1.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from rps import Throw
from rps.rules.sentences import Sentence, Template, Value

AFTER_YOUR_THROW = Template(
    "I expected {expected}: after your {yours} you had thrown {expected} "
    "{hits} times out of {seen}."
)
AFTER_MY_THROW = Template(
    "I expected {expected}: after my {mine} you had thrown {expected} {hits} times out of {seen}."
)
AFTER_TWO_THROWS = Template(
    "I expected {expected}: after your {earlier} and then {yours}, you had thrown {expected} "
    "{hits} times out of {seen}."
)
AFTER_A_ROUND = Template(
    "I expected {expected}: after your {yours} met my {mine} you had thrown {expected} "
    "{hits} times out of {seen}."
)
CLOSE_CALL = Template("I expected {expected}, but it was a close call, so I went with my gut.")

Values = tuple[tuple[str, Value], ...]
"""What describes a situation, by name. Pairs, so that they can be hashed."""

_NEARLY_AS_OFTEN = 0.1
_NEARLY_AS_SURE = 0.15


class Count(NamedTuple):
    """How often the expected throw came in one situation, and the words for that."""

    hits: int
    seen: int
    template: Template
    values: Values

    @lru_cache(maxsize=1024)  # noqa: B019 - a count is a small value
    def cite(self, expected: Throw) -> Sentence:
        """Remembered, since this is on the path of a throw and small counts come up often."""
        return self.template(expected=expected, hits=self.hits, seen=self.seen, **dict(self.values))


def cautious_share(count: Count) -> float:
    """As if each throw had come once more, so that 9 out of 10 ranks above 2 out of 2."""
    return (count.hits + 1) / (count.seen + 3)


@cache
def naming(template: Template, expected: Throw) -> Sentence:
    """A sentence whose only value is the throw. There are few, so each is built once."""
    return template(expected=expected)


def simplest(counts: Sequence[Count]) -> Count:
    """Of counts listed simplest first, the first that fits about as well as the best one."""
    if len(counts) == 1:
        return counts[0]
    best = max(counts, key=cautious_share)
    often = best.hits / best.seen - _NEARLY_AS_OFTEN
    sure = cautious_share(best) - _NEARLY_AS_SURE
    return next(c for c in counts if c.hits / c.seen >= often and cautious_share(c) >= sure)
