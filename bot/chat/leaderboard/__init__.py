"""`/rps leaderboard`: which board is shown, and to whom."""

from dataclasses import replace
from functools import partial

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.ranking_service import LEADERBOARDS, View

from ...text.language import speaking
from ...text.opponent_words import name_for
from ..buttons import ButtonHandler, with_home
from ..home import home_page
from ..request import Request
from ..sending.follow_ups import send_privately
from ..ui.navigation import lines_of
from ..ui.screen import Screen
from .screens import AGAINST, heading, private_screen, public_screen, results_in


async def leaderboard_page(
    request: Request, typed: str | None = None, board: str | None = None
) -> Screen:
    game, server, player = request.game, request.server, request.player
    typed = typed and typed.strip()
    if typed and board:
        raise Refused(
            say(
                "`opponent` and `board` each pick a leaderboard, so give just one. "
                "Or leave both out, and choose from there."
            )
        )
    if typed:
        view = await game.rankings.against(server, name_for(game.opponents, typed), player)
    elif board in LEADERBOARDS:
        view = await game.rankings.leaderboard(server, board, player)
    elif board is None:
        view = await game.rankings.most_useful(server, player)
    else:
        raise Refused(say("I have no such leaderboard. `/rps leaderboard` leads to them all."))
    if not request.is_public:
        opponents = await game.rankings.opponents_played(server)
        return with_home(request, private_screen(view, opponents, is_blocked=request.is_blocked))
    with request.in_language(public=True):
        return public_screen(view, request.interaction.locale.value)


async def _pressed(request: Request) -> Screen:
    """Opens a page in place of a private leaderboard, and privately beside a public one."""
    if request.pressed_in_private:
        return await _chosen_page(request)
    redrawn = await _redrawn_if_outdated(request)
    try:
        page = await _chosen_page(request)
    except Refused:  # an old menu may offer an opponent that has gone
        if redrawn is None:
            raise
        return redrawn
    if redrawn is None:
        return replace(page, aside=True)
    return replace(redrawn, if_sent=partial(send_privately, request.interaction, page))


async def _chosen_page(request: Request) -> Screen:
    choice = request.fields["page"] or request.chosen
    if choice == "home":
        return await home_page(request)
    if choice.startswith(AGAINST):
        return await leaderboard_page(request, choice.removeprefix(AGAINST))
    return await leaderboard_page(request, board=choice)


async def _redrawn_if_outdated(request: Request) -> Screen | None:
    """The pressed public board as it stands now, if it shows a row that no longer holds.

    Nothing says whom a message lists, so this is what takes a forgotten or removed player off it.
    """
    shown = lines_of(request.interaction.message)
    own_language = request.fields["language"] or "en-US"
    with speaking(request.server_language or own_language):
        view = await _pressed_view(request, shown)
        screen = public_screen(view, own_language)
    return None if results_in(shown) <= set((screen.content or "").splitlines()) else screen


async def _pressed_view(request: Request, lines: list[str]) -> View:
    """The board that the pressed message shows. An earlier release's has only its heading."""
    game, server, fields = request.game, request.server, request.fields
    asker, shown = int(fields["owner"]) if fields["owner"] else None, fields["shown"]
    for name in LEADERBOARDS:
        if shown == name or (not shown and heading(name) in lines):
            return await game.rankings.leaderboard(server, name, asker)
    for name in game.opponents.summaries():
        if shown == AGAINST + name or (not shown and heading(None, name) in lines):
            return await game.rankings.against(server, name, asker)
    return await game.rankings.most_useful(server, asker)


BUTTONS = (
    # With no language and page it is a menu, which earlier releases put on public boards too.
    ButtonHandler(
        r"rps:leaderboard:(?P<owner>\d*)(?::(?P<language>[\w-]+):(?P<page>\w+)(?::(?P<shown>.+))?)?",
        _pressed,
    ),
)
