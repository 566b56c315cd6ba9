"""The days on which people have played on a server, which decide who is on its leaderboards."""

from collections.abc import Collection
from dataclasses import dataclass, replace

LAPSES_AFTER_DAYS = 30
_DAYS_KEPT = 31

Member = tuple[int, int, int, int]
"""A player, and the three numbers of their Attendance."""


@dataclass(frozen=True, slots=True)
class Attendance:
    """One player's latest days on one server."""

    last_day: int = 0
    days: int = 0
    """Bit n says that they played n days before `last_day`."""
    is_old: bool = False
    """They also played here under a release that did not note the day."""

    def add(self, day: int) -> "Attendance":
        """The very same one, if it has that day already."""
        ahead = day - self.last_day
        if abs(ahead) >= _DAYS_KEPT:  # a long absence, or a clock that was far out
            return replace(self, last_day=day, days=1)
        if ahead > 0:
            return replace(self, last_day=day, days=(self.days << ahead | 1) % 2**_DAYS_KEPT)
        days = self.days | 1 << -ahead
        return self if days == self.days else replace(self, days=days)

    def listed(self) -> list[int]:
        return [self.last_day - n for n in reversed(range(_DAYS_KEPT)) if self.days >> n & 1]


OLD_ATTENDANCE = Attendance(is_old=True)


@dataclass(frozen=True, slots=True)
class Members:
    """All who have ever played on one server."""

    rows: Collection[Member]
    blocked: Collection[int]
    counted_since: int
    """Until this day, those with an old attendance may have played on any day."""

    def known_to_have_played(self, first: int, last: int) -> set[int]:
        """Those who played here on any day from `first` to `last`."""
        bits_wanted = {
            last_day: sum(1 << last_day - day for day in range(first, min(last, last_day) + 1))
            for last_day in range(first, last + _DAYS_KEPT)
        }
        return {player for player, day, days, _ in self.rows if days & bits_wanted.get(day, 0)}

    def undated(self, first: int) -> set[int]:
        """Those who may have played here since the day `first`, though no day was noted."""
        return {row[0] for row in self.rows if row[3]} if first <= self.counted_since else set()

    def listed(self, first: int, last: int) -> set[int]:
        """Those whom a leaderboard of these days lists."""
        played = self.known_to_have_played(first, last) | self.undated(first)
        return played.difference(self.blocked)
