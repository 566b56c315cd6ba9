"""Lets `migrate` see a running bot. A lock or a session would not show through a pooler."""

import asyncio
import logging
import secrets
from contextlib import suppress

from rps.errors import Unavailable
from storage.postgres.connections import Connections

log = logging.getLogger(__name__)

# Seldom, so that a database that sleeps when idle, and is paid for while awake, still can.
RENEW_S = 20 * 60.0
_LASTS_S = 30 * 60.0
_RETRY_S = 30.0
_WITHDRAW_S = 3.0


class Presence:
    """A row in `rps_running`, which runs out by itself if the bot is killed."""

    def __init__(self, connections: Connections) -> None:
        self._connections = connections
        self._id = secrets.randbits(63)
        self._renewing: asyncio.Task[None] | None = None

    async def announce(self) -> None:
        await self._renew()
        self._renewing = asyncio.create_task(self._keep_renewing())

    async def withdraw(self) -> None:
        if self._renewing:
            renewing, self._renewing = self._renewing, None
            renewing.cancel()
            await asyncio.wait([renewing])
            with suppress(Unavailable, TimeoutError):
                query = "DELETE FROM rps_running WHERE id = $1 OR until < now() RETURNING id"
                await asyncio.wait_for(self._connections.fetch(query, self._id), _WITHDRAW_S)

    async def _keep_renewing(self) -> None:
        pause = RENEW_S
        while True:
            await asyncio.sleep(pause)
            try:
                await self._renew()
                pause = RENEW_S
            except Unavailable as error:
                log.warning("Could not mark this bot as running: %s", error)
                pause = _RETRY_S

    async def _renew(self) -> None:
        query = """INSERT INTO rps_running VALUES ($1, now() + make_interval(secs => $2))
                   ON CONFLICT (id) DO UPDATE SET until = excluded.until RETURNING id"""
        await self._connections.fetch(query, self._id, _LASTS_S)
