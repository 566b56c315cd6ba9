"""What a player may see of a puzzle."""

from dataclasses import dataclass

from rps.records.puzzles import PuzzleRecord
from rps.rules.calendar import Calendar
from rps.rules.history import History
from rps.rules.puzzles.ladder import RUNGS, Rung
from rps.rules.puzzles.puzzle import Puzzle, Verdict
from rps.rules.seals import Reveal
from rps.rules.sentences import Sentence
from rps.rules.tallies import Tally


@dataclass(frozen=True, slots=True)
class PuzzleBoard:
    """It holds no pending throw, and no rule that is in force or still to come."""

    player: int
    key: str
    day: int | None
    rung: Rung | None
    history: History
    length: int
    score: Tally
    points: int
    run: int
    passed: bool
    verdict: Verdict | None
    rungs_passed: int
    hints: list[Sentence]
    """Those that were taken about the latest rule."""
    hints_taken: int
    """About any rule."""
    next_hint: int | None
    next_seal: str | None
    """None once it is over."""
    over: bool
    ended_rules: list[list[Sentence]]
    """Once it is over, all that were met."""
    rule_changes: bool
    """False for a rung, and for a daily that an earlier release opened."""
    changes: list[int]
    wins_to_change: int | None
    last: Reveal | None
    """The last round, unless another puzzle has been played since."""
    midnight: int | None
    """When a daily's day ends, in seconds since 1970."""
    past_midnight: bool
    """It is a daily, and there is a newer one."""
    is_first_daily: bool
    just_finished: bool = False
    """The call that returned this board finished the puzzle. That is so for one call only."""
    stale: bool = False
    """The tap was for a round that is over, so this only redraws."""
    missed: bool = False
    """The tap was stale and no double tap, so the player is told that it did not count."""

    @staticmethod
    def of(
        player: int, record: PuzzleRecord, puzzle: Puzzle, now: float, calendar: Calendar
    ) -> "PuzzleBoard":
        midnight = None if puzzle.day is None else calendar.time_on(puzzle.day + 1)
        return PuzzleBoard(
            player=player,
            key=puzzle.key,
            day=puzzle.day,
            rung=None if puzzle.rung is None else RUNGS[puzzle.rung],
            history=puzzle.history,
            length=puzzle.length,
            score=puzzle.score,
            points=puzzle.points,
            run=puzzle.run,
            passed=puzzle.passed,
            verdict=puzzle.verdict,
            rungs_passed=record.rungs_passed,
            hints=puzzle.hints()[: puzzle.hints_taken - puzzle.earlier_hints],
            hints_taken=puzzle.hints_taken,
            next_hint=puzzle.next_hint,
            next_seal=puzzle.pending.digest if puzzle.pending else None,
            over=puzzle.over,
            ended_rules=puzzle.explain() if puzzle.over else puzzle.explain()[:-1],
            rule_changes=bool(puzzle.later_rules),
            changes=puzzle.changes,
            wins_to_change=puzzle.wins_to_change,
            last=record.reveals[-1] if record.last_key == puzzle.key else None,
            midnight=midnight,
            past_midnight=midnight is not None and now >= midnight,
            is_first_daily=midnight is not None and all(d == puzzle.day for d, _ in record.points),
        )

    @property
    def next_round(self) -> int:
        return len(self.history) + 1
