"""Keeps long work from holding up throws: threads, pauses, and turns between players."""

import asyncio
import threading
import time
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, contextmanager
from typing import TypeVar

from rps.errors import Refused
from rps.locks import KeyedLocks
from rps.rules.sentences import say

T = TypeVar("T")
MOST_REQUESTS_OF_ONE = 5


def in_own_thread(call: Callable[[], T]) -> asyncio.Future[T]:
    """Runs the call on a daemon thread, since a pool would wait for a hung plug-in at exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="strategy", daemon=True).start()
    return asyncio.wrap_future(future)


async def pause(seconds: float = 0.001) -> None:
    """Lets other players' throws in between two slices of long work.

    Not the loop's timer: on the demo's simulated clock, each of those takes many times as long.
    """
    await asyncio.to_thread(time.sleep, seconds)


class HeavyWork:
    """Limits each player's requests, runs their jobs in order, and takes turns between players.

    Replays have a lock of their own, in `StrategyPool`, so that no throw waits for a picture.
    """

    def __init__(self) -> None:
        self._computing_steps = asyncio.Lock()
        self._job_locks = KeyedLocks()
        self._open_requests: Counter[int] = Counter()

    @contextmanager
    def request(self, player: int) -> Iterator[None]:
        """Refuses a player who has too many requests open. Put it around a request's jobs."""
        if self._open_requests[player] >= MOST_REQUESTS_OF_ONE:
            raise Refused(say("I am still working on what you asked for. Wait for that first."))
        self._open_requests[player] += 1
        try:
            yield
        finally:
            self._open_requests -= Counter([player])  # which leaves no count of 0 behind

    @asynccontextmanager
    async def job(self, player: int) -> AsyncIterator[asyncio.Lock]:
        """Runs one job at a time for each player. It yields the lock that all jobs share.

        Hold that lock for each short step that computes, and never while waiting for the store.
        So all jobs together keep one thread busy at most.
        """
        async with self._job_locks[player]:
            yield self._computing_steps
