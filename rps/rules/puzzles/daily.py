"""The daily puzzle's figures, and which rule a day has. Days are those of a `Calendar`."""

import hmac

from rps.rules.puzzles.scripts import codes
from rps.rules.scores import monday_of
from rps.rules.sentences import Sentence, say

ROUNDS = 30
HINT_COST = 2
GRACE_S = 3600
"""How long after its day a daily that has had a throw can still be finished."""
MOST_DAYS_AHEAD = 2
"""No two time zones are further apart, so a stored day beyond that came from a wrong clock."""
_FIRST_DAY = 20_089  # 1 January 2025

# From Monday on, in the order in which recorded people found such rules: loops, then answers to
# their last throw, then what depends on who won, then two things at once. No rule is in two days,
# so none comes back within a week.
RULES_BY_WEEKDAY = (
    codes("loop", "RP, PS, SR, RPS, RSP, RRP, RRS, PPR, PPS, SSR, SSP"),
    codes("loop", "RRPP, PPSS, SSRR, RRPPSS, RRSSPP, RRRPPP, PPPSSS, SSSRRR")
    + codes("answer 1", "RPS, PSR"),
    codes("loop", "RPRS, PRPS, SRSP, RRPS, RRSP, PPRS, PPSR, SSRP, SSPR")
    + codes("answer 1", "PPS, RSS, RPR"),
    codes("loop", "RRPPS, PPSSR, SSRRP, RRSSP, SSPPR, PPRRS") + codes("answer 1", "PSS, PPR, RSR"),
    codes("react", "0 1 0, 0 1 1, 0 1 2, 0 2 0, 0 2 2")
    + codes("alternate", "R copy, P copy, S copy"),
    codes("react", "1 1 0, 1 1 2, 1 2 0, 1 2 1, 1 2 2, 2 1 1, 2 1 2, 2 2 0, 2 2 1")
    + codes("alternate", "R beat, P beat, S beat"),
    codes("answer 2", "RPS, PSR, PPS, RSS, RPR, PSS, PPR, RSR"),
)
_KINDS_BY_WEEKDAY = (
    say("A gentle day: short loops."),
    say("An easy day: short and long loops."),
    say("A middling day: long loops, and answers to your last throw."),
    say("A lively day: answers to your last throw, and reactions to who won."),
    say("A tricky day: reactions to who won, and two habits that take turns."),
    say("A tough day: reactions to who won, and answers to your throw of two rounds ago."),
    say("A hard day: two habits that take turns, and answers to your throw of two rounds ago."),
)


def kind_of_day(day: int) -> Sentence:
    """Names the kinds of rule that may come, which is all that a day's players share."""
    return _KINDS_BY_WEEKDAY[day - monday_of(day)]


def number_of(day: int) -> int:
    """What players call it."""
    return day - _FIRST_DAY + 1


def rule_of(day: int, secret: str) -> str:
    """Without the host's secret, no other day's rule says anything about it."""
    rules = RULES_BY_WEEKDAY[day - monday_of(day)]
    drawn = hmac.digest(secret.encode(), f"daily {day}".encode(), "sha256")
    return rules[int.from_bytes(drawn) % len(rules)]
