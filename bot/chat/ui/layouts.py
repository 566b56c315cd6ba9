"""A screen as Components V2, which no reader's setting hides."""

import zlib
from collections.abc import Iterator

import discord
from discord import ui

from .screen import Button, Menu, Screen

_MOST_COMPONENTS = 40


def layout(screen: Screen) -> ui.LayoutView:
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
        yield ui.TextDisplay(screen.content)
    if screen.embed:
        yield ui.TextDisplay(_embed_as_text(screen.embed))
    if screen.file:
        upload = f"attachment://{screen.file[0]}"
        is_picture = upload.endswith(".png")
        yield ui.MediaGallery(discord.MediaGalleryItem(upload)) if is_picture else ui.File(upload)
    if screen.buttons:
        yield ui.ActionRow(*map(_button, screen.buttons))
    for number, menu in enumerate(screen.menus, _first_number(screen)):
        yield ui.ActionRow(_select(menu, number))
    if screen.lower_buttons:
        yield ui.ActionRow(*map(_button, screen.lower_buttons))
    if screen.small_print:
        yield ui.TextDisplay(_small(screen.small_print))


def _first_number(screen: Screen) -> int:
    """For its menus. A client may show the last pick for as long as a menu keeps its number."""
    text = (screen.content or "").encode(errors="replace")
    return _MOST_COMPONENTS + 1 + zlib.crc32(text) % 10**6


def _small(text: str) -> str:
    return "-# " + "\n-# ".join(text.splitlines())


def _button(button: Button) -> ui.Button[ui.LayoutView]:
    if button.style is discord.ButtonStyle.link:
        return ui.Button(url=button.custom_id, label=button.label)
    return ui.Button(custom_id=button.custom_id, label=button.label, style=button.style)


def _select(menu: Menu, number: int) -> ui.Select[ui.LayoutView]:
    custom_id, placeholder, options = menu
    return ui.Select(custom_id=custom_id, placeholder=placeholder, options=list(options), id=number)


def _embed_as_text(embed: discord.Embed) -> str:
    fields = [f"**{field.name}**\n{field.value}" for field in embed.fields]
    footer = embed.footer.text and f"-# {embed.footer.text}"
    rows = [embed.title and f"### {embed.title}", embed.description, *fields, footer]
    return "\n".join(filter(None, rows)) or "-"
