"""The service that runs duels. They touch no player's record, so they teach the bot nothing."""

import time
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from typing import NamedTuple, TypeVar

from cachetools import LRUCache

from rps.errors import Conflict, Deleted, Refused
from rps.locks import KeyedLocks
from rps.records.kinds import DUEL
from rps.records.store import Store, Stored
from rps.rules.duels import MOST_UNANSWERED, Duel, Names
from rps.rules.scores import DUELS, OPEN_DUELS, duels_against
from rps.rules.sentences import say
from rps.rules.tallies import Tally
from rps.rules.throws import Throw
from rps.services.documents import update_document, update_each
from rps.services.ping_service import PingService
from rps.services.visit import Visit

T = TypeVar("T")

DOUBLE_TAP_S = 1.0


class TooManyDuels(Refused):
    """The challenger has as many unanswered duels as one may."""


class Challenge(NamedTuple):
    duel: Duel
    may_ping: bool
    """If so, the ping has been counted toward the rival's limit."""


class Pick(NamedTuple):
    """What one press did to a duel."""

    duel: Duel
    changed: bool
    """False for a repeat, and for a round that is not open."""
    closed_round: bool = False
    kept_waiting: bool = False
    """It closed the round long after the rival's pick."""


class DuelService:
    def __init__(self, store: Store, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self.clock = clock
        self.pings = PingService(store)
        self._challenger_locks = KeyedLocks()
        # Every press on one message reaches the same process, so memory is enough.
        self._likely_double_taps: LRUCache[tuple[int, int, int, Throw], float] = LRUCache(1000)
        """By the duel, the player, the round and the throw."""
        self.called_off: LRUCache[int, bool] = LRUCache(1000)
        """The keys of the latest duels that were declined or cancelled."""

    async def challenge(
        self,
        key: int,
        players: tuple[int, int | None],
        first_to: int,
        names: Names = (None, None),
        language: str | None = None,
        channel: int | None = None,
        follows: int | None = None,
    ) -> Challenge:
        """Starts a duel that a message will announce. It may be the rematch that `follows` one."""
        duel = Duel.new(*players, first_to, self.clock())
        duel = replace(duel, names=names, language=language, channel=channel)
        if existing := await self._create(key, duel):
            return Challenge(existing, may_ping=False)
        if follows is not None:
            try:
                await update_document(self._store, DUEL, follows, partial(self._link, key))
            except Refused:  # the other side was quicker, or has just been forgotten
                await self.withdraw(key)
                raise
        challenger, rival = players
        if rival is None:
            return Challenge(duel, may_ping=False)
        return Challenge(duel, await self.pings.allow(key, challenger, rival, self.clock()))

    async def tap(self, visit: Visit, key: int, number: int, throw: Throw) -> Pick:
        """Picks for the round of that number, unless it is the second half of a double tap.

        The pick that closes a round puts the next round's button under the finger. So the same
        throw, straight after, is turned down once, unless the other side has had time to pick.
        """
        closed_at = self._likely_double_taps.pop((key, visit.player, number, throw), None)

        async def edit(stored: Duel | None) -> Duel:
            before, now = _existing(stored), self.clock()
            is_quick = closed_at is not None and now - closed_at < DOUBLE_TAP_S
            if is_quick and before.winner is None and not any(before.picks):
                raise Refused(
                    say(
                        "That looked like a double tap, so I counted it once. "
                        "To pick {throw} for round {number} too, tap it again.",
                        throw=throw,
                        number=number,
                    )
                )
            if (duel := before.pick(visit.player, number, throw, now, visit.name)) is not before:
                visit.deadline.check()
            return duel

        update = await update_document(self._store, DUEL, key, edit)
        before, duel, now = _existing(update.before), _existing(update.after), self.clock()
        if len(duel.rounds) == len(before.rounds):
            return Pick(duel, update.changed)
        self._likely_double_taps[key, visit.player, number + 1, throw] = now
        return Pick(duel, changed=True, closed_round=True, kept_waiting=before.kept_waiting(now))

    async def call_off(self, key: int, player: int, *, declines: bool) -> Duel:
        """Deletes a duel that its rival declines or its challenger cancels, and returns it."""

        async def delete(duel: Duel | None) -> None:
            _existing(duel).check_call_off(player, declines=declines)

        duel = _existing((await update_document(self._store, DUEL, key, delete)).before)
        self.called_off[key] = True
        return duel

    async def abandon_if_with(self, key: int, players: Collection[int]) -> bool:
        """Ends the duel with no winner, if it is open. False if none of those is in it."""

        async def abandon(duel: Duel | None) -> Duel | None:
            return replace(duel, abandoned=True) if duel and duel.is_open(self.clock()) else duel

        if is_with := any(player in players for player in (await self.require(key)).value.players):
            await update_document(self._store, DUEL, key, abandon)
        return is_with

    async def cancel_all(self, challenger: int) -> int:
        """Cancels each of their challenges that nobody has accepted. Returns how many."""
        return sum([await self.withdraw(key) for key in await self._unanswered(challenger)])

    async def sweep(self) -> None:
        """Settles or deletes the expired duels, and deletes the pings that no longer count.

        Any process may run it at any time.
        """
        now = self.clock()

        async def expire(duel: Duel | None) -> Duel | None:
            return None if duel is None or duel.lapsed(now) else duel.settled(now)

        keys = await self._store.keys_on_board(DUEL, OPEN_DUELS)
        await update_each(self._store, DUEL, keys, expire)
        await self.pings.sweep(now)

    async def open_of(self, player: int) -> dict[int, Duel]:
        """The player's readable duels that can still be played, by key, oldest first."""
        keys = await self._store.keys_on_board(DUEL, OPEN_DUELS, player)
        duels = await self._store.readable(DUEL, keys)
        return {key: duel for key, duel in duels.items() if duel.is_open(self.clock())}

    async def results(self, player: int, rival: int | None = None) -> Tally:
        """The duels that they won and lost, against anyone or against `rival`."""
        board = DUELS if rival is None else duels_against(rival)
        wins, losses, _ = await self._store.player_total(board, player)
        return Tally(wins, losses, 0)

    async def exists(self, key: int) -> bool:
        return await self._store.load_document(DUEL, key) is not None

    async def require(self, key: int) -> Stored[Duel]:
        """Loads the duel. Raises Deleted if there is none."""
        return _existing(await self._store.load_document(DUEL, key))

    async def _link(self, rematch: int, finished: Duel | None) -> Duel:
        """A finished duel has one rematch at a time. One that was called off frees its place."""
        duel = _existing(finished)
        if duel.winner is None:  # a restore has wound it back
            raise Refused(say("That duel is not finished. Start another with `/rps duel`."))
        if duel.rematch is not None and duel.rematch != rematch and await self.exists(duel.rematch):
            raise Refused(
                say("This duel has had its Rematch. Look further down, or use `/rps duel`.")
            )
        return replace(duel, rematch=rematch)

    async def _create(self, key: int, duel: Duel) -> Duel | None:
        """Stores a new duel, within its challenger's limit, or returns the one with this key."""
        challenger = duel.players[0]
        async with self._challenger_locks[challenger]:
            if existing := await self._store.load_document(DUEL, key):
                return existing.value
            if len(await self._unanswered(challenger)) < MOST_UNANSWERED:
                try:
                    await self._store.save_document(DUEL, key, duel, None)
                except Conflict:
                    return (await self.require(key)).value
                # Another process may have taken the last place meanwhile.
                if len(await self._unanswered(challenger)) <= MOST_UNANSWERED:
                    return None
                await self.withdraw(key)
        raise TooManyDuels(
            say(
                "You have {most} challenges that nobody has answered, and that is the limit. "
                "Cancel one first, or wait for an answer.",
                most=MOST_UNANSWERED,
            )
        )

    async def _unanswered(self, challenger: int) -> list[int]:
        duels = (await self.open_of(challenger)).items()
        return [key for key, duel in duels if duel.players[0] == challenger and not duel.accepted]

    async def withdraw(self, key: int) -> bool:
        """Deletes the duel, unless its rival has accepted."""

        async def edit(duel: Duel | None) -> Duel | None:
            return duel if duel and duel.accepted else None

        return (await update_document(self._store, DUEL, key, edit)).changed


def _existing(duel: T | None) -> T:
    if duel is None:
        raise Deleted(say("This duel has been deleted. Start another with `/rps duel`."))
    return duel
