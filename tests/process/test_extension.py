"""The game inside someone else's bot."""

import asyncio
import re
import sys
import time
from pathlib import Path

import pytest

from rps.rules.scores import DAY_S
from storage.tinydb_store import TinyDBStore
from tests.loopback.clock import Clock
from tests.loopback.model import MANAGE_GUILD
from tests.process.members import MONDAY_NOON, play_daily
from tests.process.observe import assert_kept, exported, shown
from tests.support import ROOT, doc_blocks

HOST = """
import os, signal, logging
import discord
from discord.ext import commands

host = commands.Bot("!", intents=discord.Intents(guilds=True),
                    allowed_mentions=discord.AllowedMentions.all())

def own_state():
    handlers = [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)]
    tree = host.tree.on_error, host.tree.translator
    return tree, handlers, list(logging.getLogger().handlers), set(vars(host))

@host.tree.command()
async def extension(interaction, verb: str):
    before = own_state()
    try:
        await getattr(host, f"{verb}_extension")("rps_bot")
        assert own_state() == before
        await host.tree.sync()
    except Exception as error:
        await interaction.response.send_message(repr(error))
    else:
        await interaction.response.send_message("done")

host.setup_hook = host.tree.sync
host.run(os.environ["DISCORD_TOKEN"])
"""


@pytest.fixture
async def host(discord, tmp_path):
    """Starts a bot that pings by default, and returns the function that loads and unloads."""
    Path("bot.py").write_text(HOST)
    await discord.start_bot([sys.executable, "bot.py"], cwd=tmp_path, env={"PYTHONPATH": str(ROOT)})
    discord.ack_deadline = 30  # loading imports numpy, which is not under test

    async def order(verb):
        return (await discord.slash(f"extension {verb}")).text

    return order


@pytest.mark.parametrize(
    ("file", "command"), [("bot.py", ["bot.py"]), ("bot/__main__.py", ["-m", "bot"])]
)
async def test_the_manuals_example_plays_when_the_hosts_code_is_called_bot(
    discord, tmp_path, file, command
):
    example, _ = doc_blocks("extension.md", "python")
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).with_name("__init__.py").touch()
    Path(file).write_text(example)
    Path(".env").write_text("RPS_STRATEGY=markov\nRPS_DATA_DIR=games\nRPS_TIMEZONE=Asia/Kathmandu")
    bot = await discord.start_bot([sys.executable, *command], cwd=tmp_path)
    board = await discord.slash("rps rock")
    assert shown(await discord.click(board, "Paper")).number == 2
    assert (await discord.slash("rps stats")).ok
    assert [r["strategy"] for r in (await exported(discord))["rounds"]] == ["markov:n=3"] * 2
    [closes_at] = re.findall(r"Start by <t:(\d+):f>", (await discord.slash("rps daily")).text)
    assert time.strftime("%H:%M", time.gmtime(int(closes_at))) == "18:14"
    assert list(Path("games").rglob("123.json"))
    assert discord.syncs == [None]
    assert "Traceback" not in bot.output


async def test_the_manuals_example_starts_with_user_install_off_and_tells_of_tz(discord, tmp_path):
    discord.install_types = [0]
    Path("host.py").write_text(doc_blocks("extension.md", "python")[0])
    bot = await discord.start_bot([sys.executable, "host.py"], cwd=tmp_path, env={"TZ": "EST5"})
    assert bot.output.count("day is UTC's. To change it, set RPS_TIMEZONE") == 1
    assert shown(await discord.slash("rps rock"))
    assert [command["integration_types"] for command in discord.commands[None]] == [[0], [0]]


async def test_unloading_finishes_its_rounds_and_old_buttons_play_on(discord, host, folder):
    assert await host("load") == "done"
    board = await discord.slash("rps play", user=1)
    duel = await discord.slash("rps duel 124")
    assert await host("reload") == "done"
    assert shown(await discord.click(board, "Rock", user=1)).number == 1
    for reply in (board, await discord.click(duel, "Rock"), await discord.slash("rps stats 124")):
        assert reply.allowed_mentions == {"parse": []}

    throws = [asyncio.create_task(discord.slash("rps rock")) for _ in range(20)]
    await throws[0]
    assert await host("unload") == "done"
    boards = [shown(reply) for reply in await asyncio.gather(*throws)]
    assert [command["name"] for command in discord.commands[None]] == ["extension"]
    async with TinyDBStore(folder) as store:
        assert (await store.load(123)).value.rounds == 20

    assert await host("load") == "done"
    assert shown(await discord.click(board, "Rock", user=1)).number == 2
    assert_kept(await exported(discord), boards)
    assert not discord.errors


async def test_what_keeps_it_from_loading_is_named_in_one_line(host, folder):
    for name in ("storage", "strategies"):
        Path(f"{name}.py").touch()
        assert f"{name}.py hides rps-bot's own package `{name}`: rename it" in await host("load")
        Path(f"{name}.py").unlink()
    async with TinyDBStore(folder):
        assert "another rps-bot is using" in await host("load")
    assert await host("load") == "done"


LISTENING_HOST = """
import asyncio, os
import discord
from discord.ext import commands

host = commands.Bot("!", intents=discord.Intents(guilds=True), guild_ready_timeout=0.1,
                    allowed_mentions=discord.AllowedMentions.all())

@host.listen("on_rps_result")
async def slow(result):
    await asyncio.sleep(3600)

@host.listen("on_rps_result")
async def faulty(result):
    raise RuntimeError(f"heard of {result.kind} {result.players} {result.winners}")

async def setup_hook():
    await host.load_extension("rps_bot")
    await host.tree.sync()

host.setup_hook = setup_hook
host.run(os.environ["DISCORD_TOKEN"])
"""


async def test_it_posts_and_plays_whatever_the_hosts_listeners_do(discord, tmp_path):
    Path("host.py").write_text(LISTENING_HOST)
    clock = Clock(discord, tmp_path / "clock")
    clock.set(MONDAY_NOON - DAY_S)
    bot = await discord.start_bot(clock.command("host"), cwd=tmp_path)
    board = await discord.slash("rps play 1")
    while any(button["label"] == "Rock" for button in board.buttons):
        board = await discord.click(board, "Rock")
        assert board.ok
    await bot.until(lambda: "heard of match (123,)" in bot.output)

    for guild in (456, 460):
        await discord.slash(f"rps-admin channel {guild + 1}", guild=guild, permissions=MANAGE_GUILD)
    await play_daily(discord, 123, rounds=20)
    await discord.slash("rps rock", guild=460)
    await bot.kill()
    clock.set(MONDAY_NOON)
    await bot.start()
    await bot.until(lambda: bot.output.count("RuntimeError: heard of week (123,) (123,)") == 2)
    await bot.until(lambda: len(discord.posts) == 4)
    assert [post.guild for post in discord.posts] == [456, 460] * 2
    assert all(post.allowed_mentions == {"parse": []} for post in discord.posts)
    assert shown(await discord.slash("rps rock"))
