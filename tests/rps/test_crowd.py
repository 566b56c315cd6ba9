"""How a host's crowd is counted and kept. The players are scripts."""

import asyncio
import shutil
from random import Random

import pytest

from bot.host import upkeep
from bot.settings import Settings
from rps import Crowd, Throw
from rps.errors import Unavailable, Unconfirmed
from rps.records.kinds import CROWD, NEWCOMER
from rps.rules.crowds import first_moves
from rps.services.game import Visit
from rps.services.learning import crowd_service
from storage.tinydb_store import TinyDBStore
from storage.transfer.move import move
from tests.support import new_game, store_long_record, throw_all, traces

TEN = range(1, 11)
SOMEONE = 987654321987654321


async def play(game, players, letters="S"):
    for player in players:
        await throw_all(game, letters, player)


async def started(game):
    """Waits for the save that every start makes in the background."""
    await asyncio.sleep(0)
    await game.crowd.save()


async def session(store, players=(), letters="S"):
    """From a start to a clean stop. Returns the crowd at its end."""
    game = new_game(store, "random")
    async with game.crowd.learning():
        await started(game)
        await play(game, players, letters)
    return await game.crowd.current()


async def from_the_records(store):
    histories = [(await store.load_with_history(p))[1] for p in await store.players()]
    return Crowd().add(m for history in histories for m in first_moves(history.player, history.bot))


async def stored_crowd(store):
    return (await store.load_document(CROWD, 0)).value.crowd


async def test_the_next_stranger_meets_what_earlier_ones_did(store):
    await session(store, range(1, 16), "SSS")
    game = new_game(store, "adaptive")
    async with game.crowd.learning():
        seal = (await throw_all(game, "S", 99)).pending
    assert seal.throw is Throw.ROCK
    assert seal.reason == (
        "I expected scissors: after throwing scissors, new players here throw scissors "
        "10 times in 10."
    )


async def test_each_first_round_counts_once_across_restarts_and_returns(store):
    for players, letters in (([1, 2], "RP"), (TEN, "S"), ([1, 11], "PRS"), ([1], "RPS" * 7)):
        assert await session(store, players, letters) == await from_the_records(store)
    await session(store, range(2, 13), "P")
    assert await stored_crowd(store) == await session(store) == await from_the_records(store)
    assert (await stored_crowd(store)).rounds == 20 + 2 + 9 + 3 + 11
    assert await store.document_keys(NEWCOMER) == []


async def test_two_processes_share_a_crowd_and_a_player(store, monkeypatch):
    monkeypatch.setattr(crowd_service, "TRUST_FOR_S", -1)
    games = new_game(store, "random"), new_game(store, "random", seed=2)
    async with games[0].crowd.learning(), games[1].crowd.learning():
        for game in games:
            await started(game)
        for players in (TEN, [1, 2], TEN):
            for game in games:
                await play(game, players, "R")
            for game in games:
                await game.crowd.save()
            for game in games:
                assert await game.crowd.current() == await from_the_records(store)
        for game, players in zip(games, (range(20, 30), range(30, 40)), strict=True):
            await play(game, players)
        await asyncio.gather(*(game.crowd.save() for game in games))
        assert await stored_crowd(store) == await from_the_records(store)


async def test_it_is_saved_without_a_stop(tinydb, monkeypatch):
    monkeypatch.setattr(crowd_service, "SAVE_AFTER_S", 0.01)
    game = new_game(tinydb, "random")
    async with game.crowd.learning(), asyncio.timeout(30):
        await play(game, TEN)
        while not await tinydb.document_keys(CROWD):
            await asyncio.sleep(0.01)
    assert (await stored_crowd(tinydb)).players == 10


async def test_a_throw_writes_nothing_for_it_and_a_repeated_event_counts_once(tinydb, monkeypatch):
    await session(tinydb, TEN)
    game = new_game(tinydb, "random")
    async with game.crowd.learning():
        await started(game)
        with monkeypatch.context() as patch:
            patch.setattr(tinydb, "save_document", None)
            for _ in range(2):
                await game.throw(Visit(11, event="1"), Throw.ROCK)
    assert (await game.crowd.current()).rounds == 11


async def test_a_kill_before_the_waiting_are_cleared_counts_nobody_twice(tinydb, monkeypatch):
    await session(tinydb, TEN)
    await session(tinydb, [11])

    async def killed(*_):
        raise Unavailable("killed")

    with monkeypatch.context() as patch:
        patch.setattr(tinydb, "delete_document", killed)
        await session(tinydb, TEN)
    assert await tinydb.document_keys(NEWCOMER) == [11]
    assert await session(tinydb) == await from_the_records(tinydb)
    assert await tinydb.document_keys(NEWCOMER) == []


@pytest.mark.parametrize("fault", [Unavailable, Unconfirmed])
async def test_a_failed_save_neither_loses_nor_doubles(tinydb, monkeypatch, fault):
    await session(tinydb, TEN)
    game, save = new_game(tinydb, "random"), tinydb.save_document

    async def failing(*arguments):
        if fault is Unconfirmed:
            await save(*arguments)
        raise fault("the disk")

    async with game.crowd.learning():
        await started(game)
        await play(game, TEN)
        with monkeypatch.context() as patch:
            patch.setattr(tinydb, "save_document", failing)
            await game.crowd.save()
    assert await stored_crowd(tinydb) == await from_the_records(tinydb)


async def test_it_starts_from_a_bounded_number_of_stored_players(store, monkeypatch):
    monkeypatch.setattr(crowd_service, "MOST_IN_CENSUS", 12)
    await store_long_record(store, 1, 1100)
    for player in range(2, 12):
        await store_long_record(store, player, 25, seed=player)
    assert await session(store) == await from_the_records(store)
    for player in range(12, 15):
        await store_long_record(store, player, 1)
    assert len(await crowd_service.take_census(store, 1)) == 12


async def test_the_census_leaves_out_rounds_that_came_after_it(tinydb):
    game = new_game(tinydb, "random")
    moment = crowd_service.played_at(await throw_all(game, "RPS"))
    await asyncio.sleep(0.02)
    await throw_all(game, "RR")
    assert [len(moves) for moves in await crowd_service.take_census(tinydb, moment)] == [3]
    await throw_all(game, "R" * 9)
    assert await crowd_service.take_census(tinydb, moment) == []


async def test_what_is_stored_never_changes_by_fewer_than_ten_players(store, place):
    await session(store, range(1, 10))
    assert await store.document_keys(CROWD) == await store.document_keys(NEWCOMER) == []
    await session(store, [10])
    before = await store.load_document(CROWD, 0)
    assert (await session(store, [SOMEONE], "RPP")).players == 11
    assert await store.load_document(CROWD, 0) == before

    game = new_game(store)
    [waiting] = (await game.export(SOMEONE))["waiting_for_the_crowd"]
    assert list(waiting["moves"]) == ["1", "2", "3"]
    await game.forget(SOMEONE)
    assert not traces(place, SOMEONE)
    assert await session(store) == before.value.crowd


async def test_a_player_forgotten_by_another_process_is_not_written_back(store, place):
    await session(store, TEN)
    game = new_game(store, "random")
    async with game.crowd.learning():
        await play(game, [SOMEONE])
        await new_game(store).forget(SOMEONE)
    assert not traces(place, SOMEONE)


def test_the_counts_keep_no_order():
    moves = first_moves("RPSSPRRS", "PPSRRSPS")
    shuffled = Random(0).sample(moves, len(moves))
    assert list(Crowd().add(moves).counts) == list(Crowd().add(shuffled).counts)


@pytest.mark.parametrize(
    ("old", "new", "rebuilt"),
    [
        ("{", "", True),
        ('"S": 10', '"S": -1', True),
        ('"S"', '"X"', True),
        ('"format_version": 1', '"format_version": 9', False),
    ],
)
async def test_a_damaged_crowd_costs_no_throw(tinydb, folder, old, new, rebuilt):
    await session(tinydb, TEN)
    [path] = folder.glob("crowds/*/*.json")
    path.write_text(damaged := path.read_text().replace(old, new))
    game = new_game(tinydb, "adaptive")
    async with game.crowd.learning():
        assert list((await throw_all(game, "RP", 11)).by_opponent) == ["adaptive"]
    if rebuilt:
        assert await session(tinydb) == await from_the_records(tinydb)
    else:
        assert path.read_text() == damaged


@pytest.mark.parametrize(("own", "kept"), [(0, 20), (10, 20), (30, 30)])
async def test_restore_and_migrate_keep_the_crowd_that_knows_more(folder, tmp_path, own, kept):
    async with TinyDBStore(folder) as source:
        await session(source, TEN, "RR")
    await upkeep.backup(Settings({}), "saved.gz")
    async with TinyDBStore(tmp_path / "restored") as target:
        await session(target, range(100, 100 + own))
    shutil.copytree(tmp_path / "restored", tmp_path / "moved")

    settings = Settings({"RPS_DATA_DIR": "restored"})
    await upkeep.restore(settings, tmp_path / "saved.gz", replace=False, missing=False)
    async with TinyDBStore(folder) as source, TinyDBStore(tmp_path / "moved") as target:
        assert not (await move(source, target)).problems
    for name in ("restored", "moved"):
        async with TinyDBStore(tmp_path / name) as target:
            assert (await stored_crowd(target)).rounds == kept
