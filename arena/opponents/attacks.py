"""Players who run a copy of the strategy. They know all of it but its random numbers."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from arena.opponents import roster
from rps import THROWS, Round
from rps.checks import chances_in
from strategies.adaptive.strategy import Adaptive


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
    """A second instance of a strategy, taught the same rounds as the first."""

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
