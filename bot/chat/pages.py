"""The pages that a button can open, and who sees each."""

from functools import partial

from rps.errors import Refused
from rps.rules.sentences import say

from .board import open_match_page, play_page
from .buttons import ButtonHandler, require_not_forgotten
from .duel import duel_page
from .help import commands_page, data_page, help_page
from .home import MATCH_LENGTHS, home_page, share_ladder_page
from .leaderboard import leaderboard_page
from .opponent import opponent_page
from .privacy import export_page, forget_page
from .puzzle import daily_page, ladder_page
from .read import read_page, share_read_page
from .request import Page, Request
from .stats import details_page, stats_page
from .ui.navigation import ButtonLocation
from .ui.screen import Screen
from .verify import more_proof_page, verify_page
from .visibility import Reply

# A page's name is in the ids of old messages, so none is ever dropped.
PAGES: dict[str, tuple[Reply, Page]] = {
    "play": (Reply.PUBLIC, play_page),
    "match": (Reply.PUBLIC, partial(play_page, first_to=5)),
    **{f"match-{n}": (Reply.PUBLIC, partial(play_page, first_to=n)) for n in MATCH_LENGTHS},
    "open-match": (Reply.PRIVATE, open_match_page),  # it may have begun in private
    "home": (Reply.PRIVATE, home_page),
    "daily": (Reply.PRIVATE, daily_page),
    "ladder": (Reply.PRIVATE, ladder_page),
    "duel": (Reply.EVERYONE, duel_page),
    "read": (Reply.PRIVATE, read_page),
    "share-read": (Reply.EVERYONE, share_read_page),
    "share-ladder": (Reply.EVERYONE, share_ladder_page),
    "stats": (Reply.PRIVATE, stats_page),
    "details": (Reply.PRIVATE, details_page),
    "opponent": (Reply.PRIVATE, opponent_page),
    "leaderboard": (Reply.PRIVATE, leaderboard_page),
    "verify": (Reply.PRIVATE, verify_page),
    "more-proof": (Reply.PRIVATE, more_proof_page),
    "help": (Reply.PRIVATE, help_page),
    "commands": (Reply.PRIVATE, commands_page),
    "data": (Reply.PRIVATE, data_page),
    "export": (Reply.PRIVATE, export_page),
    "forget": (Reply.PRIVATE, forget_page),
}


def _name(request: Request) -> str:
    return request.fields["page"] or request.chosen


def _reply(request: Request) -> Reply:
    """A game is as public as the board, or the command, that led to it."""
    wanted = PAGES[name][0] if (name := _name(request)) in PAGES else Reply.PRIVATE
    place, in_private = request.fields["place"], request.pressed_in_private
    games_are_public = place == ButtonLocation.PUBLIC or not in_private
    if wanted is Reply.EVERYONE or (wanted is Reply.PUBLIC and games_are_public):
        return wanted
    return Reply.EDIT if in_private and place != ButtonLocation.BOARD else Reply.PRIVATE


async def _open(request: Request) -> Screen:
    """Opens a page for whoever presses, whosever message it is."""
    if owner := request.fields["owner"]:
        await require_not_forgotten(request, int(owner))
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
