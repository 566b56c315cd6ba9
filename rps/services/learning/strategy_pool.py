"""Keeps each player's strategy in step with their history, as cheaply as it can."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random

from cachetools import LRUCache

from rps.checks import CheckFailed
from rps.errors import StoreError
from rps.records.player import PlayerRecord, SavedState
from rps.records.store import Store
from rps.rules.crowds import Crowd
from rps.rules.history import History
from rps.rules.sentences import say
from rps.rules.throws import THROWS, Decision
from rps.services.learning.rounds_to_learn import (
    latest_rounds_to_learn,
    own_rounds,
    rounds_against,
    rounds_to_learn,
)
from rps.services.learning.strategy_runner import StrategyFailed, StrategyRunner
from rps.services.opponents import Opponents, RaisedInItsProcess, Stopped, name_of
from rps.services.player_records import LIVE_PLAYERS

log = logging.getLogger(__name__)

SAVE_ALL_PATIENCE_S = 2.0
_SAVES_AT_ONCE = 4


class StrategyPool:
    """Keeps recent players' runners in memory, and restores or rebuilds the others.

    One player's calls must not overlap.
    """

    def __init__(self, store: Store, opponents: Opponents, rng: Random) -> None:
        self._store = store
        self._opponents = opponents
        self._rng = rng
        self._live: LRUCache[tuple[int, str], StrategyRunner] = LRUCache(LIVE_PLAYERS)
        self._quick: set[str] = set()
        self._replay_slices = asyncio.Lock()

    async def decide(
        self, player: int, record: PlayerRecord, spec: str, crowd: Crowd
    ) -> tuple[Decision, str]:
        """The next throw after the rounds of `record`, and the strategy that really chose it."""
        try:
            runner = self._live[player, spec] = await self._in_step(player, record, spec)
            return await runner.choose(self._rng, crowd), spec
        except Stopped as error:
            self._opponents.disable(name_of(spec), str(error))
            reason = say(
                "The {name} opponent failed, so I threw at random. It is now switched off.",
                name=name_of(spec),
            )
        except StrategyFailed as error:
            # These name the author's line, which a traceback of ours would only bury.
            if isinstance(error.__cause__, CheckFailed | RaisedInItsProcess):
                log.error("%s failed, so this throw is random: %s", spec, error.__cause__)
            else:
                log.exception("%s failed, so this throw is random", spec)
            reason = say("The {name} opponent failed, so I threw at random.", name=name_of(spec))
        return Decision(self._rng.choice(THROWS), reason=reason), "random"

    async def save_if_due(self, player: int, spec: str) -> None:
        """Saves the runner's state now and then. Call it once its rounds are stored.

        A failure costs only replay time later.
        """
        runner = self._live.get((player, spec))
        if runner and runner.rounds >= runner.save_at:
            del self._live[player, spec]  # so that `save_all` does not call it meanwhile
            with self._logging_failure_to_save(spec):
                await self._save(player, runner, await runner.snapshot())
            self._live[player, spec] = runner

    async def save_all(self) -> None:
        """Saves and lets go of the runners in memory, until time runs out."""
        keys = list(self._live)
        # Each strategy has its own slots, so that one that hangs keeps no other from being saved.
        slots = {spec: asyncio.Semaphore(_SAVES_AT_ONCE) for _, spec in keys}

        async def save(player: int, spec: str) -> None:
            async with slots[spec]:
                runner = self._live.pop((player, spec), None)
                with self._logging_failure_to_save(spec):
                    if runner and await self._is_worth_saving(player, runner):
                        await self._save(player, runner, await runner.snapshot())

        try:
            async with asyncio.timeout(SAVE_ALL_PATIENCE_S):
                await asyncio.gather(*(save(*key) for key in keys))
        except TimeoutError:
            log.info("No time to save all that was learnt. The rest will be rebuilt from history.")

    def forget(self, player: int) -> None:
        for key in list(self._live):
            if key[0] == player:
                del self._live[key]

    async def _is_worth_saving(self, player: int, runner: StrategyRunner) -> bool:
        """Whether it has unsaved rounds that are still the player's, and is the latest to play.

        Another process may have played on since, or forgotten the player and seen them begin again.
        """
        if runner.rounds <= runner.saved_rounds or not (stored := await self._store.load(player)):
            return False
        # After a change of opponent, the old one's last seal is played without teaching it.
        return await self._rounds_since(runner, player, stored.value, most_own=1) is not None

    async def _save(self, player: int, runner: StrategyRunner, learned: SavedState | None) -> None:
        if learned:
            await self._store.save_learned(player, name_of(runner.spec), learned)
            runner.saved_rounds = learned.rounds

    @contextmanager
    def _logging_failure_to_save(self, spec: str) -> Iterator[None]:
        try:
            yield
        except Stopped as error:
            self._opponents.disable(name_of(spec), str(error))
        except (StrategyFailed, StoreError) as error:
            log.warning("Could not save what %s has learnt: %s", spec, error)

    async def _in_step(self, player: int, record: PlayerRecord, spec: str) -> StrategyRunner:
        """A runner that knows the rounds of `record`: from memory, from the store, or rebuilt."""
        live = self._live.pop((player, spec), None)
        if live and await self._catch_up(live, player, record):
            return live
        if record.rounds and (learned := await self._store.load_learned(player, name_of(spec))):
            saved = await self._new(spec)
            if await saved.restore(learned) and await self._catch_up(saved, player, record):
                return saved
        fresh = await self._new(spec)
        to_learn = await latest_rounds_to_learn(
            self._store, player, record, spec, fresh.history_needed
        )
        await fresh.learn(to_learn, self._replay_slices)
        fresh.stand_at(record)
        return fresh

    async def _new(self, spec: str) -> StrategyRunner:
        # Only an instance can say that it is quick, so the first is built in a thread.
        runner = await StrategyRunner.new(self._opponents.catalog, spec, quick=spec in self._quick)
        if runner.quick:
            self._quick.add(spec)
        return runner

    async def _catch_up(self, runner: StrategyRunner, player: int, record: PlayerRecord) -> bool:
        """Teaches the runner the rounds that it lacks.

        False if it saw other rounds, or is so far behind that a rebuild is quicker.
        """
        spec, needed = runner.spec, runner.history_needed
        most = record.rounds if needed is None else max(needed, 1)
        rest = await self._rounds_since(runner, player, record, most_own=most)
        if rest is None or len(rounds_to_learn(rest, spec, met=runner.own_rounds > 0)) > most:
            return False
        await runner.learn(rest, self._replay_slices)
        return True

    async def _rounds_since(
        self, runner: StrategyRunner, player: int, record: PlayerRecord, *, most_own: int
    ) -> History | None:
        """The rounds of `record` after the runner's, if its strategy played at most `most_own`.

        None too if the runner saw other rounds: a failed save, a restore, or a deleted record.
        """
        own_since = rounds_against(record, runner.spec) - runner.own_rounds
        if not 0 <= own_since <= min(record.rounds - runner.rounds, most_own):
            return None
        rest = await self._store.history(player, record, runner.rounds)
        follows = rest.checksum(runner.checksum) == record.checksum
        return rest if follows and own_rounds(rest, runner.spec) == own_since else None
