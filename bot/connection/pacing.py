"""Says how long to wait before a retry or a login. It reads no clock, so a test can run a day."""

import math
from random import uniform

FIRST_WAIT_S = 1.0
LONGEST_WAIT_S = 60.0
# Each such stretch of a working connection forgives one failure.
STEADY_S = 5.0
# Discord takes one login in 5 s, and resets the token after a day's allowance of them.
LOGIN_GAP_S = 5.0
DAILY_LOGINS = 1000
_DAY_S = 24 * 3600
_MOST_FAILURES = 8


class Backoff:
    """Gives no wait after the first failure, then a short one that doubles."""

    def __init__(self) -> None:
        self._failures = 0

    def failed(self, worked_s: float = 0) -> float:
        """How long to wait, now that an attempt has ended after working for `worked_s`."""
        earlier = max(0, self._failures - int(worked_s / STEADY_S))
        self._failures = min(earlier + 1, _MOST_FAILURES)
        if not earlier:
            return 0.0
        # Uneven, so that all that an outage cut off do not return in the same instant.
        return min(FIRST_WAIT_S * 2.0 ** (earlier - 1), LONGEST_WAIT_S) * uniform(0.8, 1)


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
