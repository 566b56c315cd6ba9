"""Shares out reads, pictures and exports, so that a player's requests slow down only their own."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from rps.errors import Refused
from rps.locks import KeyedLocks
from rps.rules.sentences import say

MOST_REQUESTS_OF_ONE = 5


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
            self._open_requests[player] -= 1
            if not self._open_requests[player]:
                del self._open_requests[player]

    @asynccontextmanager
    async def job(self, player: int) -> AsyncIterator[asyncio.Lock]:
        """Runs one job at a time for each player. It yields the lock that all jobs share.

        Hold that lock for each short step that computes, and never while waiting for the store.
        So all jobs together keep one thread busy at most.
        """
        async with self._job_locks[player]:
            yield self._computing_steps
