"""Sends Discord the list of commands, if it differs from the one that Discord has."""

import asyncio
import logging
from http import HTTPStatus
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands
from discord.http import Route

from .causes import cause, log_retry, one_line, wait_asked
from .pacing import Backoff

log = logging.getLogger(__name__)

Json = dict[str, Any]

_ENTRY_POINT = 4
# Discord sets these by itself. It works `dm_permission` out from `contexts`.
_DISCORDS_OWN = {"id", "application_id", "version", "default_permission", "dm_permission"}
# Longer than all of discord.py's waits for one request: one that is cut short blocks the client.
_TIMEOUT_S = 400.0
_PASSING_CODES = (30034, 40333, 50240)  # today's limit, Cloudflare, a new Activity
_FIXES = {
    10002: "check that the application still exists",
    30032: "report this as a fault in rps-bot",
    50001: "open the invite link again, and check the application's Installation page",
    50035: "check the application's Installation page, or report this as a fault in rps-bot",
}


class _EntryPoint(app_commands.ContextMenu):
    """Carries an Activity's entry point, for which discord.py has no class, through a sync."""

    def __init__(self, command: Json) -> None:
        async def never_called(interaction: discord.Interaction, message: discord.Message) -> None:
            """Discord launches the Activity."""

        super().__init__(name="Entry point", callback=never_called)
        self._command = command

    def to_dict(self, tree: object) -> Json:
        return self._command

    async def get_translated_payload(self, tree: object, translator: object) -> Json:
        return self._command


async def sync_with_retries(bot: commands.AutoShardedBot) -> None:
    """Syncs until Discord takes the commands or refuses them, which leaves the earlier ones."""
    backoff = Backoff()
    while True:
        try:
            async with asyncio.timeout(_TIMEOUT_S):
                return await sync_commands(bot)
        except Exception as error:
            if isinstance(error, discord.HTTPException) and not _may_pass(error):
                return _log_refusal(error)
            wait = max(backoff.failed(), wait_asked(error))
            log_retry("Cannot send the commands", cause(error), wait)
        await asyncio.sleep(wait)


def _may_pass(error: discord.HTTPException) -> bool:
    return (
        not error.code  # not from Discord's API, but from something before it
        or error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        or error.status == HTTPStatus.TOO_MANY_REQUESTS
        or error.code in _PASSING_CODES
    )


def _log_refusal(error: discord.HTTPException) -> None:
    log.error(
        "Discord refused the commands (%d, code %d: %s), so players keep the earlier ones, if "
        "any: %s, then restart the bot",
        error.status,
        error.code,
        one_line(error.text),
        _FIXES.get(error.code, "look for a notice on the application's pages"),
    )


async def sync_commands(bot: commands.Bot | commands.AutoShardedBot) -> None:
    """Compares and sends once, and raises whatever goes wrong."""
    tree, translator = bot.tree, bot.tree.translator
    _follow_install_types(bot)
    # Not `fetch_commands`, which drops an entry point's handler, and every translation.
    there: list[Json] = await bot.http.request(
        Route("GET", "/applications/{application_id}/commands", application_id=bot.application_id),
        params={"with_localizations": "true"},
    )
    ours = [
        await command.get_translated_payload(tree, translator)
        if translator
        else command.to_dict(tree)
        for command in tree.get_commands()
    ]
    replaced = _by_name([command for command in there if command.get("type") != _ENTRY_POINT])
    wanted = _by_name(ours)
    if wanted.keys() == replaced.keys() and all(_same(wanted[k], replaced[k]) for k in wanted):
        return
    # Discord refuses a list that leaves it out.
    kept = [_EntryPoint(command) for command in there if command.get("type") == _ENTRY_POINT]
    for entry_point in kept:
        tree.add_command(entry_point)
    try:
        await tree.sync()
    finally:
        for entry_point in kept:
            tree.remove_command(entry_point.name, type=entry_point.type)
    log.info("Sent Discord the list of commands.")
    if gone := sorted(name for name, _ in replaced.keys() - wanted.keys()):
        log.warning("That removed the application's other commands: %s", ", ".join(gone))


def _follow_install_types(bot: commands.Bot | commands.AutoShardedBot) -> None:
    """Drops the ways of installing that the application has off, which Discord would refuse."""
    application = bot.application
    assert application is not None
    in_servers = application.guild_integration_config is not None
    for_users = application.user_integration_config is not None
    if in_servers == for_users:  # both are on, or Discord did not say
        return
    narrowed = False
    for command in bot.tree.get_commands():
        declared = command.allowed_installs or app_commands.AppInstallationType(guild=True)
        allowed = app_commands.AppInstallationType(
            guild=declared.guild and in_servers, user=declared.user and for_users
        )
        narrowed |= (allowed.guild, allowed.user) != (declared.guild, declared.user)
        command.allowed_installs = allowed
        if not (allowed.guild or allowed.user):
            kind = getattr(command, "type", discord.AppCommandType.chat_input)
            bot.tree.remove_command(command.name, type=kind)
    if narrowed:
        log.info(
            "%s Install is off on the application's Installation page, so /rps is for %s only.",
            *(("User", "servers") if in_servers else ("Guild", "players' own accounts")),
        )


def _by_name(listed: list[Json]) -> dict[tuple[str, int], Json]:
    return {(command["name"], command.get("type", 1)): command for command in listed}


def _same(ours: Json, theirs: Json) -> bool:
    """Compares two commands. What we leave unset is Discord's to fill in, bar who may use it."""
    fields = {name for name, value in ours.items() if value is not None} - _DISCORDS_OWN
    fields |= {"default_member_permissions", "name_localizations", "description_localizations"}
    return all(_plain(ours.get(name)) == _plain(theirs.get(name)) for name in fields)


def _plain(value: object) -> object:
    """Normalizes as Discord does: nothing that is empty or false, and numbers as text."""
    if isinstance(value, dict):
        parts = ((name, _plain(part)) for name, part in value.items())
        return {name: part for name, part in parts if part is not None} or None
    if isinstance(value, list):
        return [_plain(part) for part in value] or None
    return None if value is None or value is False or value == "" else str(value)
