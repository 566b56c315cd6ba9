"""Connects a button's id to the page that answers it, and checks whose message was pressed.

A button's whole state is in its id, so it works after any restart.
"""

import re
from collections.abc import Callable
from contextlib import suppress

import discord

from rps.errors import Damaged, Deleted, NotYours
from rps.records.player import NEW_PLAYER
from rps.rules.sentences import say
from rps.services.game import Game

from .request import Page, Request
from .sending.answers import Mode, Play

THROW_FIELD = "(?P<throw>rock|paper|scissors)"
COG_NAME = "RpsCog"


class ButtonHandler:
    """Says which page answers the buttons, or menus, whose ids match `pattern`.

    The pattern is a public format: old messages keep the ids that they were sent with.
    """

    def __init__(
        self,
        pattern: str,
        page: Page,
        mode: Mode | Callable[[Request], Mode] = Mode.EDIT,
        play: Play | None = None,
    ) -> None:
        self.pattern = re.compile(pattern)
        self.page, self.play, self._mode = page, play, mode

    def mode(self, request: Request) -> Mode:
        return self._mode if isinstance(self._mode, Mode) else self._mode(request)


def as_pressed(request: Request) -> Mode:
    """A new message, for whoever could see the one that was pressed."""
    return Mode.PRIVATE if request.pressed_in_private else Mode.PUBLIC


async def require_owner(
    game: Game, player: int, owner: int, message: discord.Message | None = None
) -> None:
    """Raises NotYours if `player` pressed someone else's board, or Deleted if that is gone."""
    if player != owner:
        await require_record(game, owner, message)
        raise NotYours(say("That board is someone else's."))


async def require_record(game: Game, owner: int, message: discord.Message | None = None) -> None:
    """Raises Deleted, which clears the pressed message, if it shows someone who was forgotten.

    Give a `message` that shows their record, and that holds after they have begun a new one too.
    """
    with suppress(Damaged):
        record = await game.record(owner)
        gone = record is NEW_PLAYER and not await game.puzzles.record(owner)
        if gone or (message and _drawn_before(message, record.first_event)):
            raise Deleted(say("This game has been deleted."))


def _drawn_before(message: discord.Message, event: str | None) -> bool:
    """By Discord's own clock. A private message may have become a first board, and harms nobody."""
    if message.flags.ephemeral or not (event and event.isdecimal()) or message.id > int(event):
        return False
    return not message.edited_at or message.edited_at <= discord.utils.snowflake_time(int(event))
