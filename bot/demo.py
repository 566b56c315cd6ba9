"""`rps-bot demo`: the real cog on a simulated Discord, in a browser."""

import asyncio
import logging
import tempfile
import threading
import time
import webbrowser
from contextlib import suppress
from pathlib import Path

import discord

import strategies
from rps.extras import missing_extra
from rps.services.game import Game
from rps.services.opponents import Opponents
from storage.tinydb_store import TinyDBStore

from .chat.client import RpsBot
from .chat.translator import discord_locale
from .errors import UsageError
from .signals import stop_requested
from .text.language import file_of

_EXTRA = ("simcord", "PIL", "markdown_it", "linkify_it", "regex")


async def demo(
    spec: str | Opponents, *, port: int | None, browser: bool, language: str = "en-US"
) -> None:
    locale = _locale(language)
    # The simulator makes a client of its own, whose warnings say nothing about this bot.
    logging.getLogger("discord").setLevel(logging.ERROR)
    logging.getLogger("bot").setLevel(logging.WARNING)
    try:
        for module in _EXTRA:
            __import__(module)
    except ImportError:
        raise UsageError(missing_extra("the demo needs its simulator", "demo")) from None
    import simcord

    opponents = Opponents(strategies.isolated(), spec) if isinstance(spec, str) else spec
    stop = stop_requested()
    with tempfile.TemporaryDirectory(prefix="rps-demo-") as folder:
        async with TinyDBStore(Path(folder)) as store, Game(store, opponents).running() as game:
            bot = RpsBot(game)
            _set_locale(bot, locale)
            async with simcord.run(bot, check_errors=False) as env:
                env.backend.bot_user.name = "rps-bot"
                # The page has its own date. Its clock stands still, and a double tap is timed.
                offset = env.now().timestamp() - time.time()
                game.duels.clock = lambda: time.time() + offset
                game.rankings.clock = game.duels.clock
                game.puzzles.clock = game.duels.clock
                server = env.create_guild("rps-bot demo")
                channel = server.create_text_channel("play")
                host = server.create_role(
                    "Host", permissions=discord.Permissions(manage_guild=True)
                )
                you = server.add_member(env.create_user("you"), roles=[host])
                friend = server.add_member(env.create_user("friend"))
                await you.slash(channel, "rps play")
                page = env.preview(
                    channel, viewers=[you, friend], layout="channel", port=port, locale=locale.value
                )
                try:
                    async with page as preview:
                        print(f"The demo is at {preview.url}")
                        print("Press a button, or type /rps. Ctrl-C ends it.", flush=True)
                        if browser:
                            _open(preview.url)
                        waits = [stop.wait(), preview.wait_closed()]
                        tasks = [asyncio.create_task(wait) for wait in waits]
                        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
                except (OSError, simcord.SetupError) as error:
                    raise UsageError(f"cannot serve the demo ({error}); change --port") from None


def _locale(typed: str) -> discord.Locale:
    spoken = [
        locale
        for locale in discord.Locale
        if locale.value.startswith("en-") or file_of(locale.value)
    ]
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


def _open(url: str) -> None:
    # Some browsers return only when they are closed.
    threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
