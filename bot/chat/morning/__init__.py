"""The morning post, and `/rps-admin channel`, which chooses where it goes."""

import logging

import discord

from rps.errors import StoreError
from rps.records.server import StopReason
from rps.services.game import Game

from . import admin
from .poster import Poster

log = logging.getLogger(__name__)


class MorningPosts:
    """The feature as the cog sees it."""

    buttons = admin.BUTTONS
    channel_page = staticmethod(admin.channel_page)

    def __init__(self, game: Game, client: discord.Client) -> None:
        self._game = game
        self._poster = Poster(game, client)

    def start(self) -> None:
        self._poster.start()

    async def stop(self) -> None:
        """Returns once nothing more is stored or sent."""
        await self._poster.stop()

    async def left(self, server: int) -> None:
        """Stops the posts of a server that the bot has left."""
        try:
            await self._game.posts.stop(server, StopReason.LEFT)
        except StoreError as error:  # they stop anyway: see `lost_channel`
            log.warning("Could not note that the bot left server %d: %s", server, error)
