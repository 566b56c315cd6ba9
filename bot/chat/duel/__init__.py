"""`/rps duel`: one message that two people play on."""

import logging
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial

from discord import ButtonStyle

from rps import Throw
from rps.errors import Deleted, Refused, StoreError
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from rps.rules.results import Result
from rps.rules.sentences import say
from rps.rules.tallies import Tally
from rps.services.duel_service import Pick, TooManyDuels
from rps.services.game import Game

from ...text.language import counted, phrase, speaking, translate
from ..buttons import THROW_FIELD, ButtonHandler
from ..home import ALLOW_PINGS, home_page
from ..request import Request
from ..sending.answers import ThrowKind
from ..sending.follow_ups import send_ping
from ..ui.navigation import go_button, has_button, home_button
from ..ui.screen import Button, Screen
from ..visibility import Person, Reply, require_reach, why_no_post
from .screens import called_off_screen, challenge_screen, duel_screen, ping_line

log = logging.getLogger(__name__)

_DUEL_ID = r"rps:duel:(?P<key>\d+)"
_CANCEL_ALL = "rps:duel:cancel-all"
_STOP_PINGS = "rps:pings:off"
_BLOCKED = say("That person cannot take part in duels on this server.")


async def duel_page(request: Request, rival: Person | None = None, first_to: int = 1) -> Screen:
    """With no `rival`, the duel is open to anyone."""
    require_reach(request.interaction, rival)
    rival_id, name = (rival.id, rival.display_name) if rival else (None, None)
    return await _challenge(request, rival_id, name, first_to)


async def _rematch(request: Request) -> Screen:
    key = int(request.fields["key"])
    try:
        duel = (await request.game.duels.require(key)).value
        require_reach(request.interaction)
        other = 1 - duel.side_of(request.player)
        return await _challenge(request, duel.players[other], duel.names[other], duel.first_to, key)
    except Deleted:
        return _deleted(request, was_played=True)


async def _challenge(
    request: Request, rival: int | None, name: str | None, first_to: int, follows: int | None = None
) -> Screen:
    duels, interaction = request.game.duels, request.interaction
    if rival in request.settings.blocked:
        raise Refused(_BLOCKED)
    try:
        duel, may_ping = await duels.challenge(
            interaction.id,
            (request.player, rival),
            first_to,
            (request.visit.name, name),
            interaction.locale.value,
            interaction.channel_id,
            follows,
        )
    except TooManyDuels as refusal:
        button = Button(_CANCEL_ALL, phrase("Cancel the unanswered ones"), ButtonStyle.secondary)
        return Screen(translate(refusal.sentence), buttons=[button], aside=True)
    with _for_everyone(request, duel):
        screen = challenge_screen(interaction.id, duel, duels.clock(), may_ping=may_ping)
        if may_ping and rival is not None:
            screen = replace(screen, if_sent=partial(send_ping, request, rival, _ping(duel, rival)))
    return replace(screen, if_lost=partial(duels.withdraw, interaction.id), undone_if_lost=True)


async def _show(request: Request) -> Screen:
    """A private copy of a duel's message, from Home."""
    duels, key = request.game.duels, int(request.fields["key"])
    duel = (await duels.require(key)).value
    duel.side_of(request.player)
    return duel_screen(key, duel, duels.clock(), await _head_to_head(request.game, duel))


async def _pick(request: Request) -> Screen:
    game, visit, fields = request.game, request.visit, request.fields
    key, number, throw = int(fields["key"]), int(fields["round"]), Throw(fields["throw"])
    try:
        if (blocked := request.settings.blocked) and await game.duels.abandon_if_with(key, blocked):
            raise Refused(_BLOCKED)
        pick = await game.duels.tap(visit, key, number, throw)
    except Deleted:
        return _deleted(request, was_played=number > 1)
    duel, now = pick.duel, game.duels.clock()
    if pick.changed and duel.winner is not None:
        players = tuple(player for player in duel.players if player is not None)
        request.announce(Result("duel", players, (duel.winner,), visit.server))
    has_played = visit.player in duel.players and (duel.is_open(now) or duel.winner is not None)
    if has_played:
        await game.members.seen(visit)
    head_to_head = await _head_to_head(game, duel)
    with _for_everyone(request, duel):
        screen = replace(duel_screen(key, duel, now, head_to_head), only_redraws=not pick.changed)
        if not _should_ping(request, pick):
            return screen
        absent = duel.players[1 - duel.side_of(visit.player)]
        assert absent is not None
        ping = _ping(duel, absent)

    async def call_back() -> None:
        if await game.duels.pings.allow(key, visit.player, absent, now):
            await send_ping(request, absent, ping)

    return replace(screen, if_sent=call_back)


def _ping(duel: Duel, player: int) -> Screen:
    stop = Button(_STOP_PINGS, phrase("Stop pinging me"), ButtonStyle.secondary)
    return Screen(ping_line(duel, player), buttons=[stop])


def _should_ping(request: Request, pick: Pick) -> bool:
    """Whether the rival may have missed the end of a round, and can be told of it here."""
    if why_no_post(request.interaction):
        return False
    if request.pressed_in_private:  # so the message that they see has not changed
        return pick.closed_round and pick.duel.channel == request.interaction.channel_id
    return pick.kept_waiting


async def _call_off(request: Request) -> Screen:
    duels, key = request.game.duels, int(request.fields["key"])
    declines = request.fields["action"] == "decline"
    try:
        duel = await duels.call_off(key, request.player, declines=declines)
    except Deleted:
        return _deleted(request, was_played=False)

    async def let_next_press_redraw() -> None:
        duels.called_off.pop(key, None)

    if request.pressed_in_private or request.is_blocked:  # so the public message is not redrawn
        await let_next_press_redraw()
    with _for_everyone(request, duel):
        return replace(called_off_screen(duel, declined=declines), if_lost=let_next_press_redraw)


async def _home(request: Request) -> Screen:
    if not await request.game.duels.exists(int(request.fields["key"])):
        return _deleted(request, was_played=True)
    return replace(await home_page(request), aside=True)


async def _stop_pings(request: Request) -> Screen:
    await request.game.duels.pings.set_muted(request.player, True)
    text = phrase(
        "I will not ping you about duels. "
        "Home shows those that wait for you, and turns pings back on."
    )
    return Screen(text, buttons=[home_button()])


async def _allow_pings(request: Request) -> Screen:
    await request.game.duels.pings.set_muted(request.player, False)
    return await home_page(request)


async def _cancel_all(request: Request) -> Screen:
    """Cancels the player's challenges, whose messages may have scrolled away or been deleted."""
    if not (count := await request.game.duels.cancel_all(request.player)):
        if not has_button(request.interaction.message, _CANCEL_ALL):  # a second tap
            return Screen(unchanged=True)
        return Screen(phrase("None of your duels is unanswered, so I cancelled nothing."))
    return Screen(counted("I cancelled {count} duel.", "I cancelled {count} duels.", count))


def _deleted(request: Request, *, was_played: bool) -> Screen:
    """Nothing is kept of a deleted duel, so only the pressed message can hint at the cause."""
    message, key = request.interaction.message, int(request.fields["key"])
    # After a second tap on Decline or Cancel, the message says why, or is just about to.
    if key in request.game.duels.called_off or not has_button(message, f"rps:duel:{key}:"):
        return Screen(unchanged=True, only_redraws=True)
    age = request.game.duels.clock() - message.created_at.timestamp() if message else 0
    with request.in_language(public=True):
        if was_played:
            text = phrase("This duel has been deleted. One of its players erased their data.")
        elif age >= EXPIRES_AFTER_S:
            text = phrase("This duel has been deleted. Most likely nobody played it within a day.")
        else:
            text = phrase(
                "This duel has been deleted. It was called off, or a player erased their data."
            )
        offer = go_button("play", phrase("Start my own game"), on_board=True)
        return Screen(text, buttons=[offer, home_button(on_board=True)], replaces=True)


async def _head_to_head(game: Game, duel: Duel) -> Tally | None:
    """A failure only leaves it out: the last pick has counted, and must be shown."""
    try:
        return None if duel.winner is None else await game.duels.results(*duel.players)
    except StoreError as error:
        log.warning("Could not add up a head-to-head record: %s", error)
        return None


def _for_everyone(request: Request, duel: Duel) -> AbstractContextManager[None]:
    """Speaks one language whoever pressed: the server's, or else the challenger's."""
    language = request.server_language or duel.language or "en-US"
    if request.pressed_in_private:
        language = request.interaction.locale.value
    return speaking(language)


BUTTONS = (
    ButtonHandler(rf"{_DUEL_ID}:(?P<round>\d+):{THROW_FIELD}", _pick, throw_kind=ThrowKind.PICK),
    ButtonHandler(rf"{_DUEL_ID}:(?P<action>decline|cancel)", _call_off),
    ButtonHandler(rf"{_DUEL_ID}:rematch", _rematch, Reply.EVERYONE),
    ButtonHandler(rf"{_DUEL_ID}:show", _show),
    ButtonHandler(rf"{_DUEL_ID}:home", _home),
    ButtonHandler(_CANCEL_ALL, _cancel_all),
    ButtonHandler(_STOP_PINGS, _stop_pings, Reply.PRIVATE),
    ButtonHandler(ALLOW_PINGS, _allow_pings),
)
