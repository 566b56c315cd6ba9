"""Keeps who has won a server's weeks, and who holds its prize role."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace

from rps.errors import Damaged, Unreadable
from rps.records.awards import Awards
from rps.records.kinds import AWARDS
from rps.records.store import Store
from rps.rules.scores import holders_on
from rps.services.documents import update_document

log = logging.getLogger(__name__)


class AwardService:
    """One player's damaged awards are logged, and hold up nobody else's."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def weeks_won(self, player: int, server: int | None) -> int:
        """On that server, or with None, on all."""
        return sum(server in (where, None) for where, _ in (await self._of(player)).weeks)

    async def holders(self, server: int) -> dict[int, int]:
        """The role that each holder was given."""
        players = await self._store.keys_on_board(AWARDS, holders_on(server))
        roles = {player: (await self._of(player)).roles.get(str(server)) for player in players}
        return {player: role for player, role in roles.items() if role}

    async def add_week(self, player: int, server: int, monday: int) -> None:
        """A week counts once, however often it is added."""
        week = server, monday
        await self._change(
            player, lambda old: old if week in old.weeks else replace(old, weeks=(*old.weeks, week))
        )

    async def set_role(self, player: int, server: int, role: int | None) -> None:
        def edit(old: Awards) -> Awards:
            others = {where: held for where, held in old.roles.items() if where != str(server)}
            return replace(old, roles=others | ({str(server): role} if role else {}))

        await self._change(player, edit)

    async def _of(self, player: int) -> Awards:
        return (await self._store.documents_of(AWARDS, player)).get(player, Awards())

    async def _change(self, player: int, edit: Callable[[Awards], Awards]) -> None:
        async def edit_stored(stored: Awards | None) -> Awards | None:
            # Each winner has a record, unless they have just been forgotten.
            if stored is None and not await self._store.load(player):
                return None
            after = edit(stored or Awards())
            return stored if after == stored else replace(after, changed_at=time.time())

        try:
            await update_document(self._store, AWARDS, player, edit_stored)
        except (Damaged, Unreadable) as error:
            log.error("%s", error)
