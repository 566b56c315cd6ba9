"""What belongs to a server: its default opponent."""

import logging
import time

from rps.errors import Damaged
from rps.records.kinds import SERVER
from rps.records.server import NO_SETTINGS, ServerSettings
from rps.records.store import Store
from rps.services.cache import Cache
from rps.services.documents import update_document
from rps.services.opponents import Opponents

log = logging.getLogger(__name__)

# A server's commands reach one process, whose own changes show at once. This is for a restore.
_TRUST_FOR_S = 60


class ServerService:
    def __init__(self, store: Store, opponents: Opponents) -> None:
        self._store = store
        self._opponents = opponents
        self._choices: Cache[int, tuple[str | None, float]] = Cache(10_000)

    async def default(self, server: int | None) -> str:
        """The spec that a player meets here if they chose none."""
        name = None if server is None else await self._choice(server)
        return self._opponents.spec(name) or self._opponents.default

    async def set_default(self, server: int, typed: str | None) -> str:
        """Stores the server's default opponent, and returns its spec.

        Raises Damaged, and changes nothing, if what is stored cannot be read.
        """
        name = self._opponents.read(typed)

        async def edit(settings: ServerSettings | None) -> ServerSettings:
            return (settings or NO_SETTINGS).changed(opponent=name)

        await update_document(self._store, SERVER, server, edit)
        self._choices.put(server, (name, time.monotonic()))
        return await self.default(server)

    async def _choice(self, server: int) -> str | None:
        now = time.monotonic()
        known = self._choices.take(server)
        if known is None or now - known[1] > _TRUST_FOR_S:
            try:
                stored = await self._store.load_document(SERVER, server)
            except Damaged as error:
                log.error("%s; that server gets the host's default", error)
                stored = None
            # An admin may have chosen while this was loading.
            known = self._choices.take(server) or (stored.value.opponent if stored else None, now)
        self._choices.put(server, known)
        return known[0]
