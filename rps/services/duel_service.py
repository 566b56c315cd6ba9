"""The service that runs duels. They touch no player's record, so they teach the bot nothing."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rps.errors import Conflict, Damaged, Deleted, Refused, StoreError, Unavailable, Unreadable
from rps.records.kinds import DUEL, PINGS
from rps.records.store import Store, Stored
from rps.rules.duels import MOST_UNFINISHED, Duel, Names
from rps.rules.pings import Pings
from rps.rules.scores import (
    DUELS,
    UNPLAYED_DUELS,
    day_number,
    duels_against,
    duels_expiring,
)
from rps.rules.sentences import say
from rps.rules.tallies import Tally
from rps.rules.throws import Throw
from rps.services.cache import Cache
from rps.services.duel_sweep import sweep
from rps.services.scheduling.locks import KeyedLocks
from rps.services.visit import BeforeSave, always_save

log = logging.getLogger(__name__)

DOUBLE_TAP_S = 1.0


class TooManyDuels(Refused):
    """The challenger has as many unfinished duels as one may."""


class Challenge(NamedTuple):
    duel: Duel
    may_ping: bool
    """If so, the ping has been counted toward the rival's limit."""


class _Tap(NamedTuple):
    duel: int
    player: int
    number: int
    throw: Throw


class DuelService:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self.clock = clock
        self._challengers = KeyedLocks()
        # Every press on one message reaches the same process, so memory is enough.
        self._echoes: Cache[_Tap, float] = Cache()

    async def start(self, key: int, challenger: int, rival: int | None, first_to: int) -> Duel:
        """A second start with the same `key` returns the duel that exists."""
        duel = Duel.new(challenger, rival, first_to, self.clock())
        return await self._create(key, duel) or duel

    async def challenge(
        self,
        key: int,
        players: tuple[int, int | None],
        first_to: int,
        names: Names = (None, None),
        language: str | None = None,
    ) -> Challenge:
        """Starts a duel that a message will announce."""
        duel = replace(Duel.new(*players, first_to, self.clock()), names=names, language=language)
        if existing := await self._create(key, duel):
            return Challenge(existing, may_ping=False)
        return Challenge(duel, await self._count_ping(duel))

    async def rematch(self, key: int, new_key: int, player: int, name: str | None) -> Challenge:
        """`player` challenges the other side of a finished duel. Only one of them can, once."""
        over = (await self._load_for_rematch(key, new_key, player)).value
        side = over.side_of(player)
        duel = replace(
            Duel.new(player, over.players[1 - side], over.first_to, self.clock()),
            names=(name or over.names[side], over.names[1 - side]),
            language=over.language,
        )
        if existing := await self._create(new_key, duel):
            return Challenge(existing, may_ping=False)
        try:
            while True:
                stored = await self._load_for_rematch(key, new_key, player)
                with suppress(Conflict):
                    followed = replace(stored.value, rematch=new_key)
                    await self._store.save_document(DUEL, key, followed, stored.revision)
                    break
        except Refused:  # the other side was quicker, or has just been forgotten
            await self._withdraw(new_key)
            raise
        return Challenge(duel, await self._count_ping(duel))

    async def pick(
        self,
        key: int,
        player: int,
        number: int,
        throw: Throw,
        name: str | None = None,
        before_save: BeforeSave = always_save,
    ) -> Duel:
        while True:
            stored = await self.require(key)
            duel = stored.value.pick(player, number, throw, self.clock(), name)
            if duel is stored.value:
                return duel
            await before_save()
            with suppress(Conflict):
                await self._store.save_document(DUEL, key, duel, stored.revision)
                if len(duel.rounds) == number:
                    self._echoes.put(_Tap(key, player, number + 1, throw), self.clock())
                return duel

    async def tap(
        self,
        key: int,
        player: int,
        number: int,
        throw: Throw,
        name: str | None,
        before_save: BeforeSave = always_save,
    ) -> Duel:
        """A pick by button, which may be the second half of a double tap.

        The pick that closes a round puts the next round's button under the finger. So the same
        throw, straight after, is turned down once, unless the other side has had time to pick.
        """
        closed_at = self._echoes.take(_Tap(key, player, number, throw))
        if closed_at is not None and self.clock() - closed_at < DOUBLE_TAP_S:
            duel = (await self.require(key)).value
            if duel.winner is None and not any(duel.picks):
                raise Refused(
                    say(
                        "That looked like a double tap, so I counted it once. "
                        "To pick {throw} for round {number} too, tap it again.",
                        throw=throw,
                        number=number,
                    )
                )
        return await self.pick(key, player, number, throw, name, before_save)

    async def call_off(self, key: int, player: int, *, declines: bool) -> Duel:
        """Deletes a duel that its rival declines or its challenger cancels, and returns it."""
        while True:
            stored = await self.require(key)
            stored.value.check_call_off(player, declines=declines)
            with suppress(Conflict):
                await self._store.delete_document(DUEL, key, stored.revision)
                return stored.value

    async def cancel_all(self, challenger: int) -> int:
        """Cancels each of their challenges that nobody has accepted. Returns how many."""
        return sum([await self._withdraw(key) for key in await self._unfinished(challenger)])

    async def sweep(self) -> None:
        await sweep(self._store, self.clock())

    async def of(self, player: int) -> list[Duel]:
        """The player's readable duels, oldest first."""
        return list((await self._store.documents_of(DUEL, player)).values())

    async def results(self, player: int, rival: int | None = None) -> Tally:
        """The duels that they won and lost, against anyone or against `rival`."""
        board = DUELS if rival is None else duels_against(rival)
        wins, losses, _ = await self._store.player_total(board, player)
        return Tally(wins, losses, 0)

    async def _create(self, key: int, duel: Duel) -> Duel | None:
        """Returns the duel that has this key already, if there is one."""
        challenger = duel.players[0]
        async with self._challengers[challenger]:
            if existing := await self._store.load_document(DUEL, key):
                return existing.value
            if len(await self._unfinished(challenger)) < MOST_UNFINISHED:
                try:
                    await self._store.save_document(DUEL, key, duel, None)
                except Conflict:
                    return (await self.require(key)).value
                # Another process may have taken the last place meanwhile.
                if len(await self._unfinished(challenger)) <= MOST_UNFINISHED:
                    return None
                await self._withdraw(key)
        raise TooManyDuels(
            say(
                "You have started {most} duels that are not finished, and that is the limit. "
                "Finish or cancel one first.",
                most=MOST_UNFINISHED,
            )
        )

    async def _unfinished(self, challenger: int) -> list[int]:
        """The keys of their open challenges. It deletes the lapsed ones that it meets.

        The index says how many to look for, and they are among the newest, so few duels are read.
        """
        now = self.clock()
        today = day_number(now)
        boards = UNPLAYED_DUELS, duels_expiring(today), duels_expiring(today + 1)
        left = sum([(await self._store.player_total(board, challenger))[0] for board in boards])
        keys, found = await self._store.document_keys(DUEL, challenger) if left else [], []
        while left and keys:
            key = keys.pop()
            with suppress(Damaged, Unreadable, Conflict):
                stored = await self._store.load_document(DUEL, key)
                rows = DUEL.rows(key, stored.value) if stored else []
                if stored and any(row.board in boards and row.player == challenger for row in rows):
                    left -= 1
                    if stored.value.is_open(now):
                        found.append(key)
                    elif stored.value.lapsed(now):
                        # A program's own store may be unable to delete, which must stop no duel.
                        with suppress(Unavailable):
                            await self._store.delete_document(DUEL, key, stored.revision)
        return found

    async def _withdraw(self, key: int) -> bool:
        """Deletes the duel, unless its rival has accepted."""
        while (stored := await self._store.load_document(DUEL, key)) and not stored.value.accepted:
            with suppress(Conflict):
                return await self._store.delete_document(DUEL, key, stored.revision)
        return False

    async def _count_ping(self, duel: Duel) -> bool:
        """False if the rival may not be pinged. A ping that cannot be counted is not sent."""
        challenger, rival = duel.players
        try:
            while rival is not None:
                stored = await self._store.load_document(PINGS, rival)
                before, revision = (stored.value, stored.revision) if stored else (Pings(), None)
                if (pings := before.with_ping(challenger, rival, self.clock())) is None:
                    break
                with suppress(Conflict):
                    await self._store.save_document(PINGS, rival, pings, revision)
                    return True
        except StoreError as error:
            log.warning("Sent no ping, since it could not be counted: %s", error)
        return False

    async def _load_for_rematch(self, key: int, new_key: int, player: int) -> Stored[Duel]:
        stored = await self.require(key)
        stored.value.side_of(player)
        if stored.value.winner is None:  # a restore has wound it back
            raise Refused(say("That duel is not finished. Start another with `/rps duel`."))
        if stored.value.rematch not in (None, new_key):
            raise Refused(
                say("This duel has had its Rematch. Look further down, or use `/rps duel`.")
            )
        return stored

    async def require(self, key: int) -> Stored[Duel]:
        """Raises Deleted if there is no such duel."""
        if stored := await self._store.load_document(DUEL, key):
            return stored
        raise Deleted(say("This duel has been deleted. Start another with `/rps duel`."))
