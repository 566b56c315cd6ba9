"""Simulated people, who have leanings and change them when they lose.

They are for measuring live play, and no weights are fitted on them. Each instance draws its own
temperament from its first `rng`.
"""

import math
from abc import abstractmethod
from collections.abc import Callable
from random import Random

from rps import THROWS, Decision, Round, Strategy


class Person(Strategy):
    """Picks by a softmax over its urges. A run of losses makes it think again."""

    quick = True

    def __init__(self) -> None:
        self.own: list[int] = []
        self.other: list[int] = []
        self._resolve = 0.0
        self._frustration = 0.0

    @abstractmethod
    def urges(self) -> list[float]:
        """How much it feels like each throw, from about 0 to 1. Called after the first round."""

    @abstractmethod
    def rethink(self, rng: Random) -> None:
        """Draws new leanings."""

    def choose(self, rng: Random) -> Decision:
        if not self._resolve or self._frustration > 3:
            self._resolve, self._frustration = self._resolve or rng.uniform(1.0, 2.4), 0
            self.rethink(rng)
        urges = self.urges() if self.own else [0.2, 0.1, 0]
        [throw] = rng.choices(THROWS, [math.exp(self._resolve * urge) for urge in urges])
        return Decision(throw)

    def learn(self, played: Round, /) -> None:
        self.own.append(played.own.number)
        self.other.append(played.opponent.number)
        self._frustration = 0.85 * self._frustration - played.outcome.payoff


class Responder(Person):
    """Mostly stays after a win and moves on after a loss, each person in their own way."""

    def rethink(self, rng: Random) -> None:
        odds = ((1, 2, 2), (3, 1, 1), (1, 2, 3))
        self._steps = [rng.choices(range(3), weights)[0] for weights in odds]

    def urges(self) -> list[float]:
        return _towards(self.own[-1] + self._steps[self.own[-1] - self.other[-1]])


class Gambler(Person):
    """Tries to look random, and so favours the throw that it has not made for longest."""

    def rethink(self, rng: Random) -> None:
        self._memory, self._favourite = rng.randint(2, 5), rng.randrange(3)

    def urges(self) -> list[float]:
        recent = self.own[-self._memory :][::-1]
        waits = [recent.index(t) / self._memory if t in recent else 1 for t in range(3)]
        return [wait + 0.3 * (throw == self._favourite) for throw, wait in enumerate(waits)]


class Outguesser(Person):
    """Reasons "it thinks that I think", and goes one level deeper after two losses in a row."""

    def rethink(self, rng: Random) -> None:
        self._level, self._about_own = rng.randrange(3), rng.random() < 0.5

    def learn(self, played: Round, /) -> None:
        super().learn(played)
        leads = [(a - b) % 3 for a, b in zip(self.own[-3:], self.other[-3:], strict=True)]
        if leads[-2:] == [2, 2] and leads != [2, 2, 2]:
            self._level += 1

    def urges(self) -> list[float]:
        return _towards((self.own if self._about_own else self.other)[-1] + self._level)


class Spotter(Person):
    """Recalls what the other side did last time after these throws, and otherwise cycles."""

    def rethink(self, rng: Random) -> None:
        self._depth, self._step = rng.randint(1, 2), rng.randint(1, 2)

    def urges(self) -> list[float]:
        urges, recent = _towards(self.own[-1] + self._step, 0.6), self.other[-12:]
        for end in range(len(recent) - 1, self._depth - 1, -1):
            if recent[end - self._depth : end] == recent[-self._depth :]:
                urges[(recent[end] + 1) % 3] += 0.8
                break
        return urges


class Regretter(Person):
    """Leans to what would have won of late, and is slow to let go of its last throw."""

    def rethink(self, rng: Random) -> None:
        self._fading, self._inertia = rng.uniform(0.3, 0.8), rng.uniform(-0.6, 0.6)

    def urges(self) -> list[float]:
        urges = _towards(self.own[-1], self._inertia)
        for ago, other in enumerate(reversed(self.other[-8:])):
            urges[(other + 1) % 3] += 0.7 * self._fading**ago
        return urges


def _towards(throw: int, strength: float = 1) -> list[float]:
    return [strength * (option == throw % 3) for option in range(3)]


PEOPLE: dict[str, Callable[[], Person]] = {
    "responder": Responder,
    "gambler": Gambler,
    "outguesser": Outguesser,
    "spotter": Spotter,
    "regretter": Regretter,
}
