"""The export and `check` say what is damaged or lost, and never cry wolf."""

import errno
import json
import shutil
import time
from pathlib import Path

import pytest

from bot.chat.privacy import export_screen
from bot.errors import Failure
from bot.host import upkeep
from bot.host.reports import show_stats
from bot.host.summary import show_summary
from rps.errors import Damaged, Unavailable
from rps.records.kinds import DUEL, PUZZLE
from rps.records.kinds import PLAYER as PLAYER_KIND
from rps.records.store import ANY_REVISION
from rps.services.game import Visit
from storage import files
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore
from tests.storage.tampering import cut_short, settings_of, tamper
from tests.support import new_game, start_duel, store_long_record, throw_all

PLAYER, RIVAL, BACKUP = 123456789012345678, 2, Path("backup.gz")
DOCUMENTS = pytest.mark.parametrize(
    ("kind", "key", "sentence"),
    [
        (PUZZLE, PLAYER, "Your puzzles are missing.\nThe file has the rest: 1 duel."),
        (DUEL, 5, "1 duel is missing.\nThe file has the rest: 1 puzzle."),
    ],
    ids=["puzzle", "duel"],
)


async def fill(store):
    game = new_game(store)
    await game.members.seen(Visit(PLAYER, 7, name="Name"))
    await game.puzzles.daily(PLAYER)
    await start_duel(game.duels, 5, PLAYER, RIVAL, 3)


async def exported(store):
    screen = await export_screen(new_game(store), PLAYER, 1_000_000)
    return screen.content, json.loads(screen.file[1])["missing"]


async def require_reported(store, place, capsys, kind, key, sentence):
    text, missing = await exported(store)
    assert sentence in text
    assert "all that I have stored" not in text
    assert missing == [{"kind": kind.name, "id": str(key)}]
    with pytest.raises(Failure, match="1 record damaged"):
        await upkeep.check(settings_of(place))
    assert f"{kind.name} {key}: " in capsys.readouterr().out


async def test_the_message_names_what_is_in_the_file(store):
    whole = "Here is all that I have stored about you: {}."
    assert await exported(store) == (whole.format("0 rounds"), [])
    await fill(store)
    assert await exported(store) == (whole.format("1 puzzle, 1 duel"), [])
    await throw_all(new_game(store), "RP", PLAYER)
    assert await exported(store) == (whole.format("2 rounds, 1 puzzle, 1 duel"), [])


@DOCUMENTS
async def test_a_document_that_is_cut_short_is_reported(store, place, capsys, kind, key, sentence):
    await fill(store)
    await tamper(place, kind.plural, cut_short)
    await require_reported(store, place, capsys, kind, key, sentence)


@DOCUMENTS
async def test_a_deleted_file_is_reported_until_it_is_restored(folder, capsys, kind, key, sentence):
    async with TinyDBStore(folder) as store:
        await fill(store)
        await upkeep.backup(settings_of(folder), str(BACKUP))
        Layout(folder).document(kind, key).unlink()
        await require_reported(store, folder, capsys, kind, key, sentence)
    await upkeep.restore(settings_of(folder), BACKUP, replace=False, missing=True)
    await upkeep.check(settings_of(folder))


@pytest.mark.parametrize("mend", ["restore", "forget"])
@pytest.mark.parametrize("kind", [PLAYER_KIND, PUZZLE], ids=["record", "puzzles"])
async def test_play_cannot_hide_a_deleted_file(folder, capsys, kind, mend):
    async def play(game):
        if kind is PUZZLE:
            return await game.puzzles.daily(PLAYER)
        return await throw_all(game, "R", PLAYER)

    settings, layout = settings_of(folder), Layout(folder)
    async with TinyDBStore(folder) as store:
        await store_long_record(store, PLAYER, 2500)
        await play(running := new_game(store))
        await upkeep.backup(settings, str(BACKUP))
        (layout.document(kind, PLAYER) if kind is PUZZLE else layout.player(PLAYER)).unlink()
        for game in (running, new_game(store)):
            with pytest.raises(Damaged, match="is missing"):
                await play(game)
    with pytest.raises(Failure, match="1 record damaged"):
        await upkeep.check(settings)
    assert f"{kind.name} {PLAYER}: " in capsys.readouterr().out
    if mend == "restore":
        await upkeep.restore(settings, BACKUP, replace=False, missing=True)
    else:
        await upkeep.forget(settings, PLAYER)
    async with TinyDBStore(folder) as store:
        game = new_game(store)
        game.puzzles.clock = lambda: time.time() + 2 * 24 * 3600  # forgetting ends the day's daily
        await play(game)
        assert ((await game.record(PLAYER)).rounds >= 2500) == (mend == "restore")
    await upkeep.check(settings)


async def test_a_deleted_record_is_damage_to_every_reader(tinydb, folder, capsys):
    await store_long_record(tinydb, PLAYER, 1200)
    Layout(folder).player(PLAYER).unlink()
    with pytest.raises(Damaged, match="is missing"):
        await new_game(tinydb).record(PLAYER)
    settings = settings_of(folder)
    for command in (
        show_stats(settings, None),
        show_summary(settings, as_json=False),
        upkeep.backup(settings, str(BACKUP)),
    ):
        with pytest.raises(Failure, match=r"1 record.* could not be read"):
            await command
        assert f"{PLAYER}.json is missing" in "".join(capsys.readouterr())


async def test_the_export_does_not_pass_a_deleted_record_off_as_empty(tinydb, folder):
    await store_long_record(tinydb, PLAYER, 1200)
    Layout(folder).player(PLAYER).unlink()
    text, missing = await exported(tinydb)
    assert "Your rounds against me are missing." in text
    assert missing == [{"kind": "player", "id": str(PLAYER)}]


async def test_a_crash_at_any_step_of_a_save_or_deletion_looks_like_no_loss(
    tinydb, folder, tmp_path, monkeypatch
):
    copies, sync = [], files.sync_folder

    def copy_each_step(synced):
        copies.append(shutil.copytree(folder, tmp_path / f"step-{len(copies)}"))
        sync(synced)

    with monkeypatch.context() as patch:
        patch.setattr(files, "sync_folder", copy_each_step)
        await fill(tinydb)
        await tinydb.delete_document(DUEL, 5, ANY_REVISION)
    assert len(copies) > 10
    for copy in copies:
        await upkeep.check(settings_of(copy))


async def test_a_save_that_a_full_disk_refused_looks_like_no_loss(tinydb, folder, monkeypatch):
    def full(*args):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(Unavailable):
        patch.setattr("os.write", full)
        await start_duel(new_game(tinydb).duels, 5, PLAYER, RIVAL, 3)
    assert (await exported(tinydb))[1] == []
    await upkeep.check(settings_of(folder))
