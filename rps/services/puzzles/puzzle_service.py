"""The service that runs puzzles. They touch no player's rounds, so they teach the bot nothing."""

import asyncio
import math
import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from random import Random

from cachetools import LRUCache

from rps.errors import Deleted, Refused
from rps.records.kinds import PUZZLE
from rps.records.puzzles import PuzzleRecord
from rps.records.store import Store
from rps.rules.calendar import UTC_CALENDAR, Calendar
from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import STARTS, Puzzle
from rps.rules.seals import Reveal, Seal
from rps.rules.sentences import Plural, say
from rps.rules.throws import THROWS, Decision, Throw
from rps.services.documents import update_document
from rps.services.opponents import Catalog
from rps.services.puzzles.puzzle_board import PuzzleBoard
from rps.services.visit import Visit

_Edit = Callable[[PuzzleRecord, float], Awaitable[tuple[PuzzleRecord, Puzzle]]]
"""From the record and the time, to the record and the new state of the puzzle to show."""

_GONE = say("This game has been deleted.")
_NO_DAILY_TODAY = Plural(
    "Your data was deleted today, so your next daily comes within {count} hour.",
    "Your data was deleted today, so your next daily comes within {count} hours.",
)


class PuzzleService:
    """Runs the daily and the ladder.

    Whatever a method returns is stored by then. Only `daily` and `ladder` create a record.
    """

    def __init__(
        self, store: Store, catalog: Catalog, rng: Random, calendar: Calendar = UTC_CALENDAR
    ) -> None:
        self.calendar = calendar
        self._store = store
        self._catalog = catalog
        self._rng = rng
        self._hinted_at: LRUCache[tuple[str, int], float] = LRUCache(2000)
        """By a puzzle's key and its rounds played."""
        self.clock: Callable[[], float] = lambda: time.time()

    async def daily(self, player: int) -> PuzzleBoard:
        """Opens today's daily, in whatever state, or yesterday's while that can be finished."""

        async def edit(record: PuzzleRecord, now: float) -> tuple[PuzzleRecord, Puzzle]:
            today = self.calendar.day_at(now)
            shown, latest = record.daily_at(now, self.calendar), record.current_daily(today)
            if latest:
                record = record.with_puzzle(latest.at(now, self.calendar))
            if shown:
                return record, shown
            if (until := await self.no_daily_until(player)) is not None:
                raise Refused(_NO_DAILY_TODAY(math.ceil((until - now) / 3600)))
            rule, *later_rules = daily.draw_rules(today, self._rng)
            return record, replace(
                self._new(today, None, rule, now),
                later_rules=tuple(later_rules),
                run=record.run_before(now, self.calendar) + 1,
                run_ends_at=self.calendar.time_on(today + 2),
            )

        return await self._change(player, edit, create=True)

    async def no_daily_until(self, player: int) -> int | None:
        """Midnight, for someone who was forgotten today. They may have had their one go."""
        mark, today = await self._store.deletion_of(player), self.today()
        forgotten_today = mark is not None and self.calendar.day_at(mark.at) == today
        return self.calendar.time_on(today + 1) if forgotten_today else None

    async def ladder(self, player: int) -> PuzzleBoard:
        """Opens the attempt in progress, or a new one. The top rung can be played again."""

        async def edit(record: PuzzleRecord, now: float) -> tuple[PuzzleRecord, Puzzle]:
            if attempt := record.open_attempt:
                return record, attempt
            rung = min(record.rungs_passed, len(RUNGS) - 1)
            rules = RUNGS[rung].rules
            return record, self._new(None, rung, self._rng.choice(rules) if rules else None, now)

        return await self._change(player, edit, create=True)

    async def throw(self, visit: Visit, key: str, seal: str, throw: Throw) -> PuzzleBoard:
        """Plays the round whose seal begins with `seal`. If that is over, it only redraws."""
        stale = missed = False

        async def edit(record: PuzzleRecord, now: float) -> tuple[PuzzleRecord, Puzzle]:
            nonlocal stale, missed
            puzzle = _find(record, key).at(now, self.calendar)
            pending = puzzle.pending
            if pending is None or not pending.is_named_by(seal):
                double_tap = visit.message == record.last_board and any(
                    reveal.seal.is_named_by(seal) for reveal in record.reveals
                )
                stale, missed = True, not double_tap
                return record, puzzle
            visit.deadline.check()
            stale = missed = False
            reveal = Reveal(len(puzzle.player) + 1, throw, pending)
            # Not `now`: this is compared with the times of ordinary seals, even in the demo.
            record = record.with_reveal(key, reveal, time.time(), visit.message)
            return record, puzzle.play(throw, pending.throw)

        return replace(await self._change(visit.player, edit), stale=stale, missed=missed)

    async def hint(self, player: int, key: str, number: int, pause_s: float = 0) -> PuzzleBoard:
        """Takes the board's `next_hint`, so asking twice, or about an ended rule, costs nothing.

        Within `pause_s` of the hint before, with no throw between, it takes none.
        """
        taken = False

        async def edit(record: PuzzleRecord, now: float) -> tuple[PuzzleRecord, Puzzle]:
            nonlocal taken
            puzzle = _find(record, key).at(now, self.calendar)
            last_at = self._hinted_at.get((key, len(puzzle.player)))
            too_soon = last_at is not None and abs(now - last_at) < pause_s
            taken = number == puzzle.next_hint and not too_soon
            return record, replace(puzzle, hints_taken=puzzle.hints_taken + 1) if taken else puzzle

        board = await self._change(player, edit)
        if taken:
            self._hinted_at[key, len(board.history)] = self.clock()
        return board

    async def give_up(self, player: int, key: str) -> PuzzleBoard:
        async def edit(record: PuzzleRecord, now: float) -> tuple[PuzzleRecord, Puzzle]:
            puzzle = _find(record, key)
            if puzzle.rung is None:
                raise Refused(say("The daily waits for you. Only a rung can be given up."))
            return record, puzzle if puzzle.over else replace(puzzle.ended(), gave_up=True)

        return await self._change(player, edit)

    async def board(self, player: int, key: str) -> PuzzleBoard:
        async def edit(record: PuzzleRecord, now: float) -> tuple[PuzzleRecord, Puzzle]:
            return record, _find(record, key).at(now, self.calendar)

        return await self._change(player, edit)

    def today(self) -> int:
        return self.calendar.day_at(self.clock())

    def days_in_a_row(self, record: PuzzleRecord) -> int:
        """The run that the player has, or can still add to today."""
        return max(record.run_until(self.today()), record.run_before(self.clock(), self.calendar))

    async def record(self, player: int) -> PuzzleRecord | None:
        stored = await self._store.load_document(PUZZLE, player)
        return stored.value if stored else None

    async def _change(self, player: int, edit: _Edit, *, create: bool = False) -> PuzzleBoard:
        """Stores the edit with the puzzle's next seal, and returns the board to show.

        The edit runs again if another writer came first, but never after a deletion.
        """
        board: PuzzleBoard

        async def edit_and_seal(stored: PuzzleRecord | None) -> PuzzleRecord | None:
            nonlocal board, create
            if stored is None and not create:
                raise Deleted(_GONE)
            create, now = create and stored is None, self.clock()
            before = stored or PuzzleRecord(since=now)
            record, puzzle = await edit(before, now)
            if not puzzle.over and puzzle.pending is None:
                puzzle = await sealed(puzzle, self._catalog, self._rng, now)
            record = record.with_puzzle(puzzle)
            board = PuzzleBoard.of(player, record, puzzle, now, self.calendar)
            if puzzle.finished and (earlier := before.find(puzzle.key)) and not earlier.over:
                board = replace(board, just_finished=True)
            return stored if record is before else replace(record, saves=record.saves + 1)

        await update_document(self._store, PUZZLE, player, edit_and_seal)
        return board

    def _new(self, day: int | None, rung: int | None, rule: str | None, now: float) -> Puzzle:
        start = self._rng.randrange(STARTS)
        return Puzzle(secrets.token_hex(6), day, rung, rule, start, opened_at=now)


async def sealed(puzzle: Puzzle, catalog: Catalog, rng: Random, now: float) -> Puzzle:
    """The puzzle with the bot's next throw."""
    if puzzle.learner:
        decision = await asyncio.to_thread(_ask_learner, catalog, puzzle.learner.spec, puzzle, rng)
    else:
        throw = puzzle.scripted_throw() or rng.choice(THROWS)
        decision = Decision(throw, reason=say("I follow a secret rule."))
    return replace(puzzle, pending=Seal.of(decision, "puzzle", now, shown=True))


def _ask_learner(catalog: Catalog, spec: str, puzzle: Puzzle, rng: Random) -> Decision:
    """Teaches a new learner the attempt so far, and asks it. That is short, so none is kept."""
    learner = catalog.create(spec)
    for played in puzzle.history.for_bot():
        learner.learn(played)
    return learner.choose(rng)


def _find(record: PuzzleRecord, key: str) -> Puzzle:
    if puzzle := record.find(key):
        return puzzle
    raise Deleted(_GONE)
