"""What belongs to a server: its default opponent."""

import logging

from cachetools import TTLCache

from rps.errors import Damaged, Unreadable
from rps.records.kinds import SERVER
from rps.records.server import NO_SETTINGS, ServerSettings
from rps.records.store import Store
from rps.services.documents import update_document
from rps.services.opponents import Opponents

log = logging.getLogger(__name__)

# A server's commands reach one process, whose own changes show at once. This is for a restore.
_TRUST_FOR_S = 60


class ServerService:
    def __init__(self, store: Store, opponents: Opponents) -> None:
        self._store = store
        self._opponents = opponents
        self._choices: TTLCache[int, ServerSettings] = TTLCache(10_000, _TRUST_FOR_S)

    async def default(self, server: int | None) -> str:
        """The spec that a player meets here if they chose none."""
        return (
            self._opponents.spec((await self.settings(server)).opponent) or self._opponents.default
        )

    async def set_default(self, server: int, typed: str | None) -> str:
        """Stores the server's default opponent, and returns its spec.

        Raises Damaged, and changes nothing, if what is stored cannot be read.
        """
        name = self._opponents.read(typed)

        async def edit(settings: ServerSettings | None) -> ServerSettings:
            return (settings or NO_SETTINGS).changed(opponent=name)

        update = await update_document(self._store, SERVER, server, edit)
        self._choices[server] = update.after or NO_SETTINGS
        return await self.default(server)

    async def settings(self, server: int | None) -> ServerSettings:
        """From memory if they were read lately. Unreadable ones count as none."""
        if server is None:
            return NO_SETTINGS
        if (known := self._choices.get(server)) is None:
            try:
                stored = await self._store.load_document(SERVER, server)
            except (Damaged, Unreadable) as error:
                log.error("%s; that server gets the host's default", error)
                stored = None
            # An admin may have chosen while this was loading.
            known = self._choices.setdefault(server, stored.value if stored else NO_SETTINGS)
        return known
