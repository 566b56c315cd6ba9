"""Runs work on psycopg's pool of connections."""

import asyncio
import os
import re
import socket
import ssl
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg import AsyncConnection
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import AsyncConnectionPool, PoolTimeout

from rps.errors import Unavailable, Unconfirmed
from storage.postgres.errors import describe, explain, explain_address

T = TypeVar("T")
Work = Callable[[AsyncConnection], Awaitable[T]]

PATIENCE_S = 10.0
_CONNECTIONS = 10
# libpq's settings, unless the address has its own. Keepalives stop a router from dropping an idle
# connection, and tcp_user_timeout ends one that it has dropped all the same.
_DEFAULTS = {
    "fallback_application_name": "rps-bot",
    "connect_timeout": 10,
    "keepalives_idle": 30,
    "keepalives_interval": 2,
    "tcp_user_timeout": 4000,
}
_ALWAYS = {
    "client_encoding": "UTF8",
    "autocommit": True,
    "cursor_factory": psycopg.AsyncRawCursor,  # $1, as PostgreSQL writes it
    "prepare_threshold": None,  # a pooler may give each statement another session
}


def read_address(url: str) -> dict[str, Any]:
    """The arguments to connect with. Raises Misconfigured or ValueError, without the password."""
    try:
        given = conninfo_to_dict(re.sub(r"(?<=[?&])pgbouncer=\w*&?", "", url))
    except psycopg.Error as error:
        raise explain_address(url, error) from None
    # With a bare @ or / in the password, a part of it lands here, and an error would quote it.
    if "@" in str(given.get("host")) or not re.fullmatch(r"[\d,]*", str(given.get("port", ""))):
        raise ValueError("not a PostgreSQL address")
    return _DEFAULTS | given | _ALWAYS


class Connections:
    """Gives each piece of work a connection and a deadline."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self._loop = _SelectorLoop()
        self._turns = asyncio.Semaphore(_CONNECTIONS)
        # It connects only on demand, so that an idle database can sleep.
        self._pool = AsyncConnectionPool(
            kwargs=arguments, min_size=0, max_size=_CONNECTIONS, reconnect_timeout=0, open=False
        )

    @staticmethod
    async def open(url: str) -> "Connections":
        """Connects once without the pool, which would only log why it cannot."""
        arguments = read_address(url)
        # For sslrootcert=system: the OpenSSL inside psycopg's wheels looks in a folder of its own.
        if certificates := ssl.get_default_verify_paths().cafile:
            os.environ.setdefault("SSL_CERT_FILE", certificates)
        try:
            await asyncio.to_thread(lambda: psycopg.connect(**arguments).close())
        except psycopg.Error as error:
            raise explain(error) from error
        opened = Connections(arguments)
        await opened._loop.run(opened._pool.open())
        return opened

    async def run(self, work: Work[T], patience_s: float | None = None) -> T:
        """Runs `work` once. Raises Unavailable, or Unconfirmed if it began and got no answer."""
        if self._pool.closed:
            raise Unavailable("the database has been closed")
        return await self._loop.run(self._run(work, patience_s or PATIENCE_S))

    async def fetch(self, query: str, *arguments: object) -> list[Any]:
        """Runs a statement that is safe to repeat, and again if its connection is lost."""
        with suppress(Unconfirmed):
            return await self.run(lambda connection: rows_of(connection, query, *arguments))
        try:
            return await self.run(lambda connection: rows_of(connection, query, *arguments))
        except Unconfirmed as error:
            raise Unavailable(str(error)) from error.__cause__

    async def close(self) -> None:
        """Waits for work under way."""

        async def close_pool() -> None:
            await self._pool.close(timeout=1)
            for _ in range(_CONNECTIONS):
                await self._turns.acquire()

        if not self._pool.closed:
            await self._loop.run(close_pool())
            self._loop.close()

    async def _run(self, work: Work[T], patience_s: float) -> T:
        began = lost = False
        try:
            async with asyncio.timeout(patience_s), self._turns:
                connection, began = await self._borrow(), True
                try:
                    return await _or_hang_up(connection, work)
                finally:
                    lost = connection.broken
                    await self._pool.putconn(connection)
        except (psycopg.Error, OSError) as error:
            if not (lost or (began and isinstance(error, TimeoutError))):
                raise Unavailable(describe(error)) from error
            await self._pool.drain()  # what ended one connection has most likely ended the others
            raise Unconfirmed(describe(error)) from error

    async def _borrow(self) -> AsyncConnection:
        """Gives up as soon as the pool fails to connect, so that no player waits out an outage."""
        failures = self._pool.get_stats().get("connections_errors")
        while failures == self._pool.get_stats().get("connections_errors"):
            with suppress(PoolTimeout):
                connection = await self._pool.getconn(timeout=0.1)
                if _still_open(connection):
                    return connection
                await self._pool.putconn(connection)
        raise PoolTimeout("could not connect")


def _needs_own_loop() -> bool:
    """psycopg refuses Windows' default loop, and an extension does not choose its loop."""
    loop = asyncio.get_running_loop()
    return sys.platform == "win32" and not isinstance(loop, asyncio.SelectorEventLoop)


class _SelectorLoop:
    """The running loop, or if that will not do, a selector loop on a thread.

    Always using the thread would make each throw cost a sixth more processor time.
    """

    def __init__(self) -> None:
        self._own = asyncio.SelectorEventLoop() if _needs_own_loop() else None
        self._closed = asyncio.Event()
        if self._own:
            threading.Thread(target=self._serve, args=[self._own], daemon=True).start()

    def run(self, work: Coroutine[Any, Any, T]) -> Awaitable[T]:
        if self._own is None:
            return work
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._own))

    def close(self) -> None:
        if self._own:
            self._own.call_soon_threadsafe(self._closed.set)

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._closed.wait())


def _still_open(connection: AsyncConnection) -> bool:
    """Reads what came while it was idle. The pool's own check would cost a round trip."""
    with suppress(psycopg.OperationalError):
        connection.pgconn.consume_input()  # the server's last message, if it has shut down
        connection.pgconn.consume_input()  # the end of the stream
    return not connection.closed


async def _or_hang_up(connection: AsyncConnection, work: Work[T]) -> T:
    """If cancelled, it cuts the connection. psycopg would first wait for a silent server."""
    working = asyncio.ensure_future(work(connection))
    try:
        return await asyncio.shield(working)
    except asyncio.CancelledError:
        with (
            suppress(psycopg.Error, OSError),
            socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as duplicate,
        ):
            duplicate.shutdown(socket.SHUT_RDWR)
        await asyncio.gather(working, return_exceptions=True)
        raise


async def rows_of(connection: AsyncConnection, query: str, *arguments: object) -> list[Any]:
    return await (await connection.execute(query, arguments)).fetchall()


@asynccontextmanager
async def transaction(connection: AsyncConnection) -> AsyncIterator[None]:
    """A transaction that the server ends if we fall silent, so that no player stays locked."""
    async with connection.transaction():
        await connection.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{PATIENCE_S}s'")
        yield
