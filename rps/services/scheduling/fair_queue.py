"""Decides whose job takes its next step, so that short ones do not wait behind long ones."""

import asyncio
import heapq
import time
from itertools import count

from rps.services.cache import Cache

_SECONDS_A_ROUND = 0.001
"""Several times what replaying one takes, so that a player who keeps asking falls behind."""


class FairQueue:
    """Serves the job that is due first. Its size is given in rounds of a replay.

    A job is due later the larger it is, counted from now or from when that player's last
    one was due. So one player's jobs add up, and a long one is passed over only for a time.
    They add up only while the queue is busy: what kept nobody waiting is not held against them.
    """

    def __init__(self) -> None:
        self._last_due: Cache[int, float] = Cache()
        self._waiting: list[tuple[float, int, asyncio.Future[None]]] = []
        self._arrivals = count()
        self._busy = False

    def turn(self, player: int, rounds: int) -> "Turn":
        return Turn(self, player, rounds)

    def book(self, player: int, rounds: int) -> float:
        """When that job is due."""
        last = self._last_due.peek(player) if self._busy else None
        # Not `monotonic`, which on Windows ticks too slowly to tell two jobs apart.
        due = max(time.perf_counter(), last or 0) + rounds * _SECONDS_A_ROUND
        self._last_due.put(player, due)
        return due

    async def acquire(self, due: float) -> None:
        called = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (due, next(self._arrivals), called))
        if not self._busy:
            self._call_next()
        try:
            await called
        except asyncio.CancelledError:
            if not called.cancelled():
                self.release()
            raise

    def release(self) -> None:
        # Not at once: the holder is about to run its slice and get back in line.
        asyncio.get_running_loop().call_soon(self._call_next)

    def _call_next(self) -> None:
        self._busy = False
        while self._waiting and not self._busy:
            called = heapq.heappop(self._waiting)[2]
            if not called.cancelled():
                called.set_result(None)
                self._busy = True


class Turn:
    """One job's lock. It is booked at its first use, which an ordinary throw never makes."""

    def __init__(self, queue: FairQueue, player: int, rounds: int) -> None:
        self._queue, self._player, self._rounds = queue, player, rounds
        self._due: float | None = None

    async def __aenter__(self) -> None:
        if self._due is None:
            self._due = self._queue.book(self._player, self._rounds)
        await self._queue.acquire(self._due)

    async def __aexit__(self, *_: object) -> None:
        self._queue.release()
