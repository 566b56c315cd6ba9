"""A stand-in for Discord on 127.0.0.1, on which the bot runs unmodified as a process of its own.

    async with LoopbackDiscord() as discord:
        bot = await discord.start_bot(RPS_BOT_RUN, cwd=folder)
        reply = await discord.slash("rps rock", user=123)
        await bot.restart()

It follows Discord's documentation and has never been compared with the live service. It does not
model rate-limit buckets, and of channel permissions only whether the bot may post.
"""

import shutil
import socket
import sys
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from aiohttp import web

from tests.loopback.process import BotProcess
from tests.loopback.redirect import SITECUSTOMIZE
from tests.loopback.users import Users

RPS_BOT_RUN = (sys.executable, "-m", "bot", "run")


class LoopbackDiscord(Users):
    async def __aenter__(self) -> Self:
        self._runner = web.AppRunner(self.application(), access_log=None, shutdown_timeout=1)
        await self._runner.setup()
        await self.listen()
        self._home = Path(tempfile.mkdtemp(prefix="loopback-discord-"))
        (self._home / "sitecustomize.py").write_text(SITECUSTOMIZE.format(port=self.port))
        self._processes: list[BotProcess] = []
        return self

    async def listen(self) -> None:
        listener = socket.create_server(("127.0.0.1", self.port))
        self.port = listener.getsockname()[1]
        self._site = web.SockSite(self._runner, listener, backlog=4096)
        await self._site.start()

    async def stop_listening(self) -> None:
        """New connections are refused until `listen`."""
        await self._site.stop()

    async def __aexit__(self, *_: object) -> None:
        for process in self._processes:
            await process.kill()
        await self._runner.cleanup()
        shutil.rmtree(self._home, ignore_errors=True)

    async def start_bot(
        self,
        command: Sequence[str],
        *,
        cwd: Path,
        env: Mapping[str, str] | None = None,
        shards: Sequence[int] = (0,),
        wait: bool = True,
    ) -> BotProcess:
        """Starts one more bot, with this Discord's token. It is ready once `shards` connect."""
        log = self._home / f"bot-{len(self._processes)}.log"
        process = BotProcess(self, command, cwd, env or {}, shards, log)
        self._processes.append(process)
        await process.start(wait=wait)
        return process
