"""The morning post, and `/rps-admin channel`, which chooses where it goes."""

import discord

from rps.services.game import Game

from ..buttons import ButtonHandler
from ..request import Request
from ..ui.screen import Screen


class MorningPosts:
    def __init__(self, game: Game, client: discord.Client | None) -> None:
        self.buttons: tuple[ButtonHandler, ...] = ()

    def start(self) -> None:
        """Begins to post. With no client it does not."""

    async def stop(self) -> None:
        """Returns once nothing more is stored or sent."""

    async def channel_page(self, request: Request, channel: discord.TextChannel | None) -> Screen:
        raise NotImplementedError

    async def left(self, server: int) -> None:
        """Stops the posts of a server that the bot has left."""
