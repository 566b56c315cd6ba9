"""Turns a screen into what discord.py sends."""

import io
from typing import Any

import discord

from ..ui.layouts import layout
from ..ui.screen import Screen

_NO_PINGS = discord.AllowedMentions.none()
_LONGEST_CONTENT = 2000


async def respond(
    interaction: discord.Interaction, screen: Screen, *, edit: bool, private: bool
) -> int | None:
    """The first answer to an interaction. Returns the id of the message, if it is a new one."""
    if edit:
        await interaction.response.edit_message(**as_edit(screen))
        return None
    return (await interaction.response.send_message(**as_new(screen), ephemeral=private)).message_id


async def respond_briefly(interaction: discord.Interaction, text: str) -> None:
    """The cheapest first answer: private text with no components."""
    await interaction.response.send_message(text, ephemeral=True, allowed_mentions=_NO_PINGS)


def as_new(screen: Screen) -> dict[str, Any]:
    """The arguments that send it."""
    fields = {"view": layout(screen), "allowed_mentions": _mentions(screen)}
    return fields | {"files": _files(screen)} if screen.file else fields


def as_edit(screen: Screen) -> dict[str, Any]:
    """The arguments that turn a message into it, also one that has content or an embed."""
    return {
        "content": None,
        "embeds": [],
        "view": layout(screen),
        "attachments": _files(screen),
        "allowed_mentions": _mentions(screen),
    }


def as_plain_upload(screen: Screen) -> dict[str, Any]:
    """The arguments that send its text and its file alone, without Components V2."""
    return {
        "content": (screen.content or "")[:_LONGEST_CONTENT],
        "files": _files(screen),
        "allowed_mentions": _mentions(screen),
    }


def _mentions(screen: Screen) -> discord.AllowedMentions:
    """Given each time, since in someone else's bot the client's default is theirs."""
    if screen.ping is None:
        return _NO_PINGS
    return _NO_PINGS.merge(discord.AllowedMentions(users=[discord.Object(screen.ping)]))


def _files(screen: Screen) -> list[discord.File]:
    return [discord.File(io.BytesIO(screen.file[1]), screen.file[0])] if screen.file else []
