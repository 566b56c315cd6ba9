"""Tells over HTTP whether the bot works. No port is opened unless the host asks for one."""

import asyncio
import math
import os
import re
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from rps.errors import Damaged, StoreError, Unavailable, Unreadable
from rps.records.store import Store

from ..chat.sending.answers import Answered
from ..connection.supervisor import Supervisor
from ..errors import UsageError
from ..settings import Settings

_PROBE_S = 3.0
# Anyone may be able to reach the port, and should not be able to keep the store busy.
_PROBE_LASTS_S = 1.0
_FAILURE_LASTS_S = 30.0
_NOBODY = 0


class StoreHealth:
    def __init__(self, store: Store, folder: Path | None) -> None:
        self._store, self._folder = store, folder
        self._probe: asyncio.Task[bool] | None = None
        self._probed_at = self._failed_at = -math.inf

    def observe(self, answered: Answered) -> None:
        """Notes a failed save, since a database can answer the probe and still refuse to save."""
        if isinstance(answered.error, Unavailable) and not isinstance(answered.error, Unreadable):
            self._failed_at = time.monotonic()
        elif answered.is_round:
            self._failed_at = -math.inf

    async def works(self) -> bool:
        now = time.monotonic()
        if self._probe is None or (self._probe.done() and now - self._probed_at > _PROBE_LASTS_S):
            self._probe, self._probed_at = asyncio.create_task(self._read_and_write()), now
        probe = self._probe
        await asyncio.wait([probe], timeout=_PROBE_S)
        return probe.done() and probe.result() and now - self._failed_at > _FAILURE_LASTS_S

    async def _read_and_write(self) -> bool:
        try:
            with suppress(Damaged):
                await self._store.load(_NOBODY)
            if self._folder:
                await asyncio.to_thread(_write_a_byte, self._folder)
        except (StoreError, OSError):
            return False
        return True


def _write_a_byte(folder: Path) -> None:
    with tempfile.TemporaryFile(dir=folder, buffering=0) as file:
        file.write(b".")
        os.fsync(file.fileno())


@asynccontextmanager
async def serving_health(
    settings: Settings, supervisor: Supervisor, store: Store
) -> AsyncIterator[None]:
    address, port = settings.http_address(), _platform_port()
    if address is None and port is None:
        yield
        return
    from aiohttp import web

    storage = StoreHealth(store, None if settings.database_url() else settings.data_dir())
    supervisor.state.answers.observers.append(storage.observe)

    async def health(request: web.Request) -> web.Response:
        parts = {"store": await storage.works(), "gateway": supervisor.online}
        return web.Response(
            text="".join(f"{name}: {'ok' if up else 'down'}\n" for name, up in parts.items()),
            status=HTTPStatus.OK if all(parts.values()) else HTTPStatus.SERVICE_UNAVAILABLE,
        )

    async def listen(name: str, host: str | None, port: int, *more: web.RouteDef) -> None:
        application = web.Application()
        application.add_routes([web.get("/", health), web.get("/healthz", health), *more])
        runner = web.AppRunner(application, access_log=None, shutdown_timeout=1)
        await runner.setup()
        servers.push_async_callback(runner.cleanup)
        try:
            await web.TCPSite(runner, host, port).start()
        except (OSError, UnicodeError) as error:
            raise UsageError(
                f"{name}: cannot listen there ({error}); name a free port of this machine, or "
                "unset it"
            ) from None

    async with AsyncExitStack() as servers:
        if address:
            from .metrics import Metrics

            metrics = Metrics(supervisor)
            supervisor.state.answers.observers.append(metrics.observe)
            await listen("RPS_HTTP_ADDRESS", *address, web.get("/metrics", metrics.page))
        if port and not (address and address[1] == port):
            await listen("PORT", None, port)
        yield


def _platform_port() -> int | None:
    text = os.environ.get("PORT", "").strip()
    if text and not (re.fullmatch("[0-9]{1,5}", text) and 0 < int(text) < 2**16):
        raise UsageError("PORT must be a number from 1 to 65535, for the health check; or unset it")
    return int(text) if text else None
