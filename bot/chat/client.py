"""The Discord client: the least that it can ask for, and what it registers."""

import logging
from functools import partial
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.game import Game

from .cog import RpsCog
from .request import Request
from .sending.answers import Answers
from .translator import CommandTranslator
from .ui.screen import Screen
from .visibility import Reply

log = logging.getLogger(__name__)


class RpsBot(commands.AutoShardedBot):
    """Plays `game` on Discord. Start it inside `async with game.running()`."""

    def __init__(self, game: Game, *, shard_count: int | None = 1, **options: Any) -> None:
        """With `shard_count=None`, Discord says how many shards. `options` go to discord.py."""
        super().__init__(
            command_prefix=commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            max_messages=None,
            shard_count=shard_count,
            **options,
        )
        self.game = game
        self.answers = Answers()

    async def setup_hook(self) -> None:
        """Sets up for a simulated Discord, which takes commands only as one whole list."""
        await self._add_game()
        await self.tree.sync()

    async def _add_game(self) -> None:
        cog = RpsCog(self.game, self.answers, self)
        self.tree.error(partial(_on_command_error, cog))
        await self.tree.set_translator(CommandTranslator())
        await self.add_cog(cog)


async def _on_command_error(
    cog: RpsCog, interaction: discord.Interaction, error: app_commands.AppCommandError
) -> None:
    """Answers a command that discord.py turned down before the cog saw it."""
    if isinstance(error, app_commands.CommandInvokeError):
        log.error("A command failed", exc_info=error)
        return
    if isinstance(error, app_commands.CommandNotFound) and not error.parents:
        return  # another program on this application may answer it
    log.warning("Discord sent a command that does not fit this version: %s", error)
    await cog.answers.answer(cog.request(interaction), Reply.PRIVATE, _command_has_changed)


async def _command_has_changed(request: Request) -> Screen:
    raise Refused(say("That command has changed. Reload Discord and type it again."))
