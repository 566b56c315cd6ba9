"""Runs file work off the event loop, in batches while the disk is quick.

Each system call in a thread hands the interpreter to the event loop and back. With a thread for
each save, that cost more processor time than the saves did. So one thread takes all that is
waiting, and hands it back together. If that takes long, the disk is slow or one job is stuck, and
each job that is left gets a thread of its own.
"""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
_Job = tuple[Callable[[], Any], asyncio.Future[Any]]

_GATHER_S = 0.005
_STALLED_AFTER_S = 0.1
# Threads start only when all others are busy, so this many exist only while the disk is stalled.
_THREADS = 64


class _Batch:
    """Both threads use the deques, whose appends and pops are atomic."""

    def __init__(self, jobs: list[_Job]) -> None:
        self._left = deque(jobs)
        self._done: deque[tuple[asyncio.Future[Any], Any, Exception | None]] = deque()

    def take(self) -> _Job | None:
        with suppress(IndexError):
            return self._left.popleft()
        return None

    def work(self) -> None:
        for work, future in iter(self.take, None):
            try:
                self._done.append((future, work(), None))
            except Exception as error:
                self._done.append((future, None, error))

    def hand_back(self) -> None:
        while self._done:
            future, result, error = self._done.popleft()
            if future.cancelled():
                continue
            if error is None:
                future.set_result(result)
            else:
                future.set_exception(error)


class DiskQueue:
    """Jobs may run in any order, so callers that depend on each other must take turns."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_THREADS, "store")
        self._waiting: list[_Job] = []
        self._serving: asyncio.Task[None] | None = None
        self._crowded = False

    def run(self, work: Callable[[], T]) -> asyncio.Future[T]:
        future: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._waiting.append((work, future))
        if self._serving is None or self._serving.done():
            self._serving = asyncio.create_task(self._serve())
        return future

    async def close(self) -> None:
        """Finishes every job first."""
        if self._serving:
            await asyncio.wait([self._serving])
        await asyncio.to_thread(self._threads.shutdown)

    async def _serve(self) -> None:
        while self._waiting:
            if self._crowded:  # a lone player waits for nobody
                # Not the loop's timer, which the demo's simulated clock may never reach.
                await asyncio.get_running_loop().run_in_executor(
                    self._threads, time.sleep, _GATHER_S
                )
            self._crowded = len(self._waiting) > 1
            batch, self._waiting = _Batch(self._waiting), []
            await asyncio.wait([self._start(batch)], timeout=_STALLED_AFTER_S)
            batch.hand_back()
            for job in iter(batch.take, None):
                self._start(_Batch([job]))

    def _start(self, batch: _Batch) -> asyncio.Future[None]:
        working = asyncio.get_running_loop().run_in_executor(self._threads, batch.work)
        working.add_done_callback(lambda _: batch.hand_back())
        return working
