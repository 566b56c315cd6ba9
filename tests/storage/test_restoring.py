"""Restore and migrate bring back what was lost, and nobody who was forgotten."""

import asyncio
import shutil
import time
from pathlib import Path

import pytest

from bot.cli import main
from bot.errors import Failure, UsageError
from bot.host import upkeep
from bot.stores import open_to_write
from rps import Throw
from rps.records.deletion import Deletion
from rps.records.kinds import DUEL, PUZZLE
from rps.records.store import ANY_REVISION
from rps.services.game import Visit
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore
from storage.transfer import items
from storage.transfer.backup import write_backup
from storage.transfer.move import move
from tests.storage.tampering import cut_short, settings_of, tamper
from tests.support import new_game, pick, start_duel, store_long_record, throw_all, traces

THROWER, PUZZLER, DUELLIST = EVERYONE = [123456789012345670 + n for n in range(3)]
RIVAL, BACKUP = 2, Path("backup.gz")
MODES = pytest.mark.parametrize("mode", ["", "missing", "replace"], ids=["plain", "missing", "all"])


@pytest.fixture
def restore(store, place, monkeypatch):
    """Runs the command on `store`, which stays open."""

    async def run(mode="", player=None):
        with monkeypatch.context() as patch:
            patch.setattr(upkeep, "open_to_write", lambda *_: asyncio.sleep(0, store))
            patch.setattr(store, "close", lambda: asyncio.sleep(0))
            flags = {"replace": mode == "replace", "missing": mode == "missing"}
            await upkeep.restore(settings_of(place), BACKUP, **flags, player=player)

    return run


@pytest.fixture
async def other(tmp_path):
    async with TinyDBStore(tmp_path / "other") as store:
        yield store


async def play(store, letters="RP", duel=5):
    """One player has only a record, one puzzles and a name, and one only a duel."""
    game = new_game(store)
    await throw_all(game, letters, THROWER, 7)
    await game.puzzles.ladder(PUZZLER)
    await game.members.seen(Visit(PUZZLER, 7, name="Name"))
    await game.duels.challenge(duel, (RIVAL, DUELLIST), 3)
    for player in (RIVAL, DUELLIST):
        await pick(game.duels, duel, player, 1, Throw.ROCK)


async def forget_everyone(store):
    for player in EVERYONE:
        assert await new_game(store).forget(player)


async def held(store):
    """All that concerns those players, as a backup would have it."""
    return {
        key: items.kinds()[key.kind].without_secrets(value)
        async for key, value in items.read_all(store)
        if set(EVERYONE) & set(items.players_of(key, value))
    }


async def marks(store):
    return [await store.deletion_of(player) for player in EVERYONE]


@MODES
async def test_whoever_was_forgotten_since_the_backup_stays_so(store, place, restore, mode, capsys):
    await play(store)
    await throw_all(new_game(store), "R", RIVAL, 7)
    await write_backup(store, BACKUP)
    await forget_everyone(store)
    await store.delete(RIVAL)
    await restore(mode)
    assert "Forgotten, and not brought back: 3 players." in capsys.readouterr().out
    assert [traces(place, player) for player in EVERYONE] == [[], [], []]
    assert [row[0] for row in await store.standings(7, "sequence:n=5")] == [RIVAL]


@MODES
async def test_a_game_begun_after_a_deletion_is_left_alone(store, restore, mode):
    await play(store)
    await write_backup(store, BACKUP)
    await forget_everyone(store)
    await play(store, "S", duel=6)
    before = await held(store)
    await restore(mode)
    assert await held(store) == before


@MODES
async def test_a_second_deletion_counts_and_its_mark_is_not_wound_back(store, restore, mode):
    await play(store)
    await forget_everyone(store)
    await play(store)
    await write_backup(store, BACKUP)
    saved = await held(store)
    for player in EVERYONE:
        await store.delete(player)
    await restore(mode)
    assert await held(store) == saved

    await forget_everyone(store)
    latest = await marks(store)
    await restore(mode)
    assert (await held(store), await marks(store)) == ({}, latest)


@MODES
async def test_a_deletion_that_only_the_backup_knows_of_is_carried_out(store, other, restore, mode):
    await play(store)
    await move(store, other)
    await forget_everyone(other)
    await throw_all(new_game(other), "S", THROWER)
    await write_backup(other, BACKUP)
    await restore(mode)
    assert (await held(store), await marks(store)) == (await held(other), await marks(other))


async def test_an_old_deletion_in_the_backup_costs_no_later_game(store, other, restore):
    await play(other)
    await forget_everyone(other)
    await write_backup(other, BACKUP)
    await play(store)
    before = await held(store)
    await restore()
    assert (await held(store), await marks(store)) == (before, await marks(other))


async def test_a_damaged_mark_lets_nobody_back(store, other, place, restore):
    await play(store)
    await move(store, other)
    await write_backup(store, BACKUP)
    await forget_everyone(store)
    await tamper(place, "deletions", cut_short)
    with pytest.raises(Failure, match="not restored"):
        await restore("replace")
    assert (await move(other, store)).problems
    assert [traces(place, player) for player in EVERYONE] == [[], [], []]


async def test_a_named_player_returns_alone_and_without_a_forgotten_rival(store, restore):
    await play(store)
    await start_duel(new_game(store).duels, 6, DUELLIST, THROWER, 3)
    await write_backup(store, BACKUP)
    await forget_everyone(store)
    before = await marks(store)
    await restore(player=DUELLIST)
    assert set(map(str, await held(store))) == {"duel 5", f"ping {DUELLIST}"}
    assert await marks(store) == before
    with pytest.raises(UsageError, match="has nothing of player 99"):
        await restore(player=99)


@pytest.mark.parametrize("direction", ["out", "in"])
@pytest.mark.parametrize("forgotten_at", ["source", "target"])
async def test_migrate_follows_a_deletion_on_either_side(tinydb, database, direction, forgotten_at):
    source, target = (tinydb, database) if direction == "out" else (database, tinydb)
    await play(source)
    await move(source, target)
    current = source if forgotten_at == "source" else target
    for duel in (6, 7):
        await forget_everyone(current)
        if duel == 6:
            await play(current, "S", duel)
        expected = await held(current), await marks(current)
        moved = await move(source, target)
        assert (moved.problems, moved.forgotten) == ([], set(EVERYONE))
        assert (await held(target), await marks(target)) == expected


@pytest.mark.parametrize("forgotten_at", ["source", "target"])
async def test_migrate_keeps_a_game_begun_after_a_deletion_elsewhere(store, other, forgotten_at):
    marked, played = (store, other) if forgotten_at == "source" else (other, store)
    for player in EVERYONE:
        await marked.forget(player, Deletion(time.time()))
    await play(played)
    before = await held(played)
    assert (await move(store, other)).problems == []
    assert await held(other) == before


async def test_a_game_that_does_not_continue_the_backup_is_named_and_restored_alone(
    store_env, monkeypatch, capsys
):
    async def command(*words):
        return await asyncio.to_thread(main, ["restore", str(BACKUP), *map(str, words)])

    for name, value in store_env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr("bot.cli.unwinding", lambda work: work)  # signals need the main thread
    monkeypatch.setattr("bot.cli.start_logging", lambda settings: None)
    settings = settings_of(store_env.get("RPS_DATABASE_URL", Path("data")))
    async with await open_to_write(settings, "") as store:
        await play(store)
        await throw_all(new_game(store), "R", RIVAL)
        await write_backup(store, BACKUP)
        await store.delete(THROWER)
        await store.delete_document(PUZZLE, PUZZLER, ANY_REVISION)
        await play(store, "SSS", duel=6)
        await throw_all(new_game(store), "R", RIVAL)
    assert await command("--missing") == 1
    named = [line.partition(":")[0] for line in capsys.readouterr().out.splitlines()[1:]]
    assert named == [f"player {THROWER}", f"puzzle {PUZZLER}"]
    for player in (THROWER, PUZZLER):
        assert await command("--replace", "--player", player) == 0
    assert await command("--missing") == 0
    async with await open_to_write(settings, "") as store:
        assert (await store.load(THROWER)).value.recent.player == "RP"
        assert (await store.load(RIVAL)).value.rounds == 2
        assert await store.document_keys(DUEL) == [5, 6]


@pytest.mark.parametrize("written", [1, 3])
async def test_an_interrupted_restore_is_finished_by_the_same_command(
    store, other, restore, monkeypatch, written
):
    await play(other)
    await write_backup(other, BACKUP)
    real, left = items.write, iter(range(written))

    async def write(*args):
        if next(left, None) is None:
            raise asyncio.CancelledError
        await real(*args)

    with monkeypatch.context() as patch, pytest.raises(asyncio.CancelledError):
        patch.setattr(items, "write", write)
        await restore()
    assert {} != await held(store) != await held(other)
    await restore()
    assert await held(store) == await held(other)


@pytest.mark.parametrize("command", ["restore", "migrate"])
async def test_a_copy_that_stopped_between_old_rounds_and_record_is_finished(
    other, folder, tmp_path, command
):
    await store_long_record(other, THROWER, 2500)
    shutil.copytree(Layout(tmp_path / "other").extras(THROWER), Layout(folder).extras(THROWER))
    if command == "restore":
        await write_backup(other, BACKUP)
        await upkeep.restore(settings_of(folder), BACKUP, replace=False, missing=False)
    async with TinyDBStore(folder) as store:
        if command == "migrate":
            assert (await move(other, store)).problems == []
        assert await held(store) == await held(other)
