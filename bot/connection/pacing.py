"""Says how long to wait before a retry or a login."""

import math
from collections.abc import Iterator

from discord.backoff import ExponentialBackoff

BASE_WAIT_S = 1
LONGEST_WAIT_S = 60.0
# Discord takes one login in 5 s, and resets the token after a day's allowance of them.
LOGIN_GAP_S = 5.0
DAILY_LOGINS = 1000
_DAY_S = 24 * 3600


def retry_waits() -> Iterator[float]:
    """Gives a random wait for each failure. They grow, and start afresh after a calm half hour."""
    backoff = ExponentialBackoff(BASE_WAIT_S)
    while True:
        yield min(backoff.delay(), LONGEST_WAIT_S)


class LoginBudget:
    """Holds one process to its share of the day's gateway logins. A resumed session needs none.

    It is a token bucket, which holds 10% of that share and earns 30% in a day. A back-off alone
    would not do: a session that fails every minute looks healthy to it.
    """

    def __init__(self) -> None:
        self.shards, self._share, self._daily = 1, 1.0, DAILY_LOGINS
        self._full_at = self._last = self._reset_at = -math.inf
        self._remaining = math.inf

    def set_shards(self, shards: int, of: int) -> None:
        self.shards, self._share = shards, shards / of

    def set_limits(self, daily: int, remaining: int, reset_at: float) -> None:
        """Takes Discord's own count, which includes the logins of other and earlier processes."""
        self._daily, self._reset_at = daily, reset_at
        self._remaining = remaining - 1  # the very last would cost the token

    def wait_for(self, logins: int, now: float) -> float:
        """How long until the budget holds that many logins."""
        capacity = max(2 * self.shards, 0.1 * self._daily * self._share)
        earned_at = self._full_at - (capacity - logins) * self._earns_one_in
        reset_at = self._reset_at if self._remaining * self._share < logins else now
        return max(now, earned_at, reset_at) - now

    def gap(self, now: float) -> float:
        """How long until Discord takes another login."""
        return max(0, self._last + LOGIN_GAP_S - now)

    def spend(self, now: float) -> None:
        self._full_at = max(self._full_at, now) + self._earns_one_in
        self._last = now
        self._remaining -= 1 / self._share  # the other processes may spend theirs too

    @property
    def _earns_one_in(self) -> float:
        return _DAY_S / (0.3 * self._daily * self._share)
