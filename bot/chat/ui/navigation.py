"""The buttons that lead to a page, and what a pressed message shows by now."""

from collections.abc import Iterable
from enum import StrEnum

import discord
from discord import ButtonStyle, ui

from ...text.language import phrase
from .screen import Button


class ButtonLocation(StrEnum):
    """Where a button stands, which decides where its page opens. It is part of the button's id."""

    BOARD = "board"
    """On a message that must stay, so the page opens in a new one."""
    PAGE = "page"
    """On a page that the next one replaces, if it is private."""
    PUBLIC = "public"
    """The same, but a game that is begun there is posted for everyone."""


def go_button(
    page: str,
    label: str,
    owner: int | None = None,
    *,
    on_board: bool = False,
    style: ButtonStyle = ButtonStyle.secondary,
) -> Button:
    """Opens `page` for whoever presses it.

    `owner` is the player whose record the message shows: once that is deleted, a press clears it.
    """
    place = ButtonLocation.BOARD if on_board else ButtonLocation.PAGE
    return Button(f"{id_prefix(place)}{'' if owner is None else owner}:{page}", label, style)


def home_button(owner: int | None = None, *, on_board: bool = False) -> Button:
    # Translators: The button that opens the player's start page.
    return go_button("home", phrase("Home"), owner, on_board=on_board)


def id_prefix(place: ButtonLocation) -> str:
    return f"rps:go:{place}:"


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
