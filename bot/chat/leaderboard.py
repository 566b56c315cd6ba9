"""`/rps leaderboard` and `/rps-admin remove`: which board is shown, and to whom."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.ranking_service import BOARDS, View

from ..text.language import phrase
from ..text.opponent_words import name_for
from .buttons import ButtonHandler, with_home
from .leaderboard_screen import AGAINST, view_screen
from .request import Request
from .sending.answers import Mode
from .ui.names import name_or_mention
from .ui.screen import Screen

_Find = Callable[[int | None], Awaitable[View]]
"""Takes the player whose place to show."""


async def leaderboard_page(
    request: Request, typed: str | None = None, board: str | None = None, *, public: bool = False
) -> Screen:
    game, server = request.game, request.server
    typed = typed and typed.strip()
    if typed and board:
        raise Refused(
            say(
                "`opponent` and `board` each pick a leaderboard, so give just one. "
                "Or leave both out, and use the menu."
            )
        )
    if typed:
        find: _Find = partial(game.rankings.against, server, name_for(game.opponents, typed))
    elif board in BOARDS:
        find = partial(game.rankings.board, server, board)
    elif board is None:
        find = partial(game.rankings.most_useful, server)
    else:
        raise Refused(say("I have no such leaderboard. `/rps leaderboard` has a menu of them."))
    return _draw(request, await find(request.player), public=public)


async def remove_page(request: Request, user: discord.User) -> Screen:
    if not request.manages_server:
        raise Refused(say("That takes Manage Server. Ask someone who runs this server."))
    name = name_or_mention(user.id, user.display_name)
    if await request.game.members.remove(user.id, request.server):
        return Screen(
            phrase(
                "{name} is off this server's leaderboards until they play here again. "
                "Their record stays.",
                name=name,
            )
        )
    return Screen(phrase("{name} is not on this server's leaderboards.", name=name))


def _draw(request: Request, view: View, *, public: bool) -> Screen:
    if (own := view.ranking.own) and not view.names[own.player]:
        view = replace(view, names=view.names | {own.player: request.visit.name})
    with request.in_language(public=public):
        return with_home(request, view_screen(view, request.game.opponents, public=public))


async def _choose(request: Request) -> Screen:
    game, owner = request.game, request.fields["owner"]
    if owner and not await game.members.is_on(int(owner), request.server):
        # It shows the place of someone who has since been forgotten or removed.
        view = await game.rankings.most_useful(request.server, None)
        return replace(_draw(request, view, public=True), replaces=True)
    if request.chosen.startswith(AGAINST):
        return await leaderboard_page(request, request.chosen.removeprefix(AGAINST))
    return await leaderboard_page(request, board=request.chosen)


def _privately(request: Request) -> Mode:
    """A public leaderboard stays as it is: whoever picks another gets that one privately."""
    return Mode.EDIT if request.pressed_in_private else Mode.PRIVATE


BUTTONS = (ButtonHandler(r"rps:leaderboard:(?P<owner>\d*)", _choose, _privately),)
