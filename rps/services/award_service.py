"""Keeps who has won a server's weeks, and who holds its prize role."""

import time
from collections.abc import Callable
from dataclasses import replace

from rps.records.awards import Awards
from rps.records.kinds import AWARDS
from rps.records.store import Store
from rps.rules.scores import holders_on
from rps.services.documents import update_each


class AwardService:
    """One player's damaged awards are logged, and hold up nobody else's."""

    def __init__(self, store: Store) -> None:
        self._store = store

    async def weeks_won(self, player: int, server: int | None) -> int:
        """On that server, or with None, on all."""
        found = (await self._store.documents_of(AWARDS, player)).values()
        return sum(server in (where, None) for awards in found for where, _ in awards.weeks)

    async def holders(self, server: int) -> dict[int, int]:
        """The role that each holder was given."""
        players = await self._store.keys_on_board(AWARDS, holders_on(server))
        found = (await self._store.readable(AWARDS, players)).items()
        return {player: role for player, own in found if (role := own.roles.get(str(server)))}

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

    async def _change(self, player: int, edit: Callable[[Awards], Awards]) -> None:
        async def edit_stored(stored: Awards | None) -> Awards | None:
            # Each winner has a record, unless they have just been forgotten.
            if stored is None and not await self._store.load(player):
                return None
            after = edit(stored or Awards())
            return stored if after == stored else replace(after, changed_at=time.time())

        await update_each(self._store, AWARDS, [player], edit_stored)
