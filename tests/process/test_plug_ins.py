"""A plug-in that hangs, in the bot as a real process."""

import asyncio
import os
from pathlib import Path

import pytest

from tests import unruly
from tests.process.observe import exported, shown
from tests.support import ROOT

pytestmark = pytest.mark.fault


@pytest.fixture
def env(tmp_path):
    unruly.install(tmp_path)
    return {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}", "RPS_OPPONENTS": "unruly,random"}


def has_gone_wrong():
    return Path("unruly.pid").exists() and Path("unruly.pid").read_text()


async def test_the_bot_starts_without_a_default_whose_constructor_hangs(discord, start, env):
    bot = await start("--strategy", "unruly:where=constructor", env=env)
    assert "unruly is disabled" in bot.output
    assert not unruly.is_running()
    assert shown(await discord.slash("rps rock"))
    assert (await exported(discord))["rounds"][0]["strategy"] == "random"
    assert await bot.terminate() == 0


async def test_others_play_on_while_a_plug_in_loops_and_a_kill_leaves_nothing(discord, start, env):
    bot = await start("--strategy", "unruly:where=choose", env=env)
    await discord.slash("rps opponent", name="random", user=2)
    waiting = asyncio.ensure_future(discord.slash("rps rock", user=1))
    await bot.until(has_gone_wrong)
    assert shown(await discord.slash("rps rock", user=2))
    await bot.kill()
    waiting.cancel()
    assert not unruly.is_running()


async def test_sigterm_is_obeyed_while_an_import_hangs(start, env):
    bot = await start(env=env | {"RPS_OPPONENTS": "stuck"}, wait=False)
    await bot.until(has_gone_wrong)
    assert await bot.terminate() == 0
    assert "is disabled" not in bot.output  # it did not wait for the limit
    assert not unruly.is_running()


async def test_the_bot_plays_a_file_that_holds_only_a_function(discord, start):
    Path("ada.py").write_text("def move(mine, theirs):\n    return theirs[-1:] or 'p'\n")
    await start("--strategy", "ada.py")
    for throw in ("scissors", "rock"):
        await discord.slash(f"rps {throw}")
    rounds = (await exported(discord))["rounds"]
    assert [one["bot"] for one in rounds] == ["paper", "scissors"]
    assert {one["strategy"] for one in rounds} == {"ada"}
