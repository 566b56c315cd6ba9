"""Who is on a server's boards, and under which name.

A player's record says so, which costs a throw no write of its own. Duels and puzzles make no
record, so until there is one a profile says it. Nothing here is cached: a removal holds for every
process at once.
"""

import logging
from contextlib import suppress

from rps.errors import Damaged, StoreError, Unreadable
from rps.records.kinds import PROFILE
from rps.records.player import NEW_PLAYER, PlayerRecord
from rps.records.profile import with_name, without_server
from rps.records.store import Store
from rps.services.ledger import DeletedMeanwhile, Ledger
from rps.services.profiles import edit_names

log = logging.getLogger(__name__)


class MemberService:
    def __init__(self, store: Store, ledger: Ledger) -> None:
        self._store = store
        self._ledger = ledger

    async def seen(self, player: int, server: int, name: str | None) -> None:
        """Puts the player on the server's boards, under that name.

        A failure is only logged: the play that it follows has counted, and must be shown.
        """

        async def edit(record: PlayerRecord) -> PlayerRecord:
            if record is not NEW_PLAYER:
                return record.seen(server, name)
            await edit_names(self._store, player, lambda names: with_name(names, server, name))
            return record

        try:
            if await self._is_news(player, server, name):
                with suppress(DeletedMeanwhile):
                    await self._ledger.change(player, edit)
        except StoreError as error:
            log.warning("Could not note where player %d played: %s", player, error)

    async def remove(self, player: int, server: int) -> bool:
        """Takes them off the server's boards until they play there. False if they were not on."""
        was_on = False

        async def edit(record: PlayerRecord) -> PlayerRecord:
            nonlocal was_on
            was_on = server in record.ranked.servers
            return record.removed_from(server) if was_on else record

        with suppress(DeletedMeanwhile):
            await self._ledger.change(player, edit)
        return await edit_names(self._store, player, lambda n: without_server(n, server)) or was_on

    async def is_on(self, player: int, server: int) -> bool:
        with suppress(Damaged, Unreadable):
            record = await self._store.load(player)
            if not (record and server in record.value.ranked.servers):
                profile = await self._store.load_document(PROFILE, player)
                return profile is not None and str(server) in profile.value.names
        return True

    async def name(self, player: int, server: int) -> str | None:
        """Their name on the server. None if none was seen there, or it cannot be read."""
        with suppress(Damaged, Unreadable):
            record = await self._store.load(player)
            if record and (name := record.value.names.get(str(server))):
                return name
            if profile := await self._store.load_document(PROFILE, player):
                return profile.value.names.get(str(server)) or None
        return None

    async def _is_news(self, player: int, server: int, name: str | None) -> bool:
        """Whether `seen` has anything to store. It takes no lock, so it waits for no throw."""
        if record := await self._store.load(player):
            return record.value.seen(server, name) is not record.value
        profile = await self._store.load_document(PROFILE, player)
        return not profile or with_name(profile.value.names, server, name) != profile.value.names
