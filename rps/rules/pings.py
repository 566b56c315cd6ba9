"""How often one person may be pinged about duels, and may cause a ping."""

import hashlib
from dataclasses import dataclass, replace

_KEPT_S = 24 * 3600
_LIMITS = {3600: (1, 3), _KEPT_S: (3, 10)}
"""Within so many seconds: the most pings from one person, and from all together."""
MOST_CAUSED_IN_AN_HOUR = 10
"""By one person, whoever gets them."""


def is_within(seconds: int, at: float, now: float) -> bool:
    """Either way, so that a time from a clock that was far ahead holds up no ping."""
    return abs(now - at) < seconds


@dataclass(frozen=True, slots=True)
class Pings:
    """One person's latest pings."""

    sent: tuple[tuple[float, int], ...] = ()
    """When, and a tag for who caused it.

    An id would have to go when its owner is forgotten, who could then ping afresh. A tag has 16
    bits: enough to tell a few people apart, and too few to say who they are.
    """
    muted: bool = False
    """They have asked for no pings at all."""
    chosen_at: float = 0.0
    """When they last changed that."""

    def recent(self, now: float) -> "Pings":
        return replace(self, sent=tuple(p for p in self.sent if is_within(_KEPT_S, p[0], now)))

    def with_ping(self, sender: int, receiver: int, now: float) -> "Pings | None":
        """None if one more would be too many."""
        if self.muted:
            return None
        tag = int.from_bytes(hashlib.sha256(f"{sender}:{receiver}".encode()).digest()[:2])
        for within_s, (from_one, from_all) in _LIMITS.items():
            tags = [by for at, by in self.sent if is_within(within_s, at, now)]
            if len(tags) >= from_all or tags.count(tag) >= from_one:
                return None
        return replace(self, sent=(*self.recent(now).sent, (now, tag)))
