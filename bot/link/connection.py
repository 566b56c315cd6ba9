"""The bot's whole presence on Discord: the login, the command sync and the shards."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from functools import partial
from http import HTTPStatus
from typing import Self

import aiohttp
import discord
from discord.ext import commands
from yarl import URL

from ..chat.client import client_options, equip, invite_link
from ..chat.cog import RpsCog
from ..errors import UsageError
from .network import Network
from .schedule import Logins
from .shard import Shard
from .sync import sync_commands
from .trouble import WrongShardCount, cause, keep_trying, one_line, status_of

log = logging.getLogger(__name__)

LOGIN_S = 45.0
# Longer than all of discord.py's waits for one request: one that is cut short blocks the client.
_SYNC_S = 400.0
_ADVICE_S = 3.0
_CANNOT_LOG_IN = "Cannot log in to Discord"
_SYNC_FIXES = {
    10002: "check that the application still exists",
    30032: "report this as a fault in rps-bot",
    50001: "open the invite link again, and check the application's Installation page",
    50035: "check the application's Installation page, or report this as a fault in rps-bot",
}


class _Desk(commands.AutoShardedBot):
    """Asks Discord's REST API what the shards need to know. It never joins the gateway."""

    def __init__(self, proxy: URL | None) -> None:
        # discord.py fetches the advised number of shards with the limits, but does not return it.
        trace = aiohttp.TraceConfig()
        trace.on_response_chunk_received.append(self._overhear)
        super().__init__(http_trace=trace, **client_options(), **Network(proxy).client_options())
        self.advised_shards = 1
        self.limits: discord.SessionStartLimits | None = None

    async def ask_for_advice(self) -> None:
        self.limits = await self.fetch_session_start_limits()

    async def _overhear(
        self, session: object, context: object, body: aiohttp.TraceResponseChunkReceivedParams
    ) -> None:
        if body.url.path.endswith("/gateway/bot"):
            with suppress(ValueError, LookupError, TypeError):  # discord.py raises for it
                self.advised_shards = int(json.loads(body.chunk)["shards"])


class Connection:
    """Leaving it closes the clients, so the answers in hand must be sent before that."""

    def __init__(
        self, token: str, proxy: URL | None, shard_count: int | None, shard_ids: list[int] | None
    ) -> None:
        """With `shard_count=None`, Discord says how many shards to run."""
        self._token, self._proxy = token, proxy
        self._count, self._ids = shard_count, shard_ids
        self._shards: list[Shard] = []
        self._expected = 1
        self._retired: list[Shard] = []
        self._clients = AsyncExitStack()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.gather(*(shard.shut() for shard in self._shards + self._retired))
        await self._clients.aclose()

    @property
    def online(self) -> bool:
        return sum(shard.online for shard in self._shards) == self._expected

    @property
    def reconnects(self) -> int:
        return sum(shard.reconnects for shard in self._shards + self._retired)

    @property
    def servers(self) -> int:
        return sum(len(shard.guilds) for shard in self._shards)

    async def serve(self, cog: RpsCog, logged_in: Callable[[], None]) -> None:
        """Ends only for what cannot pass by itself, with a UsageError."""
        home = desk = await keep_trying(_CANNOT_LOG_IN, self._open_desk)
        await equip(home, cog)
        logged_in()
        self._describe(desk)
        while True:
            try:
                await self._serve_with(home, desk)
            except WrongShardCount:
                if self._count is not None:
                    raise
                refused = desk.advised_shards
                self._retired += self._shards
                self._shards = []
                desk = await keep_trying(_CANNOT_LOG_IN, self._open_desk)
                if desk.advised_shards == refused:
                    raise
                log.warning("Discord now asks for %d shards. Starting them.", desk.advised_shards)

    async def _open_desk(self) -> _Desk:
        async with AsyncExitStack() as if_it_fails, _first_contact(not self._retired):
            desk = await if_it_fails.enter_async_context(_Desk(self._proxy))
            await desk.login(self._token)
            if self._count is None:
                await desk.ask_for_advice()
            else:
                # The shards can do without, so neither a failure nor a wait holds them up.
                asking = asyncio.create_task(desk.ask_for_advice())
                asking.add_done_callback(lambda done: done.cancelled() or done.exception())
                if_it_fails.callback(asking.cancel)
                await asyncio.wait([asking], timeout=_ADVICE_S)
            self._clients.push_async_exit(if_it_fails.pop_all())
        return desk

    def _describe(self, desk: _Desk) -> None:
        if self._proxy:
            log.info("Proxy, but for hosts in NO_PROXY: %s", self._proxy.origin())
        log.info("Invite the bot to a server: %s", invite_link(desk))
        if desk.application and desk.application.interactions_endpoint_url:
            log.error(
                "Discord sends every command to the application's Interactions Endpoint URL, not "
                "to this bot: clear that field on its General Information page"
            )

    async def _serve_with(self, home: _Desk, desk: _Desk) -> None:
        """`home` holds the cog, and `desk` has Discord's latest advice."""
        count = self._count or desk.advised_shards
        numbers = self._ids or range(count)
        logins, turn = _logins(desk, len(numbers), count), asyncio.Lock()
        self._expected = len(numbers)
        try:
            async with asyncio.TaskGroup() as tasks:
                # Commands are global, so of several processes only the one with shard 0 sends them.
                if 0 in numbers:
                    tasks.create_task(keep_trying("Cannot send the commands", partial(_sync, home)))
                for number in numbers:
                    make = partial(Shard, number, count, self._proxy, logins, turn)
                    shard = await keep_trying(_CANNOT_LOG_IN, partial(self._log_in, make))
                    self._shards.append(shard)
                    shard.play_as(home)
                    tasks.create_task(shard.stay_connected())
                for shard in self._shards:
                    await shard.wait_until_ready()
                log.info("Ready. Type /rps in Discord. Servers: %d", self.servers)
        except ExceptionGroup as failures:
            for shard in self._shards:
                shard.hang_up()
            raise failures.exceptions[0] from None

    async def _log_in(self, make: Callable[[], Shard]) -> Shard:
        shard = make()  # a second login on one client would leak the first one's session
        try:
            async with asyncio.timeout(LOGIN_S):
                await shard.login(self._token)
        except BaseException:
            await shard.shut()
            raise
        return shard


@asynccontextmanager
async def _first_contact(at_start: bool) -> AsyncIterator[None]:
    """A proxy's password that has never worked is wrong. Later, a refusal may be its own fault."""
    try:
        async with asyncio.timeout(LOGIN_S):
            yield
    except Exception as error:
        if at_start and status_of(error) == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
            raise UsageError(cause(error)) from None
        raise


def _logins(desk: _Desk, shards: int, of: int) -> Logins:
    if desk.limits is None:
        return Logins(shards, of)
    logins, now = Logins(shards, of, desk.limits.total), time.monotonic()
    logins.told(now, desk.limits.remaining, desk.limits.reset_after / 1000)
    if wait := logins.wait(now):
        log.warning(
            "The day's logins are used up, and more would cost the token. Look for a copy of the "
            "bot that keeps restarting. Trying again in %.0f s.",
            wait,
        )
    return logins


async def _sync(desk: _Desk) -> None:
    """Raises what may pass. A refusal leaves the commands as they were, and they still play."""
    try:
        async with asyncio.timeout(_SYNC_S):
            await sync_commands(desk)
    except discord.HTTPException as error:
        passing = (
            not error.code  # not from Discord's API, but from something before it
            or error.status >= HTTPStatus.INTERNAL_SERVER_ERROR
            or error.status == HTTPStatus.TOO_MANY_REQUESTS
            or error.code in (30034, 40333, 50240)  # today's limit, Cloudflare, a new Activity
        )
        if passing:
            raise
        log.error(
            "Discord refused the commands (%d, code %d: %s), so players keep the earlier ones, if "
            "any: %s, then restart the bot",
            error.status,
            error.code,
            one_line(error.text),
            _SYNC_FIXES.get(error.code, "look for a notice on the application's pages"),
        )
