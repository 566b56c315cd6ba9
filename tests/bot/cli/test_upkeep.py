import asyncio
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from bot.errors import Failure, UsageError
from bot.host import upkeep
from bot.settings import Settings
from bot.stores import open_to_write
from rps import Throw
from rps.records.kinds import DUEL
from storage.tinydb_store import TinyDBStore
from storage.transfer import items
from tests.support import new_game, pick, rps_bot, start_duel, store_long_record, throw_all, traces

BACKUP, PLAYER = Path("backup.gz"), 123456789012345678


async def fill(store):
    await store_long_record(store, PLAYER, 1200, server=7)
    game = new_game(store)
    await throw_all(game, "RPS", PLAYER, 7)
    await throw_all(game, "R", 2, 7)
    await start_duel(game.duels, 5, PLAYER, 2, 3)
    await pick(game.duels, 5, 2, 1, Throw.ROCK)
    await game.servers.set_default(7, "markov")
    return await content(store)


async def content(store):
    return {key: value async for key, value in items.read_all(store)}


async def test_a_backup_of_a_running_bot_restores_without_its_secrets(store_env, capsys):
    settings = Settings(store_env)
    async with await open_to_write(settings, "") as store:
        before = await fill(store)
        playing = asyncio.create_task(throw_all(new_game(store), "R" * 50, 3))
        await upkeep.backup(settings, str(BACKUP))
        await playing
        await throw_all(new_game(store), "S", PLAYER)
        await store.delete(2)
    with pytest.raises(UsageError, match="--replace"):
        await upkeep.restore(settings, BACKUP, replace=False, missing=False)
    await upkeep.restore(settings, BACKUP, replace=True, missing=False)
    async with await open_to_write(settings, "") as store:
        after = await content(store)
        assert {key: after[key] for key in before} == {
            key: items.kinds()[key.kind].without_secrets(value) for key, value in before.items()
        }
        assert (await store.load(PLAYER)).value.pending is None
        assert (await store.load_document(DUEL, 5)).value.picks == (None, None)
        assert await store.standings(7, "sequence:n=5") != []
        assert (await throw_all(new_game(store), "R", PLAYER)).rounds == 1204


async def test_check_counts_every_record_in_words_that_a_host_knows(tinydb, folder, capsys):
    await throw_all(game := new_game(tinydb), "R")
    await game.puzzles.daily(2)
    await upkeep.check(Settings({}))
    counted = "Undamaged: 1 player, 0 duels, 0 servers and 1 other record."
    assert capsys.readouterr().out == f"{counted} Data folder: {folder.resolve()}\n"


async def test_check_before_the_first_start_says_that_there_is_no_data(folder):
    with pytest.raises(UsageError, match=r"there is no data in .*; if the bot has run"):
        await upkeep.check(Settings({}))
    assert not folder.exists()


async def test_check_names_damage_and_restore_mends_only_that(folder):
    async with TinyDBStore(folder) as store:
        await fill(store)
        assert rps_bot("backup", BACKUP).returncode == rps_bot("check").returncode == 0
        await throw_all(new_game(store), "P", 2)
        await throw_all(new_game(store), "P", PLAYER)
        for command in (["restore", BACKUP, "--missing"], ["forget", 2]):
            refused = rps_bot(*command)
            assert (refused.returncode, "stop the bot first" in refused.stderr) == (2, True)
    for pattern in ("rounds-*", "duel-*"):
        next(folder.rglob(pattern)).write_text("")
    found = rps_bot("check")
    assert found.returncode == 1
    assert [line.partition(":")[0] for line in found.stdout.splitlines()[1:]] == [
        f"player {PLAYER}",
        "duel 5",
    ]
    assert rps_bot("backup", "partial.gz").returncode == 1
    assert "1 player, 1 duel, 0 servers" in rps_bot("restore", BACKUP, "--missing").stdout
    assert rps_bot("check").returncode == 0
    assert "1,204 rounds" in rps_bot("stats", PLAYER).stdout
    assert "2 rounds" in rps_bot("stats", 2).stdout
    assert "Deleted" in rps_bot("forget", PLAYER).stdout
    assert traces(folder, PLAYER) == []


@pytest.mark.parametrize("keep", [0, 5, 200, -4])
async def test_a_cut_backup_changes_nothing(tinydb, keep):
    await fill(tinydb)
    await upkeep.backup(Settings({}), str(BACKUP))
    with pytest.raises(UsageError, match="exists"):
        await upkeep.backup(Settings({}), str(BACKUP))
    BACKUP.write_bytes(BACKUP.read_bytes()[:keep])
    with pytest.raises(UsageError, match="nothing was changed"):
        await upkeep.restore(Settings({"RPS_DATA_DIR": "new"}), BACKUP, replace=True, missing=False)
    assert not Path("new").exists()


async def test_migrating_there_again_and_back_loses_nothing(folder, database, database_url):
    settings = Settings({"RPS_DATABASE_URL": database_url})
    async with TinyDBStore(folder) as store:
        before = await fill(store)
        with pytest.raises(UsageError, match="stop the bot first"):
            await upkeep.migrate(settings, "postgresql")
    await upkeep.migrate(settings, "postgresql")
    assert await content(database) == before

    game = new_game(database)
    await throw_all(game, "RR", PLAYER)
    await pick(game.duels, 5, PLAYER, 1, Throw.PAPER)
    await game.servers.set_default(7, "random")
    later = await content(database)
    await upkeep.migrate(settings, "postgresql")
    assert await content(database) == later

    for _ in ("onto the old copy", "into an empty folder"):
        await upkeep.migrate(settings, "tinydb")
        async with TinyDBStore(folder) as store:
            assert await content(store) == later
        shutil.rmtree(folder)


async def test_migrate_overwrites_no_other_game(folder, database, database_url):
    await throw_all(new_game(database), "RR")
    async with TinyDBStore(folder) as store:
        await throw_all(new_game(store), "PPP")
    with pytest.raises(Failure, match="1 record not copied"):
        await upkeep.migrate(Settings({"RPS_DATABASE_URL": database_url}), "postgresql")
    assert (await database.load(1)).value.recent.player == "RR"


async def test_restore_leaves_what_it_would_only_make_worse(folder, capsys):
    async with TinyDBStore(folder) as store:
        await store_long_record(store, 1, 900)
        await store_long_record(store, 2, 5)
        await upkeep.backup(Settings({}), "new folder/")
        await store.delete(1)
        await store_long_record(store, 1, 1200)
    [backup], [newer] = Path("new folder").iterdir(), folder.rglob("2.json")
    next(folder.rglob("rounds-*")).unlink()
    newer.write_text(text := newer.read_text().replace('version": ', 'version": 9'))
    with pytest.raises(Failure, match="2 records not restored"):
        await upkeep.restore(Settings({}), backup, replace=False, missing=True)
    assert "1,200 rounds back to 900" in capsys.readouterr().out
    with pytest.raises(Failure, match="1 record not restored"):
        await upkeep.restore(Settings({}), backup, replace=True, missing=False)
    assert newer.read_text() == text


async def test_a_file_that_cannot_be_read_stops_no_backup(tinydb, folder, capsys):
    await fill(tinydb)
    [path] = folder.rglob("2.json")
    path.unlink()
    path.mkdir()
    with pytest.raises(Failure, match="1 record could not be read"):
        await upkeep.backup(Settings({}), str(BACKUP))
    output = capsys.readouterr().out
    assert "Saved 1 player" in output
    assert str(path) in output


async def test_a_new_hosts_own_play_and_sweep_stop_no_restore(store_env):
    old, new = Settings({"RPS_DATA_DIR": "old"}), Settings(store_env)
    for settings, player, duel in (old, 1, 5), (new, 3, 9):
        async with await open_to_write(settings, "") as store:
            await (game := new_game(store)).puzzles.daily(player)
            await start_duel(game.duels, duel, player, 2, 1)
            await game.duels.sweep()
    await upkeep.backup(old, str(BACKUP))
    await upkeep.restore(new, BACKUP, replace=False, missing=False)
    async with await open_to_write(new, "") as store:
        duels = new_game(store).duels
        assert await store.document_keys(DUEL) == [5, 9]
        duels.clock = lambda: time.time() + 2 * 86_400
        await duels.sweep()
        assert await store.document_keys(DUEL) == []


async def test_the_leaderboard_follows_a_record_that_is_taken_back(store_env):
    settings = Settings(store_env)
    async with await open_to_write(settings, "") as store:
        await throw_all(new_game(store), "R")
        await upkeep.backup(settings, str(BACKUP))
        await throw_all(new_game(store), "R", server=7)
        assert len(await store.standings(7, "sequence:n=5")) == 1
    await upkeep.restore(settings, BACKUP, replace=True, missing=False)
    async with await open_to_write(settings, "") as store:
        assert await store.standings(7, "sequence:n=5") == []


async def test_the_leaderboard_follows_a_save_that_a_signal_cut_off(folder):
    async with TinyDBStore(folder) as store:
        await store_long_record(store, 1, 5, server=7)
        await store.standings(7, "random")
        saving = asyncio.create_task(store_long_record(store, 2, 5, server=7))
        await asyncio.sleep(0)
        saving.cancel()
    async with TinyDBStore(folder) as store:
        assert [row[0] for row in await store.standings(7, "random")] == await store.players()
        assert await store.players() == [1, 2]


STALLING_BACKUP = """
import asyncio, sys
from bot.cli import main
from rps.records.store import Store

async def stall(*args):
    print("reading", flush=True)
    await asyncio.sleep(60)

Store.history = stall
sys.exit(main(["backup", "out/"]))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
async def test_a_backup_that_is_stopped_leaves_no_file(store_env, name):
    async with await open_to_write(Settings(store_env), "") as store:
        await throw_all(new_game(store), "R")
    number = signal.Signals[name]
    with subprocess.Popen(
        [sys.executable, "-c", STALLING_BACKUP],
        env=os.environ | store_env,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),  # the tests may run under nohup
    ) as backup:
        assert backup.stdout.readline() == "reading\n"
        assert len(list(Path("out").iterdir())) == 1
        backup.send_signal(number)
        [complaint] = backup.stderr.readlines()
    assert (backup.returncode, name in complaint) == (128 + number, True)
    assert list(Path("out").iterdir()) == []
