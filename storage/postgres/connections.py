"""Runs work on psycopg's pool, on threads, since its async classes refuse Windows' default loop."""

import asyncio
import os
import re
import socket
import ssl
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

import psycopg
from psycopg import Connection
from psycopg.conninfo import conninfo_to_dict
from psycopg_pool import ConnectionPool, PoolTimeout

from rps.errors import Unavailable, Unconfirmed
from storage.postgres.errors import describe, explain, explain_address

T = TypeVar("T")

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
    "cursor_factory": psycopg.RawCursor,  # $1, as PostgreSQL writes it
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
    """Gives each piece of work a thread, a connection and a deadline."""

    def __init__(self, arguments: dict[str, Any]) -> None:
        self._threads = ThreadPoolExecutor(_CONNECTIONS, "postgres")
        # It connects only on demand, so that an idle database can sleep.
        self._pool = ConnectionPool(
            kwargs=arguments, min_size=0, max_size=_CONNECTIONS, reconnect_timeout=0, open=True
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
        return Connections(arguments)

    async def run(self, work: Callable[[Connection], T], patience_s: float | None = None) -> T:
        """Runs `work` once. Raises Unavailable, or Unconfirmed if it began and got no answer."""
        if self._pool.closed:
            raise Unavailable("the database has been closed")
        job, loop = _Job(), asyncio.get_running_loop()
        try:
            async with asyncio.timeout(patience_s or PATIENCE_S):
                return await loop.run_in_executor(self._threads, self._on_thread, work, job)
        except asyncio.CancelledError:
            job.abandon()
            raise
        except (psycopg.Error, OSError) as error:
            job.abandon()
            if not (job.began and (job.lost or isinstance(error, TimeoutError))):
                raise Unavailable(describe(error)) from error
            self._pool.drain()  # what ended one connection has most likely ended the others
            raise Unconfirmed(describe(error)) from error

    async def fetch(self, query: str, *arguments: object) -> list[Any]:
        """Runs a statement that is safe to repeat, and again if its connection is lost."""

        def work(connection: Connection) -> list[Any]:
            return connection.execute(query, arguments).fetchall()

        with suppress(Unconfirmed):
            return await self.run(work)
        try:
            return await self.run(work)
        except Unconfirmed as error:
            raise Unavailable(str(error)) from error.__cause__

    async def close(self) -> None:
        """Waits for work under way."""
        await asyncio.to_thread(self._pool.close, timeout=1)
        await asyncio.to_thread(self._threads.shutdown)

    def _on_thread(self, work: Callable[[Connection], T], job: "_Job") -> T:
        connection = self._borrow(job)
        try:
            with job.using(connection):
                return work(connection)
        finally:
            self._pool.putconn(connection)

    def _borrow(self, job: "_Job") -> Connection:
        """Gives up as soon as the pool fails to connect, so that no player waits out an outage."""
        failures = self._pool.get_stats().get("connections_errors")
        while not job.abandoned and failures == self._pool.get_stats().get("connections_errors"):
            with suppress(PoolTimeout):
                connection = self._pool.getconn(timeout=0.1)
                if _still_open(connection):
                    return connection
                self._pool.putconn(connection)
        raise PoolTimeout("could not connect")


def _still_open(connection: Connection) -> bool:
    """Reads what came while it was idle. The pool's own check would cost a round trip."""
    with suppress(psycopg.OperationalError):
        connection.pgconn.consume_input()  # the server's last message, if it has shut down
        connection.pgconn.consume_input()  # the end of the stream
    return not connection.closed


class _Job:
    """Lets the event loop end a thread's wait for a server or a pooler that does not answer."""

    def __init__(self) -> None:
        self.began = self.lost = self.abandoned = False
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None

    @contextmanager
    def using(self, connection: Connection) -> Iterator[None]:
        with self._lock:
            if self.abandoned:
                raise TimeoutError
            # A duplicate, since libpq may close its own at any time.
            self._socket = socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
            self.began = True
        try:
            yield
        finally:
            with self._lock:
                self.lost = connection.broken
                self._socket.close()

    def abandon(self) -> None:
        with self._lock, suppress(OSError):
            self.abandoned = True
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """A transaction that the server ends if we fall silent, so that no player stays locked."""
    with connection.transaction():
        connection.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{PATIENCE_S}s'")
        yield
