"""The service that runs duels. They touch no player's record, so they teach the bot nothing."""

import logging
import time
from bisect import bisect_right
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple, TypeVar

from rps.errors import Conflict, Damaged, Deleted, Refused, StoreError, Unavailable, Unreadable
from rps.records.duels import Sweep
from rps.records.kinds import DUEL, PINGS, SWEEP
from rps.records.store import ANY_REVISION, Store, Stored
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
from rps.services.documents import update_document
from rps.services.scheduling.locks import KeyedLocks
from rps.services.visit import BeforeSave, always_save

log = logging.getLogger(__name__)
T = TypeVar("T")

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
        self._challenger_locks = KeyedLocks()
        # Every press on one message reaches the same process, so memory is enough.
        self._likely_double_taps: Cache[_Tap, float] = Cache()

    async def start(self, key: int, challenger: int, rival: int | None, first_to: int) -> Duel:
        """Starts a duel. A second start with the same `key` returns the one that exists."""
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

        async def link(finished: Duel | None) -> Duel:
            return replace(_ready_for_rematch(finished, new_key, player), rematch=new_key)

        over = _ready_for_rematch((await self.require(key)).value, new_key, player)
        side = over.side_of(player)
        duel = replace(
            Duel.new(player, over.players[1 - side], over.first_to, self.clock()),
            names=(name or over.names[side], over.names[1 - side]),
            language=over.language,
        )
        if existing := await self._create(new_key, duel):
            return Challenge(existing, may_ping=False)
        try:
            await update_document(self._store, DUEL, key, link)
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
        """Stores the player's throw for the round of that number."""

        async def edit(before: Duel | None) -> Duel:
            duel = _existing(before).pick(player, number, throw, self.clock(), name)
            if duel is not before:
                await before_save()
            return duel

        update = await update_document(self._store, DUEL, key, edit)
        duel = _existing(update.after)
        if update.changed and len(duel.rounds) == number:
            self._likely_double_taps.put(_Tap(key, player, number + 1, throw), self.clock())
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
        """Picks by button, unless it is the second half of a double tap.

        The pick that closes a round puts the next round's button under the finger. So the same
        throw, straight after, is turned down once, unless the other side has had time to pick.
        """
        closed_at = self._likely_double_taps.take(_Tap(key, player, number, throw))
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

        async def delete(duel: Duel | None) -> None:
            _existing(duel).check_call_off(player, declines=declines)

        return _existing((await update_document(self._store, DUEL, key, delete)).before)

    async def cancel_all(self, challenger: int) -> int:
        """Cancels each of their challenges that nobody has accepted. Returns how many."""
        return sum([await self._withdraw(key) for key in await self._unfinished(challenger)])

    async def sweep(self) -> None:
        """Deletes the duels that nobody played, and the pings that no longer count toward a limit.

        Any process may run it at any time.
        """
        now = self.clock()
        await _sweep_duels(self._store, now)
        await _sweep_pings(self._store, now)

    async def of(self, player: int) -> list[Duel]:
        """The player's readable duels, oldest first."""
        return list((await self._store.documents_of(DUEL, player)).values())

    async def keys_of(self, player: int) -> list[int]:
        """The keys of the player's duels, oldest first. On Discord they are interaction ids."""
        return await self._store.document_keys(DUEL, player)

    async def results(self, player: int, rival: int | None = None) -> Tally:
        """The duels that they won and lost, against anyone or against `rival`."""
        board = DUELS if rival is None else duels_against(rival)
        wins, losses, _ = await self._store.player_total(board, player)
        return Tally(wins, losses, 0)

    async def _create(self, key: int, duel: Duel) -> Duel | None:
        """Stores a new duel, within its challenger's limit, or returns the one with this key."""
        challenger = duel.players[0]
        async with self._challenger_locks[challenger]:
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

        async def edit(duel: Duel | None) -> Duel | None:
            return duel if duel and duel.accepted else None

        return (await update_document(self._store, DUEL, key, edit)).changed

    async def _count_ping(self, duel: Duel) -> bool:
        """Counts a ping toward the rival's limit. False if it may not be sent."""
        challenger, rival = duel.players
        if rival is None:
            return False

        async def edit(pings: Pings | None) -> Pings | None:
            return (pings or Pings()).with_ping(challenger, rival, self.clock()) or pings

        try:
            return (await update_document(self._store, PINGS, rival, edit)).changed
        except StoreError as error:
            log.warning("Sent no ping, since it could not be counted: %s", error)
            return False

    async def require(self, key: int) -> Stored[Duel]:
        """Loads the duel. Raises Deleted if there is none."""
        return _existing(await self._store.load_document(DUEL, key))


def _existing(duel: T | None) -> T:
    if duel is None:
        raise Deleted(say("This duel has been deleted. Start another with `/rps duel`."))
    return duel


def _ready_for_rematch(found: Duel | None, new_key: int, player: int) -> Duel:
    """Returns the duel if `player` may follow it with `new_key`, and otherwise raises Refused."""
    duel = _existing(found)
    duel.side_of(player)
    if duel.winner is None:  # a restore has wound it back
        raise Refused(say("That duel is not finished. Start another with `/rps duel`."))
    if duel.rematch not in (None, new_key):
        raise Refused(say("This duel has had its Rematch. Look further down, or use `/rps duel`."))
    return duel


async def _sweep_duels(store: Store, now: float) -> None:
    """Deletes the lapsed duels. It reads a duel only when it is new, and when it is due."""
    before = Sweep()
    with suppress(Damaged):
        if stored := await store.load_document(SWEEP, 0):
            before = stored.value
    keys = await store.document_keys(DUEL)
    known = before if bisect_right(keys, before.last_key) <= before.count else Sweep()
    waiting, kept = {}, []
    for key in keys:
        expires_at = known.waiting.get(str(key))
        if key > known.last_key or (expires_at is not None and now >= expires_at):
            try:
                duel = await store.load_document(DUEL, key)
                if duel is None:
                    continue
                if duel.value.lapsed(now):
                    await store.delete_document(DUEL, key, duel.revision)
                    continue
                expires_at = None if duel.value.rounds else duel.value.expires_at
            except Conflict:
                expires_at = now
            except (Damaged, Unreadable) as error:
                log.error("%s", error)
                expires_at = now  # the host may mend it
        kept.append(key)
        if expires_at is not None:
            waiting[str(key)] = expires_at
    if (after := Sweep(max(kept, default=-1), len(kept), waiting)) != before:
        await store.save_document(SWEEP, 0, after, ANY_REVISION)


async def _sweep_pings(store: Store, now: float) -> None:
    for player in await store.document_keys(PINGS):
        try:
            stored = await store.load_document(PINGS, player)
            if stored and not stored.value.recent(now).sent:
                await store.delete_document(PINGS, player, stored.revision)
        except Conflict:
            continue  # they have just been pinged again
        except (Damaged, Unreadable) as error:
            log.error("%s", error)
