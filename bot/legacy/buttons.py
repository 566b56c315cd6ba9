"""Buttons as discord.py's dynamic items, and `Answers.give`. The cog needs neither."""

import re
from abc import abstractmethod
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import Executor
from typing import Any, ClassVar, Self, cast

import discord

from rps import Throw
from rps.services.game import Game, Visit

from ..chat.board import board_screen
from ..chat.buttons import COG_NAME, THROW_FIELD, require_owner
from ..chat.duel.screens import duel_screen
from ..chat.privacy import answer_forget
from ..chat.request import Request
from ..chat.sending.answers import Answers, Mode, Play
from ..chat.ui.screen import Screen

Work = Callable[[], Awaitable[Screen]]


async def give(
    self: Answers,
    interaction: discord.Interaction,
    mode: Mode,
    work: Work,
    *,
    is_throw: bool = False,
    queue: Hashable = None,
) -> None:
    """Sends what `work` returns. It takes no request, so that holds the interaction alone."""
    request = Request(cast(Game, None), cast(Executor, None), interaction)
    await self.answer(request, mode, lambda _: work(), Play.THROW if is_throw else None, queue)


# discord.py demands a template of every subclass. This one matches nothing.
class GameButton(discord.ui.DynamicItem[discord.ui.Button[Any]], template="(?!)"):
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
        return None

    @abstractmethod
    async def pressed(self, game: Game, visit: Visit) -> Screen:
        """What the message becomes."""

    async def callback(self, interaction: discord.Interaction) -> None:
        client: Any = interaction.client
        holder = client if hasattr(client, "answers") else client.get_cog(COG_NAME)
        request = Request(holder.game, cast(Executor, None), interaction)
        await holder.answers.answer(
            request,
            Mode.EDIT,
            lambda request: self.pressed(request.game, request.visit),
            Play.THROW if self.is_throw else None,
            self.queue,
        )


class ThrowButton(
    GameButton,
    template=rf"rps:throw:(?P<owner>\d+):(?P<seal>[0-9a-f]+):(?P<match>\w*):{THROW_FIELD}",
):
    is_throw = True

    async def pressed(self, game: Game, visit: Visit) -> Screen:
        owner, seal, match, throw = self.fields.groups()
        await require_owner(game, visit.player, int(owner))
        board = await game.press(visit, Throw(throw), seal, match or None)
        return board_screen(game, board, visit.name)


class StartButton(GameButton, template=r"rps:start:(?P<owner>\d+):(?P<first_to>\d*)"):
    async def pressed(self, game: Game, visit: Visit) -> Screen:
        owner, first_to = self.fields.groups()
        await require_owner(game, visit.player, int(owner))
        board = await game.open(visit, int(first_to) if first_to else None)
        return board_screen(game, board, visit.name)


class DuelButton(GameButton, template=rf"rps:duel:(?P<key>\d+):(?P<round>\d+):{THROW_FIELD}"):
    @property
    def queue(self) -> Hashable:
        return self.fields["key"]

    async def pressed(self, game: Game, visit: Visit) -> Screen:
        key, number, throw = self.fields.groups()
        duel = await game.duels.pick(int(key), visit.player, int(number), Throw(throw), visit.name)
        return duel_screen(int(key), duel, game.duels.clock())


class ForgetButton(GameButton, template=r"rps:forget:(?P<owner>\d+):(?P<answer>yes|no)"):
    async def pressed(self, game: Game, visit: Visit) -> Screen:
        return await answer_forget(game, visit.player, self.fields.groupdict())
