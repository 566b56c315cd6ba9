"""Adds the game to a host's own bot, as the extension `rps_bot`."""

import asyncio
from contextlib import AsyncExitStack

from discord.ext import commands

from rps.services.game import Game

from .chat.buttons import COG_NAME
from .chat.cog import RpsCog
from .chat.sending.answers import Answers
from .connection.sync import follow_install_types
from .logs import log_set_up
from .settings import Settings
from .stores import ONE_WRITER, open_to_write


class _ExtensionCog(RpsCog, name=COG_NAME):
    """Stops the game and closes the store when it is unloaded. `opened` holds both."""

    def __init__(self, game: Game, host: commands.Bot, opened: AsyncExitStack) -> None:
        super().__init__(game, Answers(), host)
        self._opened = opened

    async def cog_unload(self) -> None:
        async with self._opened:
            await self.answers.finish()
            await super().cog_unload()


async def setup(host: commands.Bot) -> None:
    settings = Settings.load()
    calendar = settings.calendar()
    opponents = await asyncio.to_thread(settings.opponents)  # a plug-in may be slow to load
    async with AsyncExitStack() as opened:
        store = await open_to_write(settings, ONE_WRITER, as_bot=True)
        await opened.enter_async_context(store)
        game = await opened.enter_async_context(Game(store, opponents, calendar=calendar).running())
        cog = _ExtensionCog(game, host, opened.pop_all())
    try:
        await host.add_cog(cog)
    except BaseException:
        await cog.cog_unload()  # discord.py leaves it loaded if the host has a /rps of its own
        raise
    follow_install_types(host, cog.get_app_commands())
    log_set_up(settings, opponents.default)
