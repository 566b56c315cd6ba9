"""Each way to start runs the game, and one that never gets to the end leaves nothing running."""

import asyncio
import threading
from argparse import Namespace
from contextlib import asynccontextmanager
from unittest.mock import Mock

import discord
import pytest
from discord import app_commands
from discord.ext import commands

from bot import demo, extension, run
from bot.settings import Settings
from rps.services.game import Game
from storage.tinydb_store import TinyDBStore

TOKEN = {"DISCORD_TOKEN": "not-real.just-a-test.token_0123456789"}


@pytest.fixture
def stop(monkeypatch):
    """Set it in place of a signal."""
    event = asyncio.Event()
    monkeypatch.setattr(run, "stop_requested", lambda: event)
    return event


async def test_a_stop_does_not_wait_for_a_silent_database(stop):
    held = []

    def say_nothing(reader, writer):
        held.append(writer)
        stop.set()

    async with await asyncio.start_server(say_nothing, "127.0.0.1", 0) as server:
        url = f"postgresql://rps@127.0.0.1:{server.sockets[0].getsockname()[1]}/rps"
        await run.run(Settings(TOKEN | {"RPS_DATABASE_URL": url}), "random")
        [connection] = held
        connection.close()


async def test_a_stop_does_not_wait_for_a_default_that_is_slow_to_load(stop, folder):
    loop, over = asyncio.get_running_loop(), threading.Event()

    class Hanging(Settings):
        def opponents(self, flag=None):
            loop.call_soon_threadsafe(stop.set)
            assert over.wait(30)

    await run.run(Hanging({}), None)
    over.set()
    assert not folder.exists()


async def test_the_demo_runs_the_games_background_work(stop, monkeypatch, capsys):
    @asynccontextmanager
    async def running(game, real=Game.running):
        async with real(game):
            print("started")
            yield game
            print("stopped")

    monkeypatch.setattr(Game, "running", running)
    monkeypatch.setattr(demo, "stop_requested", lambda: stop)
    monkeypatch.setattr(demo, "logging", Mock())  # it would quieten the log for later tests
    stop.set()
    opponents, calendar = Settings({}).opponents("random"), Settings({}).calendar()
    flags = Namespace(port=None, no_browser=True, language="en-US", morning=False)
    await demo.demo(opponents, calendar, flags)
    first, served, *_, last = capsys.readouterr().out.splitlines()
    assert (first, last) == ("started", "stopped")
    assert served.startswith("The demo is at")


async def test_an_extension_that_meets_the_hosts_own_rps_stops_its_tasks(folder):
    host = commands.Bot(commands.when_mentioned, intents=discord.Intents(guilds=True))
    host.tree.add_command(app_commands.Group(name="rps", description="The host's own"))
    before = asyncio.all_tasks()
    with pytest.raises(app_commands.CommandAlreadyRegistered):
        await extension.setup(host)
    assert asyncio.all_tasks() == before
    await TinyDBStore(folder).close()  # the folder is free again
