"""Counts the pings about duels, and says which may be sent."""

import logging
import time
from dataclasses import replace

from cachetools import LRUCache

from rps.errors import StoreError
from rps.locks import KeyedLocks
from rps.records.kinds import DUEL, PINGS
from rps.records.store import Store
from rps.rules.pings import MOST_CAUSED_IN_AN_HOUR, Pings, is_within
from rps.services.documents import update_document, update_each

log = logging.getLogger(__name__)


class PingService:
    """What a person has received is stored. What they have caused is only in memory."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._sender_locks = KeyedLocks()
        self._caused_at: LRUCache[int, list[float]] = LRUCache(10_000)

    async def allow(self, duel: int, sender: int, receiver: int, now: float) -> bool:
        """Counts a ping about the duel with that key. False if it may not be sent."""
        async with self._sender_locks[sender]:
            caused = [at for at in self._caused_at.get(sender, ()) if is_within(3600, at, now)]
            if len(caused) >= MOST_CAUSED_IN_AN_HOUR:
                return False
            try:
                if allowed := await self._count_received(duel, sender, receiver, now):
                    self._caused_at[sender] = [*caused, now]
            except StoreError as error:
                log.warning("Sent no ping, since it could not be counted: %s", error)
                return False
            return allowed

    async def is_muted(self, player: int) -> bool:
        return any(pings.muted for pings in (await self._store.readable(PINGS, [player])).values())

    async def set_muted(self, player: int, muted: bool) -> None:
        async def edit(pings: Pings | None) -> Pings | None:
            if pings is None and not muted:
                return None
            return replace(pings or Pings(), muted=muted, chosen_at=time.time())

        await update_document(self._store, PINGS, player, edit)

    async def sweep(self, now: float) -> None:
        """Deletes the pings that no longer count toward a limit."""

        async def drop_old(pings: Pings | None) -> Pings | None:
            if pings is None or (recent := pings.recent(now)).sent:
                return pings
            return None if not pings.muted else recent if pings.sent else pings

        await update_each(self._store, PINGS, await self._store.document_keys(PINGS), drop_old)

    async def _count_received(self, duel: int, sender: int, receiver: int, now: float) -> bool:
        async def add(pings: Pings | None) -> Pings | None:
            return (pings or Pings()).with_ping(sender, receiver, now) or pings

        async def take_back(pings: Pings | None) -> Pings | None:
            others = tuple(ping for ping in pings.sent if ping[0] != now) if pings else ()
            return replace(pings, sent=others) if pings and (others or pings.muted) else None

        if not (await update_document(self._store, PINGS, receiver, add)).changed:
            return False
        if await self._store.load_document(DUEL, duel):
            return True
        # The receiver may just have been forgotten, and the count would be a trace of them.
        await update_document(self._store, PINGS, receiver, take_back)
        return False
