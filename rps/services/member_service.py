"""Who is on a server's boards, and under which name.

A player's record says so, which costs a throw no write of its own. Duels and puzzles make no
record, so until there is one a profile says it. Nothing here is cached: a removal holds for every
process at once.
"""

import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress

from rps.errors import Damaged, NewerFormat, Refused, StoreError, Unreadable
from rps.records.kinds import PROFILE
from rps.records.player import NEW_PLAYER, PlayerRecord
from rps.records.profile import with_name, without_server
from rps.records.store import ANY_REVISION, Store
from rps.rules.scores import members_of
from rps.rules.sentences import say
from rps.services.player_records import DeletedMeanwhile, Edit, PlayerRecords
from rps.services.profiles import Names, edit_names

log = logging.getLogger(__name__)

_NO_RECORD_TO_EDIT = say(
    "That player's record is damaged or missing, so I cannot take them off the leaderboards. "
    "Ask the host to restore it, then try again."
)


async def _always() -> bool:
    return True


class MemberService:
    def __init__(self, store: Store, records: PlayerRecords) -> None:
        self._store = store
        self._records = records

    async def seen(
        self,
        player: int,
        server: int,
        name: str | None,
        still_stored: Callable[[], Awaitable[bool]] = _always,
    ) -> None:
        """Puts the player on the server's boards, under that name.

        `still_stored` says whether the play that this follows is still there. If it is not, they
        may just have been forgotten, so no profile is made.

        A failure is only logged: that play has counted, and must be shown.
        """
        is_new_here = False

        def add(names: Names) -> Names:
            nonlocal is_new_here
            is_new_here = str(server) not in names
            return with_name(names, server, name)

        async def edit(record: PlayerRecord) -> PlayerRecord:
            if record is not NEW_PLAYER:
                return record.seen(server, name)
            if await still_stored():
                await edit_names(self._store, player, add)
            # The player's lock keeps out a deletion by this process, but not by another.
            if is_new_here and not await still_stored():
                await edit_names(self._store, player, lambda names: without_server(names, server))
            return record

        try:
            if await self._is_news(player, server, name):
                with suppress(DeletedMeanwhile):
                    await self._change(player, edit)
        except StoreError as error:
            log.warning("Could not note where player %d played: %s", player, error)

    async def remove(self, player: int, server: int) -> bool:
        """Takes them off the server's boards until they play there. False if they were not on.

        Raises Refused if their record is damaged or lost: the host may yet restore it.
        """
        was_on = False

        async def edit(record: PlayerRecord) -> PlayerRecord:
            nonlocal was_on
            was_on = server in record.ranked.servers
            return record.removed_from(server) if was_on else record

        try:
            with suppress(DeletedMeanwhile):
                await self._change(player, edit)
        except NewerFormat:
            raise
        except Damaged as error:
            log.error("%s", error)
            raise Refused(_NO_RECORD_TO_EDIT) from error
        in_profile = await self._remove_from_profile(player, server)
        if await self._is_listed(player, server) and not await self._store.load(player):
            log.error("The record of player %d is missing", player)
            raise Refused(_NO_RECORD_TO_EDIT)
        return in_profile or was_on

    async def name(self, player: int, server: int) -> str | None:
        """Their name on the server. None if none was seen there, or it cannot be read."""
        with suppress(Damaged, Unreadable):
            record = await self._store.load(player)
            if record and (name := record.value.names.get(str(server))):
                return name
            if profile := await self._store.load_document(PROFILE, player):
                return profile.value.names.get(str(server)) or None
        return None

    async def _remove_from_profile(self, player: int, server: int) -> bool:
        with suppress(Damaged):
            if await self._store.load_document(PROFILE, player):
                return await edit_names(self._store, player, lambda n: without_server(n, server))
        # The boards still go by what it last said. It held only names, which play brings back.
        if not await self._is_listed(player, server):
            return False
        if await self._store.delete_document(PROFILE, player, ANY_REVISION):
            log.warning("Deleted the damaged profile of player %d, to unlist them", player)
        return True

    async def _is_listed(self, player: int, server: int) -> bool:
        members = await self._store.board_totals(members_of(server), server)
        return any(member == player for member, *_ in members)

    async def _is_news(self, player: int, server: int, name: str | None) -> bool:
        """Whether `seen` has anything to store. It takes no lock, so it waits for no throw."""
        if record := await self._store.load(player):
            return record.value.seen(server, name) is not record.value
        profile = await self._store.load_document(PROFILE, player)
        return not profile or with_name(profile.value.names, server, name) != profile.value.names

    async def _change(self, player: int, edit: Edit) -> None:
        arrived_at = time.time()
        async with self._records.locks[player]:
            await self._records.change(player, edit, arrived_at)
