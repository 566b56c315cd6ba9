import asyncio
import os
import sys
from pathlib import Path

import pytest

from tests.process.observe import assert_kept, exported, shown
from tests.support import ROOT, rps_bot

pytestmark = pytest.mark.fault

MAIN = [sys.executable, str(ROOT / "main.py")]


async def test_main_starts_the_bot_and_warns_of_a_disk_that_will_not_last(discord, tmp_path):
    Path("token").write_text(discord.token + "\n")
    env = {"DYNO": "worker.1", "DATABASE_URL": "postgres://rps:hidden@127.0.0.1/x"}
    env |= {"DISCORD_TOKEN": "", "DISCORD_TOKEN_FILE": "token"}
    bot = await discord.start_bot(MAIN, cwd=tmp_path, env=env)
    assert shown(await discord.slash("rps rock")).number == 1
    assert await bot.terminate() == 0
    assert "Heroku wipes" in bot.output
    assert "DATABASE_URL is set, but the bot ignores it" in bot.output
    assert "hidden" not in bot.output
    assert discord.token not in bot.output


async def test_the_bot_plays_and_restarts_behind_a_pooler(discord, start, pooler):
    env = {"RPS_DATABASE_URL": pooler.url}
    bot, boards = await start(env=env), []
    for restart in (True, False):
        boards += map(shown, await asyncio.gather(*(discord.slash("rps rock") for _ in range(15))))
        if restart:
            await bot.restart()
    export = await exported(discord)
    assert_kept(export, boards)
    assert len(export["rounds"]) == 30
    moving = await asyncio.to_thread(rps_bot, "migrate", "--to", "tinydb", env=os.environ | env)
    assert "stop the bot first" in moving.stderr
    assert await bot.terminate() == 0
    assert "Traceback" not in bot.output
