"""Keeps the host's crowd: counts first rounds in memory, and stores them in the background.

The process that stores a round is the one that counts it, so none counts twice. The stored crowd
takes in several players at a time, or two copies of it would give one player's throws away.

Someone who is forgotten and starts again counts anew, but only once in each such group. A crash
loses the rounds that were not yet saved. A missing or damaged crowd is recounted from the players.
"""

import asyncio
import logging
import math
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import chain

from rps.errors import Conflict, Damaged, NewerFormat, StoreError, Unconfirmed, Unreadable
from rps.records.crowd import CROWD_KEY, Newcomer, StoredCrowd
from rps.records.kinds import CROWD, NEWCOMER
from rps.records.player import PlayerRecord
from rps.records.store import ANY_REVISION, Store, Stored
from rps.rules.crowds import FIRST_ROUNDS, NO_CROWD, Crowd, Move, first_moves, situation
from rps.services.threads import pause

log = logging.getLogger(__name__)

FEWEST_MIXED = 10
MOST_IN_CENSUS = 500
"""More players would teach next to nothing, and a large store must not take longer."""
SAVE_AFTER_S = 15.0
TRUST_FOR_S = 60.0
"""How long it takes at most to notice what another process has saved."""
_STOP_PATIENCE_S = 3.0
_MOST_UNSAVED = 5000

_Moves = dict[int, dict[str, Move]]
"""By player, and the number of the round."""


class CrowdService:
    """Keeps the crowd while `learning` is entered. Outside it, nothing is read or written."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._crowd = NO_CROWD
        self._read_at = math.inf
        self._learning = False
        self._census_at: float | None = None
        self._unsaved: dict[int, dict[str, tuple[Move, float]]] = {}
        self._has_news = asyncio.Event()
        self._saving = asyncio.Lock()

    @asynccontextmanager
    async def learning(self) -> AsyncIterator[None]:
        """Counts and saves rounds. Leave it after the last throw, and before the store closes."""
        self._learning, self._read_at = True, -math.inf
        task = asyncio.create_task(self._keep_saving())
        try:
            yield
        finally:
            self._learning = False
            try:
                if self._unsaved:
                    await asyncio.wait_for(self.save(), _STOP_PATIENCE_S)
            except TimeoutError:
                log.warning("The store is too slow, so the crowd goes without the latest rounds")
            finally:
                task.cancel()
                await asyncio.wait([task])

    async def current(self) -> Crowd:
        """The crowd, read on demand and not on a timer, so that an idle database can sleep."""
        if time.monotonic() - self._read_at > TRUST_FOR_S:
            self._read_at = time.monotonic()
            with suppress(StoreError):  # the next save logs it
                if stored := await self._store.load_document(CROWD, CROWD_KEY):
                    waiting = _still_waiting(await self._newcomers(), stored.value)
                    self._crowd = _with(stored.value.crowd, waiting)
        return self._crowd

    def count(self, player: int, record: PlayerRecord) -> None:
        """Takes the last round of a record that this process has just stored."""
        if self._learning and record.rounds <= FIRST_ROUNDS:
            if len(self._unsaved) < _MOST_UNSAVED:
                thrown, bot = record.recent.player, record.recent.bot
                move = situation(thrown[:-1], bot[:-1]) + thrown[-1]
                self._unsaved.setdefault(player, {})[str(record.rounds)] = move, played_at(record)
            self._has_news.set()

    def forget(self, player: int) -> None:
        self._unsaved.pop(player, None)
        self._has_news.set()

    async def save(self) -> None:
        """Stores the rounds counted so far. A failure is logged, and they wait for next time."""
        async with self._saving:
            try:
                while True:
                    with suppress(Conflict):
                        return await self._save()
            except StoreError as error:
                log.warning("Could not save the crowd: %s", error)

    async def _keep_saving(self) -> None:
        while True:
            self._has_news.clear()
            try:
                await self.save()
            except Exception:
                log.exception("Could not save the crowd")
            await self._has_news.wait()
            await asyncio.sleep(SAVE_AFTER_S)

    async def _save(self) -> None:
        stored = await self._load() or await self._start()
        if stored is None:
            return
        kept = stored.value
        if kept.census_at != self._census_at:
            self._census_at = kept.census_at
            self._drop(self._unsaved_until(kept.census_at))
        newcomers = await self._newcomers()
        waiting = _still_waiting(newcomers, kept)
        fresh = self._unsaved_until(math.inf)
        for player, moves in fresh.items():
            waiting[player] = waiting.get(player, {}) | moves
        crowd = _with(kept.crowd, waiting)
        if len(waiting) >= FEWEST_MIXED:
            now = max(time.time(), kept.saved_at + 0.001)  # the clock may be behind
            mixed = StoredCrowd(dict(crowd.counts), kept.census_at, now)
            with suppress(Unconfirmed):  # better left out than counted twice
                await self._store.save_document(CROWD, CROWD_KEY, mixed, stored.revision)
            self._drop(fresh)
            waiting = {}
        else:
            for player, moves in fresh.items():
                newcomer = Newcomer(waiting[player], kept.saved_at)
                await self._keep_waiting(player, newcomer, newcomers.get(player))
                self._drop({player: moves})
        self._crowd, self._read_at = crowd, time.monotonic()
        for player, newcomer_stored in newcomers.items():
            # A later one was written by a process that has seen a later crowd.
            if player not in waiting and newcomer_stored.value.crowd_saved_at <= kept.saved_at:
                with suppress(Conflict):
                    await self._store.delete_document(NEWCOMER, player, newcomer_stored.revision)

    async def _load(self) -> Stored[StoredCrowd] | None:
        try:
            return await self._store.load_document(CROWD, CROWD_KEY)
        except NewerFormat:
            raise
        except Damaged as error:
            log.error("%s; starting the crowd again from the stored players", error)
            await self._store.delete_document(CROWD, CROWD_KEY, ANY_REVISION)
            return None

    async def _start(self) -> Stored[StoredCrowd] | None:
        """Stores the first crowd, from a census.

        None while the players are too few to mix. Until then, their records are the crowd.
        """
        now = time.time()
        players = await take_census(self._store, now)
        self._crowd = NO_CROWD.add(chain.from_iterable(players))
        if len(players) < FEWEST_MIXED:
            self._drop(self._unsaved_until(now))
            return None
        first = StoredCrowd(dict(self._crowd.counts), now, now)
        return Stored(first, await self._store.save_document(CROWD, CROWD_KEY, first, None))

    async def _newcomers(self) -> dict[int, Stored[Newcomer]]:
        found = {}
        for player in await self._store.document_keys(NEWCOMER):
            try:
                if stored := await self._store.load_document(NEWCOMER, player):
                    found[player] = stored
            except NewerFormat:
                continue
            except Damaged:  # as one that is void, so that it is replaced or deleted
                found[player] = Stored(Newcomer({}, -math.inf), ANY_REVISION)
        return found

    async def _keep_waiting(
        self, player: int, newcomer: Newcomer, before: Stored[Newcomer] | None
    ) -> None:
        with suppress(Damaged):
            if await self._store.load(player):
                revision = before.revision if before else None
                await self._store.save_document(NEWCOMER, player, newcomer, revision)
                if not await self._store.load(player):  # forgotten meanwhile
                    await self._store.delete_document(NEWCOMER, player, ANY_REVISION)

    def _unsaved_until(self, moment: float) -> _Moves:
        return {
            player: {number: move for number, (move, at) in own.items() if at <= moment}
            for player, own in self._unsaved.items()
        }

    def _drop(self, saved: _Moves) -> None:
        for player, moves in saved.items():
            own = self._unsaved.get(player, {})
            for number in moves:
                own.pop(number, None)
            if not own:
                self._unsaved.pop(player, None)


def _still_waiting(newcomers: dict[int, Stored[Newcomer]], crowd: StoredCrowd) -> _Moves:
    return {
        player: stored.value.moves
        for player, stored in newcomers.items()
        if stored.value.crowd_saved_at == crowd.saved_at
    }


def _with(crowd: Crowd, waiting: _Moves) -> Crowd:
    return crowd.add(move for moves in waiting.values() for move in moves.values())


async def take_census(store: Store, until: float) -> list[list[Move]]:
    """Finds the first moves of the players who were there before the crowd, up to that time.

    Later moves count where they are played.
    """
    found = []
    for player in (await store.players())[:MOST_IN_CENSUS]:
        with suppress(Damaged, Unreadable):
            stored = await store.load(player)
            if stored and (rounds := min(FIRST_ROUNDS, _rounds_until(stored.value, until))):
                history = stored.value.recent
                if stored.value.archived_parts:
                    [history] = await store.load_parts(player, range(1))
                found.append(first_moves(history.player[:rounds], history.bot))
        await pause()
    return found


def played_at(record: PlayerRecord) -> float:
    """The time of the last round, which is when the next seal was made."""
    return record.pending.made_at if record.pending else 0.0


def _rounds_until(record: PlayerRecord, until: float) -> int:
    """How many rounds were played by then.

    It is 0 if more came since than the record has times for, so that none counts twice.
    """
    times = [*(reveal.seal.made_at for reveal in record.reveals), played_at(record)]
    since = sum(time > until for time in times)
    return 0 if since == len(times) else record.rounds - since
