"""The buttons that lead to a page. `pages` answers them."""

from enum import StrEnum

from discord import ButtonStyle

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


def start_id(player: int, first_to: int | None = None) -> str:
    """The id of a button that turns its own message into a board."""
    return f"rps:start:{player}:{first_to or ''}"
