"""What is kept of puzzles: one document for each player."""

from collections import Counter
from dataclasses import asdict, dataclass, replace
from functools import reduce
from typing import Any

from rps.records.player import export_reveal
from rps.rules.calendar import Calendar, date_of
from rps.rules.puzzles.daily import MOST_DAYS_AHEAD
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import Puzzle
from rps.rules.scores import BEST_DAYS, LADDER, Score, day_board, monday_of, week_board
from rps.rules.seals import Reveal

PUZZLES_KEPT = 50
# Boards need two weeks, and the next daily needs the last. The spares are for a wrong clock.
_WEEKS_KEPT = 3
_DAILIES_KEPT = 3
_REVEALS_KEPT = 5


@dataclass(frozen=True, slots=True)
class DailyTotals:
    """What a player has achieved in some of their dailies."""

    finished: int = 0
    best_points: int = 0
    best_run: int = 0

    def add(self, puzzle: Puzzle) -> "DailyTotals":
        """A rung adds nothing, and neither does a daily with no throw."""
        if puzzle.day is None or not puzzle.player:
            return self
        return DailyTotals(
            self.finished + puzzle.finished,
            max(self.best_points, puzzle.points),
            max(self.best_run, puzzle.run),
        )


@dataclass(frozen=True, slots=True)
class PuzzleRecord:
    """All of one player's puzzles, so that a round and what it earns are one write."""

    since: float
    saves: int = 0
    puzzles: tuple[Puzzle, ...] = ()
    """In the order in which they were opened."""
    points: tuple[tuple[int, int], ...] = ()
    """Each day played with its points, in order, for the latest weeks played."""
    run: int = 0
    """Days in a row, up to the latest one played."""
    rungs_passed: int = 0
    attempts: int = 0
    """An attempt counts when it ends."""
    attempts_at_last_pass: int = 0
    reveals: tuple[Reveal, ...] = ()
    """The latest rounds of the puzzle that was played last."""
    last_key: str = ""
    last_at: float = 0.0
    last_board: int | None = None
    """The puzzle, the time and the message of the last round."""
    dropped_dailies: DailyTotals = DailyTotals()
    """The totals of those that are no longer in `puzzles`."""
    first_event: str | None = None
    """Left over from format 3: the interaction that opened their first puzzle."""

    @property
    def daily_totals(self) -> DailyTotals:
        totals = reduce(DailyTotals.add, self.puzzles, self.dropped_dailies)
        # Format 2 kept no totals, but its points and its run can outlast their puzzles.
        best_points = max([totals.best_points, *(points for _, points in self.points)])
        return DailyTotals(totals.finished, best_points, max(totals.best_run, self.run))

    @property
    def dailies(self) -> list[Puzzle]:
        return [puzzle for puzzle in self.puzzles if puzzle.day is not None]

    @property
    def latest_daily(self) -> Puzzle | None:
        return next(reversed(self.dailies), None)

    @property
    def open_attempt(self) -> Puzzle | None:
        return next((p for p in self.puzzles if p.rung is not None and not p.over), None)

    def find(self, key: str) -> Puzzle | None:
        return next((puzzle for puzzle in self.puzzles if puzzle.key == key), None)

    def current_daily(self, today: int) -> Puzzle | None:
        """The one that was opened last, leaving out any that a wrong clock dated far ahead."""
        real = [p for p in self.dailies if (p.day or 0) <= today + MOST_DAYS_AHEAD]
        return real[-1] if real else None

    def daily_at(self, now: float, calendar: Calendar) -> Puzzle | None:
        """The daily that `/rps daily` shows at that time. None if it would open a new one."""
        today = calendar.day_at(now)
        if latest := self.current_daily(today):
            latest = latest.at(now, calendar)
            # The host's zone may have moved west, or another process's clock may be ahead.
            if (latest.day or 0) >= today or not latest.over:
                return latest
        # The clock may have been on this day before.
        return next((puzzle for puzzle in self.dailies if puzzle.day == today), None)

    def run_until(self, today: int) -> int:
        """Their days in a row, or 0 once a whole day has passed without a round."""
        return max(map(self._run_ending_on, range(today - 1, today + MOST_DAYS_AHEAD + 1)))

    def run_before(self, now: float, calendar: Calendar) -> int:
        """The run of days that playing today adds to, also across a change of the host's zone."""
        today = calendar.day_at(now)
        earlier = [p for p in self.dailies if p.player and (p.day or 0) < today]
        kept = [puzzle.run for puzzle in earlier if now < puzzle.keeps_run_until(calendar)]
        return max([*kept, self._run_ending_on(today - 1)])

    def with_puzzle(self, puzzle: Puzzle) -> "PuzzleRecord":
        """Adds it, or replaces its earlier state, and counts what it has earned."""
        before = self.find(puzzle.key)
        if puzzle == before:
            return self
        if before is None:
            return replace(self, puzzles=(*self.puzzles, puzzle))._trimmed()
        record = replace(self, puzzles=tuple(puzzle if p is before else p for p in self.puzzles))
        if puzzle.day is not None and puzzle.player:
            return record._with_points(puzzle.day, puzzle.points, puzzle.run)
        if puzzle.rung is not None and puzzle.over and not before.over:
            attempts = self.attempts + 1
            record = replace(record, attempts=attempts)
            if puzzle.passed and puzzle.rung == self.rungs_passed:
                return replace(record, rungs_passed=puzzle.rung + 1, attempts_at_last_pass=attempts)
        return record

    def with_reveal(
        self, key: str, reveal: Reveal, now: float, board: int | None
    ) -> "PuzzleRecord":
        reveals = (*(self.reveals if key == self.last_key else ()), reveal)[-_REVEALS_KEPT:]
        return replace(self, reveals=reveals, last_key=key, last_at=now, last_board=board)

    def without_seals(self) -> "PuzzleRecord":
        return replace(self, puzzles=tuple(replace(p, pending=None) for p in self.puzzles))

    def continues(self, earlier: "PuzzleRecord") -> bool:
        def carried_on(old: Puzzle) -> bool:
            if (new := self.find(old.key)) is None:
                return len(self.puzzles) == PUZZLES_KEPT
            return new.player.startswith(old.player) and new.bot.startswith(old.bot)

        ahead = self.since == earlier.since and self.saves > earlier.saves
        return ahead and all(map(carried_on, earlier.puzzles))

    def validate(self) -> None:
        for puzzle in self.puzzles:
            puzzle.validate()
        if not 0 <= self.rungs_passed <= len(RUNGS):
            raise ValueError("it has passed a rung that does not exist")

    def _run_ending_on(self, day: int) -> int:
        if day not in dict(self.points):
            return 0
        counted = [puzzle.run for puzzle in self.dailies if puzzle.day == day]
        if day == self.points[-1][0]:
            counted.append(self.run)
        # A day that was played early, under a wrong clock, was counted without those before it.
        return max([*counted, self._run_ending_on(day - 1) + 1])

    def _with_points(self, day: int, points: int, run: int) -> "PuzzleRecord":
        by_day = sorted((dict(self.points) | {day: points}).items())
        weeks = sorted({monday_of(played) for played, _ in by_day if played <= day})[-_WEEKS_KEPT:]
        kept = tuple(row for row in by_day if row[0] >= weeks[0])
        return replace(self, points=kept, run=run if day == kept[-1][0] else self.run)

    def _trimmed(self) -> "PuzzleRecord":
        if len(self.puzzles) <= PUZZLES_KEPT:
            return self
        # Without the latest daily, a long day on the ladder would earn a second go at it.
        needed = *self.dailies[-_DAILIES_KEPT:], self.open_attempt
        oldest = min(self.puzzles, key=lambda puzzle: puzzle in needed)
        kept = tuple(puzzle for puzzle in self.puzzles if puzzle is not oldest)
        return replace(self, puzzles=kept, dropped_dailies=self.dropped_dailies.add(oldest))


def puzzle_scores(player: int, record: PuzzleRecord) -> list[Score]:
    """An unfinished daily counts as it stands."""
    rows = [Score(day_board(day), player, points) for day, points in record.points]
    days = Counter[str]()
    for day, points in sorted(record.points, key=lambda row: -row[1]):
        days[week := week_board(day)] += 1
        rows.append(Score(week, player, points if days[week] <= BEST_DAYS else 0, 1))
    if record.rungs_passed:
        rows.append(Score(LADDER, player, record.rungs_passed, record.attempts_at_last_pass))
    return rows


def export_puzzles(player: int, records: list[PuzzleRecord]) -> list[dict[str, Any]]:
    """Never a rule, since a puzzle may still be open."""
    return [
        {
            "kind": "ladder" if puzzle.day is None else "daily",
            "rounds": [{"player": yours, "bot": mine} for yours, mine, _ in puzzle.history],
        }
        for record in records
        for puzzle in record.puzzles
    ]


def export_progress(record: PuzzleRecord) -> dict[str, Any]:
    return {
        "daily_points": {date_of(day).isoformat(): points for day, points in record.points},
        "days_in_a_row": record.run,
        "daily_totals": asdict(record.daily_totals),
        "first_interaction": record.first_event,
        "rungs_passed": record.rungs_passed,
        "attempts": record.attempts,
        "attempts_at_last_pass": record.attempts_at_last_pass,
        "days": [None if p.day is None else date_of(p.day).isoformat() for p in record.puzzles],
        "rungs": [None if p.rung is None else p.rung + 1 for p in record.puzzles],
        "hints_taken": [puzzle.hints_taken for puzzle in record.puzzles],
        "opened_at": [puzzle.opened_at or None for puzzle in record.puzzles],
        "opened_seals": [export_reveal(reveal) for reveal in record.reveals],
        "first_opened_at": record.since,
        "last_played_at": record.last_at,
        "last_board": record.last_board and str(record.last_board),
    }
