"""Where the menu and its buttons lead."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from enum import Enum, auto

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.game import Game, Visit

from .board import show_board
from .buttons import GameButton, require_record
from .duel import duel_page
from .help import help_screen
from .leaderboard import leaderboard_page
from .opponent import opponent_page
from .privacy import export_screen, forget_screen
from .puzzle import daily_page, ladder_page
from .request import Request
from .sending.answers import Mode
from .stats import details_screen, read_screen, stats_screen
from .ui.menu import MENU_MATCH_FIRST_TO
from .ui.screen import Screen
from .verify import verify_screen

Page = Callable[[Request], Awaitable[Screen]]


class Audience(Enum):
    PLAYER = auto()
    AS_PRESSED = auto()
    """Whoever could see the message that was pressed."""
    EVERYONE = auto()


async def play(request: Request, first_to: int | None = None) -> Screen:
    game, visit = request.game, request.visit
    return await show_board(game, await game.open(visit, first_to), visit.name)


async def stats(request: Request) -> Screen:
    return await stats_screen(request.game, request.player, request.painter, request.visit.name)


async def verify(request: Request) -> Screen:
    record = await request.game.record(request.player)
    reveals = await request.game.puzzles.latest_reveals(request.player, record)
    return verify_screen(replace(record, reveals=reveals))


async def opponent(request: Request, typed: str | None = None) -> Screen:
    return await opponent_page(request.game, request.visit, typed)


async def export(request: Request) -> Screen:
    return await export_screen(request.game, request.player, request.interaction.filesize_limit)


async def forget(request: Request) -> Screen:
    return forget_screen(request.player)


async def how_to_play(request: Request) -> Screen:
    return help_screen(request.game.opponents)


# A page's name is in the ids of old messages, so none is ever dropped.
PAGES: dict[str, tuple[Audience, Page]] = {
    "play": (Audience.AS_PRESSED, play),
    "match": (Audience.AS_PRESSED, lambda request: play(request, MENU_MATCH_FIRST_TO)),
    "daily": (Audience.PLAYER, daily_page),
    "ladder": (Audience.PLAYER, ladder_page),
    "duel": (Audience.EVERYONE, duel_page),
    "read": (Audience.PLAYER, lambda request: read_screen(request, shared=False)),
    "share-read": (Audience.EVERYONE, lambda request: read_screen(request, shared=True)),
    "stats": (Audience.PLAYER, stats),
    "details": (Audience.PLAYER, details_screen),
    "opponent": (Audience.PLAYER, opponent),
    "leaderboard": (Audience.PLAYER, leaderboard_page),
    "verify": (Audience.PLAYER, verify),
    "help": (Audience.PLAYER, how_to_play),
    "export": (Audience.PLAYER, export),
    "forget": (Audience.PLAYER, forget),
}


class PageButton(
    GameButton,
    template=r"rps:(?:menu|go):(?P<place>board|page):(?P<owner>\d*)(?::(?P<page>[\w-]+))?",
):
    """Opens a page for whoever presses, whosever message it is."""

    @property
    def page(self) -> str:
        return self.fields["page"] or self.chosen

    @property
    def mode(self) -> Mode:
        audience = PAGES[self.page][0] if self.page in PAGES else Audience.PLAYER
        if audience is Audience.EVERYONE:
            return Mode.PUBLIC
        if self.request.pressed_in_private:
            return Mode.EDIT if self.fields["place"] == "page" else Mode.PRIVATE
        return Mode.PUBLIC if audience is Audience.AS_PRESSED else Mode.PRIVATE

    async def pressed(self, game: Game, visit: Visit) -> Screen:
        if owner := self.fields["owner"]:
            # A shared daily shows no record, and may well be older than its player's first board.
            shows_record = self.fields["page"] != "daily"
            await require_record(game, int(owner), self.message if shows_record else None)
        if self.page not in PAGES:
            raise Refused(say("That is from another version of me. Start with `/rps play`."))
        return await PAGES[self.page][1](self.request)
