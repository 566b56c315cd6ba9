"""Changes players' records atomically, one change at a time for each player."""

import time
from collections.abc import Awaitable, Callable

from cachetools import LRUCache

from rps.errors import Conflict, Damaged, Refused
from rps.locks import KeyedLocks
from rps.records.deletion import Deletion
from rps.records.player import NEW_PLAYER, PlayerRecord
from rps.records.store import Store, Stored
from rps.rules.sentences import say

LIVE_PLAYERS = 1000
"""How many are kept in memory."""

Edit = Callable[[PlayerRecord], Awaitable[PlayerRecord]]


class DeletedMeanwhile(Refused):
    """Another process deleted the player while this action was under way, or waiting its turn."""


class PlayerRecords:
    """Holds each player's lock, and keeps the records that it saved last in memory.

    A cached record may be outdated, and the store then refuses a save that was made from it.
    """

    def __init__(self, store: Store) -> None:
        self.locks = KeyedLocks()
        """Hold the player's around `change` and `forget`."""
        self._store = store
        self._cache: LRUCache[int, Stored[PlayerRecord]] = LRUCache(LIVE_PLAYERS)

    async def read(self, player: int) -> PlayerRecord:
        stored = await self._store.load(player)
        return stored.value if stored else NEW_PLAYER

    async def change(
        self, player: int, edit: Edit, arrived_at: float
    ) -> tuple[PlayerRecord, PlayerRecord]:
        """Stores `edit(record)`, and returns the record before and after.

        The edit runs again if another writer came first, and one that returns its argument stores
        nothing. Raises DeletedMeanwhile if the player was forgotten after `arrived_at`.
        """
        store, cached = self._store, self._cache.pop(player, None)
        while True:
            stored = cached or await store.load(player)
            if stored is None:
                await self._refuse_if_forgotten(player, arrived_at)
            before = stored.value if stored else NEW_PLAYER
            try:
                after = await edit(before)
                if after is not before:
                    after, parts = after.for_saving()
                    revision = stored.revision if stored else None
                    stored = Stored(after, await store.save(player, after, revision, parts))
                    break
                if not cached:  # or else, with no save, nothing has checked that it is current
                    break
            except Conflict:
                pass
            except Damaged:
                # Old rounds are also missing when they have just been deleted with their record.
                if not cached and await store.load(player) == stored:
                    raise
            cached = None
        if stored and before is NEW_PLAYER:
            try:  # another process may have forgotten them between the load and the save
                await self._refuse_if_forgotten(player, arrived_at)
            except DeletedMeanwhile:
                await store.delete(player)
                raise
        if stored:
            self._cache[player] = stored
        return before, after

    async def forget(self, player: int, mark: Deletion) -> bool:
        self._cache.pop(player, None)
        return await self._store.forget(player, mark)

    async def _refuse_if_forgotten(self, player: int, since: float) -> None:
        # A mark from the future came from a wrong clock.
        if (mark := await self._store.deletion_of(player)) and since < mark.at <= time.time():
            raise DeletedMeanwhile(say("Your data has just been deleted, so that did not count."))
