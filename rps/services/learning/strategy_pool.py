"""Keeps each player's strategy in step with their history, as cheaply as it can."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from random import Random

from rps.checks import CheckFailed
from rps.errors import StoreError
from rps.records.player import PlayerRecord, SavedState
from rps.records.store import Store
from rps.rules.crowds import NO_CROWD, Crowd
from rps.rules.decisions import Decision
from rps.rules.history import History
from rps.rules.sentences import say
from rps.rules.throws import THROWS
from rps.services.cache import Cache
from rps.services.learning.rounds_to_learn import (
    latest_rounds_to_learn,
    own_rounds,
    rounds_against,
    rounds_to_learn,
)
from rps.services.learning.strategy_runner import Hung, StrategyFailed, StrategyRunner
from rps.services.opponents import Catalog, RaisedInItsProcess, name_of
from rps.services.scheduling.fair_queue import FairQueue

log = logging.getLogger(__name__)

SAVE_ALL_PATIENCE_S = 2.0
_SAVES_AT_ONCE = 4


async def _nothing(player: int) -> None:
    pass


def _only_log(name: str, why: str) -> None:
    log.error("%s hung: %s", name, why)


class StrategyPool:
    """Keeps recent players' runners in memory, and restores or rebuilds the others.

    One player's calls must not overlap.
    """

    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        rng: Random,
        before_slow_work: Callable[[int], Awaitable[None]] = _nothing,
        disable: Callable[[str, str], None] = _only_log,
    ) -> None:
        self._disable = disable
        self._before_slow_work = before_slow_work
        self._store = store
        self._catalog = catalog
        self._rng = rng
        self._live: Cache[tuple[int, str], StrategyRunner] = Cache()
        self._quick: set[str] = set()
        self._replay_slices = FairQueue()

    async def decide(
        self, player: int, record: PlayerRecord, spec: str, crowd: Crowd = NO_CROWD
    ) -> tuple[Decision, str]:
        """The next throw after the rounds of `record`, and the strategy that really chose it."""
        runner = None
        try:
            runner = await self._in_step(player, record, spec)
            return await runner.choose(self._rng, crowd), spec
        except Hung as error:
            self._disable(name_of(spec), str(error))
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
        finally:
            if runner and not runner.hung:
                self._live.put((player, spec), runner)
        return Decision(self._rng.choice(THROWS), reason=reason), "random"

    async def save_if_due(self, player: int, spec: str) -> None:
        """Saves the runner's state now and then. Call it once its rounds are stored.

        A failure costs only replay time later.
        """
        runner = self._live.peek((player, spec))
        if runner and runner.is_due_for_saving:
            self._live.take((player, spec))
            with self._logging_failure_to_save(spec):
                await self._save(player, runner, await runner.due_snapshot())
            if not runner.hung:
                self._live.put((player, spec), runner)

    async def save_all(self) -> None:
        """Saves and lets go of the runners in memory, the latest first, until time runs out."""
        keys = self._live.keys()
        # Each strategy has its own slots, so that one that hangs keeps no other from being saved.
        slots = {spec: asyncio.Semaphore(_SAVES_AT_ONCE) for _, spec in keys}

        async def save(player: int, spec: str) -> None:
            async with slots[spec]:
                runner = self._live.take((player, spec))
                with self._logging_failure_to_save(spec):
                    if runner and await self._is_worth_saving(player, runner):
                        await self._save(player, runner, await runner.snapshot())

        try:
            async with asyncio.timeout(SAVE_ALL_PATIENCE_S):
                await asyncio.gather(*(save(*key) for key in reversed(keys)))
        except TimeoutError:
            log.info("No time to save all that was learnt. The rest will be rebuilt from history.")

    def forget(self, player: int) -> None:
        for key in self._live.keys():  # noqa: SIM118
            if key[0] == player:
                self._live.take(key)

    async def _is_worth_saving(self, player: int, runner: StrategyRunner) -> bool:
        """Whether it has unsaved rounds that are still the player's, and is the latest to play.

        Another process may have played on since, or forgotten the player and seen them begin again.
        """
        if not runner.has_unsaved_rounds or not (stored := await self._store.load(player)):
            return False
        # After a change of opponent, the old one's last seal is played without teaching it.
        return await self._rounds_since(runner, player, stored.value, most_own=1) is not None

    async def _save(self, player: int, runner: StrategyRunner, learned: SavedState | None) -> None:
        if learned:
            await self._store.save_learned(player, name_of(runner.spec), learned)
            runner.mark_saved(learned)

    @contextmanager
    def _logging_failure_to_save(self, spec: str) -> Iterator[None]:
        try:
            yield
        except Hung as error:
            self._disable(name_of(spec), str(error))
        except (StrategyFailed, StoreError) as error:
            log.warning("Could not save what %s has learnt: %s", spec, error)

    async def _in_step(self, player: int, record: PlayerRecord, spec: str) -> StrategyRunner:
        """A runner that knows the rounds of `record`: from memory, from the store, or rebuilt."""
        live = self._live.peek((player, spec))
        if not (live and live.quick and record.rounds - live.rounds <= 1):
            await self._before_slow_work(player)
        self._live.take((player, spec))
        if live and await self._catch_up(live, player, record):
            return live
        await self._before_slow_work(player)
        if record.rounds and (learned := await self._store.load_learned(player, name_of(spec))):
            saved = await self._new(spec)
            if await saved.restore(learned) and await self._catch_up(saved, player, record):
                return saved
            if saved.hung:
                raise Hung("restore gave no answer")
        fresh = await self._new(spec)
        to_learn = await latest_rounds_to_learn(
            self._store, player, record, spec, fresh.history_needed
        )
        await fresh.learn(to_learn, self._replay_slices.turn(player, len(to_learn)))
        fresh.stand_at(record)
        return fresh

    async def _new(self, spec: str) -> StrategyRunner:
        # Only an instance can say that it is quick, so the first is built in a thread.
        runner = await StrategyRunner.new(self._catalog, spec, quick=spec in self._quick)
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
        if rest is None:
            return False
        to_learn = len(rounds_to_learn(rest, spec, met=runner.own_rounds > 0))
        if to_learn > most:
            return False
        await runner.learn(rest, self._replay_slices.turn(player, to_learn))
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
