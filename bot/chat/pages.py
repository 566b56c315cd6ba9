"""The pages that a button can open, and who sees each."""

from enum import Enum, auto
from functools import partial

from rps.errors import Refused
from rps.rules.sentences import say

from .board import play_page
from .buttons import ButtonHandler, require_record
from .duel import duel_page
from .help import commands_page, data_page, help_page
from .home import MATCH_LENGTHS, home_page, share_ladder_page
from .leaderboard import leaderboard_page
from .opponent import opponent_page
from .privacy import export_page, forget_page
from .puzzle import daily_page, ladder_page
from .read import read_page, share_read_page
from .request import Page, Request
from .sending.answers import Mode
from .stats import details_page, stats_page
from .ui.navigation import Place
from .ui.screen import Screen
from .verify import more_proof_page, verify_page


class Audience(Enum):
    PLAYER = auto()
    AS_PRESSED = auto()
    """A game: as public as the board, or the command, that led to it."""
    EVERYONE = auto()


# A page's name is in the ids of old messages, so none is ever dropped.
PAGES: dict[str, tuple[Audience, Page]] = {
    "play": (Audience.AS_PRESSED, play_page),
    "match": (Audience.AS_PRESSED, partial(play_page, first_to=5)),
    **{f"match-{n}": (Audience.AS_PRESSED, partial(play_page, first_to=n)) for n in MATCH_LENGTHS},
    "home": (Audience.PLAYER, home_page),
    "daily": (Audience.PLAYER, daily_page),
    "ladder": (Audience.PLAYER, ladder_page),
    "duel": (Audience.EVERYONE, duel_page),
    "read": (Audience.PLAYER, read_page),
    "share-read": (Audience.EVERYONE, share_read_page),
    "share-ladder": (Audience.EVERYONE, share_ladder_page),
    "stats": (Audience.PLAYER, stats_page),
    "details": (Audience.PLAYER, details_page),
    "opponent": (Audience.PLAYER, opponent_page),
    "leaderboard": (Audience.PLAYER, leaderboard_page),
    "verify": (Audience.PLAYER, verify_page),
    "more-proof": (Audience.PLAYER, more_proof_page),
    "help": (Audience.PLAYER, help_page),
    "commands": (Audience.PLAYER, commands_page),
    "data": (Audience.PLAYER, data_page),
    "export": (Audience.PLAYER, export_page),
    "forget": (Audience.PLAYER, forget_page),
}


def _name(request: Request) -> str:
    return request.fields["page"] or request.chosen


def _mode(request: Request) -> Mode:
    audience = PAGES[name][0] if (name := _name(request)) in PAGES else Audience.PLAYER
    place, in_private = request.fields["place"], request.pressed_in_private
    is_public_game = audience is Audience.AS_PRESSED and (place == Place.PUBLIC or not in_private)
    if audience is Audience.EVERYONE or is_public_game:
        return Mode.PUBLIC
    return Mode.EDIT if in_private and place != Place.BOARD else Mode.PRIVATE


async def _open(request: Request) -> Screen:
    """Opens a page for whoever presses, whosever message it is."""
    if owner := request.fields["owner"]:
        await require_record(request.game, int(owner), request.interaction.message)
    if (name := _name(request)) not in PAGES:
        raise Refused(say("That is from another version of me. Start with `/rps play`."))
    return await PAGES[name][1](request)


BUTTONS = (
    # Menus are on the messages of earlier releases.
    ButtonHandler(
        r"rps:(?:menu|go):(?P<place>board|page|public):(?P<owner>\d*)(?::(?P<page>[\w-]+))?",
        _open,
        _mode,
    ),
)
