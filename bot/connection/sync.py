"""Sends Discord the game's commands one by one, which leaves the application's others alone."""

import asyncio
import logging
from collections.abc import Iterable
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands

from ..chat.morning.channels import may_pass
from .causes import cause, log_retry, wait_asked
from .pacing import retry_waits

log = logging.getLogger(__name__)

_Command = app_commands.Command[Any, ..., Any] | app_commands.Group | app_commands.ContextMenu

# Longer than all of discord.py's waits for one request: one that is cut short blocks the client.
_TIMEOUT_S = 400.0
_PASSING_CODES = (30034, 40333)  # today's limit, Cloudflare


async def sync_commands(bot: commands.AutoShardedBot) -> None:
    """Tries until Discord takes the commands or refuses them, which leaves the earlier ones."""
    follow_install_types(bot, bot.tree.get_commands())
    for wait in retry_waits():
        try:
            await _upsert_commands(bot)
            return
        except Exception as error:
            if isinstance(error, discord.HTTPException) and not _may_pass(error):
                log.error(
                    "Discord refused the commands (%s), so players keep the earlier ones, if any: "
                    "check the application's Installation page, then restart the bot",
                    cause(error),
                )
                return
            wait = max(wait, wait_asked(error))
            log_retry("Cannot send the commands", cause(error), wait)
        await asyncio.sleep(wait)


async def _upsert_commands(bot: commands.AutoShardedBot) -> None:
    """Does the work of `tree.sync`, which would delete every command that is not in the tree."""
    tree = bot.tree
    assert bot.application_id and tree.translator
    for command in tree.get_commands():
        payload: Any = await command.get_translated_payload(tree, tree.translator)
        async with asyncio.timeout(_TIMEOUT_S):
            await bot.http.upsert_global_command(bot.application_id, payload)


def _may_pass(error: discord.HTTPException) -> bool:
    is_from_the_api = bool(error.code)  # and not from something that stands before it
    return not is_from_the_api or may_pass(error) or error.code in _PASSING_CODES


def follow_install_types(
    bot: commands.Bot | commands.AutoShardedBot, ours: Iterable[_Command]
) -> None:
    """Drops the ways of installing that the application has off, which Discord would refuse."""
    if (application := bot.application) is None:  # it is known from the login on
        return
    in_servers = application.guild_integration_config is not None
    for_users = application.user_integration_config is not None
    if in_servers == for_users:  # both are on, or Discord did not say
        return
    narrowed = False
    for command in ours:
        declared = command.allowed_installs or app_commands.AppInstallationType(guild=True)
        allowed = app_commands.AppInstallationType(
            guild=declared.guild and in_servers, user=declared.user and for_users
        )
        narrowed |= (allowed.guild, allowed.user) != (declared.guild, declared.user)
        command.allowed_installs = allowed
        if not (allowed.guild or allowed.user):
            bot.tree.remove_command(command.name)
    if narrowed:
        log.info(
            "%s Install is off on the application's Installation page, so /rps is for %s only.",
            *(("User", "servers") if in_servers else ("Guild", "players' own accounts")),
        )
