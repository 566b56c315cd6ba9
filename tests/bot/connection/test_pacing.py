import heapq
from itertools import islice, pairwise

import pytest

from bot.connection.pacing import LoginBudget, retry_waits

DAY = 24 * 3600


def logins_in_a_day(shards, of, lasting):
    """The times at which a process logs in, if every session is lost after `lasting` seconds."""
    logins, waits = LoginBudget(), retry_waits()
    logins.set_shards(shards, of)
    due, times, now = [(0.0, shard) for shard in range(shards)], [], 0.0
    while True:
        wanted, shard = heapq.heappop(due)
        now = max(now, wanted)
        now += max(logins.wait_for(1, now), logins.gap(now))
        if now > DAY:
            return times
        logins.spend(now)
        times.append(now)
        heapq.heappush(due, (now + (lasting or next(waits)), shard))


@pytest.mark.parametrize("lasting", [0, 4, 30, 61, 90, 300])
@pytest.mark.parametrize(("shards", "processes"), [(1, 1), (16, 1), (4, 4), (1, 100), (150, 1)])
def test_a_day_of_lost_sessions_stays_far_under_the_login_limit(shards, processes, lasting):
    times = logins_in_a_day(shards, shards * processes, lasting)
    assert 250 < len(times) * processes <= (410 if shards * processes == 1 else 600)


def test_every_shard_can_log_in_twice_at_discords_own_pace():
    assert logins_in_a_day(16, 16, 60)[:32] == pytest.approx(range(0, 160, 5))


def test_the_waits_between_retries_grow_to_a_minute_and_no_further():
    waits = list(islice(retry_waits(), 100))
    assert waits[0] <= 2
    assert max(waits) == 60


def test_the_last_login_of_discords_day_is_never_spent():
    logins = LoginBudget()
    logins.set_limits(1000, remaining=2, reset_at=5000)
    assert (logins.wait_for(1, 0), logins.wait_for(2, 0)) == (0, 5000)
    logins.spend(0)
    assert (logins.wait_for(1, 1000), logins.wait_for(1, 5000)) == (4000, 0)


def test_an_hour_of_refused_logins_leaves_one_for_the_next_try():
    times = logins_in_a_day(1, 1, lasting=0)
    assert max(later - then for then, later in pairwise(times) if then < 3600) < 60.001
