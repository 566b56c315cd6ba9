"""Buttons and menus whose whole state is in their id, so they work after any restart."""

import re
from abc import abstractmethod
from collections.abc import Hashable
from contextlib import suppress
from typing import Any, ClassVar, Protocol, Self, cast

import discord
from discord.ext import commands

from rps.errors import Damaged, Deleted, NotYours
from rps.records.player import NEW_PLAYER
from rps.rules.sentences import say
from rps.services.game import Game, Visit

from ..text.language import phrase, translate
from .request import Request
from .sending.answers import Answers, Mode
from .ui.menu import go_button
from .ui.screen import Button, Screen

THROW_FIELD = "(?P<throw>rock|paper|scissors)"
COG_NAME = "RpsCog"


class _Cog(Protocol):
    answers: Answers

    def request(self, interaction: discord.Interaction) -> Request: ...


def start_id(player: int, first_to: int | None = None) -> str:
    """The id of a button that turns its own message into a board."""
    return f"rps:start:{player}:{first_to or ''}"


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


# discord.py demands a template of every subclass. This one matches nothing.
class GameButton(discord.ui.DynamicItem[discord.ui.Button[Any]], template="(?!)"):
    """A subclass's template is a public format: old messages keep the ids that it once made."""

    pattern: ClassVar[re.Pattern[str]]
    is_throw: ClassVar[bool] = False
    is_pick: ClassVar[bool] = False
    request: Request
    """Set before `mode`, `queue` and `pressed` are used."""

    def __init_subclass__(cls, *, template: str | re.Pattern[str]) -> None:
        super().__init_subclass__(template=template)
        cls.pattern = re.compile(template)

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(cast("discord.ui.Button[Any]", item))

    @property
    def fields(self) -> re.Match[str]:
        """The parts of the id, by the names in the template."""
        match = self.template.fullmatch(self.custom_id)
        assert match is not None
        return match

    @property
    def message(self) -> discord.Message | None:
        """None when a program calls `pressed` with no Discord."""
        return self.request.interaction.message if hasattr(self, "request") else None

    @property
    def chosen(self) -> str:
        """The value that was picked, if this is a menu."""
        match self.request.interaction.data:
            case {"values": [str(value), *_]}:
                return value
        return ""

    @property
    def mode(self) -> Mode:
        return Mode.EDIT

    @property
    def queue(self) -> Hashable:
        """See `Answers.give`."""
        return None

    @abstractmethod
    async def pressed(self, game: Game, visit: Visit) -> Screen:
        """What the message becomes, or the new one that `mode` asks for."""

    async def callback(self, interaction: discord.Interaction) -> None:
        cog = cast(_Cog, cast(commands.Bot, interaction.client).get_cog(COG_NAME))
        self.request = request = cog.request(interaction)

        async def work() -> Screen:
            try:
                return await self.pressed(request.game, request.visit)
            except Deleted as error:
                with request.in_language(public=not request.pressed_in_private):
                    offer = go_button("play", phrase("Start my own game"), on_board=True)
                    return Screen(translate(error.sentence), buttons=[offer], replaces=True)
            except NotYours as error:
                offer = Button(start_id(request.player), phrase("Start my own game"))
                lines = translate(error.sentence), phrase("Play me here, or use `/rps play`.")
                return Screen("\n".join(lines), buttons=[offer], aside=True)

        await cog.answers.give(
            interaction,
            self.mode,
            work,
            is_throw=self.is_throw,
            queue=self.queue,
            is_pick=self.is_pick,
        )
