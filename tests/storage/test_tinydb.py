import errno
import os
from unittest import mock

import pytest
from tinydb import TinyDB
from tinydb.table import Table

from rps.errors import Damaged, Unavailable
from rps.records.kinds import PLAYER
from storage.tinydb_store import FolderInUse, TinyDBStore
from tests.support import new_game, start_duel, store_long_record, throw_all


async def test_stock_tinydb_reads_the_sequences_whatever_the_strategy(tinydb, folder):
    await throw_all(new_game(tinydb, "fixed:throws=P"), "R" * 14, player=123)
    [path] = folder.rglob("123.json")
    assert '"RPRPR": 12' in path.read_text()
    with TinyDB(path, access_mode="r") as database:
        [document] = database.all()
    assert document["format_version"] == PLAYER.version
    assert document["habits"]["sequences"] == {"RPRPR": 12}


async def test_one_writer_per_folder_and_any_number_of_readers(tinydb, folder):
    await store_long_record(tinydb, 1, 3)
    with pytest.raises(FolderInUse):
        TinyDBStore(folder)
    async with TinyDBStore(folder, read_only=True) as reader:
        assert (await reader.load(1)).value.rounds == 3
        with pytest.raises(Unavailable):
            await reader.delete(1)


@pytest.mark.parametrize("call", ["open", "write", "fsync", "replace"])
async def test_a_failed_write_changes_nothing(tinydb, folder, monkeypatch, call):
    game = new_game(tinydb)
    await throw_all(game, "RR")
    before = {path: path.read_bytes() for path in folder.rglob("*.json*")}

    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, call, full)
        with pytest.raises(Unavailable):
            await throw_all(game, "P")
    assert {path: path.read_bytes() for path in folder.rglob("*.json*")} == before
    assert (await throw_all(game, "S")).recent.player == "RRS"


@pytest.mark.parametrize("damage", ["missing", "empty", "altered"])
async def test_damage_to_old_rounds_is_noticed(tinydb, folder, damage):
    record = await store_long_record(tinydb, 1, 1200)
    [path] = folder.rglob("rounds-*")
    text = path.read_text()
    path.unlink()
    if damage != "missing":
        path.write_text(text.replace("RP", "PR", 1) if damage == "altered" else "")
    with pytest.raises(Damaged):
        await tinydb.history(1, record)


async def test_every_document_is_written_once_by_tinydb_and_opens_in_it(tinydb, folder):
    with (
        mock.patch.object(Table, "insert", autospec=True, side_effect=Table.insert) as insert,
        mock.patch.object(Table, "update", autospec=True, side_effect=Table.update) as update,
        mock.patch("os.replace", side_effect=os.replace) as rename,
    ):
        await store_long_record(tinydb, 1, 1200)
        game = new_game(tinydb)
        await throw_all(game, "RP")
        await start_duel(game.duels, 5, 1, 2, 1)
        await game.servers.set_default(7, "random")
    written = [call.args[1] for call in rename.call_args_list if call.args[1].suffix == ".json"]
    # Old rounds, the record three times, learned state, the duel and the server.
    assert len(written) == insert.call_count + update.call_count == 7
    assert set(written) == set(folder.rglob("*.json"))
    for path in written:
        with TinyDB(path, access_mode="r") as database:
            assert len(database.all()) == 1
