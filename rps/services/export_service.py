"""Collects all that is stored about a player, and says what of it is damaged or lost."""

import asyncio
import logging
from typing import Any

from rps.errors import Damaged
from rps.records.export import export_all
from rps.records.kinds import PLAYER, Kind, standalone_kinds
from rps.records.player import NEW_PLAYER
from rps.records.store import Store
from rps.rules.history import NO_HISTORY, History
from rps.services.read_service import ReadService
from rps.services.scheduling.heavy_work import HeavyWork

log = logging.getLogger(__name__)


class ExportService:
    def __init__(self, store: Store, reads: ReadService, heavy: HeavyWork) -> None:
        self._store = store
        self._reads = reads
        self._heavy = heavy

    async def of(self, player: int) -> tuple[dict[str, Any], History]:
        """The export with its list of rounds left empty, and those rounds in their compact form."""
        async with self._heavy.job(player, 0) as turn:
            whole = await self._store.load_with_history(player)
            record, history = whole or (NEW_PLAYER, NO_HISTORY)
            documents: dict[Kind[Any], list[Any]] = {}
            gaps: dict[Kind[Any], list[int]] = {
                PLAYER: await self._store.lost_documents(PLAYER, player)
            }
            for kind in standalone_kinds():
                if kind.export:
                    documents[kind], gaps[kind] = await self._documents_and_gaps(kind, player)
            async with turn:
                stored = await asyncio.to_thread(export_all, player, record, NO_HISTORY, documents)
        read = await self._reads.of(player, record, with_band=False)
        return stored | {
            "readable": read.readable,
            "tells": list(map(str, read.tells)),
            "missing": [{"kind": kind.name, "id": str(key)} for kind in gaps for key in gaps[kind]],
        }, history

    async def _documents_and_gaps(
        self, kind: Kind[Any], player: int
    ) -> tuple[list[Any], list[int]]:
        """The player's readable documents, and the keys of those that are damaged or lost."""
        readable, gaps = [], await self._store.lost_documents(kind, player)
        for key in gaps:
            log.error("The %s %d is missing; see `rps-bot check`", kind.name, key)
        for key in await self._store.document_keys(kind, player):
            try:
                stored = await self._store.load_document(kind, key)
            except Damaged as error:
                log.error("%s", error)
                gaps.append(key)
                continue
            if stored and player in kind.players(key, stored.value):
                readable.append(stored.value)
        return readable, sorted(gaps)
