"""Runs one client at a time, and replaces it when it ends, stalls or flaps."""

import asyncio
import logging
from collections.abc import Callable
from http import HTTPStatus

import discord
from yarl import URL

from rps.services.game import Game

from ..errors import Failure, UsageError
from . import causes
from .pacing import retry_waits
from .watched_bot import ProcessState, WatchedBot

log = logging.getLogger(__name__)


class Supervisor:
    """Keeps the bot on Discord until `run` is cancelled. `aclose` then closes the last client."""

    def __init__(
        self, token: str, proxy: URL | None, shard_count: int | None, shard_ids: list[int] | None
    ) -> None:
        """With `shard_count=None`, Discord says how many shards to run."""
        self._token, self._proxy = token, proxy
        self._shard_count, self._shard_ids = shard_count, shard_ids
        self.state = ProcessState()
        self._bot: WatchedBot | None = None
        self._has_logged_in = False
        self._refused_shard_count: int | None = None

    @property
    def online(self) -> bool:
        return self._bot is not None and self._bot.online

    @property
    def servers(self) -> int:
        return len(self._bot.guilds) if self._bot else 0

    async def run(self, game: Game, on_first_login: Callable[[], None]) -> None:
        """Plays through every fault that can pass, and raises UsageError for one that cannot."""
        logging.getLogger("discord.shard").addFilter(causes.shorten_traceback)
        for backoff in retry_waits():
            bot = WatchedBot(game, self.state, self._proxy, self._shard_count, self._shard_ids)
            self._bot = bot
            connecting = False
            try:
                await bot.login(self._token)
                if not self._has_logged_in:
                    self._has_logged_in = True
                    on_first_login()
                    self._log_set_up(bot)
                connecting = True
                await bot.stay_connected()
            except Exception as error:
                self._raise_if_final(error, bot)
                wait = max(backoff, causes.wait_asked(error))
                self.state.reconnects += self._has_logged_in
                what = "The gateway is offline" if connecting else "Cannot log in to Discord"
                # Such as an event that discord.py cannot parse, for which it logs nothing.
                fault = error if connecting and not causes.is_expected(error) else None
                causes.log_retry(what, causes.cause(error), wait, fault)
            await asyncio.gather(bot.close(), asyncio.sleep(wait))

    async def aclose(self) -> None:
        if self._bot:
            await self._bot.close()

    def _raise_if_final(self, error: Exception, bot: WatchedBot) -> None:
        if isinstance(error, Failure):
            raise error
        # A password that has never worked is wrong. Later, a refusal may be the proxy's own fault.
        proxy_refused = causes.status_of(error) == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED
        if proxy_refused and not self._has_logged_in:
            raise UsageError(causes.cause(error)) from None
        # If Discord chose the number of shards, the next client asks it again.
        may_change = self._shard_count is None and bot.shard_count != self._refused_shard_count
        if causes.is_wrong_shard_count(error) and may_change:
            self._refused_shard_count = bot.shard_count
        elif causes.is_final(error):
            raise UsageError(causes.cause(error)) from None

    def _log_set_up(self, bot: WatchedBot) -> None:
        if self._proxy:
            log.info("Proxy (not used for hosts in NO_PROXY): %s", self._proxy.origin())
        assert bot.application
        invite = discord.utils.oauth_url(bot.application.id, permissions=discord.Permissions.none())
        log.info("Invite the bot to a server: %s", invite)
        if bot.application.interactions_endpoint_url:
            log.error(
                "Discord sends every command to the application's Interactions Endpoint URL, not "
                "to this bot: clear that field on its General Information page"
            )
