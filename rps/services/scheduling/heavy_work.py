"""Shares out reads, pictures and exports, so that a player's requests slow down only their own."""

from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.scheduling.fair_queue import FairQueue, Turn
from rps.services.scheduling.locks import KeyedLocks

MOST_REQUESTS_OF_ONE = 5


class HeavyWork:
    def __init__(self) -> None:
        self._queue = FairQueue()
        self._players = KeyedLocks()
        self._requests: Counter[int] = Counter()

    @contextmanager
    def request(self, player: int) -> Iterator[None]:
        """A front end puts this around a request's jobs, so that they cannot pile up."""
        if self._requests[player] >= MOST_REQUESTS_OF_ONE:
            raise Refused(say("I am still working on what you asked for. Wait for that first."))
        self._requests[player] += 1
        try:
            yield
        finally:
            self._requests[player] -= 1
            if not self._requests[player]:
                del self._requests[player]

    @asynccontextmanager
    async def job(self, player: int, rounds: int) -> AsyncIterator[Turn]:
        """One at a time for each player. It costs about as much as a replay of `rounds`.

        Hold the turn for each short step that computes, and never while waiting for the store.
        So all jobs together keep one thread busy at most.
        """
        async with self._players[player]:
            yield self._queue.turn(player, rounds)
