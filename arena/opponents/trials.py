"""The opponents of `stress`: obvious habits, and attackers who run a copy of the strategy.

Each is a function that gives the next throw, as a number.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product
from random import Random

from arena.opponents import roster
from rps import THROWS, Round
from rps.checks import chances_in
from strategies.adaptive.strategy import Adaptive

Past = list[tuple[int, int]]
"""The player's throw and the other side's, for each round. It is never empty."""
Habit = Callable[[Past], int]


def cycle(letters: str) -> Habit:
    return lambda past: "RPS".index(letters[len(past) % len(letters)])


def reaction(draw: int, win: int, loss: int) -> Habit:
    """Steps from its last throw by how that round went. Copying and countering are among these."""
    return lambda past: past[-1][0] + (draw, win, loss)[past[-1][0] - past[-1][1]]


def echo(ago: int, step: int) -> Habit:
    """Steps from the other side's throw of some rounds before."""
    return lambda past: past[-min(ago, len(past))][1] + step


def _beat_commonest(past: Past) -> int:
    others = [other for _, other in past]
    return max(range(3), key=others.count) + 1


def _shift_after_two_losses(past: Past) -> int:
    own = past[-1][0]
    return own + (past[-2:] == [(own, (own + 1) % 3)] * 2)


def _copy_and_beat_in_turn(past: Past) -> int:
    return past[-1][1] + len(past) % 2


def _the_one_not_thrown(past: Past) -> int:
    own, other = past[-1]
    return own + 1 if own == other else -own - other


FAMILIAR: dict[str, Habit] = {
    **{
        f"cycle {letters}": cycle(letters)
        for letters in (
            *("R", "P", "S", "RP", "PS", "SR", "RPS", "RSP", "RRP", "PSS"),
            *("RRPP", "RPSP", "RRPS", "RRRS", "RPSSP", "RRPSP", "RRPPSS", "RPSSPR", "RRRPPP"),
            *("RRRRPPPP", "RRRRPPPPSSSS", "RRRRRPPPPPSSSSS"),
        )
    },
    **{
        "steps {} on a draw, {} on a win, {} on a loss".format(*steps): reaction(*steps)
        for steps in product(range(3), repeat=3)
    },
    "copies the throw before last": echo(2, 0),
    "beats the throw before last": echo(2, 1),
    "beats the commonest throw": _beat_commonest,
    "throws what neither side threw": _the_one_not_thrown,
}
"""Of the kinds that `adaptive` practises on."""

UNFAMILIAR: dict[str, Habit] = {
    **{
        f"cycle {letters}": cycle(letters)
        for letters in ("RPSRSPP", "RRPSPSSP", "RRPRSSP", "RPPSSSRP")
    },
    "copies the throw of three rounds ago": echo(3, 0),
    "beats the throw of three rounds ago": echo(3, 1),
    "shifts after two losses": _shift_after_two_losses,
    "copies and beats in turn": _copy_and_beat_in_turn,
}
"""Of kinds that are kept out of training."""


@dataclass(frozen=True, slots=True)
class Insight:
    """What the copy gives away. Throws are numbers."""

    drawn: int
    """What the copy threw with the attacker's random numbers."""
    intended: int
    """The best reply to its forecast."""
    trust: float
    """The chance that it plays that reply; of any strategy but `adaptive`, a guess of 0 or 1."""
    rounds: int


Attack = Callable[[Insight], int]

ATTACKS: dict[str, Attack] = {
    "beats the copy's throw": lambda seen: seen.drawn + 1,
    "beats the reply to its forecast": lambda seen: seen.intended + 1,
    "lures with rock until it is trusted": lambda seen: seen.intended + 1 if seen.trust == 1 else 0,
    "loses on purpose while it is mostly random": (
        lambda seen: seen.intended + (1 if seen.trust > 0.5 else -1)
    ),
    "draws while it is mostly random": lambda seen: seen.intended + (seen.trust > 0.5),
    "lures for 10 rounds in 50": lambda seen: 0 if seen.rounds % 50 < 10 else seen.intended + 1,
}


class Copy:
    """A second instance of a strategy, taught the same rounds, with other random numbers."""

    def __init__(self, spec: str, rng: Random) -> None:
        self._twin, self._rng, self._rounds = roster.create(spec), rng, 0

    def insight(self) -> Insight:
        twin = self._twin
        decision = twin.choose(self._rng)
        intended = decision.throw
        if chance := chances_in(decision):
            intended = max(THROWS, key=lambda t: chance[t.counter.counter] - chance[t.counter])
        trust = twin.guard.stake if isinstance(twin, Adaptive) else decision.predicted is not None
        return Insight(decision.throw.number, intended.number, trust, self._rounds)

    def learn(self, played: Round) -> None:
        self._twin.learn(played)
        self._rounds += 1
