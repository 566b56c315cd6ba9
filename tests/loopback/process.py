"""One bot's process: starting, signalling and measuring it."""

import asyncio
import contextlib
import os
import signal
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import psutil

from tests.loopback.gateway import Gateway
from tests.loopback.redirect import refuse_isolated_python


class BotExited(Exception):
    """The process ended while something was expected of it."""


class BotProcess:
    def __init__(
        self,
        discord: Gateway,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        shards: Sequence[int],
        log: Path,
    ) -> None:
        refuse_isolated_python(command, cwd)
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.lower().endswith("_proxy")
            and not name.startswith("RPS_")
            and name not in ("PORT", "TZ")
        }
        self.env = inherited | {"PYTHONUNBUFFERED": "1", "DISCORD_TOKEN": discord.token} | dict(env)
        self.command = list(command)
        self.ready_s = 0.0
        self._was_connected = False
        self._discord, self._cwd, self._shards, self._log = discord, cwd, shards, log

    async def start(self, *, wait: bool = True) -> None:
        # The folder of the log holds the sitecustomize that keeps the bot on loopback.
        path = os.pathsep.join(filter(None, [str(self._log.parent), self.env.get("PYTHONPATH")]))
        started = time.perf_counter()
        with self._log.open("ab") as log:
            self._process = await asyncio.create_subprocess_exec(
                *self.command,
                env=self.env | {"PYTHONPATH": path},
                cwd=self._cwd,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        if wait:
            await self.until(lambda: self._discord.connected(self._shards))
            self.ready_s = time.perf_counter() - started
            self._was_connected = True

    async def restart(self) -> None:
        """kill -9, then start again."""
        await self.kill()
        await self.start()

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._process.send_signal(signal.SIGSTOP)
        try:
            yield
        finally:
            self._process.send_signal(signal.SIGCONT)

    async def kill(self) -> int:
        with contextlib.suppress(ProcessLookupError):
            self._process.kill()
        return await self.exit_status()

    async def terminate(self, number: int = signal.SIGTERM) -> int:
        self._process.send_signal(number)
        return await self.exit_status()

    async def exit_status(self) -> int:
        status = await asyncio.wait_for(self._process.wait(), 30)
        if self._was_connected:
            self._was_connected = False
            self._discord.end_sessions(self._shards)
        return status

    async def until(self, condition: Callable[[], object], timeout: float = 30) -> None:
        end = time.monotonic() + timeout
        while not condition():
            if self._process.returncode is not None:
                raise BotExited(f"status {self._process.returncode}:\n{self.output[-3000:]}")
            if time.monotonic() > end:
                raise TimeoutError(f"not within {timeout} s:\n{self.output[-3000:]}")
            await asyncio.sleep(0.01)

    @property
    def output(self) -> str:
        """Its stdout and stderr, across restarts."""
        return self._log.read_text(errors="replace")

    @property
    def usage(self) -> psutil.Process:
        return psutil.Process(self._process.pid)
