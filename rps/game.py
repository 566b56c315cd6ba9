"""The service that plays a round. Discord and the terminal both call it."""

import asyncio
import time
from dataclasses import dataclass, replace
from random import Random, SystemRandom
from typing import Any

from rps.export import export_player
from rps.learners import Learners
from rps.ledger import Ledger
from rps.locks import KeyedLocks
from rps.opponents import Opponents
from rps.record import PlayerRecord
from rps.seals import Seal
from rps.store import Store
from rps.throws import Throw


@dataclass(frozen=True, slots=True)
class Visit:
    """Who acts and where. An `event` that was seen before changes nothing."""

    player: int
    server: int | None = None
    event: str | None = None


class Game:
    def __init__(self, store: Store, opponents: Opponents, rng: Random | None = None) -> None:
        self.opponents = opponents
        self._store = store
        self._ledger = Ledger(store)
        self._learners = Learners(store, opponents.catalog, rng or SystemRandom())
        self._locks = KeyedLocks()

    async def throw(self, visit: Visit, throw: Throw) -> PlayerRecord:
        """Plays one round. It is stored by the time this returns."""
        spec = self.opponents.default

        async def edit(record: PlayerRecord) -> PlayerRecord:
            if visit.event in record.events:
                return record
            decision, chooser = await self._learners.decide(visit.player, record, spec)
            seal = Seal.of(decision, chooser, time.time(), shown=False)
            return replace(record.play(throw, seal)).noting(visit.event)

        async with self._locks[visit.player]:
            record = await self._ledger.change(visit.player, edit)
            await self._learners.save_if_due(visit.player, spec)
        return record

    async def record(self, player: int) -> PlayerRecord:
        return await self._ledger.read(player)

    async def export(self, player: int) -> dict[str, Any]:
        async with self._locks[player]:
            record = await self._ledger.read(player)
            history = await self._store.history(player, record)
        return await asyncio.to_thread(export_player, player, record, history)

    async def forget(self, player: int) -> bool:
        """Deletes every trace of the player. False if there was none."""
        async with self._locks[player]:
            self._learners.forget(player)
            return await self._ledger.delete(player)
