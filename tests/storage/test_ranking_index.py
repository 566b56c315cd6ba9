import shutil
import sqlite3
from contextlib import closing

import pytest

from storage.folder import index_tables
from storage.tinydb_store import TinyDBStore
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
