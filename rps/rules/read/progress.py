"""How a player's latest rounds differ from those before, beyond chance."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from rps.rules.habits import Habits
from rps.rules.history import History
from rps.rules.read.patterns import Pattern
from rps.rules.read.tells import evidence_for, find_tells, habits_in, recount

LATEST = 100
"""How many rounds are set beside those before, once there are as many of those."""
PROGRESS_FROM = 2 * LATEST

# For each tell, in the first comparison; the nth gets an nth. The tests overlap, and luck helps
# to pick the tells, so `benchmarks.progress` measures what they come to together.
_WEAKER_LEVEL, _GROWN_LEVEL = 0.003, 0.001
_STILL_SHOWN_LEVEL = 0.01

_Span = tuple[Habits, str]
"""The counts of some rounds, and the player's throws in them if those are at hand."""


@dataclass(frozen=True, slots=True)
class Change:
    """One habit, counted in earlier rounds and in the latest."""

    before: Pattern
    latest: Pattern
    earlier: tuple[int, int]
    """The first and the last round that `before` was counted in, from 1."""

    @property
    def grew(self) -> bool:
        return _excess(self.latest) > _excess(self.before)

    @property
    def dropped(self) -> bool:
        """Whether most of it has gone, and luck would explain what is left."""
        could_be_luck = evidence_for(self.latest) < -math.log(_STILL_SHOWN_LEVEL)
        return could_be_luck and _excess(self.latest) < _excess(self.before) / 2


@dataclass(frozen=True, slots=True)
class Findings:
    rounds: History
    """Those that the tells were counted in."""
    tells: tuple[Pattern, ...]
    habit: Pattern | None
    changes: tuple[Change, ...]


def find_habits(stretch: History, lifetime: Habits) -> Findings:
    """The habits that a player has now, and how they have changed.

    After a change the older rounds no longer describe the player, so the tells then come from the
    latest rounds alone, and one that has grown goes first.
    """
    if len(stretch) >= PROGRESS_FROM:
        latest = stretch.cut(-LATEST)
        now = habits_in(latest), latest.player
        tells, _ = find_tells(*now)
        for nth, (rounds, before) in enumerate(_earlier_rounds(stretch, lifetime), 1):
            old_tells, _ = find_tells(*before)
            fell = _weaker(old_tells, now, _WEAKER_LEVEL / nth)
            rose = _weaker(tells, before, _GROWN_LEVEL / nth)
            weaker = [Change(old, new, rounds) for old, new in fell]
            grown = [Change(old, new, rounds) for new, old in rose]
            if weaker or grown:
                told = tuple(dict.fromkeys([*(change.latest for change in grown), *tells]))
                return Findings(latest, told, told[0] if told else None, (*grown[:1], *weaker))
    tells, habit = find_tells(habits_in(stretch), stretch.player)
    return Findings(stretch, tuple(tells), habit, ())


def _earlier_rounds(stretch: History, lifetime: Habits) -> Iterator[tuple[tuple[int, int], _Span]]:
    """Each span to compare the latest rounds with, nearest first, after its rounds' numbers.

    A change that came well before the latest rounds is blurred by the rounds since. So the spans
    end ever earlier, and also reach back past the stretch, where only counts are at hand.
    """
    ends = range(len(stretch) - LATEST, -1, -LATEST)
    older = sum(lifetime.throws.values()) - len(stretch)
    for end in ends:
        if end >= LATEST:
            yield (older + 1, older + end), (habits_in(stretch.cut(0, end)), stretch.player[:end])
    if older > 0:
        for end in ends:
            # Two rounds always stay, to end the counted runs that begin before the stretch.
            since = _without(habits_in(stretch), habits_in(stretch.cut(0, max(2, end))))
            yield (1, older + max(2, end)), (_without(lifetime, since), "")


def _without(habits: Habits, part: Habits) -> Habits:
    return Habits(
        Counter(habits.throws) - Counter(part.throws),
        Counter(habits.transitions) - Counter(part.transitions),
        Counter(habits.sequences) - Counter(part.sequences),
        0,
    )


def _weaker(tells: list[Pattern], span: _Span, level: float) -> Iterator[tuple[Pattern, Pattern]]:
    """Each tell that is plainly weaker in another span, with its counts there."""
    for tell in tells:
        other = recount(tell, *span)
        if _chance_of_gap(tell, other) <= level:
            yield tell, other


def _chance_of_gap(strong: Pattern, weak: Pattern) -> float:
    """Fisher's exact test: the chance that one steady habit falls at least so unevenly."""
    chances, kept = strong.chances + weak.chances, _kept(strong) + _kept(weak)
    fewer = min(strong.chances, weak.chances)  # summing over the shorter side keeps numbers small
    as_uneven = range(_kept(weak) + 1) if fewer == weak.chances else range(_kept(strong), fewer + 1)
    ways = sum(math.comb(kept, n) * math.comb(chances - kept, fewer - n) for n in as_uneven)
    return ways / math.comb(chances, fewer)


def _excess(habit: Pattern) -> float:
    """How much more of the time the player kept to the habit than dice would."""
    return _kept(habit) / habit.chances - (2 / 3 if habit.avoided else 1 / 3)


def _kept(habit: Pattern) -> int:
    """How often the player kept to the habit."""
    return habit.chances - habit.hits if habit.avoided else habit.hits
