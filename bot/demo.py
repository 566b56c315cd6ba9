"""`rps-bot demo`: the real cog on a simulated Discord, in a browser."""

import asyncio
import logging
import tempfile
import threading
import time
import webbrowser
from argparse import Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import discord

from rps.errors import missing_extra
from rps.rules.calendar import Calendar
from rps.services.game import Game
from rps.services.opponents import Opponents
from storage.tinydb_store import TinyDBStore

from .chat.buttons import COG_NAME
from .chat.client import RpsBot
from .chat.cog import RpsCog
from .chat.morning.sample import add_sample_post
from .chat.party.live import Waits
from .errors import UsageError
from .signals import stop_requested
from .text.language import file_of
from .text.locale_codes import discord_locale

if TYPE_CHECKING:
    from simcord import Env
    from simcord.preview import Preview

_EXTRA = ("simcord", "PIL", "markdown_it", "linkify_it", "regex")
_PLAYERS = ("Blue", "Green", "Red", "Yellow")
_PARTY_WAITS = Waits(first=180, later=180)  # one person plays every seat
_TICK_S = 0.1
_ANSWERED_WITHIN_S = 5.0


async def demo(opponents: Opponents, calendar: Calendar, flags: Namespace) -> None:
    locale = _locale(flags.language)
    # The simulator makes a client of its own, whose warnings say nothing about this bot.
    logging.getLogger("discord").setLevel(logging.ERROR)
    logging.getLogger("bot").setLevel(logging.WARNING)
    try:
        for module in _EXTRA:
            __import__(module)
    except ImportError:
        raise UsageError(missing_extra("the demo needs its simulator", "demo")) from None
    import simcord

    stop = stop_requested()
    with tempfile.TemporaryDirectory(prefix="rps-demo-") as folder:
        async with (
            TinyDBStore(Path(folder)) as store,
            Game(store, opponents, calendar=calendar).running() as game,
        ):
            bot = RpsBot(game)
            _set_locale(bot, locale)
            add_sample_post(bot, game, store)
            env = simcord.Env(bot)
            _set_clock(env)  # before the start, or the bot's loops would make up for every day
            await env.start()
            try:
                cog = bot.get_cog(COG_NAME)
                assert isinstance(cog, RpsCog)
                cog.parties.waits = _PARTY_WAITS
                await _serve(env, stop, flags, locale)
            except (OSError, simcord.SetupError) as error:
                raise UsageError(f"cannot serve the demo ({error}); change --port") from None
            finally:
                await env.shutdown()


async def _serve(env: "Env", stop: asyncio.Event, flags: Namespace, locale: discord.Locale) -> None:
    """Shows one channel with four players, until `stop` is set or the page ends the demo."""
    env.backend.bot_user.name = "rps-bot"
    server = env.create_guild("rps-bot demo")
    channel = server.create_text_channel("play")
    host = server.create_role("Host", permissions=discord.Permissions(manage_guild=True))
    players = [
        server.add_member(env.create_user(name), roles=[host] if name == _PLAYERS[0] else [])
        for name in _PLAYERS
    ]
    if flags.morning:
        await players[0].slash(channel, "rps-admin channel", channel=channel)
    else:
        await players[0].slash(channel, "rps play")
    async with env.preview(
        channel, viewers=players, layout="channel", port=flags.port, locale=locale.value
    ) as preview:
        print(f"The demo is at {preview.url}")
        print("Open that whole link. Press a button, or type /rps. Ctrl-C ends it.", flush=True)
        if not flags.no_browser:  # some return only when they are closed
            threading.Thread(target=webbrowser.open, args=[preview.url], daemon=True).start()
        waits = [stop.wait(), preview.wait_closed(), _keep_time(env, preview)]
        tasks = [asyncio.create_task(wait) for wait in waits]
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        for task in tasks:
            task.cancel()


def _set_clock(env: "Env") -> None:
    """Brings the simulator to the real time. By itself it stands still, on 1 January 2026."""
    env.backend.advance_clock(time.time() - env.now().timestamp())


async def _keep_time(env: "Env", preview: "Preview") -> None:
    """Runs the simulator's clock, and shows an edit that a timer made.

    The page redraws itself after a press. A second redraw would make it refuse a quick next one.
    """
    from simcord import SetupError

    quiet_since, presses, requests = time.time(), 0, 0
    while True:
        await asyncio.sleep(_TICK_S)
        _set_clock(env)
        preview.capture_time = env.now()  # what a countdown is counted from
        if presses != len(env.backend.interactions):
            quiet_since, presses = time.time(), len(env.backend.interactions)
        if requests != len(env.http_requests) and time.time() > quiet_since + _ANSWERED_WITHIN_S:
            with suppress(SetupError):  # the page is busy, and redraws when it is done
                await preview.refresh()
        requests = len(env.http_requests)


def _locale(typed: str) -> discord.Locale:
    spoken = [each for each in discord.Locale if each.value[:2] == "en" or file_of(each.value)]
    with suppress(ValueError):
        if (locale := discord_locale(typed)) in spoken:
            return locale
    codes = ", ".join(sorted(locale.value for locale in spoken))
    raise UsageError(f"there is no translation for --language {typed[:40]!r}; choose from {codes}")


def _set_locale(bot: RpsBot, locale: discord.Locale) -> None:
    """Gives every interaction this locale, since the simulator's are all en-US."""

    async def relabel(interaction: discord.Interaction) -> bool:
        interaction.locale = locale
        interaction.guild_locale = locale if interaction.guild_id else None
        return True

    bot.tree.interaction_check = relabel  # type: ignore[method-assign]
    bot.add_listener(relabel, "on_interaction")  # ahead of the cog's
