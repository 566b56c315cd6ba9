"""The daily puzzle's figures, and how an attempt draws its rules. Days are a `Calendar`'s."""

from itertools import pairwise, starmap
from random import Random

from rps.rules.puzzles.scripts import codes, script_of
from rps.rules.scores import monday_of
from rps.rules.sentences import Sentence, say
from rps.rules.throws import THROWS, Round

ROUNDS = 30
RULES_DRAWN = 3
WINS_PER_RULE = 10
"""A count of wins and not a run of them, so that losing on purpose gains nothing."""
HINTS_PER_RULE = 2
HINT_COST = 2
GRACE_S = 3600
"""How long after its day a daily that has had a throw can still be finished."""
MOST_DAYS_AHEAD = 2
"""No two time zones are further apart, so a stored day beyond that came from a wrong clock."""
_FIRST_DAY = 20_089  # 1 January 2025

# Each kind is in grades, from the gentlest. The kinds are in the order in which recorded people
# found such rules.
_SHORT_LOOPS = codes("loop", "RP, PS, SR"), codes("loop", "RPS, RSP, RRP, RRS, PPR, PPS, SSR, SSP")
_LONG_LOOPS = (
    codes("loop", "RRPP, PPSS, SSRR, RRPPSS, RRSSPP, RRRPPP, PPPSSS, SSSRRR"),
    codes("loop", "RPRS, PRPS, SRSP, RRPS, RRSP, PPRS, PPSR, SSRP, SSPR"),
    codes("loop", "RRPPS, PPSSR, SSRRP, RRSSP, SSPPR, PPRRS"),
)
_ANSWERS = codes("answer 1", "RPS, PSR"), codes("answer 1", "PPS, RSS, RPR, PSS, PPR, RSR")
_REACTIONS = (
    codes("react", "0 1 0, 0 1 1, 0 1 2, 0 2 0, 0 2 2"),
    codes("react", "1 1 0, 1 1 2, 1 2 0, 1 2 1, 1 2 2, 2 1 1, 2 1 2, 2 2 0, 2 2 1"),
)
_TWO_HABITS = (codes("alternate", "R copy, P copy, S copy, R beat, P beat, S beat"),)
_LATE_ANSWERS = codes("answer 2", "RPS, PSR"), codes("answer 2", "PPS, RSS, RPR, PSS, PPR, RSR")

# A day needs variety: with too little, watching one attempt would help with the next.
GRADES_BY_WEEKDAY = (
    _SHORT_LOOPS,
    _SHORT_LOOPS + _LONG_LOOPS,
    _LONG_LOOPS + _ANSWERS,
    _LONG_LOOPS + _ANSWERS + _REACTIONS,
    _LONG_LOOPS + _REACTIONS + _TWO_HABITS,
    _REACTIONS + _LATE_ANSWERS,
    _TWO_HABITS + _LATE_ANSWERS,
)
_KINDS_BY_WEEKDAY = (
    say("A gentle day: short loops."),
    say("An easy day: short and long loops."),
    say("A middling day: long loops, and answers to your last throw."),
    say("A lively day: long loops, answers to your last throw, and reactions to who won."),
    say("A tricky day: long loops, reactions to who won, and two habits that take turns."),
    say("A tough day: reactions to who won, and answers to your throw of two rounds ago."),
    say("A hard day: two habits that take turns, and answers to your throw of two rounds ago."),
)


def kind_of_day(day: int) -> Sentence:
    """Names the kinds of rule that may come, which is all that a day's players share."""
    return _KINDS_BY_WEEKDAY[day - monday_of(day)]


def number_of(day: int) -> int:
    """What players call it."""
    return day - _FIRST_DAY + 1


def draw_rules(day: int, rng: Random) -> list[str]:
    """The codes of one attempt's rules, from the gentlest. None plays like the one before it."""
    grades = GRADES_BY_WEEKDAY[day - monday_of(day)]
    grade_of = {rule: grade for grade, rules in enumerate(grades) for rule in rules}
    while True:
        drawn = sorted(rng.sample(list(grade_of), RULES_DRAWN), key=grade_of.__getitem__)
        if not any(starmap(_play_alike, pairwise(drawn))):
            return drawn


def _play_alike(old: str, new: str) -> bool:
    """Whether what beats the `old` rule would also beat the `new` one about half of the time.

    It is judged in a run of wins, where rules that differ only after a loss or a draw are the same.
    """
    first, second, agreements = script_of(old), script_of(new), []
    for opening in THROWS:
        past: list[Round] = []
        for tick in range(ROUNDS):
            throw = first.throw(tick, past) or opening
            if (other := second.throw(tick, past)) is not None:
                agreements.append(other is throw)
            past.append(Round(throw, throw.counter))
    return sum(agreements) >= 0.45 * len(agreements)
