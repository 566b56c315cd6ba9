"""The menu under a screen, and the buttons that lead to a page. `pages` answers both."""

from functools import lru_cache

from discord import ButtonStyle, SelectOption

from rps.rules.sentences import say

from ...text.language import phrase, translate
from .screen import Button, Menu

MENU_MATCH_FIRST_TO = 5
_ENTRIES = {
    "play": say("New game"),
    "match": say("Match: first to {wins}", wins=MENU_MATCH_FIRST_TO),
    "daily": say("Daily puzzle"),
    "ladder": say("Ladder"),
    "duel": say("Duel anyone here"),
    "read": say("Your read"),
    "stats": say("Stats"),
    "opponent": say("Opponent"),
    "leaderboard": say("Leaderboard"),
    "verify": say("Proof"),
    "help": say("Help"),
}


def main_menu(owner: int | None = None, *, on_board: bool = False, offer: str = "") -> Menu:
    """`owner` is the player whose record the message shows: once that is deleted, so is this.

    A page that is chosen on a board opens beside it, and one chosen on a private page replaces it.
    """
    options = _options(tuple(map(translate, _ENTRIES.values())))
    return Menu(f"rps:menu:{_place(owner, on_board)}", offer or phrase("More…"), options)


def go_button(
    page: str,
    label: str,
    owner: int | None = None,
    *,
    on_board: bool = False,
    style: ButtonStyle = ButtonStyle.secondary,
) -> Button:
    """Opens `page` for whoever presses it, as the menu would."""
    return Button(f"rps:go:{_place(owner, on_board)}:{page}", label, style)


def start_id(player: int, first_to: int | None = None) -> str:
    """The id of a button that turns its own message into a board."""
    return f"rps:start:{player}:{first_to or ''}"


def _place(owner: int | None, on_board: bool) -> str:
    return f"{'board' if on_board else 'page'}:{'' if owner is None else owner}"


@lru_cache(32)  # each throw draws a menu
def _options(labels: tuple[str, ...]) -> list[SelectOption]:
    entries = zip(_ENTRIES, labels, strict=True)
    return [SelectOption(label=label, value=page) for page, label in entries]
