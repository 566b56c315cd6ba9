"""Changes players' records atomically, one change at a time for each player."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Self

from rps.errors import Conflict, Damaged, Refused
from rps.records.player import NEW_PLAYER, PlayerRecord
from rps.records.store import Store, Stored
from rps.rules.sentences import say
from rps.services import profiles
from rps.services.cache import Cache

Edit = Callable[[PlayerRecord], Awaitable[PlayerRecord]]
_RecordCache = Cache[int, Stored[PlayerRecord]]


class DeletedMeanwhile(Refused):
    """Another process deleted the player while this action was under way, or waiting its turn."""


@dataclass
class _PlayerQueue:
    """One player's actions that hold their lock or wait for it, numbered from 1."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    length: int = 0
    last: int = 0
    last_before_deletion: int = 0
    """The actions up to this one came while there was a record, so they may not start a new one."""
    has_record: bool = False
    unconfirmed: Stored[PlayerRecord] | None = None
    """The cached record that is being edited, until the store has confirmed it."""

    def note(self, stored: Stored[PlayerRecord] | None) -> Stored[PlayerRecord] | None:
        """Returns the record just loaded or saved, and notes which actions a deletion cancels."""
        if stored or self.has_record:
            self.last_before_deletion = self.last
        self.has_record = stored is not None
        return stored


class PlayerRecords:
    """Holds each player's lock, and keeps the records that it saved last in memory.

    A cached record may be outdated, and the store then refuses a save that was made from it.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._cache: _RecordCache = Cache()
        self._queues: dict[int, _PlayerQueue] = {}

    async def read(self, player: int) -> PlayerRecord:
        stored = await self._store.load(player)
        return stored.value if stored else NEW_PLAYER

    def lock(self, player: int) -> "LockedRecord":
        """For `async with`: waits for the player's earlier actions, and holds up later ones."""
        return LockedRecord(self._store, self._cache, self._queues, player)

    def is_locked(self, player: int) -> bool:
        return player in self._queues

    async def change(self, player: int, edit: Edit) -> PlayerRecord:
        """Takes the lock for one `LockedRecord.change`, and returns the record after it."""
        async with self.lock(player) as locked:
            _, after = await locked.change(edit)
            return after

    async def delete(self, player: int) -> bool:
        """Takes the lock for one `LockedRecord.delete`."""
        async with self.lock(player) as locked:
            return await locked.delete()

    async def confirm(self, player: int) -> None:
        """Starts the running edit again if its record is outdated. Call it before slow work.

        Only so can a deletion during that work be told from one before the action arrived.
        """
        if (queue := self._queues.get(player)) and (cached := queue.unconfirmed):
            queue.unconfirmed = None
            stored = queue.note(await self._store.load(player))
            if stored is None or stored.revision != cached.revision:
                raise Conflict("the cached record is outdated")


class LockedRecord:
    """Changes or deletes one player's record, for the action that holds their lock."""

    def __init__(
        self, store: Store, cache: _RecordCache, queues: dict[int, _PlayerQueue], player: int
    ) -> None:
        self._store = store
        self._cache = cache
        self._queues = queues
        self._player = player

    async def __aenter__(self) -> Self:
        queue = self._queue = self._queues.setdefault(self._player, _PlayerQueue())
        queue.length += 1
        queue.last += 1
        self._number = queue.last
        try:
            await queue.lock.acquire()
        except BaseException:
            self._leave_queue()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        self._queue.lock.release()
        self._leave_queue()

    async def change(self, edit: Edit) -> tuple[PlayerRecord, PlayerRecord]:
        """Stores `edit(record)`, and returns the record before and after.

        The edit runs again if another writer came first, and one that returns its argument stores
        nothing. Raises DeletedMeanwhile if the record has gone since the action arrived.
        """
        store, queue, player = self._store, self._queue, self._player
        cached = self._cache.take(player)
        while True:
            queue.unconfirmed = cached
            stored = cached or queue.note(await store.load(player))
            if stored is None and self._number <= queue.last_before_deletion:
                raise DeletedMeanwhile(
                    say("Your data has just been deleted, so that did not count.")
                )
            before = stored.value if stored else NEW_PLAYER
            earlier_names = {} if stored else await profiles.read_names(store, player)
            try:
                after = await edit(before)
                if after is not before:
                    stored = await self._save(profiles.with_servers(after, earlier_names), stored)
                    after = stored.value
                elif cached:
                    cached = None  # with no save, nothing has checked that it is current
                    continue
                break
            except Conflict:
                pass
            except Damaged:
                # Old rounds are also missing when they have just been deleted with their record.
                if not cached and queue.note(await store.load(player)) == stored:
                    raise
            cached = None
        if stored:
            self._cache.put(player, stored)
        if len(after.names) > len(before.names):
            await profiles.drop_names(store, player, after.names)
        return before, after

    async def delete(self) -> bool:
        """Removes all that is stored of the player. False if there was nothing."""
        queue = self._queue
        self._cache.take(self._player)
        existed = await self._store.delete(self._player)
        # The actions that are still waiting were sent after this deletion.
        queue.last_before_deletion, queue.has_record = 0, False
        return existed

    def _leave_queue(self) -> None:
        self._queue.length -= 1
        if not self._queue.length:
            del self._queues[self._player]

    async def _save(
        self, record: PlayerRecord, replaced: Stored[PlayerRecord] | None
    ) -> Stored[PlayerRecord]:
        record, parts = record.for_saving()
        revision = replaced.revision if replaced else None
        saved = Stored(record, await self._store.save(self._player, record, revision, parts))
        self._queue.note(saved)
        return saved
