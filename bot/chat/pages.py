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
from .sending.answers import Reply
from .stats import details_page, stats_page
from .ui.navigation import ButtonLocation
from .ui.screen import Screen
from .verify import more_proof_page, verify_page


class Visibility(Enum):
    PLAYER = auto()
    AS_PRESSED = auto()
    """A game: as public as the board, or the command, that led to it."""
    EVERYONE = auto()


# A page's name is in the ids of old messages, so none is ever dropped.
PAGES: dict[str, tuple[Visibility, Page]] = {
    "play": (Visibility.AS_PRESSED, play_page),
    "match": (Visibility.AS_PRESSED, partial(play_page, first_to=5)),
    **{
        f"match-{n}": (Visibility.AS_PRESSED, partial(play_page, first_to=n)) for n in MATCH_LENGTHS
    },
    "home": (Visibility.PLAYER, home_page),
    "daily": (Visibility.PLAYER, daily_page),
    "ladder": (Visibility.PLAYER, ladder_page),
    "duel": (Visibility.EVERYONE, duel_page),
    "read": (Visibility.PLAYER, read_page),
    "share-read": (Visibility.EVERYONE, share_read_page),
    "share-ladder": (Visibility.EVERYONE, share_ladder_page),
    "stats": (Visibility.PLAYER, stats_page),
    "details": (Visibility.PLAYER, details_page),
    "opponent": (Visibility.PLAYER, opponent_page),
    "leaderboard": (Visibility.PLAYER, leaderboard_page),
    "verify": (Visibility.PLAYER, verify_page),
    "more-proof": (Visibility.PLAYER, more_proof_page),
    "help": (Visibility.PLAYER, help_page),
    "commands": (Visibility.PLAYER, commands_page),
    "data": (Visibility.PLAYER, data_page),
    "export": (Visibility.PLAYER, export_page),
    "forget": (Visibility.PLAYER, forget_page),
}


def _name(request: Request) -> str:
    return request.fields["page"] or request.chosen


def _reply(request: Request) -> Reply:
    visibility = PAGES[name][0] if (name := _name(request)) in PAGES else Visibility.PLAYER
    place, in_private = request.fields["place"], request.pressed_in_private
    is_public_game = visibility is Visibility.AS_PRESSED and (
        place == ButtonLocation.PUBLIC or not in_private
    )
    if visibility is Visibility.EVERYONE or is_public_game:
        return Reply.PUBLIC
    return Reply.EDIT if in_private and place != ButtonLocation.BOARD else Reply.PRIVATE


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
        _reply,
    ),
)
