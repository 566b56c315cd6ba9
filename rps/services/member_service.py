"""Who is on a server's leaderboards, and under which name.

Each player's record says so, which costs a throw no write of its own. The bot cannot see someone
leave a server, so it goes by the days on which they played there.
"""

import asyncio
import logging
import time
from collections.abc import Callable
from contextlib import suppress

from rps.errors import Damaged, StoreError, Unreadable
from rps.records.kinds import COUNTING_START, PROFILE
from rps.records.player import PlayerRecord
from rps.records.server import CountingStart
from rps.records.store import ANY_REVISION, Store
from rps.rules.attendance import Members
from rps.services.player_records import DeletedMeanwhile, PlayerRecords
from rps.services.server_service import ServerService
from rps.services.visit import Visit

log = logging.getLogger(__name__)

_PROFILES_AT_ONCE = 20


class MemberService:
    def __init__(
        self, store: Store, records: PlayerRecords, servers: ServerService, today: Callable[[], int]
    ) -> None:
        self.today = today
        self._store = store
        self._records = records
        self._servers = servers
        self._counted_since: int | None = None
        self._starting = asyncio.Lock()

    @property
    def is_ready(self) -> bool:
        """False while `of` would wait for `start`."""
        return not self._starting.locked()

    async def seen(self, visit: Visit) -> None:
        """Notes that the player has played on this server today.

        A failure is only logged: that play has counted, and must be shown.
        """
        try:
            await self._change(visit, lambda r: r.seen(visit.server, visit.name, self.today()))
        except StoreError as error:
            log.warning("Could not note where player %d played: %s", visit.player, error)

    async def rename(self, visit: Visit) -> None:
        """Brings a listed player's name up to date. If that fails, their next request tries."""
        with suppress(StoreError):
            await self._change(visit, lambda r: r.renamed(visit.server or 0, visit.name))

    async def of(self, server: int) -> Members:
        since = await self.start()
        blocked = (await self._servers.settings(server)).blocked
        return Members(await self._store.members(server), blocked, since)

    async def name(self, player: int, server: int) -> str | None:
        """Their name on the server. None if none was seen there, or it cannot be read."""
        with suppress(Damaged, Unreadable):
            return (await self._records.read(player)).names.get(str(server)) or None
        return None

    async def start(self) -> int:
        """Takes over what earlier releases stored, once. Returns the day on which days began."""
        async with self._starting:
            if self._counted_since is None:
                day = await self._note_first_day()
                players = await self._store.document_keys(PROFILE)
                for n in range(0, len(players), _PROFILES_AT_ONCE):
                    await asyncio.gather(*map(self._take_over, players[n : n + _PROFILES_AT_ONCE]))
                self._counted_since = day
        return self._counted_since

    async def _note_first_day(self) -> int:
        """One that is damaged, or lies ahead by a wrong clock, gives way to today."""
        with suppress(Damaged):
            stored = await self._store.load_document(COUNTING_START, 0)
            if stored and stored.value.day <= self.today():
                return stored.value.day
        start = CountingStart(self.today())
        await self._store.save_document(COUNTING_START, 0, start, ANY_REVISION)
        return start.day

    async def _take_over(self, player: int) -> None:
        """Moves a profile's servers and names into the player's record."""

        def add(record: PlayerRecord) -> PlayerRecord:
            for server, name in names.items():
                record = record.seen_long_ago(int(server), name)
            return record

        visit = Visit(player, server=0, arrived_at=time.time())
        try:
            if profile := await self._store.load_document(PROFILE, player):
                names = profile.value.names
                await self._change(visit, add)
                await self._store.delete_document(PROFILE, player, ANY_REVISION)
        except (Damaged, Unreadable) as error:
            log.error("Left off the leaderboards: %s", error)

    async def _change(self, visit: Visit, edit: Callable[[PlayerRecord], PlayerRecord]) -> None:
        """It takes the lock only if there is something to store, so it waits for no throw."""
        if visit.server is None:
            return
        player, arrived_at = visit.player, visit.arrived_at or time.time()
        if edit(record := await self._records.read(player)) is record:
            return

        async def edit_locked(record: PlayerRecord) -> PlayerRecord:
            return edit(record)

        async with self._records.locks[player]:
            with suppress(DeletedMeanwhile):
                await self._records.change(player, edit_locked, arrived_at)
