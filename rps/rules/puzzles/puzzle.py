"""One puzzle: a short game against hidden rules, as the daily or as an attempt at a rung."""

from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import takewhile

from rps.rules.calendar import UTC_CALENDAR, Calendar
from rps.rules.history import History
from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS, STREAK_TO_PASS, LearningOpponent
from rps.rules.puzzles.scripts import Loop, script_of
from rps.rules.seals import Seal
from rps.rules.sentences import Plural, Sentence
from rps.rules.tallies import Tally
from rps.rules.throws import Outcome, Throw

STARTS = 60
"""Every loop's length divides it, so each place in a loop is as likely a start."""
_LOOP_OF = Plural("This rule is a loop of {count} throw.", "This rule is a loop of {count} throws.")


class Verdict(Enum):
    """What has settled an attempt at a rung."""

    PASS_MARK = auto()
    STREAK = auto()
    BOT_FIRST = auto()
    OUT_OF_REACH = auto()


@dataclass(frozen=True, slots=True)
class Puzzle:
    """The rules, `start` and `pending` are secret, even from a repr."""

    key: str
    """Random. Buttons name the puzzle by it."""
    day: int | None
    """None on the ladder."""
    rung: int | None
    """Counted from 0. None for a daily."""
    rule: str | None = field(repr=False)
    """The code of its first script. None against a learner."""
    start: int = field(repr=False)
    """Where in a loop, or with which of two habits, the bot begins."""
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
    later_rules: tuple[str, ...] = field(default=(), repr=False)
    """Those that follow `rule` as the player wins. A rung has none, nor a daily before format 4."""
    earlier_hints: int = 0
    """How many of `hints_taken` were about rules that have ended."""
    gave_up: bool = False
    """Never set before format 4."""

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
    def changes(self) -> list[int]:
        """The rounds after which the rule changed. A win in the last round changes nothing."""
        outcomes = enumerate(self.history.outcomes(len(self.player)), 1)
        wins = [number for number, won in outcomes if won is Outcome.WIN and number < self.length]
        return wins[daily.WINS_PER_RULE - 1 :: daily.WINS_PER_RULE][: len(self.later_rules)]

    @property
    def rules_met(self) -> tuple[str, ...]:
        """The last of them is in force."""
        return (self.rule or "", *self.later_rules[: len(self.changes)])

    @property
    def wins_to_change(self) -> int | None:
        """None if no rule is left to come, or too few rounds are left to meet it."""
        changed = len(self.changes)
        needed = daily.WINS_PER_RULE * (changed + 1) - self.score.wins
        in_reach = 0 < needed < self.length - len(self.player)
        return needed if in_reach and changed < len(self.later_rules) else None

    @property
    def next_hint(self) -> int | None:
        """Its number, from 1 on through all the rules. None if this rule has no more."""
        taken = self.hints_taken - self.earlier_hints
        if self.over or taken == len(self.hints()):
            return None
        return daily.HINTS_PER_RULE * len(self.changes) + taken + 1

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
        left = self.length - len(self.player)
        if self.gave_up or score.wins + left >= mark:
            return None
        # Before format 4, an attempt ended here even if wins in a row could still have passed it.
        can_go_on = not (self.over or self.learner) and self._streak + left >= STREAK_TO_PASS
        return None if can_go_on else Verdict.OUT_OF_REACH

    @property
    def _streak(self) -> int:
        """The latest wins in a row."""
        outcomes = reversed(list(self.history.outcomes(STREAK_TO_PASS)))
        return len(list(takewhile(lambda outcome: outcome is Outcome.WIN, outcomes)))

    @property
    def passed(self) -> bool:
        return self.verdict in (Verdict.PASS_MARK, Verdict.STREAK)

    @property
    def finished(self) -> bool:
        """It is over, and is not a daily whose time ran out."""
        return self.over and (self.day is None or len(self.player) == self.length)

    def hints(self) -> list[Sentence]:
        """All those of the rule in force, taken or not."""
        if self.learner:
            return [self.learner.hint]
        script = script_of(self.rules_met[-1])
        if self.later_rules and isinstance(script, Loop):
            # The day may have told that it is a loop, and looking back would meet the last rule.
            return [_LOOP_OF(len(script.throws)), *script.explain()]
        return script.hints()

    def explain(self) -> list[list[Sentence]]:
        """Each rule that was met."""
        if self.learner:
            return [[self.learner.explanation]]
        return [script_of(rule).explain() for rule in self.rules_met]

    def scripted_throw(self) -> Throw | None:
        """None if the rule leaves it to chance. A new rule looks back on the old one's rounds."""
        past = list(self.history.for_bot())
        return script_of(self.rules_met[-1]).throw(self.start + len(past), past)

    def play(self, throw: Throw, bot: Throw) -> "Puzzle":
        played = replace(self, player=self.player + throw.letter, bot=self.bot + bot.letter)
        if self.rung is not None and not self.learner:
            played = replace(played, had_streak=played._streak == STREAK_TO_PASS)
        if len(played.player) in played.changes:
            played = replace(played, earlier_hints=self.hints_taken)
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
        for rule in () if self.learner else (self.rule or "", *self.later_rules):
            script_of(rule)
        most = self.earlier_hints + (1 if self.learner else daily.HINTS_PER_RULE)
        if not 0 <= self.earlier_hints <= self.hints_taken <= most:
            raise ValueError("it has a puzzle with a wrong count of hints")
