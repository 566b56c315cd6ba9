"""Keeps each server's settings."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from cachetools import LRUCache

from rps.errors import Damaged, Refused, Unreadable
from rps.records.kinds import SERVER
from rps.records.server import MOST_BLOCKED, NO_SETTINGS, ServerSettings
from rps.records.store import Store
from rps.rules.sentences import say
from rps.services.documents import update_document
from rps.services.opponents import Opponents

log = logging.getLogger(__name__)

# A server's commands reach one process, whose own changes show at once. This is for a restore.
_TRUST_FOR_S = 60


class ServerService:
    """A change raises Damaged, and changes nothing, if what is stored cannot be read."""

    def __init__(self, store: Store, opponents: Opponents) -> None:
        self._store = store
        self._opponents = opponents
        self._known: LRUCache[int, tuple[ServerSettings, float]] = LRUCache(10_000)
        """Each with the time until which it is trusted."""

    async def settings(self, server: int | None) -> ServerSettings:
        """From memory if they were read lately, or can no longer be read."""
        if server is None:
            return NO_SETTINGS
        if (known := self._known.get(server)) and time.monotonic() < known[1]:
            return known[0]
        try:
            settings = await self.load(server)
        except (Damaged, Unreadable) as error:
            log.error("%s; that server gets the host's default", error)
            settings = replace(self.last_known(server), opponent=None)
        if self._known.get(server) is known:  # or else an admin has chosen meanwhile
            self._remember(server, settings)
        return self.last_known(server)

    def last_known(self, server: int | None) -> ServerSettings:
        """However old, so that a failing store lifts no block."""
        return self._known.get(server or 0, (NO_SETTINGS,))[0]

    async def load(self, server: int) -> ServerSettings:
        stored = await self._store.load_document(SERVER, server)
        return stored.value if stored else NO_SETTINGS

    async def change(self, server: int, edit: Callable[[ServerSettings], ServerSettings]) -> bool:
        """Stores the edit. False if it returned its argument. NO_SETTINGS deletes them all."""

        async def edit_stored(stored: ServerSettings | None) -> ServerSettings | None:
            settings = edit(stored or NO_SETTINGS)
            return None if settings is NO_SETTINGS else settings

        update = await update_document(self._store, SERVER, server, edit_stored)
        self._remember(server, update.after or NO_SETTINGS)
        return update.changed

    async def default(self, server: int | None) -> str:
        """The spec that a player meets here if they chose none."""
        chosen = (await self.settings(server)).opponent
        return self._opponents.spec(chosen) or self._opponents.default

    async def set_default(self, server: int, typed: str | None) -> str:
        """Stores the server's default opponent, and returns its spec."""
        name = self._opponents.read(typed)
        await self.change(server, lambda old: old.changed(opponent=name))
        return await self.default(server)

    async def set_blocked(self, server: int, player: int, *, blocked: bool) -> bool:
        """False if the player was so already."""

        def edit(old: ServerSettings) -> ServerSettings:
            if (player in old.blocked) == blocked:
                return old
            if not blocked:
                return old.changed(blocked=tuple(p for p in old.blocked if p != player))
            if len(old.blocked) >= MOST_BLOCKED:
                raise Refused(
                    say(
                        "This server has blocked {most} people, and that is the limit. "
                        "Unblock someone first.",
                        most=MOST_BLOCKED,
                    )
                )
            return old.changed(blocked=(*old.blocked, player))

        return await self.change(server, edit)

    async def left(self, server: int) -> None:
        """Deletes the settings of a server that has removed the bot, but for who is blocked."""

        def edit(old: ServerSettings) -> ServerSettings:
            kept = ServerSettings(None, old.changed_at).changed(blocked=old.blocked)
            return kept if old.blocked else NO_SETTINGS

        await self.change(server, edit)

    def _remember(self, server: int, settings: ServerSettings) -> None:
        self._known[server] = settings, time.monotonic() + _TRUST_FOR_S
