"""Teaches and asks one player's strategy, so that its faults and its slowness cost no round."""

import asyncio
import json
import logging
import time
import traceback
import zlib
from collections.abc import Callable
from functools import singledispatch
from itertools import islice
from random import Random
from typing import TypeVar

from rps.checks import check_decision
from rps.records.player import PlayerRecord, SavedState
from rps.rules.crowds import Crowd
from rps.rules.history import History
from rps.rules.throws import Decision, Round
from rps.services.learning.rounds_to_learn import own_rounds, rounds_against, rounds_to_learn
from rps.services.opponents import Catalog, Stopped
from rps.services.threads import in_own_thread, pause
from rps.strategy import Strategy

log = logging.getLogger(__name__)
T = TypeVar("T")

_SLICE_S = 0.002
_MOST_ROUNDS_A_SLICE = 2000
_ROUNDS_BETWEEN_SAVES = 32


class StrategyFailed(Exception):
    """A strategy raised or answered nonsense."""


@singledispatch
def teach(strategy: Strategy, rounds: list[Round], inherited: int) -> tuple[int, str | None]:
    """Teaches rounds for one slice of time. The first `inherited` are not the strategy's own.

    Returns how many it took, and the traceback of the first that it failed to learn, if any.
    """
    end, taken, failure = time.perf_counter() + _SLICE_S, 0, None
    for played in rounds:
        try:
            (strategy.learn_inherited if taken < inherited else strategy.learn)(played)
        except (Exception, SystemExit):
            failure = failure or traceback.format_exc()
        taken += 1
        if time.perf_counter() > end:
            break
    return taken, failure


class StrategyRunner:
    """A strategy that is in step with a history's first `rounds` rounds.

    Their checksum is `checksum`, and it played `own_rounds` of them.
    """

    def __init__(self, spec: str, strategy: Strategy) -> None:
        self.spec = spec
        self.rounds = self.checksum = self.own_rounds = 0
        self.quick, self.history_needed = strategy.quick, strategy.history_needed
        self._strategy = strategy
        self.save_at = _ROUNDS_BETWEEN_SAVES
        self.saved_rounds = 0
        self._missed_a_round = False

    @staticmethod
    async def new(catalog: Catalog, spec: str, *, quick: bool) -> "StrategyRunner":
        return StrategyRunner(spec, await _call(lambda: catalog.create(spec), quick=quick))

    async def restore(self, learned: SavedState) -> bool:
        """Takes on saved state. After False, this runner must be thrown away."""
        mark = (self.spec, self._strategy.version, zlib.crc32(learned.state.encode()))
        if (learned.spec, learned.version, learned.state_checksum) != mark or learned.rounds < 0:
            return False
        try:
            await _call(lambda: self._strategy.restore(json.loads(learned.state)), quick=self.quick)
        except StrategyFailed as error:
            why = str(error.__cause__).strip().rpartition("\n")[2]
            log.warning("%s refused its saved state (%s); rebuilding it", self.spec, why)
            return False
        self.rounds, self.checksum = learned.rounds, learned.checksum
        self.own_rounds = learned.rounds if learned.own_rounds is None else learned.own_rounds
        self.saved_rounds = learned.rounds
        self._plan_save(learned.state)
        return True

    async def learn(self, history: History, turn: asyncio.Lock) -> None:
        """Takes in the next rounds, in short slices with pauses for other players' throws.

        `turn` is a lock that all long replays share, so that one's pause is not another's slice.
        """
        to_learn = rounds_to_learn(history, self.spec, met=self.own_rounds > 0)
        own = own_rounds(to_learn, self.spec)
        rounds, inherited = to_learn.for_bot(), len(to_learn) - own
        batch = list(islice(rounds, _MOST_ROUNDS_A_SLICE))
        while batch:
            taken = await self._learn_slice(batch, inherited)
            batch, inherited = [*batch[taken:], *islice(rounds, taken)], inherited - taken
            if batch:
                async with turn:
                    await pause()
        self.rounds += len(history)
        self.own_rounds += own
        self.checksum = history.checksum(self.checksum)

    def stand_at(self, record: PlayerRecord) -> None:
        """Marks a new runner as in step with `record`, once it has learnt its rounds."""
        self.rounds, self.checksum = record.rounds, record.checksum
        self.own_rounds = rounds_against(record, self.spec)

    async def choose(self, rng: Random, crowd: Crowd) -> Decision:
        """Asks the strategy for its next throw: directly if it is quick, or else on a thread."""
        choose = self._strategy.choose_with_crowd
        return await _call(lambda: check_decision(choose(rng, crowd)), quick=self.quick)

    async def snapshot(self) -> SavedState | None:
        """The state to save. None if the strategy has none, or has failed to learn a round."""
        if self._missed_a_round:
            return None
        self._plan_save("")
        state = await _call(
            lambda: json.dumps(self._strategy.snapshot(), allow_nan=False), quick=self.quick
        )
        if state == "null":
            return None
        self._plan_save(state)
        version, crc = self._strategy.version, zlib.crc32(state.encode())
        return SavedState(
            self.spec, version, self.rounds, self.checksum, state, crc, self.own_rounds
        )

    def _plan_save(self, state: str) -> None:
        # A large state is saved less often, which keeps the cost per round level.
        self.save_at = self.rounds + max(_ROUNDS_BETWEEN_SAVES, len(state) // 2000)

    async def _learn_slice(self, rounds: list[Round], inherited: int) -> int:
        taken, failure = await _call(
            lambda: teach(self._strategy, rounds, inherited), quick=self.quick
        )
        # Starting over would meet the same round again, on every throw.
        if failure and not self._missed_a_round:
            log.error("%s failed to learn a round and goes on without it\n%s", self.spec, failure)
            self._missed_a_round = True
        return taken


async def _call(call: Callable[[], T], *, quick: bool) -> T:
    """Runs a strategy's code: directly if it is quick, or else on a thread.

    Raises Stopped if a plug-in's process has hung or ended, and otherwise StrategyFailed for
    whatever the strategy raised, even its sys.exit().
    """

    def guarded() -> T:
        try:
            return call()
        except (Stopped, KeyboardInterrupt):
            raise
        except BaseException as error:
            raise StrategyFailed(type(error).__name__) from error

    return guarded() if quick else await in_own_thread(guarded)
