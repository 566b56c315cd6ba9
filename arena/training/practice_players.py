"""Made-up players to practise on: random habits and random learners, who change their minds.

They are drawn from broad families and fitted to no recording. Throws are numbers here.
"""

from collections import defaultdict
from collections.abc import Callable
from random import Random

from arena.opponents.trials import Past

Rule = Callable[[Past], int]
_Reading = Callable[[Past], int]

_LOOK_BACK = 3
"""The rounds that a rule may read. A player starts with this many made-up ones."""
_ORIGINS: tuple[_Reading, ...] = (
    lambda past: 0,
    lambda past: past[-1][0],
    lambda past: past[-1][1],
    lambda past: past[-2][0],
    lambda past: past[-2][1],
)
"""Throws that a rule may step from: rock, or what either side threw one or two rounds ago."""
_CUES: tuple[_Reading, ...] = (
    *_ORIGINS[1:],
    lambda past: (past[-1][0] - past[-1][1]) % 3,
    lambda past: (past[-1][0] - past[-2][0]) % 3,
    lambda past: (past[-2][0] - past[-2][1]) % 3,
)
"""What a step may depend on: those past throws, the last two outcomes, or its own last step."""


class PracticePlayer:
    """Mixes a few rules, slips now and then, and takes up others when bored or beaten."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._past: Past = [(rng.randrange(3), rng.randrange(3)) for _ in range(_LOOK_BACK)]
        self._noise = rng.choice(
            (0, 0, rng.uniform(0, 0.3), rng.uniform(0.2, 0.6), rng.uniform(0.3, 0.7))
        )
        self._change_chance = rng.choice((0, 0, 0.005, 0.015, 0.04))
        self._loss_limit = rng.choice((2, 3, 5, 99, 99, 99))
        self._recent_losses = 0.0
        self._draw_rules()

    def throw(self) -> int:
        proposed = [rule(self._past) for rule in self._rules]
        if self._rng.random() < self._noise:
            return self._rng.randrange(3)
        return self._rng.choices(proposed, self._shares)[0] % 3

    def learn(self, yours: int, mine: int) -> None:
        self._past.append((yours, mine))
        self._recent_losses = 0.85 * self._recent_losses + (0, -1, 1)[yours - mine]
        if self._recent_losses > self._loss_limit or self._rng.random() < self._change_chance:
            self._recent_losses = 0
            self._draw_rules()

    def _draw_rules(self) -> None:
        rng = self._rng
        count = rng.choice((1, 2, 3)) if self._noise else 1
        families = rng.choices((_habit, _cycle, _counting, _reinforced), (5, 2, 3, 1), k=count)
        self._rules = [family(rng) for family in families]
        self._shares = [rng.expovariate(1) for _ in families]


def _situation(rng: Random) -> tuple[_Reading, Callable[[Past], tuple[int, ...]]]:
    """A throw to step from, and the cues that the step depends on."""
    [origin] = rng.choices(_ORIGINS, (4, 6, 3, 1, 1))
    cues = rng.choices(_CUES, (3, 3, 1, 1, 8, 2, 1), k=rng.choice((0, 0, 1, 1, 1, 2)))
    return origin, lambda past: tuple(cue(past) for cue in cues)


def _habit(rng: Random) -> Rule:
    """Takes the same step whenever the cues are the same."""
    origin, cues = _situation(rng)
    # Some habits only rule a throw out, as "never the same twice" does.
    steps: dict[tuple[int, ...], list[int]] = defaultdict(
        lambda: rng.sample(range(3), rng.choice((1, 1, 1, 1, 2)))
    )
    return lambda past: origin(past) + rng.choice(steps[cues(past)])


def _cycle(rng: Random) -> Rule:
    throws = rng.choices(range(3), k=rng.randint(2, 6))
    repeats = rng.choice((1, 1, 2, 3, 4, 5)) if len(throws) < 4 else 1
    return lambda past: throws[len(past) // repeats % len(throws)]


def _counting(rng: Random) -> Rule:
    """Counts the bot's throws and beats the likeliest, or second-guesses its own."""
    origin, cues = _situation(rng)
    side, steps_ahead = rng.choice(((1, 1), (1, 1), (1, 1), (0, 2)))
    decay = rng.choice((0.6, 0.8, 0.9, 0.97, 1))
    counts: dict[tuple[int, ...], list[float]] = defaultdict(lambda: [0.0] * 3)
    first_on_ties = rng.random() < 0.5
    to_count: list[tuple[list[float], int]] = []

    def rule(past: Past) -> int:
        if to_count:
            row, start = to_count.pop()
            row[:] = [count * decay for count in row]
            row[(past[-1][side] - start) % 3] += 1
        row, start = counts[cues(past)], origin(past)
        to_count.append((row, start))
        return (
            start + (row.index(max(row)) if first_on_ties else _best_index(row, rng)) + steps_ahead
        )

    return rule


def _reinforced(rng: Random) -> Rule:
    """Does more of what has paid."""
    origin, learning_rate = rng.choice(_ORIGINS[:3]), rng.uniform(0.1, 0.6)
    worth = [0.0] * 3

    def rule(past: Past) -> int:
        yours, mine = past[-1]
        step = (yours - origin(past[-_LOOK_BACK:-1])) % 3
        worth[step] += learning_rate * ((0, 1, -1)[yours - mine] - worth[step])
        return origin(past) + _best_index(worth, rng)

    return rule


def _best_index(values: list[float], rng: Random) -> int:
    return max(range(3), key=lambda index: (values[index], rng.random()))
