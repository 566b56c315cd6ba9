"""Where the menu and its buttons lead."""

from enum import Enum, auto

from rps.errors import Refused
from rps.rules.sentences import say

from .board import play_page
from .buttons import ButtonHandler, require_record
from .duel import duel_page
from .help import help_page
from .leaderboard import leaderboard_page
from .opponent import opponent_page
from .privacy import export_page, forget_page
from .puzzle import daily_page, ladder_page
from .request import Page, Request
from .sending.answers import Mode
from .stats import details_screen, read_screen, stats_page
from .ui.menu import MENU_MATCH_FIRST_TO
from .ui.screen import Screen
from .verify import verify_page


class Audience(Enum):
    PLAYER = auto()
    AS_PRESSED = auto()
    """Whoever could see the message that was pressed."""
    EVERYONE = auto()


# A page's name is in the ids of old messages, so none is ever dropped.
PAGES: dict[str, tuple[Audience, Page]] = {
    "play": (Audience.AS_PRESSED, play_page),
    "match": (Audience.AS_PRESSED, lambda request: play_page(request, MENU_MATCH_FIRST_TO)),
    "daily": (Audience.PLAYER, daily_page),
    "ladder": (Audience.PLAYER, ladder_page),
    "duel": (Audience.EVERYONE, duel_page),
    "read": (Audience.PLAYER, lambda request: read_screen(request, shared=False)),
    "share-read": (Audience.EVERYONE, lambda request: read_screen(request, shared=True)),
    "stats": (Audience.PLAYER, stats_page),
    "details": (Audience.PLAYER, details_screen),
    "opponent": (Audience.PLAYER, opponent_page),
    "leaderboard": (Audience.PLAYER, leaderboard_page),
    "verify": (Audience.PLAYER, verify_page),
    "help": (Audience.PLAYER, help_page),
    "export": (Audience.PLAYER, export_page),
    "forget": (Audience.PLAYER, forget_page),
}


def _name(request: Request) -> str:
    return request.fields["page"] or request.chosen


def _mode(request: Request) -> Mode:
    audience = PAGES[name][0] if (name := _name(request)) in PAGES else Audience.PLAYER
    if audience is Audience.EVERYONE:
        return Mode.PUBLIC
    if request.pressed_in_private:
        return Mode.EDIT if request.fields["place"] == "page" else Mode.PRIVATE
    return Mode.PUBLIC if audience is Audience.AS_PRESSED else Mode.PRIVATE


async def _open(request: Request) -> Screen:
    """Opens a page for whoever presses, whosever message it is."""
    if owner := request.fields["owner"]:
        # A shared daily shows no record, and may well be older than its player's first board.
        message = None if request.fields["page"] == "daily" else request.interaction.message
        await require_record(request.game, int(owner), message)
    if (name := _name(request)) not in PAGES:
        raise Refused(say("That is from another version of me. Start with `/rps play`."))
    return await PAGES[name][1](request)


BUTTONS = (
    ButtonHandler(
        r"rps:(?:menu|go):(?P<place>board|page):(?P<owner>\d*)(?::(?P<page>[\w-]+))?", _open, _mode
    ),
)
