"""One interaction, with what a page needs to answer it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass

import discord

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.game import Game, Visit
from rps.services.last_call import last_call

from ..text.language import speaking

_PICTURE_IN_ROUNDS = 200


@dataclass(frozen=True, slots=True)
class Request:
    game: Game
    painter: Executor
    interaction: discord.Interaction

    @property
    def player(self) -> int:
        return self.interaction.user.id

    @property
    def visit(self) -> Visit:
        return visit_of(self.interaction)

    @property
    def server(self) -> int:
        if self.interaction.guild_id is None:
            raise Refused(say("That belongs to a server, so use it in one."))
        return self.interaction.guild_id

    @property
    def pressed_in_private(self) -> bool:
        return self.interaction.message is not None and self.interaction.message.flags.ephemeral

    def in_language(self, *, public: bool) -> AbstractContextManager[None]:
        """A message for everyone is in the server's language, whoever brought it about."""
        shared = self.interaction.guild_locale if public else None
        return speaking((shared or self.interaction.locale).value)


def visit_of(interaction: discord.Interaction) -> Visit:
    user, message = interaction.user, interaction.message
    board = message.id if message else None
    return Visit(
        user.id, interaction.guild_id, str(interaction.id), user.display_name, board, last_call
    )


async def paint(game: Game, player: int, painter: Executor, draw: Callable[[], bytes]) -> bytes:
    """Draws off the event loop, in the player's turn and the reader's language."""
    async with game.heavy.job(player, _PICTURE_IN_ROUNDS) as turn, turn:
        return await asyncio.get_running_loop().run_in_executor(painter, copy_context().run, draw)
