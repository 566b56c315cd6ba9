"""A player's habits that are too strong to be chance."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import cycle, product

from rps.rules.habits import SEQUENCE_LENGTH, Habits
from rps.rules.history import History
from rps.rules.read.patterns import SITUATIONS, STEPS_FROM, Cue, Pattern, Situation
from rps.rules.throws import BY_LETTER

# Each habit gets an exact binomial test against one in three, at its cue's level. By Bonferroni's
# bound their sum, FALSE_TELLS, is the most that a random player is told of any at one look.
# Reactions to an outcome get most of it, as people's commonest habit.
_FAVOURED_LEVELS = {
    Cue.NOTHING: 0.001,
    Cue.ANY_ROUND: 0.0005,
    Cue.WIN: 0.0025,
    Cue.LOSS: 0.0025,
    Cue.DRAW: 0.0025,
    Cue.ANY_THROW_OF_MINE: 0.0003,
    Cue.YOUR_THROW: 0.0002,
    Cue.MY_THROW: 0.0002,
    Cue.SAME_TWICE: 0.0003,
    Cue.TWO_DIFFERENT: 0.0005,
    Cue.TWO_WINS: 0.0001,
    Cue.TWO_LOSSES: 0.0001,
    Cue.YOUR_TWO_THROWS: 0.00003,
    Cue.CYCLE: 0.0001,
}
_AVOIDED_LEVEL = 0.0006
_AVOIDABLE = {
    Cue.NOTHING: (0, 1, 2),
    **dict.fromkeys((Cue.ANY_ROUND, Cue.WIN, Cue.LOSS, Cue.DRAW, Cue.SAME_TWICE), (0,)),
}
_PERIODS = range(2, 13)
FALSE_TELLS = (
    sum(3 * _FAVOURED_LEVELS[situation.cue] for situation in SITUATIONS)
    + sum(map(len, _AVOIDABLE.values())) * _AVOIDED_LEVEL
    + len(_PERIODS) * _FAVOURED_LEVELS[Cue.CYCLE]
)

_SHOWN = 4
_NEARLY = 10
"""A habit that is no tell is still named if it would pass at this many times its level."""
_FEWEST_HITS = 3
_FEWEST_CHANCES_TO_AVOID = 8
_LATEST_THROWS, _MOST_SLIPS = 12, 3
"""A player with more slips in their latest throws has left a loop."""
_PLAINNESS = (1.3, 1.0, 0.75)
"""By how many rounds a habit looks back: what its evidence counts for when tells are ordered."""


def find_tells(habits: Habits, letters: str = "") -> tuple[list[Pattern], Pattern | None]:
    """The tells, and the strongest habit: the first tell, or else one that is nearly a tell.

    Cycles are found only in `letters`, the throws that `habits` counted.
    """
    patterns = [*_counted_patterns(habits), *_cycle(letters)]
    evidence = {pattern: evidence_for(pattern) for pattern in patterns}
    sure = [pattern for pattern in patterns if evidence[pattern] >= _needed(pattern)]
    if not sure:
        near = [p for p in patterns if evidence[p] + math.log(_NEARLY) >= _needed(p)]
        return [], max(near, key=lambda p: evidence[p] - _needed(p), default=None)
    # One habit among many of its kind has had more ways to look strong, so it pays for that.
    sure.sort(key=lambda p: -(evidence[p] - _needed(p) / 2) * _worth(p))
    # A cycle speaks of every round, so any other tell would only be a part of it, or its cause.
    if sure[0].situation.cue is Cue.CYCLE:
        return sure[:1], sure[0]
    told: list[Pattern] = []
    for pattern in sure:
        is_cycle = pattern.situation.cue is Cue.CYCLE
        if len(told) < _SHOWN and not is_cycle and _adds_to(told, pattern, habits):
            told.append(pattern)
    return told, told[0]


def habits_in(history: History) -> Habits:
    """The counts of these rounds alone, with nothing guessed."""
    tape = history.tape()
    throws, transitions, sequences = (
        Counter(tape[start : start + length] for start in range(0, len(tape) - length, 2))
        for length in (1, 3, SEQUENCE_LENGTH)
    )
    return Habits(throws, transitions, sequences, 0)


def recount(pattern: Pattern, habits: Habits, letters: str) -> Pattern:
    """The same habit, as other rounds show it. `letters` are their throws, for a cycle."""
    situation = pattern.situation
    if situation.cue is not Cue.CYCLE:
        return replace(pattern, counts=choices_made(habits, situation))
    counts = _steps_after(letters, situation.period)
    loop = "".join(throw.letter for throw in situation.throws)
    if loop and counts[0] and _loop(letters, situation.period) not in 2 * loop:
        counts = (0, sum(counts), 0)  # to go round another loop is not to keep to this one
    in_step = (sum(_in_step(letters, loop)), len(letters)) if loop else None
    return replace(pattern, counts=counts, in_step=in_step)


def choices_made(habits: Habits, situation: Situation) -> tuple[int, ...]:
    """How often the player made each of the situation's three choices."""
    runs = (habits.throws, habits.transitions, habits.sequences)[situation.depth]
    tapes = tapes_of(situation, situation.depth).items()
    return tuple(sum(runs.get(tape + letters[n], 0) for tape, letters in tapes) for n in range(3))


@cache
def tapes_of(situation: Situation, rounds: int) -> dict[str, str]:
    """Each tape of so many rounds that ends in the situation, with the letters of its choices."""
    tapes = map("".join, product("RPS", repeat=2 * rounds))
    return {tape: letters for tape in tapes if (letters := situation.choices(tape))}


def _counted_patterns(habits: Habits) -> Iterator[Pattern]:
    for situation in SITUATIONS:
        counts = choices_made(habits, situation)
        chances = sum(counts)
        for choice, hits in enumerate(counts):
            if 3 * hits > chances and hits >= _FEWEST_HITS:
                yield Pattern(situation, counts, choice)
            elif (
                3 * hits < chances
                and chances >= _FEWEST_CHANCES_TO_AVOID
                and choice in _AVOIDABLE.get(situation.cue, ())
            ):
                yield Pattern(situation, counts, choice, avoided=True)


def _cycle(letters: str) -> Iterator[Pattern]:
    """At most one: the shortest that fits nearly as well as any, since its multiples fit too."""
    fits = {}
    for period in _PERIODS:
        counts = _steps_after(letters, period)
        if counts[0] >= _FEWEST_HITS and 3 * counts[0] > sum(counts):
            fits[period] = -log_chance_of_at_least(counts[0], sum(counts)), counts
    best = max((evidence for evidence, _ in fits.values()), default=0)
    for period, (evidence, counts) in fits.items():
        if evidence >= 0.75 * best:
            lap = _loop(letters, period)
            is_shortest = lap not in (2 * lap)[1:-1]  # else it is a shorter loop, repeated
            is_named = is_shortest and _keeps_to(lap, letters, sum(counts[1:]))
            loop = tuple(BY_LETTER[letter] for letter in lap) if is_named else ()
            in_step = (sum(_in_step(letters, lap)), len(letters)) if is_named else None
            yield Pattern(Situation(Cue.CYCLE, loop, period), counts, 0, in_step=in_step)
            return


def _keeps_to(lap: str, letters: str, breaks: int) -> bool:
    """Whether this one loop describes the throws, the latest too.

    It does not if it misses more often than the cycle `breaks`: then the player has changed loops
    or lost their place, and there is no one way to count how often they kept to it.
    """
    fits = _in_step(letters, lap)
    return fits.count(False) <= breaks and fits[-_LATEST_THROWS:].count(False) <= _MOST_SLIPS


def _in_step(letters: str, lap: str) -> list[bool]:
    """Whether each throw fits the loop, begun at the place that fits the most."""
    turns = (cycle(lap[n:] + lap[:n]) for n in range(len(lap)))
    return max((list(map(str.__eq__, letters, turn)) for turn in turns), key=sum)


def _steps_after(letters: str, period: int) -> tuple[int, ...]:
    """How often a throw was that of `period` rounds before, what beats it, and what loses to it."""
    pairs = Counter(zip(letters, letters[period:], strict=False))
    return tuple(sum(pairs[old, STEPS_FROM[old][n]] for old in "RPS") for n in range(3))


def _loop(letters: str, period: int) -> str:
    """The throws of the cycle, if most of the rounds go round the same ones."""
    laps = Counter(letters[n : n + period] for n in range(len(letters) - period + 1))
    [(lap, _)] = laps.most_common(1)
    turns = {lap[n:] + lap[:n] for n in range(period)}
    kept = sum(laps[turn] for turn in turns)
    return lap if 2 * kept > laps.total() > period else ""


def _adds_to(told: list[Pattern], pattern: Pattern, habits: Habits) -> bool:
    """Whether it is still a tell without the rounds in which one of `told` says as much."""
    hits, chances = pattern.hits, pattern.chances
    others = [(other, tapes_of(other.situation, 2)) for other in told]
    for tape, letters in tapes_of(pattern.situation, 2).items():
        letter = letters[pattern.choice]
        # To favour a throw agrees with favouring that one, and with avoiding another.
        if any(
            (tapes[tape][other.choice] == letter) == (other.avoided == pattern.avoided)
            for other, tapes in others
            if tape in tapes
        ):
            hits -= habits.sequences.get(tape + letter, 0)
            chances -= sum(habits.sequences.get(tape + each, 0) for each in letters)
    return _evidence(pattern, hits, chances) >= _needed(pattern)


def _worth(pattern: Pattern) -> float:
    """A plain habit goes before an involved one, and a steady one before its faint echo."""
    situation, share = pattern.situation, pattern.hits / pattern.chances
    guessed = (1 - share) / 2 if pattern.avoided else share
    return guessed * (1.0 if situation.cue is Cue.CYCLE else _PLAINNESS[situation.depth])


def _needed(pattern: Pattern) -> float:
    return -math.log(_AVOIDED_LEVEL if pattern.avoided else _FAVOURED_LEVELS[pattern.situation.cue])


def evidence_for(pattern: Pattern) -> float:
    """Minus the log of the chance that a random player shows it as strongly."""
    return _evidence(pattern, pattern.hits, pattern.chances)


def _evidence(pattern: Pattern, hits: int, chances: int) -> float:
    if pattern.avoided:
        return -log_chance_of_at_least(chances - hits, chances, 2 / 3)
    return -log_chance_of_at_least(hits, chances)


def log_chance_of_at_least(hits: int, chances: int, luck: float = 1 / 3) -> float:
    """For a random player. Logarithms, because a long habit's chance is too small for a float."""
    if hits <= luck * chances:
        return 0.0
    misses = chances - hits
    exactly = math.lgamma(chances + 1) - math.lgamma(hits + 1) - math.lgamma(misses + 1)
    exactly += hits * math.log(luck) + misses * math.log(1 - luck)
    total = term = 1.0
    for more in range(hits, chances):
        term *= (chances - more) / (more + 1) * luck / (1 - luck)
        total += term
        if term < 1e-9:
            break
    return exactly + math.log(total)
