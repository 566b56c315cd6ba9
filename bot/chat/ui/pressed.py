"""Reads what a pressed message shows by now, which an edit may have changed since the press."""

from collections.abc import Iterable

import discord
from discord import ui


def has_button(message: discord.Message | None, id_prefix: str) -> bool:
    return any(
        isinstance(item, ui.Button) and (item.custom_id or "").startswith(id_prefix)
        for item in _items(message)
    )


def lines_of(message: discord.Message | None) -> list[str]:
    texts = [item.content for item in _items(message) if isinstance(item, ui.TextDisplay)]
    return "\n".join(texts).splitlines()


def _items(message: discord.Message | None) -> Iterable[ui.Item[ui.LayoutView]]:
    return ui.LayoutView.from_message(message).walk_children() if message else ()
