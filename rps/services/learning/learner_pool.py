"""Keeps each player's strategy in step with their history, as cheaply as it can."""

import logging
from collections.abc import Awaitable, Callable
from random import Random

from rps.errors import StoreError
from rps.records.player import PlayerRecord
from rps.records.store import Store
from rps.rules.crowds import NO_CROWD, Crowd
from rps.rules.decisions import Decision
from rps.rules.sentences import say
from rps.rules.throws import THROWS
from rps.services.cache import Cache
from rps.services.learning.learner import Hung, Learner, StrategyFailed
from rps.services.learning.lessons import latest_lessons, lessons_in, own_rounds, rounds_against
from rps.services.opponents import Catalog, name_of
from rps.services.scheduling.fair_queue import FairQueue

log = logging.getLogger(__name__)


async def _nothing(player: int) -> None:
    pass


def _only_log(name: str, why: str) -> None:
    log.error("%s hung: %s", name, why)


class LearnerPool:
    """Call it for one player at a time."""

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
        self._live: Cache[tuple[int, str], Learner] = Cache()
        self._quick: set[str] = set()
        self._replays = FairQueue()

    async def decide(
        self, player: int, record: PlayerRecord, spec: str, crowd: Crowd = NO_CROWD
    ) -> tuple[Decision, str]:
        """The next throw after the rounds of `record`, and the strategy that really chose it."""
        learner = None
        try:
            learner = await self._in_step(player, record, spec)
            return await learner.choose(self._rng, crowd), spec
        except Hung as error:
            self._disable(name_of(spec), str(error))
            reason = say(
                "The {name} opponent failed, so I threw at random. It is now switched off.",
                name=name_of(spec),
            )
        except StrategyFailed:
            log.exception("%s failed, so this throw is random", spec)
            reason = say("The {name} opponent failed, so I threw at random.", name=name_of(spec))
        finally:
            if learner and not learner.hung:
                self._live.put((player, spec), learner)
        return Decision(self._rng.choice(THROWS), reason=reason), "random"

    async def save_if_due(self, player: int, spec: str) -> None:
        """Call it once the rounds are stored. A failure costs only replay time later."""
        if learner := self._live.take((player, spec)):
            try:
                if learned := await learner.due_snapshot():
                    await self._store.save_learned(player, name_of(spec), learned)
            except Hung as error:
                self._disable(name_of(spec), str(error))
            except (StrategyFailed, StoreError) as error:
                log.warning("Could not save what %s has learnt: %s", spec, error)
            if not learner.hung:
                self._live.put((player, spec), learner)

    def forget(self, player: int) -> None:
        for key in self._live.keys():  # noqa: SIM118
            if key[0] == player:
                self._live.take(key)

    async def _in_step(self, player: int, record: PlayerRecord, spec: str) -> Learner:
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
        lessons = await latest_lessons(self._store, player, record, spec, fresh.history_needed)
        await fresh.learn(lessons, self._replays.turn(player, len(lessons)))
        fresh.stand_at(record)
        return fresh

    async def _new(self, spec: str) -> Learner:
        # Only an instance can say that it is quick, so the first is built in a thread.
        learner = await Learner.new(self._catalog, spec, quick=spec in self._quick)
        if learner.quick:
            self._quick.add(spec)
        return learner

    async def _catch_up(self, learner: Learner, player: int, record: PlayerRecord) -> bool:
        """False if the learner saw other rounds: a failed save, a restore, or a deleted record.

        False too if it is so far behind that a rebuild is quicker.
        """
        spec, needed = learner.spec, learner.history_needed
        most = record.rounds if needed is None else max(needed, 1)
        own_since = rounds_against(record, spec) - learner.own_rounds
        if not 0 <= own_since <= record.rounds - learner.rounds:
            return False
        if own_since > most:
            return False
        rest = await self._store.history(player, record, learner.rounds)
        if (
            rest.checksum(learner.checksum) != record.checksum
            or own_rounds(rest, spec) != own_since
        ):
            return False
        lessons = own_since if learner.own_rounds else len(lessons_in(rest, spec, met=False))
        if lessons > most:
            return False
        await learner.learn(rest, self._replays.turn(player, lessons))
        return True
