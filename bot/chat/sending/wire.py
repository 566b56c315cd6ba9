"""Turns a screen into what discord.py sends."""

import io
from typing import Any

import discord
from discord import ui

from ..ui.layouts import BoardLayout, layout
from ..ui.screen import Screen

_NO_PINGS = discord.AllowedMentions.none()
_LONGEST_CONTENT = 2000


async def respond(
    interaction: discord.Interaction, screen: Screen, *, edit: bool, private: bool
) -> int | None:
    """The first answer to an interaction. Returns the id of the message, if it is a new one."""
    board, response = BoardLayout.take(screen), interaction.response
    view = board.view if board else None
    try:
        if edit:
            await response.edit_message(**as_edit(screen, view))
            return None
        return (await response.send_message(**as_new(screen, view), ephemeral=private)).message_id
    finally:
        if board:
            board.give_back()


async def respond_briefly(interaction: discord.Interaction, text: str) -> None:
    """The cheapest first answer: private text with no components."""
    await interaction.response.send_message(text, ephemeral=True, allowed_mentions=_NO_PINGS)


def as_new(screen: Screen, view: ui.LayoutView | None = None) -> dict[str, Any]:
    """The arguments that send it. `view` is its layout, if that exists already."""
    fields = {"view": view or layout(screen), "allowed_mentions": _mentions(screen)}
    return fields | {"files": _files(screen)} if screen.file else fields


def as_edit(screen: Screen, view: ui.LayoutView | None = None) -> dict[str, Any]:
    """The arguments that turn a message into it, also one that has content or an embed."""
    return {
        "content": None,
        "embeds": [],
        "view": view or layout(screen),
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
