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

from ..link.sync import sync_commands
from .cog import RpsCog
from .sending.answers import Answers, Mode
from .translator import CommandTranslator
from .ui.screen import Screen

log = logging.getLogger(__name__)


def client_options() -> dict[str, Any]:
    return {
        "command_prefix": commands.when_mentioned,
        "help_command": None,
        "intents": discord.Intents(guilds=True),
        "allowed_mentions": discord.AllowedMentions.none(),
        "max_messages": None,
    }


async def equip(bot: commands.AutoShardedBot, cog: RpsCog) -> None:
    """Makes a client of ours play. The shards of `run` borrow all of this from one client."""
    bot.tree.error(partial(_on_command_error, cog.answers))
    await bot.tree.set_translator(CommandTranslator())
    await bot.add_cog(cog)


def invite_link(bot: discord.Client) -> str:
    """Answering a command needs no permission, so the link asks for none."""
    assert bot.application_id is not None
    return discord.utils.oauth_url(bot.application_id, permissions=discord.Permissions.none())


class RpsBot(commands.AutoShardedBot):
    """The whole bot as one client, which reconnects as discord.py does. `run` uses `bot.link`."""

    def __init__(
        self, game: Game, *, shard_count: int | None = 1, shard_ids: list[int] | None = None
    ) -> None:
        """With `shard_count=None`, Discord says how many shards to run."""
        super().__init__(
            shard_count=shard_count,
            shard_ids=shard_ids,  # type: ignore[arg-type]  # None is its default
            **client_options(),
        )
        self.game = game
        self.answers = Answers()

    async def setup_hook(self) -> None:
        await equip(self, RpsCog(self.game, self.answers))
        # Commands are global, so of several processes only the one with shard 0 sends them.
        if self.shard_ids is None or 0 in self.shard_ids:
            await sync_commands(self)

    async def on_ready(self) -> None:
        log.info("Ready. Type /rps in Discord. Servers: %d", len(self.guilds))

    def invite_link(self) -> str:
        return invite_link(self)


async def _on_command_error(
    answers: Answers, interaction: discord.Interaction, error: app_commands.AppCommandError
) -> None:
    """Reached when discord.py turns a command down before the cog sees it."""
    if isinstance(error, app_commands.CommandInvokeError):
        log.error("A command failed", exc_info=error)
        return
    log.warning("Discord sent a command that does not fit this version: %s", error)

    async def work() -> Screen:
        raise Refused(say("That command has changed. Reload Discord and type it again."))

    await answers.give(interaction, Mode.PRIVATE, work)
