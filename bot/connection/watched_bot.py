"""The client of `rps-bot run`: an `RpsBot` that paces its logins and says when to replace it.

discord.py does all the connecting and resuming. This only listens to its documented events.
"""

import asyncio
import logging
import math
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NoReturn

import discord
from yarl import URL

from rps.services.game import Game

from ..chat.buttons import COG_NAME
from ..chat.client import RpsBot
from ..chat.sending.answers import Answers
from .causes import CLOSED, Offline, log_retry
from .pacing import LoginBudget
from .proxy import Connector, proxy_options
from .sync import sync_commands

log = logging.getLogger(__name__)

# A client has stalled when a shard has been down for this long, with no login meanwhile.
STALL_S = 30.0
# It flaps when a shard loses this many connections in a row, none of which held for this long.
# discord.py never waits before it resumes.
FLAP_DROPS, HELD_S = 5, 1.0
# discord.py waits out a rate limit up to this long by itself, and raises for a longer one.
_RATE_LIMIT_WAIT_S = 30.0
_LOGIN_TIMEOUT_S = 45.0
_CLOSE_TIMEOUT_S = 2.0


@dataclass
class ProcessState:
    """What lasts as long as the process, while its clients come and go."""

    answers: Answers = field(default_factory=Answers)
    logins: LoginBudget = field(default_factory=LoginBudget)
    commands_synced: bool = False
    reconnects: int = 0


class WatchedBot(RpsBot):
    """Used once: `login`, `stay_connected`, `close`."""

    def __init__(
        self,
        game: Game,
        state: ProcessState,
        proxy: URL | None,
        shard_count: int | None,
        shard_ids: list[int] | None,
    ) -> None:
        self._connector = Connector()
        super().__init__(
            game,
            shard_count=shard_count,
            shard_ids=shard_ids,
            connector=self._connector,
            max_ratelimit_timeout=_RATE_LIMIT_WAIT_S,
            **proxy_options(proxy),
        )
        self.answers = state.answers
        self._process = state
        self._up_since: dict[int, float] = {}  # by shard, while it is connected
        self._quick_drops: Counter[int] = Counter()
        self._identified_at: dict[int | None, float] = {}
        self._stall_timer: asyncio.TimerHandle | None = None
        self._gave_up: asyncio.Future[str] = asyncio.get_running_loop().create_future()
        self._tasks: list[asyncio.Task[None]] = []
        self._closing: asyncio.Task[None] | None = None

    @property
    def online(self) -> bool:
        return not self._closing and len(self._up_since) == self._own_shards

    @property
    def _own_shards(self) -> int:
        return len(self.shard_ids or range(self.shard_count or 1))

    async def login(self, token: str) -> None:
        async with asyncio.timeout(_LOGIN_TIMEOUT_S):
            await super().login(token)

    async def setup_hook(self) -> None:
        """Adds the cog and reads Discord's count of logins. Play does not wait for the sync."""
        self._process.answers.reopen()
        await self._add_game()
        try:
            limits = await self.fetch_session_start_limits()
        except (discord.GatewayNotFound, discord.RateLimited):
            if self.shard_count is None:  # the same request gives the number of shards
                raise
        else:
            reset_at = time.monotonic() + limits.reset_after / 1000
            self._process.logins.set_limits(limits.total, limits.remaining, reset_at)
        # Commands are global, so of several processes only the one with shard 0 sends them.
        if 0 in (self.shard_ids or [0]) and not self._process.commands_synced:
            self._tasks.append(asyncio.create_task(self._sync()))

    async def _sync(self) -> None:
        await sync_commands(self)
        self._process.commands_synced = True

    async def stay_connected(self) -> NoReturn:
        """Connects, and raises the reason once this client should be replaced."""
        await self._wait_for_logins()
        self._restart_stall_timer()
        connecting = asyncio.create_task(self.connect())
        self._tasks.append(connecting)
        # If it fails during a stop, nobody else asks why, and asyncio would log a traceback.
        connecting.add_done_callback(lambda task: task.cancelled() or task.exception())
        ends: list[asyncio.Future[Any]] = [connecting, self._gave_up]
        await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        if connecting.done():
            connecting.result()
            raise Offline(CLOSED)
        raise Offline(self._gave_up.result())

    async def _wait_for_logins(self) -> None:
        logins = self._process.logins
        if self.shard_count:
            logins.set_shards(self._own_shards, self.shard_count)
        if wait := logins.wait_for(logins.shards, time.monotonic()):
            log_retry(
                "The logins are used up for now",
                "too many would cost the token, so look above for what ends the sessions, or for "
                "a copy of the bot that keeps restarting",
                wait,
            )
        await asyncio.sleep(max(wait, logins.gap(time.monotonic())))

    async def before_identify_hook(self, shard_id: int | None, *, initial: bool = False) -> None:
        """Paces the logins. A long wait is left to the supervisor, since a socket is open here."""
        logins, now = self._process.logins, time.monotonic()
        logins.set_shards(self._own_shards, self.shard_count or 1)
        if now - self._identified_at.get(shard_id, -math.inf) < STALL_S:
            self._give_up("Discord ended a session that had just begun")
        elif logins.wait_for(1, now):
            self._give_up("it needs a new login, and Discord limits those")
        if self._gave_up.done():
            await asyncio.Event().wait()  # until `close` cancels it, so that no login is sent
        self._restart_stall_timer()
        await asyncio.sleep(logins.gap(now))
        self._identified_at[shard_id] = now = time.monotonic()
        logins.spend(now)

    async def on_shard_connect(self, shard_id: int) -> None:
        self._up_since[shard_id] = time.monotonic()
        if self._process.reconnects:
            log.info("%s is connected.", self._name_of(shard_id))
        if self.online:
            self._cancel_stall_timer()

    on_shard_resumed = on_shard_connect

    async def on_shard_disconnect(self, shard_id: int) -> None:
        if self._closing:
            return
        if self.online:
            self._restart_stall_timer()
        if (since := self._up_since.pop(shard_id, None)) is not None:
            self._process.reconnects += 1
            log_retry(f"{self._name_of(shard_id)} is offline", CLOSED, 0)
            if time.monotonic() - since >= HELD_S:
                self._quick_drops[shard_id] = 0
                return
        self._quick_drops[shard_id] += 1
        if self._quick_drops[shard_id] >= FLAP_DROPS:
            self._give_up(f"the connection failed {FLAP_DROPS} times in a row")

    async def on_ready(self) -> None:
        if self.online:  # it comes two seconds after the login, even to a client that has closed
            log.info("Ready. Type /rps in Discord. Servers: %d", len(self.guilds))

    async def on_guild_join(self, server: discord.Guild) -> None:
        log.info("Joined server %d, %r", server.id, server.name)

    async def on_guild_remove(self, server: discord.Guild) -> None:
        log.info("Left server %d, %r", server.id, server.name)

    def _name_of(self, shard_id: int) -> str:
        return "The gateway" if self.shard_count == 1 else f"Shard {shard_id}"

    def _restart_stall_timer(self) -> None:
        self._cancel_stall_timer()
        why = f"no session began or resumed within {STALL_S:.0f} s"
        self._stall_timer = asyncio.get_running_loop().call_later(STALL_S, self._give_up, why)

    def _cancel_stall_timer(self) -> None:
        if self._stall_timer:
            self._stall_timer.cancel()

    def _give_up(self, why: str) -> None:
        if not self._gave_up.done():
            self._gave_up.set_result(why)

    async def close(self) -> None:
        """Closes once, and to the end, whether discord.py, the supervisor or both ask for it."""
        if self._closing is None:
            # When discord.py asks, its `connect` goes on to raise the reason.
            others = [task for task in self._tasks if task is not asyncio.current_task()]
            self._closing = asyncio.create_task(self._close_in_order(others))
        await asyncio.shield(self._closing)

    async def _close_in_order(self, tasks: list[asyncio.Task[None]]) -> None:
        self._cancel_stall_timer()
        for task in tasks:
            task.cancel()
        # The answers in hand, and a cog that unloads, still need the HTTP session.
        await self.answers.finish()
        await self.remove_cog(COG_NAME)
        # discord.py would wait 30 s for a dead connection to answer its goodbye.
        closing = asyncio.create_task(super().close())
        await asyncio.wait([closing], timeout=_CLOSE_TIMEOUT_S)
        await self._connector.close()
        await closing
        for task in tasks:  # `connect` outlives a cancellation that comes while it reconnects
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
