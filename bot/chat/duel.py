"""`/rps duel`: one message that two people play on."""

import logging
from contextlib import AbstractContextManager

from discord import ButtonStyle

from rps import Throw
from rps.errors import Deleted, StoreError
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from rps.rules.tallies import Tally
from rps.services.duel_service import Challenge, TooManyDuels
from rps.services.game import Game

from ..text.language import counted, phrase, speaking, translate
from .buttons import THROW_FIELD, ButtonHandler
from .duel_screens import called_off_screen, challenge_screen, duel_screen
from .reach import Person, require_reach
from .request import Request
from .sending.answers import Mode, Play
from .ui.navigation import go_button
from .ui.screen import Button, Screen

log = logging.getLogger(__name__)

_DUEL_ID = r"rps:duel:(?P<key>\d+)"
_CANCEL_ALL = "rps:duel:cancel-all"


async def duel_page(request: Request, rival: Person | None = None, first_to: int = 1) -> Screen:
    """With no `rival`, the duel is open to anyone."""
    interaction = request.interaction
    require_reach(interaction, rival)
    try:
        challenge = await request.game.duels.challenge(
            interaction.id,
            (request.player, rival.id if rival else None),
            first_to,
            (request.visit.name, rival.display_name if rival else None),
            interaction.locale.value,
        )
    except TooManyDuels as refusal:
        return _too_many(refusal)
    return _announce(request, challenge)


async def _pick(request: Request) -> Screen:
    game, visit, fields = request.game, request.visit, request.fields
    key, number, throw = int(fields["key"]), int(fields["round"]), Throw(fields["throw"])
    try:
        duel = await game.duels.tap(key, visit.player, number, throw, visit.name, visit.before_save)
    except Deleted:
        return _deleted(request, was_played=number > 1)
    now = game.duels.clock()
    if visit.player in duel.players and (duel.is_open(now) or duel.winner is not None):
        await game.seen(visit)
    head_to_head = await _head_to_head(game, duel)
    with _for_everyone(request, duel):
        return duel_screen(key, duel, now, head_to_head)


async def _call_off(request: Request) -> Screen:
    key, declines = int(request.fields["key"]), request.fields["action"] == "decline"
    try:
        duel = await request.game.duels.call_off(key, request.player, declines=declines)
    except Deleted:
        return _deleted(request, was_played=False)
    with _for_everyone(request, duel):
        return called_off_screen(duel, declined=declines)


async def _rematch(request: Request) -> Screen:
    duels, interaction, key = request.game.duels, request.interaction, int(request.fields["key"])
    try:
        await duels.require(key)
        require_reach(interaction)
        challenge = await duels.rematch(key, interaction.id, request.player, request.visit.name)
    except Deleted:
        return _deleted(request, was_played=True)
    except TooManyDuels as refusal:
        return _too_many(refusal)
    return _announce(request, challenge)


async def _cancel_all(request: Request) -> Screen:
    """Cancels the player's challenges, whose messages may have scrolled away or been deleted."""
    if not (count := await request.game.duels.cancel_all(request.player)):
        return Screen(phrase("None of your duels is unanswered, so I cancelled nothing."))
    return Screen(counted("I cancelled {count} duel.", "I cancelled {count} duels.", count))


def _announce(request: Request, challenge: Challenge) -> Screen:
    key, now = request.interaction.id, request.game.duels.clock()
    with _for_everyone(request, challenge.duel):
        return challenge_screen(key, challenge.duel, now, may_ping=challenge.may_ping)


def _too_many(refusal: TooManyDuels) -> Screen:
    button = Button(_CANCEL_ALL, phrase("Cancel the unanswered ones"), ButtonStyle.secondary)
    return Screen(translate(refusal.sentence), buttons=[button], aside=True)


def _deleted(request: Request, *, was_played: bool) -> Screen:
    """Nothing is kept of a deleted duel, so only the pressed message can hint at the cause."""
    message = request.interaction.message
    age = request.game.duels.clock() - message.created_at.timestamp() if message else 0
    with _for_everyone(request, None):
        if was_played:
            text = phrase("This duel has been deleted. One of its players erased their data.")
        elif age >= EXPIRES_AFTER_S:
            text = phrase("This duel has been deleted. Most likely nobody played it within a day.")
        else:
            text = phrase(
                "This duel has been deleted. It was called off, or a player erased their data."
            )
        offer = go_button("play", phrase("Start my own game"), on_board=True)
    return Screen(text, buttons=[offer], replaces=True)


async def _head_to_head(game: Game, duel: Duel) -> Tally | None:
    """A failure only leaves it out: the last pick has counted, and must be shown."""
    try:
        return None if duel.winner is None else await game.duels.results(*duel.players)
    except StoreError as error:
        log.warning("Could not add up a head-to-head record: %s", error)
        return None


def _for_everyone(request: Request, duel: Duel | None) -> AbstractContextManager[None]:
    """Speaks one language whoever pressed: the server's, or else the challenger's."""
    if duel and not request.server_language:
        return speaking(duel.language or "en-US")
    return request.in_language(public=True)


BUTTONS = (
    ButtonHandler(rf"{_DUEL_ID}:(?P<round>\d+):{THROW_FIELD}", _pick, play=Play.PICK),
    ButtonHandler(rf"{_DUEL_ID}:(?P<action>decline|cancel)", _call_off),
    ButtonHandler(rf"{_DUEL_ID}:rematch", _rematch, Mode.PUBLIC),
    ButtonHandler(_CANCEL_ALL, _cancel_all),
)
