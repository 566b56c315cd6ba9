"""A rebuild takes only the rounds that it needs, and waits its fair turn."""

import re

import pytest

from benchmarks.population import add_history
from rps.checks import CheckFailed, check_strategy
from rps.services.learning.rounds_to_learn import latest_rounds_to_learn, rounds_to_learn
from strategies.adaptive.strategy import Adaptive
from tests.support import Fixed, long_record, new_game, throw_all


@pytest.mark.parametrize(
    ("runs", "parts_read"),
    [
        ([("a", 4200)], [3]),
        ([("b", 4200)], [3]),
        ([("a", 1), ("b", 1)] * 2100, [3]),
        ([("b", 2500), ("a", 100), ("b", 1600)], [3, 2]),
        ([("a", 100), ("b", 4100)], [3, 2, 1, 0]),
    ],
)
async def test_it_reads_back_only_as_far_as_its_latest_rounds(
    tinydb, monkeypatch, runs, parts_read
):
    await add_history(tinydb, 1, runs)
    record, whole = await tinydb.load_with_history(1)
    read, load = [], tinydb.load_parts
    monkeypatch.setattr(tinydb, "load_parts", lambda p, n: (read.extend(n[::-1]), load(p, n))[1])
    found = await latest_rounds_to_learn(tinydb, 1, record, "a", 500)
    assert found == rounds_to_learn(whole, "a", met=False).cut(-500)
    assert read == parts_read


async def test_adaptive_is_rebuilt_once_from_its_latest_rounds_and_says_so(tinydb, monkeypatch):
    record, parts = long_record(2500, "adaptive")
    await tinydb.save(1, record, None, parts)
    taught, learn = [], Adaptive.learn
    monkeypatch.setattr(Adaptive, "learn", lambda self, r: (taught.append(r), learn(self, r)))
    await throw_all(new_game(tinydb, "adaptive"), "R")
    record = await throw_all(new_game(tinydb, "adaptive"), "R" * 40)
    assert len(taught) == 2000 + 41
    assert re.search("of the last|in a row", record.pending.reason)


def test_a_bound_that_is_no_count_fails_the_checks():
    with pytest.raises(CheckFailed, match="history_needed"):
        check_strategy(type("Odd", (Fixed,), {"history_needed": -1}))
