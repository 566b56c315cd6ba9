"""The host's days, which begin at midnight in one time zone. A day is counted from 1970."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo

_DAY_0 = date(1970, 1, 1)


@dataclass(frozen=True, slots=True)
class Calendar:
    zone: tzinfo = UTC

    def day_at(self, now: float) -> int:
        return (datetime.fromtimestamp(now, self.zone).date() - _DAY_0).days

    def time_on(self, day: int, hour: int = 0) -> int:
        """When the zone's clocks show that hour on that day, in seconds since 1970."""
        return int(datetime.combine(date_of(day), time(hour), self.zone).timestamp())


def date_of(day: int) -> date:
    return _DAY_0 + timedelta(day)


UTC_CALENDAR = Calendar()
