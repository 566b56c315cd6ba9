"""A clean stop keeps the crowd, in the bot and in the extension. The players are scripts."""

import pytest

from rps.records.kinds import CROWD
from storage.tinydb_store import TinyDBStore
from tests.process.test_extension import host  # noqa: F401
from tests.support import rps_bot

pytestmark = pytest.mark.fault


async def ten_throw_once(discord):
    for user in range(1, 11):
        await discord.slash("rps scissors", user=user)


async def stored_counts(folder):
    async with TinyDBStore(folder, read_only=True) as store:
        return (await store.load_document(CROWD, 0)).value.counts


async def test_a_stop_saves_it_and_a_host_that_has_run_takes_the_backup(discord, start, folder):
    bot = await start()
    await ten_throw_once(discord)
    await bot.terminate()
    assert rps_bot("backup", "saved.gz").returncode == 0
    folder.rename("old")
    await (await start()).terminate()
    assert rps_bot("restore", "saved.gz").returncode == 0
    assert await stored_counts(folder) == {"S": 10}


async def test_unloading_the_extension_saves_it(discord, host, folder):  # noqa: F811
    assert await host("load") == "done"
    await ten_throw_once(discord)
    assert await host("unload") == "done"
    assert await stored_counts(folder) == {"S": 10}
