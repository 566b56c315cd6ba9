"""Turns a screen into what discord.py sends: Components V2, which no reader's setting hides."""

import io
import zlib
from collections.abc import Iterator
from typing import Any

import discord
from discord import ui

from ..ui.screen import NEW_TEXT, Button, Menu, Screen

# Given each time, since in someone else's bot the client's default is theirs.
_NO_PINGS = discord.AllowedMentions.none()
_LONGEST_CONTENT = 2000
_MOST_COMPONENTS = 40


async def respond(
    interaction: discord.Interaction, screen: Screen, *, edit: bool, private: bool
) -> discord.InteractionCallbackResponse | None:
    """The first answer to an interaction."""
    if edit:
        return await interaction.response.edit_message(**as_edit(screen))
    return await interaction.response.send_message(**as_new(screen), ephemeral=private)


async def respond_briefly(interaction: discord.Interaction, text: str) -> None:
    """The cheapest first answer: private text with no components."""
    await interaction.response.send_message(text, ephemeral=True, allowed_mentions=_NO_PINGS)


def as_new(screen: Screen) -> dict[str, Any]:
    """The arguments that send it."""
    fields = {"view": _layout(screen), "allowed_mentions": _NO_PINGS}
    return fields | {"files": _files(screen)} if screen.file else fields


def as_edit(screen: Screen) -> dict[str, Any]:
    """The arguments that turn a message into it, also one that has content or an embed."""
    return {
        "content": None,
        "embeds": [],
        "view": _layout(screen),
        "attachments": _files(screen),
        "allowed_mentions": _NO_PINGS,
    }


def as_plain_upload(screen: Screen) -> dict[str, Any]:
    """The arguments that send its text and its file alone, without Components V2."""
    return {
        "content": (screen.content or "")[:_LONGEST_CONTENT],
        "files": _files(screen),
        "allowed_mentions": _NO_PINGS,
    }


def plain_buttons(screen: Screen) -> ui.View:
    """Its buttons, for a message without Components V2."""
    view = ui.View(timeout=None)
    for button in screen.buttons:
        view.add_item(_button(button))
    view.stop()
    return view


def _files(screen: Screen) -> list[discord.File]:
    return [discord.File(io.BytesIO(screen.file[1]), screen.file[0])] if screen.file else []


def _layout(screen: Screen) -> ui.LayoutView:
    view = ui.LayoutView(timeout=None)
    if screen.colour is None:
        for item in _items(screen):
            view.add_item(item)
    else:
        view.add_item(ui.Container(*_items(screen), accent_colour=screen.colour))
    # The cog routes presses by id. discord.py would keep a running view in memory.
    view.stop()
    return view


def _items(screen: Screen) -> Iterator[ui.Item[ui.LayoutView]]:
    if screen.content:
        yield from map(ui.TextDisplay, screen.content.split(f"\n{NEW_TEXT}\n"))
    if screen.file:
        upload = f"attachment://{screen.file[0]}"
        is_picture = upload.endswith(".png")
        yield ui.MediaGallery(discord.MediaGalleryItem(upload)) if is_picture else ui.File(upload)
    if screen.buttons:
        yield ui.ActionRow(*map(_button, screen.buttons))
    for number, menu in enumerate(screen.menus, _first_number(screen)):
        yield ui.ActionRow(_select(menu, number))
    for row in filter(None, screen.more_rows):
        yield ui.ActionRow(*map(_button, row))
    if screen.small_print:
        yield ui.TextDisplay("\n".join(f"-# {line}" for line in screen.small_print.splitlines()))


def _first_number(screen: Screen) -> int:
    """For its menus. A client may show the last pick for as long as a menu keeps its number."""
    text = (screen.content or "").encode(errors="replace")
    return _MOST_COMPONENTS + 1 + zlib.crc32(text) % 10**6


def _button(button: Button) -> ui.Button[Any]:
    if button.style is discord.ButtonStyle.link:
        return ui.Button(url=button.custom_id, label=button.label)
    return ui.Button(
        custom_id=button.custom_id, label=button.label, style=button.style, disabled=button.disabled
    )


def _select(menu: Menu, number: int) -> ui.Select[ui.LayoutView]:
    custom_id, placeholder, options = menu
    return ui.Select(custom_id=custom_id, placeholder=placeholder, options=list(options), id=number)
