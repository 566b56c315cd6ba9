"""File systems that cannot sync, and Windows, where a scanner holds each new file for a while."""

import errno
import importlib
import os
from collections import Counter
from pathlib import Path

import pytest

from bot.errors import UsageError
from bot.stores import open_folder
from rps.errors import Unavailable
from storage import files
from storage.tinydb_store import TinyDBStore
from storage.transfer.backup import read_backup, write_backup
from tests.support import new_game, start_duel, store_long_record, throw_all, traces

PLAYER = 987654321


def failing(number):
    def fail(*arguments, **options):
        raise OSError(number, os.strerror(number))

    return fail


async def play_back_up_and_forget(folder):
    async with TinyDBStore(folder) as store:
        await store_long_record(store, PLAYER, 1200)
        game = new_game(store)
        assert (await throw_all(game, "RP", PLAYER)).rounds == 1202
        await start_duel(game.duels, 5, 2, PLAYER, 1)
        await write_backup(store, Path("backup"))
        assert await store.delete(PLAYER)
    assert [key.kind for key, _ in read_backup(Path("backup"))].count("player") == 1
    assert traces(folder, PLAYER) == []


@pytest.mark.parametrize("number", [errno.EINVAL, errno.ENOTSUP])
async def test_a_disk_that_cannot_sync_plays_and_warns_once(folder, monkeypatch, caplog, number):
    importlib.reload(files)  # as in a new process, which has not warned yet
    monkeypatch.setattr(os, "fsync", failing(number))
    await play_back_up_and_forget(folder)
    assert caplog.text.count("cannot sync") == 1


async def test_a_sync_that_fails_is_still_a_failure(tinydb, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))
    with pytest.raises(Unavailable):
        await throw_all(new_game(tinydb), "R")


async def test_a_scanner_is_waited_for(folder, monkeypatch):
    refused = Counter()

    def held_at_first(call):
        def attempt(path, *arguments, **options):
            if ".json" in str(path) and refused[call.__name__, str(path)] < 2:
                refused[call.__name__, str(path)] += 1
                failing(errno.EACCES)()
            return call(path, *arguments, **options)

        return attempt

    monkeypatch.setattr(files, "OPENING_CAN_CLASH", True)
    monkeypatch.setattr(files, "PAUSES_S", (0,) * 7)
    for name in ("open", "replace", "unlink"):
        monkeypatch.setattr(os, name, held_at_first(getattr(os, name)))
    await play_back_up_and_forget(folder)
    assert {name for name, _ in refused} == {"open", "replace", "unlink"}


async def test_a_file_that_is_never_let_go_fails_the_throw_and_stays_whole(tinydb, monkeypatch):
    await throw_all(game := new_game(tinydb), "R")
    monkeypatch.setattr(files, "PAUSES_S", (0,))
    monkeypatch.setattr(os, "replace", failing(errno.EACCES))
    with pytest.raises(Unavailable):
        await throw_all(game, "P")
    assert (await game.record(1)).rounds == 1


def test_a_folder_on_a_missing_drive_is_refused_in_one_line(folder, monkeypatch):
    def no_drive(*args, **options):
        raise FileNotFoundError(errno.ENOENT, "The system cannot find the path specified")

    with monkeypatch.context() as patch, pytest.raises(UsageError, match=r"RPS_DATA_DIR.*find"):
        patch.setattr(Path, "is_dir", lambda path: False)
        patch.setattr(Path, "mkdir", no_drive)
        open_folder(folder, "")
