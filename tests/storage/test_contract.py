"""One suite for every store."""

import asyncio
from dataclasses import replace

import pytest

from rps.errors import Conflict
from rps.records.player import SavedState
from tests.support import long_record, store_long_record

LEARNED = SavedState("markov:n=3", 1, 5, 0, "{}", 0)


async def test_looking_creates_nothing(store):
    assert await store.load(1) is None
    assert await store.load_learned(1, "markov") is None
    assert not await store.delete(1)
    assert await store.players() == []


async def test_a_record_comes_back_whole(store):
    player = 2**63 - 1
    record, parts = long_record(2345)
    revision = await store.save(player, record, None, parts)
    stored = await store.load(player)
    assert (stored.value, stored.revision) == (record, revision)
    whole = await store.history(player, record)
    assert len(whole) == 2345
    for start in (999, 1000, 2000, 2345):
        assert await store.history(player, record, start) == whole.cut(start)
    assert await store.players() == [player]


async def test_of_two_saves_from_one_revision_only_one_goes_through(store):
    record, _ = long_record(3)
    for turn in range(2):
        stored = await store.load(1)
        saves = [
            store.save(1, replace(record, saves=10 * turn + n), stored and stored.revision, {})
            for n in range(8)
        ]
        results = await asyncio.gather(*saves, return_exceptions=True)
        assert sum(isinstance(result, Conflict) for result in results) == 7


async def test_a_refused_save_archives_nothing(store):
    record = await store_long_record(store, 1, 1200)
    before = await store.history(1, record)
    other, parts = long_record(1200, seed=1)
    with pytest.raises(Conflict):
        await store.save(1, other, 12345, parts)
    assert await store.history(1, record) == before


async def test_deleting_takes_all_of_one_player_and_nothing_of_another(store):
    for player in (1, 252):
        record = await store_long_record(store, player, 1200)
        await store.save_learned(player, "markov", LEARNED)
    revision = (await store.load(1)).revision
    assert await store.delete(1)
    await store.save_learned(1, "markov", LEARNED)
    with pytest.raises(Conflict):
        await store.save(1, record, revision, {})
    assert await store.load_learned(1, "markov") is None
    assert await store.players() == [252]
    assert await store.load_learned(252, "markov") == LEARNED
    assert len(await store.history(252, record)) == 1200
