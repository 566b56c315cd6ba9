"""Connects a button's id to the page that answers it, and checks whose message was pressed.

A button's whole state is in its id, so it works after any restart.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime

import discord

from rps.errors import Deleted, NotYours
from rps.records.deletion import Deletion
from rps.rules.sentences import say

from .request import Page, Request
from .sending.answers import ThrowKind
from .ui.navigation import ButtonLocation, has_button, home_button, id_prefix
from .ui.screen import Button, Screen
from .visibility import Reply

THROW_FIELD = "(?P<throw>rock|paper|scissors)"
COG_NAME = "RpsCog"


@dataclass(frozen=True)
class ButtonHandler:
    """Says which page answers the buttons, or menus, whose ids match `pattern`.

    The pattern is a public format: old messages keep the ids that they were sent with.
    Presses that edit one message are answered one at a time, unless `queued` is false. That is for
    a page that only acknowledges them, and orders its own edits.
    """

    pattern: str
    page: Page
    reply: Reply | Callable[[Request], Reply] = Reply.EDIT
    throw_kind: ThrowKind | None = None
    queued: bool = True


def as_pressed(request: Request) -> Reply:
    """A new message, for whoever could see the one that was pressed."""
    return Reply.PRIVATE if request.pressed_in_private else Reply.PUBLIC


def with_home(request: Request, screen: Screen, owner: int | None = None) -> Screen:
    """Gives a page its way back to Home. `owner` is as for `go_button`."""
    rows = list(screen.more_rows) or [[]]
    return with_visibility(
        request, replace(screen, more_rows=[*rows[:-1], [*rows[-1], home_button(owner)]])
    )


def with_visibility(request: Request, screen: Screen) -> Screen:
    """Makes the games that a page begins public, unless the player came from a private board."""
    if not _games_are_public(request):
        return screen

    def public(button: Button) -> Button:
        old, new = id_prefix(ButtonLocation.PAGE), id_prefix(ButtonLocation.PUBLIC)
        return button._replace(custom_id=button.custom_id.replace(old, new))

    return replace(
        screen,
        buttons=list(map(public, screen.buttons)),
        more_rows=[list(map(public, row)) for row in screen.more_rows],
    )


def _games_are_public(request: Request) -> bool:
    """Each page hands this on to the next in the ids of its buttons."""
    if (message := request.interaction.message) is None:
        return not request.interaction.namespace.private
    return not message.flags.ephemeral or has_button(message, id_prefix(ButtonLocation.PUBLIC))


async def require_owner(request: Request, owner: int) -> None:
    """Raises NotYours for a press on someone else's board, or Deleted if they were forgotten."""
    if request.player != owner:
        await require_not_forgotten(request, owner)
        raise NotYours(say("That board is someone else's."))


async def require_not_forgotten(request: Request, owner: int) -> None:
    """Raises Deleted, which clears the pressed message, if it shows someone from before then."""
    message = request.interaction.message
    if mark := await request.game.deletion_of(owner):
        if message and drawn_before(message, mark):
            raise Deleted(say("This game has been deleted."))
    elif not await request.game.knows(owner):  # an earlier release's deletions left no mark
        raise Deleted(say("This message is out of date."))


def drawn_before(message: discord.Message, mark: Deletion) -> bool:
    """By Discord's own clock, unless it was the host who deleted them."""
    event = mark.event or discord.utils.time_snowflake(datetime.fromtimestamp(mark.at, UTC))
    edited = message.edited_at
    return message.id < event and not (edited and edited > discord.utils.snowflake_time(event))
