"""Sends Discord the list of commands, if it differs from the one that Discord has."""

import logging
from typing import Any

import discord
from discord import app_commands
from discord.ext import commands
from discord.http import Route

log = logging.getLogger(__name__)

Json = dict[str, Any]

_ENTRY_POINT = 4
# Discord sets these by itself. It works `dm_permission` out from `contexts`.
_DISCORDS_OWN = {"id", "application_id", "version", "default_permission", "dm_permission"}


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


async def sync_commands(bot: commands.Bot | commands.AutoShardedBot) -> None:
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
    """Discord refuses a command that names a way of installing which the application has off."""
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
    """What we leave unset at the top is Discord's to fill in, bar who may use the command."""
    fields = {name for name, value in ours.items() if value is not None} - _DISCORDS_OWN
    fields |= {"default_member_permissions", "name_localizations", "description_localizations"}
    return all(_plain(ours.get(name)) == _plain(theirs.get(name)) for name in fields)


def _plain(value: object) -> object:
    """Discord leaves out what is empty or false, and gives some numbers back as text."""
    if isinstance(value, dict):
        parts = ((name, _plain(part)) for name, part in value.items())
        return {name: part for name, part in parts if part is not None} or None
    if isinstance(value, list):
        return [_plain(part) for part in value] or None
    return None if value is None or value is False or value == "" else str(value)
