"""Reaches PostgreSQL, directly or through a pooler, and hands out connections that are alive."""

from __future__ import annotations

import asyncio
import math
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any

import asyncpg

from rps.errors import Unavailable, Unconfirmed
from storage.postgres.address import Address, BadParameter, read_address
from storage.postgres.errors import ERRORS, connection_lost, describe, explain
from storage.postgres.schema import migrate

if TYPE_CHECKING:
    from asyncpg.pool import PoolConnectionProxy

_CONNECTIONS = 10
PATIENCE_S = 10.0
_UPGRADE_S = 600.0
IDLE_AFTER_S = 1.0
PING_S = 1.0
_MOST_PINGS = 2
_REMEMBERED = 1000
# asyncpg's other complaints about an address may quote it, with the password.
_ABOUT_A_PARAMETER = re.compile(r"`ssl|target_session_attrs|gsslib|direct TLS|[\w ]+ TLS version")


async def open_pool(url: str, name: str) -> tuple[asyncpg.Pool[Any], bool]:
    """Brings the tables up to date. Also returns whether a pooler stands before the server."""
    address = read_address(url)
    try:
        pooled = await _prepare(address, f"{name} starting")
        if pooled:
            # Each transaction may get another of the server's sessions, which lacks our prepared
            # statements. A session keeps its last user's name, so that must not be a bot's.
            settings = {"application_name": f"{name} pooled"}
        else:
            # A connection that dies unnoticed within a transaction must not keep a player locked.
            limit = f"{PATIENCE_S * 1000:.0f}"
            settings = {"application_name": name, "idle_in_transaction_session_timeout": limit}
        pool = await asyncpg.create_pool(
            address.url,
            ssl=address.tls,
            timeout=address.timeout_s or PATIENCE_S,
            server_settings=settings,
            statement_cache_size=0 if pooled else 100,
            min_size=0 if pooled else 1,
            max_size=_CONNECTIONS,
            max_inactive_connection_lifetime=0,
            reset=_leave_as_it_is,
        )
    except asyncpg.ClientConfigurationError as error:
        if _ABOUT_A_PARAMETER.match(str(error)):
            raise BadParameter(str(error).partition("\n")[0]) from None
        raise
    except ERRORS as error:
        raise explain(error) from error
    return pool, pooled


async def _prepare(address: Address, name: str) -> bool:
    connection = await asyncpg.connect(
        address.url,
        ssl=address.tls,
        timeout=address.timeout_s or PATIENCE_S,
        server_settings={"application_name": name},
        statement_cache_size=0,
    )
    deadline = asyncio.get_running_loop().call_later(_UPGRADE_S, connection.terminate)
    try:
        session = await connection.fetchval("SELECT pg_backend_pid()", timeout=PATIENCE_S)
        await migrate(connection)
        # A pooler greets its client before it has chosen a session, so it makes up a process id.
        pooled = address.names_a_pooler or session != connection.get_server_pid()
        await connection.close(timeout=PATIENCE_S)
        return pooled
    finally:
        deadline.cancel()
        connection.terminate()


class Connections:
    """Lends out connections. It tries an idle one first: a router may have dropped it."""

    def __init__(self, pool: asyncpg.Pool[Any]) -> None:
        self._pool = pool
        self._idle_since: dict[int, float] = {}
        """By the connection's process id: the pool wraps it in a new object each time."""
        self._last_loss = -math.inf

    @asynccontextmanager
    async def use(self, *, writing: bool = False) -> AsyncIterator[PoolConnectionProxy[Any]]:
        """Lends a connection. Raises Unavailable, or if `writing` got no answer, Unconfirmed."""
        try:
            connection, process = await self._acquire()
        except ERRORS as error:
            raise Unavailable(describe(error)) from error
        # Not a cancellation, after which asyncpg's own transactions wait for ever to roll back.
        loop, lost = asyncio.get_running_loop(), False
        deadline = loop.call_later(PATIENCE_S, _drop, connection)
        try:
            yield connection
        except asyncio.CancelledError:
            lost = True
            _drop(connection)  # or the pool would wait for a server that may never answer
            raise
        except ERRORS as error:
            if not connection_lost(error):
                raise Unavailable(describe(error)) from error
            lost, self._last_loss = True, time.monotonic()
            _drop(connection)
            cause = describe(TimeoutError() if loop.time() >= deadline.when() else error)
            raise (Unconfirmed if writing else _Unanswered)(cause) from error
        finally:
            deadline.cancel()
            if not lost:
                self._note_idle(process)
            with suppress(*ERRORS):
                await self._pool.release(connection)

    async def fetch(self, query: str, *arguments: object, writing: bool = False) -> list[Any]:
        """Runs one query. A read whose connection is lost is made again on a new one."""
        with suppress(_Unanswered):
            async with self.use(writing=writing) as connection:
                return await connection.fetch(query, *arguments)
        async with self.use() as connection:
            return await connection.fetch(query, *arguments)

    async def close(self) -> None:
        """Waits for work under way, but not long for a goodbye, which a dead one never says."""
        busy = self._pool.get_idle_size() < self._pool.get_size()
        try:
            await asyncio.wait_for(self._pool.close(), PATIENCE_S if busy else PING_S)
        except ERRORS:
            self._pool.terminate()

    async def _acquire(self) -> tuple[PoolConnectionProxy[Any], int]:
        pings = 0
        while True:
            connection = await self._pool.acquire(timeout=PATIENCE_S)
            try:
                process, now = connection.get_server_pid(), time.monotonic()
                # One that we have not seen may be old too: the pool opens some ahead of need.
                since = self._idle_since.pop(process, None)
                # What ended one connection has most likely ended all that were idle then.
                if since is None or since > self._last_loss:
                    just_used = since is not None and now - since < IDLE_AFTER_S
                    # If one after another fails, the server is slow, and a new one is no help.
                    if just_used or pings == _MOST_PINGS or await self._answers(connection):
                        return connection, process
                    pings += 1
            except BaseException:
                _drop(connection)
                raise
            _drop(connection)

    async def _answers(self, connection: PoolConnectionProxy[Any]) -> bool:
        try:
            await connection.execute("SELECT", timeout=PING_S)
        except ERRORS:
            self._last_loss = time.monotonic()
            return False
        return True

    def _note_idle(self, process: int) -> None:
        self._idle_since[process] = time.monotonic()
        if len(self._idle_since) > _REMEMBERED:  # those of closed connections pile up
            del self._idle_since[next(iter(self._idle_since))]


@asynccontextmanager
async def transaction(connection: PoolConnectionProxy[Any]) -> AsyncIterator[None]:
    """Runs a transaction inside `Connections.use`. If cancelled, it does not wait to roll back.

    `use` then drops the connection, which rolls it back too.
    """
    work = connection.transaction()
    await work.start()
    try:
        yield
    except Exception:
        await work.rollback()
        raise
    await work.commit()


class _Unanswered(Unavailable):
    """The connection was lost during a read."""


def _drop(connection: PoolConnectionProxy[Any]) -> None:
    with suppress(asyncpg.InterfaceError):  # the pool may have taken it back already
        connection.terminate()


async def _leave_as_it_is(connection: object) -> None:
    """No statement changes a session, so the pool's round trip to reset one is saved."""
