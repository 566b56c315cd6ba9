"""Teaches and asks one player's strategy, so that its faults and its slowness cost no round."""

import asyncio
import json
import logging
import time
import traceback
import zlib
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from functools import singledispatch
from itertools import islice
from random import Random
from typing import NoReturn, TypeVar

from rps.checks import check_decision
from rps.records.player import PlayerRecord, SavedState
from rps.rules.crowds import NO_CROWD, Crowd
from rps.rules.decisions import Decision
from rps.rules.history import History
from rps.rules.throws import Round
from rps.services.learning.rounds_to_learn import own_rounds, rounds_against, rounds_to_learn
from rps.services.opponents import Catalog, Stopped
from rps.services.scheduling.threads import in_own_thread, pause
from rps.strategy import Strategy

log = logging.getLogger(__name__)
T = TypeVar("T")

PATIENCE_S = 5.0
_PARTS_OF_A_WAIT = 10
"""The time limit is waited out in parts, so that a pause of the whole bot uses up only one."""
_SLICE_S = 0.002
_MOST_ROUNDS_A_SLICE = 2000
_ROUNDS_BETWEEN_SAVES = 32


class StrategyFailed(Exception):
    """A strategy raised, hung or answered nonsense."""


class Hung(StrategyFailed):
    """A strategy cannot be used again: it was stopped, or its thread may still be at work."""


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
        self.hung = False
        self._strategy = strategy
        self._save_at = _ROUNDS_BETWEEN_SAVES
        self._saved_rounds = 0
        self._missed_a_round = False

    @staticmethod
    async def new(catalog: Catalog, spec: str, *, quick: bool) -> "StrategyRunner":
        strategy = await _call("its constructor", lambda: catalog.create(spec), quick=quick)
        return StrategyRunner(spec, strategy)

    @property
    def quick(self) -> bool:
        return self._strategy.quick

    @property
    def history_needed(self) -> int | None:
        return self._strategy.history_needed

    async def restore(self, learned: SavedState) -> bool:
        """Takes on saved state. After False, this runner must be thrown away."""
        mark = (self.spec, self._strategy.version, zlib.crc32(learned.state.encode()))
        if (learned.spec, learned.version, learned.state_checksum) != mark or learned.rounds < 0:
            return False
        try:
            await self._call("restore", lambda: self._strategy.restore(json.loads(learned.state)))
        except StrategyFailed as error:
            if not self.hung:
                why = str(error.__cause__).strip().rpartition("\n")[2]
                log.warning("%s refused its saved state (%s); rebuilding it", self.spec, why)
            return False
        self.rounds, self.checksum = learned.rounds, learned.checksum
        self.own_rounds = learned.rounds if learned.own_rounds is None else learned.own_rounds
        self._saved_rounds = learned.rounds
        self._plan_save(learned.state)
        return True

    async def learn(self, history: History, turn: AbstractAsyncContextManager[object]) -> None:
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

    async def choose(self, rng: Random, crowd: Crowd = NO_CROWD) -> Decision:
        """Asks the strategy for its next throw: directly if it is quick, or else on a thread."""
        choose = self._strategy.choose_with_crowd
        if self.quick:
            try:
                return check_decision(choose(rng, crowd))
            except BaseException as error:
                _raise_as_failure(error)
        return await self._call("choose", lambda: check_decision(choose(rng, crowd)))

    @property
    def has_unsaved_rounds(self) -> bool:
        return self.rounds > self._saved_rounds

    @property
    def is_due_for_saving(self) -> bool:
        return self.rounds >= self._save_at

    def mark_saved(self, learned: SavedState) -> None:
        self._saved_rounds = learned.rounds

    async def due_snapshot(self) -> SavedState | None:
        """The state to save, now and then. None in between, or if the strategy has none."""
        return await self.snapshot() if self.is_due_for_saving else None

    async def snapshot(self) -> SavedState | None:
        """The state to save. None if the strategy has none, or has failed to learn a round."""
        if self._missed_a_round:
            return None
        self._plan_save("")
        state = await self._call(
            "snapshot", lambda: json.dumps(self._strategy.snapshot(), allow_nan=False)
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
        self._save_at = self.rounds + max(_ROUNDS_BETWEEN_SAVES, len(state) // 2000)

    async def _learn_slice(self, rounds: list[Round], inherited: int) -> int:
        taken, failure = await self._call("learn", lambda: teach(self._strategy, rounds, inherited))
        # Starting over would meet the same round again, on every throw.
        if failure and not self._missed_a_round:
            log.error("%s failed to learn a round and goes on without it\n%s", self.spec, failure)
            self._missed_a_round = True
        return taken

    async def _call(self, doing: str, call: Callable[[], T]) -> T:
        try:
            return await _call(doing, call, quick=self.quick)
        except Hung:
            self.hung = True
            raise


async def _call(doing: str, call: Callable[[], T], *, quick: bool) -> T:
    """Runs a strategy's code: directly if it is quick, or else on a thread with a time limit."""

    def guarded() -> T:
        try:
            return call()
        except BaseException as error:
            _raise_as_failure(error)

    if quick:
        return guarded()
    answer = in_own_thread(guarded)
    try:
        for _ in range(_PARTS_OF_A_WAIT):
            if (await asyncio.wait([answer], timeout=PATIENCE_S / _PARTS_OF_A_WAIT))[0]:
                return answer.result()
    finally:
        answer.cancel()
    raise Hung(f"{doing} gave no answer within {PATIENCE_S:g} s")


def _raise_as_failure(error: BaseException) -> NoReturn:
    """Turns whatever a strategy raised into StrategyFailed, even its sys.exit()."""
    if isinstance(error, KeyboardInterrupt):
        raise error
    if isinstance(error, Stopped):
        raise Hung(str(error)) from None
    raise StrategyFailed(type(error).__name__) from error
