"""One puzzle: a short game against a hidden rule, as the daily or as an attempt at a rung."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto

from rps.rules.calendar import UTC_CALENDAR, Calendar
from rps.rules.history import History
from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS, STREAK_TO_PASS, LearningOpponent
from rps.rules.puzzles.scripts import script_of
from rps.rules.seals import Seal
from rps.rules.sentences import Sentence
from rps.rules.tallies import Tally
from rps.rules.throws import Outcome, Throw

STARTS = 60
"""Every loop's length divides it, so each place in a loop is as likely a start."""


class Verdict(Enum):
    """What has settled an attempt at a rung."""

    PASS_MARK = auto()
    STREAK = auto()
    BOT_FIRST = auto()
    OUT_OF_REACH = auto()


@dataclass(frozen=True, slots=True)
class Puzzle:
    """`rule`, `start` and `pending` are secret, even from a repr."""

    key: str
    """Random. Buttons name the puzzle by it."""
    day: int | None
    """None on the ladder."""
    rung: int | None
    """Counted from 0. None for a daily."""
    rule: str | None = field(repr=False)
    """A script's code. None against a learner."""
    start: int = field(repr=False)
    """Where in its rule the bot begins. It differs by player, so copying a friend may fail."""
    run: int = 0
    """For a daily, the days in a row that were played, up to this one."""
    player: str = ""
    bot: str = ""
    hints_taken: int = 0
    over: bool = False
    pending: Seal | None = field(default=None, repr=False)
    had_streak: bool = False
    """It passed by wins in a row. Stored, since those did not pass an attempt in format 2."""
    opened_at: float = 0.0
    run_ends_at: float | None = None
    """For a daily, when the next day ends in the zone in which it was opened. None in format 2."""

    @property
    def history(self) -> History:
        rounds = len(self.player)
        return History(self.player, self.bot, (("puzzle", rounds),) if rounds else ())

    @property
    def score(self) -> Tally:
        outcomes = list(self.history.outcomes(len(self.player)))
        return Tally(*map(outcomes.count, (Outcome.WIN, Outcome.LOSS, Outcome.DRAW)))

    @property
    def length(self) -> int:
        """The most rounds that it can have."""
        return daily.ROUNDS if self.rung is None else RUNGS[self.rung].rounds

    @property
    def learner(self) -> LearningOpponent | None:
        return None if self.rung is None else RUNGS[self.rung].learner

    @property
    def points(self) -> int:
        return max(0, self.score.wins - daily.HINT_COST * self.hints_taken)

    @property
    def verdict(self) -> Verdict | None:
        """None for a daily, and for an attempt that is open or was given up."""
        if self.rung is None:
            return None
        score, mark = self.score, RUNGS[self.rung].pass_mark
        if score.wins >= mark:
            return Verdict.PASS_MARK
        if self.had_streak:
            return Verdict.STREAK
        if self.learner and score.losses >= mark:
            return Verdict.BOT_FIRST
        return Verdict.OUT_OF_REACH if score.wins + self.length - len(self.player) < mark else None

    @property
    def passed(self) -> bool:
        return self.verdict in (Verdict.PASS_MARK, Verdict.STREAK)

    @property
    def finished(self) -> bool:
        """It is over, and is not a daily whose time ran out."""
        return self.over and (self.day is None or len(self.player) == self.length)

    def hints(self) -> list[Sentence]:
        """All of them, taken or not."""
        return [self.learner.hint] if self.learner else script_of(self.rule or "").hints()

    def explain(self) -> list[Sentence]:
        if self.learner:
            return [self.learner.explanation]
        return script_of(self.rule or "").explain()

    def scripted_throw(self) -> Throw | None:
        """None if the rule leaves it to chance."""
        past = list(self.history.for_bot())
        return script_of(self.rule or "").throw(self.start + len(past), past)

    def play(self, throw: Throw, bot: Throw) -> "Puzzle":
        played = replace(self, player=self.player + throw.letter, bot=self.bot + bot.letter)
        if self.rung is not None and not self.learner:
            latest = list(played.history.outcomes(STREAK_TO_PASS))
            played = replace(played, had_streak=latest.count(Outcome.WIN) == STREAK_TO_PASS)
        over = played.verdict is not None or len(played.player) == self.length
        return replace(played, pending=None, over=over)

    def ended(self) -> "Puzzle":
        return replace(self, over=True, pending=None)

    def at(self, now: float, calendar: Calendar) -> "Puzzle":
        """A daily ends by itself at midnight, or a little later if it has had a throw."""
        if self.day is None or self.over:
            return self
        closes_at = calendar.time_on(self.day + 1) + (daily.GRACE_S if self.player else 0)
        return self.ended() if now >= closes_at else self

    def keeps_run_until(self, calendar: Calendar) -> float:
        """The end of the day after this daily, in the zone that it had or in today's if later.

        So a change of the host's zone breaks no run that was kept by the clocks of either.
        """
        if self.run_ends_at is None:
            return UTC_CALENDAR.time_on((self.day or 0) + 2)
        return max(self.run_ends_at, calendar.time_on(calendar.day_at(self.opened_at) + 2))

    def validate(self) -> None:
        self.history.validate()
        if (self.day is None) == (self.rung is None) or not 0 <= (self.rung or 0) < len(RUNGS):
            raise ValueError("it has a puzzle that is neither a daily nor on a rung")
        if not 0 <= self.hints_taken <= len(self.hints()):
            raise ValueError("it has a puzzle with a wrong count of hints")
