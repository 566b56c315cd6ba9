"""Buttons whose whole state is in their id, so they work after any restart."""

import re
from abc import abstractmethod
from collections.abc import Hashable
from typing import Any, ClassVar, Protocol, Self, cast

import discord

from bot.chat.answers import Answers, Mode
from bot.chat.screen import Screen
from rps.game import Game, Visit

THROW_FIELD = "(?P<throw>rock|paper|scissors)"


class _Client(Protocol):
    game: Game
    answers: Answers


def visit_of(interaction: discord.Interaction) -> Visit:
    return Visit(interaction.user.id, interaction.guild_id, str(interaction.id))


# discord.py demands a template of every subclass. This one matches nothing.
class GameButton(discord.ui.DynamicItem[discord.ui.Button[Any]], template="(?!)"):
    """A subclass's template is a public format: old messages keep the ids that it once made."""

    is_throw: ClassVar[bool] = False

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
    def queue(self) -> Hashable:
        """See `Answers.give`."""
        return None

    @abstractmethod
    async def pressed(self, game: Game, visit: Visit) -> Screen:
        """What the message becomes."""

    async def callback(self, interaction: discord.Interaction) -> None:
        client = cast(_Client, interaction.client)
        await client.answers.give(
            interaction,
            Mode.EDIT,
            lambda: self.pressed(client.game, visit_of(interaction)),
            is_throw=self.is_throw,
            queue=self.queue,
        )
