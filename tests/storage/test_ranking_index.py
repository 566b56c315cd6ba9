import asyncio
import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from bot.errors import Failure
from bot.host import upkeep
from rps.rules.scores import UNPLAYED_DUELS
from storage.folder import index_tables
from storage.tinydb_store import TinyDBStore
from tests.storage.tampering import settings_of
from tests.support import new_game, store_long_record, throw_all, traces

PLAYER, SPEC = 123456789012345678, "fixed:throws=R"


@pytest.mark.parametrize("running", [True, False])
@pytest.mark.parametrize("damage", ["missing", "empty", "noise", "cut short"])
async def test_a_missing_or_damaged_index_is_rebuilt(folder, damage, running):
    store = TinyDBStore(folder)
    await throw_all(new_game(store, "fixed"), "PPS", 1, server=7)
    await store.standings(7, SPEC)
    if not running:
        await store.close()
    index = folder / "ranking-index.sqlite"
    data = {"empty": b"", "noise": b"x" * 5000, "cut short": index.read_bytes()[:5000]}
    index.unlink() if damage == "missing" else index.write_bytes(data[damage])
    async with store if running else TinyDBStore(folder) as store:
        assert await store.standings(7, SPEC) == [(1, 2, 1, 0)]


async def test_rounds_that_a_crash_kept_from_the_index_are_found(tinydb, folder, tmp_path):
    game = new_game(tinydb, "fixed")
    await throw_all(game, "P", 1, server=7)
    await tinydb.standings(7, SPEC)
    await throw_all(game, "P", 1, server=7)
    await throw_all(game, "S", 2, server=7)
    crashed = shutil.copytree(folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.lock"))
    async with TinyDBStore(crashed) as store:
        assert await store.standings(7, SPEC) == [(1, 2, 0, 0), (2, 0, 1, 0)]


async def test_a_damaged_player_does_not_stop_a_rebuild(folder):
    async with TinyDBStore(folder) as store:
        for player in (1, 2):
            await store_long_record(store, player, 5, server=7)
    (folder / "ranking-index.sqlite").unlink()
    next(folder.rglob("1.json")).write_text("")
    async with TinyDBStore(folder) as store:
        assert [row[0] for row in await store.standings(7, "random")] == [2]


async def test_a_deleted_player_is_not_left_in_the_index_file(tinydb, folder):
    await store_long_record(tinydb, PLAYER, 5, server=7)
    await tinydb.standings(7, "random")
    assert folder / "ranking-index.sqlite" in traces(folder, PLAYER)
    await tinydb.delete(PLAYER)
    assert traces(folder, PLAYER) == []


@pytest.mark.parametrize("its_end", ["clean stop", "crash"])
async def test_the_index_is_rebuilt_after_an_earlier_release_had_the_folder(folder, its_end):
    async with TinyDBStore(folder) as store:
        await throw_all(new_game(store, "fixed"), "PPS", 1, server=7)
    with closing(sqlite3.connect(folder / "ranking-index.sqlite")) as db, db:
        db.execute("UPDATE standings SET player = 2")
    (folder / "ranking-index.closed").unlink()  # as each release does when it starts
    if its_end == "clean stop":
        (folder / "ranking-index.closed").touch()
    async with TinyDBStore(folder) as store:
        assert await store.standings(7, SPEC) == [(1, 2, 1, 0)]


async def test_a_restart_does_not_rebuild_the_index(folder, monkeypatch):
    async with TinyDBStore(folder) as store:
        await throw_all(new_game(store, "fixed"), "PPS", 1, server=7)
        await store.standings(7, SPEC)
    monkeypatch.delattr(index_tables, "read_in")
    async with TinyDBStore(folder) as store:
        assert await store.standings(7, SPEC) == [(1, 2, 1, 0)]


@pytest.mark.parametrize("change", ["UPDATE standings SET wins = 9", "DELETE FROM scores"])
async def test_check_fails_on_an_index_that_a_start_would_trust_wrongly(folder, change):
    async with TinyDBStore(folder) as store:
        await throw_all(new_game(store, "fixed"), "PPS", 1, server=7)
        await store.standings(7, SPEC)
    await upkeep.check(settings_of(folder))
    with closing(sqlite3.connect(folder / "ranking-index.sqlite")) as db, db:
        db.execute(change)
    with pytest.raises(Failure, match="does not match the records"):
        await upkeep.check(settings_of(folder))
    (folder / "ranking-index.sqlite").unlink()
    await upkeep.check(settings_of(folder))


@pytest.mark.parametrize("damage", ["missing", "noise"])
@pytest.mark.parametrize("running", [True, False])
async def test_a_duel_does_not_wait_for_a_rebuild(folder, monkeypatch, damage, running):
    store = TinyDBStore(folder)
    await new_game(store).duels.challenge(5, (1, 2), 3)
    await store.standings(7, SPEC)
    if not running:
        await store.close()
    index = folder / "ranking-index.sqlite"
    index.unlink() if damage == "missing" else index.write_bytes(b"x" * 5000)
    may_end = threading.Event()
    monkeypatch.setattr(index_tables, "read_in", lambda *_: [may_end.wait(30)])
    async with store if running else TinyDBStore(folder) as store:
        try:
            await asyncio.wait_for(new_game(store).duels.challenge(6, (1, 3), 3), 20)
            assert (await store.player_total(UNPLAYED_DUELS, 1))[0] == 2
        finally:
            may_end.set()


async def test_forgetting_rewrites_the_index_only_while_it_holds_the_id(
    tinydb, folder, monkeypatch
):
    statements, connect = [], sqlite3.connect

    def traced(*arguments, **options):
        db = connect(*arguments, **options)
        db.set_trace_callback(statements.append)
        return db

    await store_long_record(tinydb, PLAYER, 5, server=7)
    await tinydb.standings(7, "random")
    with closing(sqlite3.connect(folder / "ranking-index.sqlite")) as db:
        db.executescript("PRAGMA secure_delete = OFF; DELETE FROM standings WHERE player > 0")
    monkeypatch.setattr(sqlite3, "connect", traced)
    for _ in range(5):
        await tinydb.delete(PLAYER)
        assert traces(folder, PLAYER) == []
    assert statements.count("VACUUM") == 1
