"""What `rps_bot` adds to a host's bot: the cog, with a store of its own."""

import asyncio
import logging
from contextlib import AsyncExitStack

from discord.ext import commands

from rps.records.store import Store
from rps.services.game import Game
from rps.services.opponents import Opponents

from .chat.buttons import COG_NAME
from .chat.cog import RpsCog
from .chat.sending.answers import Answers
from .settings import Settings
from .stores import ONE_WRITER, open_to_write

log = logging.getLogger(__name__)


class _GuestCog(RpsCog, name=COG_NAME):
    def __init__(self, store: Store, opponents: Opponents) -> None:
        super().__init__(Game(store, opponents), Answers())
        self._store = store
        self._learning = AsyncExitStack()

    async def cog_load(self) -> None:
        await super().cog_load()
        await self._learning.enter_async_context(self.game.crowd.learning())

    async def cog_unload(self) -> None:
        try:
            async with self._learning:
                await self.answers.finish()
                await super().cog_unload()
        finally:
            await self._store.close()


async def setup(host: commands.Bot) -> None:
    settings = Settings.load()
    opponents = await asyncio.to_thread(settings.opponents)  # a plug-in may be slow to load
    store = await open_to_write(settings, ONE_WRITER, as_bot=True)
    cog = _GuestCog(store, opponents)
    try:
        await host.add_cog(cog)
    except BaseException:
        await cog.cog_unload()  # discord.py leaves it loaded if the host has a /rps of its own
        raise
    log.info("Strategy: %s. %s", opponents.default, settings.storage())
