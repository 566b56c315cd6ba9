"""A deletion beside readers, across a crash, and against a throw on another process."""

import asyncio
import errno
import os
import shutil
import threading
from pathlib import Path

import pytest

from bot.errors import Failure
from bot.host import upkeep
from rps import Throw
from rps.errors import Refused, Unconfirmed
from rps.records.kinds import PLAYER as PLAYER_KIND
from rps.services.game import Visit
from rps.services.learning.strategy_runner import StrategyRunner
from storage import files
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore
from storage.transfer.backup import write_backup
from tests.storage.tampering import settings_of
from tests.support import Faulty, new_game, start_duel, store_long_record, throw_all, traces

PLAYER, BACKUP = 123456789012345678, Path("backup.gz")


async def fill(store):
    await store_long_record(store, PLAYER, 1200, server=7)
    await start_duel(new_game(store).duels, 5, PLAYER, 2, 3)
    await store.standings(7, "random")


def forget_before(monkeypatch, owner, method, store):
    """Another process deletes the player just before the next call of that method."""
    real = getattr(owner, method)

    async def late(*args):
        monkeypatch.setattr(owner, method, real)
        assert await new_game(store).forget(PLAYER)
        return await real(*args)

    monkeypatch.setattr(owner, method, late)


@pytest.mark.parametrize("reader", ["backup", "check", "export"])
async def test_old_rounds_that_go_during_a_read_are_no_damage(store, place, monkeypatch, reader):
    await fill(store)
    forget_before(monkeypatch, type(store), "load_parts", store)
    if reader == "backup":
        assert await write_backup(store, BACKUP) == ({}, [])
    elif reader == "check":
        await upkeep.check(settings_of(place))
    else:
        assert (await new_game(store).export(PLAYER))["rounds"] == []
    assert await store.players() == []


async def test_no_step_of_a_deletion_looks_like_damage_and_each_can_be_finished(
    tinydb, folder, tmp_path, monkeypatch
):
    await fill(tinydb)
    copies, sync = [], files.sync_folder

    def copy_each_step(synced):
        copies.append(shutil.copytree(folder, tmp_path / f"step-{len(copies)}"))
        sync(synced)

    with monkeypatch.context() as patch:
        patch.setattr(files, "sync_folder", copy_each_step)
        await tinydb.delete(PLAYER)
    assert sum(bool(traces(copy, PLAYER)) for copy in copies) > 3
    for copy in copies:
        await upkeep.check(settings_of(copy))
        await TinyDBStore(copy).close()
        assert traces(copy, PLAYER) == []


async def test_a_deletion_that_ends_while_check_looks_is_no_loss(tinydb, folder, monkeypatch):
    await fill(tinydb)
    await tinydb.delete(PLAYER)
    monkeypatch.setattr(Layout, "players_with_extras", lambda layout: [PLAYER])
    assert await tinydb.lost_documents(PLAYER_KIND) == []


async def test_a_full_disk_keeps_nobody_from_being_forgotten(tinydb, folder, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    await fill(tinydb)
    for call in ("write", "mkdir"):
        monkeypatch.setattr(os, call, full)
    assert await tinydb.delete(PLAYER)
    assert traces(folder, PLAYER) == []


async def test_finishing_a_deletion_spares_a_game_begun_since(folder, monkeypatch):
    async with TinyDBStore(folder) as store:
        await fill(store)
        with monkeypatch.context() as patch, pytest.raises(Unconfirmed):
            patch.setattr(shutil, "rmtree", lambda path: path.rmdir())
            await store.delete(PLAYER)
        await store_long_record(store, PLAYER, 1300, seed=1)
    async with TinyDBStore(folder) as store:
        assert len((await store.load_with_history(PLAYER))[1]) == 1300
    assert Layout(folder).players_with_markers() == []


@pytest.mark.parametrize("mend", ["restore", "forget"])
async def test_a_record_deleted_by_hand_is_named_and_mended(folder, capsys, mend):
    settings = settings_of(folder)
    async with TinyDBStore(folder) as store:
        await fill(store)
        await upkeep.backup(settings, str(BACKUP))
        Layout(folder).player(PLAYER).unlink()
        with pytest.raises(Failure, match="1 record damaged"):
            await upkeep.check(settings)
    assert f"player {PLAYER}: " in capsys.readouterr().out
    if mend == "restore":
        await upkeep.restore(settings, BACKUP, replace=False, missing=True)
    else:
        await upkeep.forget(settings, PLAYER)
        assert traces(folder, PLAYER) == []
    await upkeep.check(settings)
    assert f"Undamaged: {int(mend == 'restore')} player" in capsys.readouterr().out


@pytest.mark.parametrize("cached", [False, True])
@pytest.mark.parametrize("during", ["load_parts", "learn"])
async def test_throws_that_wait_on_a_rebuild_do_not_undo_a_deletion(
    store, place, monkeypatch, cached, during
):
    await fill(store)
    game = new_game(store)
    if cached:
        await game.choose_opponent(Visit(PLAYER), "markov")
    forget_before(monkeypatch, StrategyRunner if during == "learn" else store, during, store)
    throws = [game.throw(Visit(PLAYER, 7), Throw.ROCK) for _ in range(3)]
    results = await asyncio.gather(*throws, game.open(Visit(PLAYER)), return_exceptions=True)
    assert all(isinstance(r, Refused) and "just been deleted" in str(r) for r in results)
    assert traces(place, PLAYER) == []
    assert (await throw_all(game, "P", PLAYER)).recent.player == "P"


async def test_a_throw_that_waits_on_a_slow_plug_in_does_not_undo_a_deletion(store, monkeypatch):
    game = new_game(store, "faulty:fault=none")
    await throw_all(game, "RR", PLAYER)
    choosing, deleted, choose = threading.Event(), threading.Event(), Faulty.choose

    def slow(self, rng):
        choosing.set()
        deleted.wait(3)
        return choose(self, rng)

    monkeypatch.setattr(Faulty, "choose", slow)
    throw = asyncio.create_task(throw_all(game, "R", PLAYER))
    assert await asyncio.to_thread(choosing.wait, 3)
    await new_game(store).forget(PLAYER)
    deleted.set()
    with pytest.raises(Refused):
        await throw
    assert await store.players() == []


@pytest.mark.parametrize("spec", ["sequence", "faulty:fault=none"])
async def test_a_throw_sent_after_a_deletion_elsewhere_starts_afresh(store, spec):
    game = new_game(store, spec)
    await throw_all(game, "RRR", PLAYER)
    await new_game(store).forget(PLAYER)
    assert (await throw_all(game, "P", PLAYER)).recent.player == "P"


async def test_a_throw_sent_after_a_deletion_that_still_waits_starts_afresh(store):
    game, visit = new_game(store), Visit(PLAYER)
    await asyncio.gather(
        game.throw(visit, Throw.ROCK), game.forget(PLAYER), game.throw(visit, Throw.PAPER)
    )
    assert (await game.record(PLAYER)).recent.player == "P"


async def test_an_ordinary_throw_loads_nothing(store, monkeypatch):
    game = new_game(store)
    await throw_all(game, "R", PLAYER)
    monkeypatch.setattr(store, "load", None)
    for _ in range(3):
        board = await game.throw(Visit(PLAYER), Throw.ROCK)
    assert board.next_round == 5
