"""Scripted players: the habits that people fall into, each as a Strategy."""

from abc import abstractmethod
from collections.abc import Callable
from functools import partial
from random import Random

from rps import THROWS, Decision, Outcome, Round, Strategy, Throw
from rps.rules.puzzles.scripts import Loop, Reaction
from rps.rules.throws import BY_LETTER


class Scripted(Strategy):
    """Follows a habit, except in a share `noise` of the rounds, when it throws at random."""

    quick = True

    def __init__(self, noise: float = 0.0) -> None:
        if not 0 <= noise <= 1:
            raise ValueError(f"noise must be from 0 to 1, not {noise}")
        self.noise = noise
        self.seen = 0
        self.last: Round | None = None

    @abstractmethod
    def habit(self, rng: Random) -> Throw:
        """The throw that the habit calls for."""

    def choose(self, rng: Random) -> Decision:
        slips = self.noise and rng.random() < self.noise
        return Decision(rng.choice(THROWS) if slips else self.habit(rng))

    def learn(self, played: Round, /) -> None:
        self.seen += 1
        self.last = played


class Cycle(Scripted):
    """Plays its letters in turn. One letter is a constant."""

    def __init__(self, throws: str = "RPS", noise: float = 0.0) -> None:
        super().__init__(noise)
        if not throws or set(throws.upper()) - set(BY_LETTER):
            raise ValueError(f"throws must be letters R, P and S, not {throws!r}")
        self.throws = [BY_LETTER[letter] for letter in throws.upper()]

    def habit(self, rng: Random) -> Throw:
        return Loop(self.throws).throw(self.seen)


class Reactive(Scripted):
    """Steps from its last throw by how that round went: 0 stays, 1 goes to what beats it, 2 back.

    A throw and its outcome give away the other throw, so this covers copying and countering too.
    """

    def __init__(self, win: int, loss: int, draw: int, noise: float = 0.0) -> None:
        super().__init__(noise)
        self.steps = {Outcome.WIN: win, Outcome.LOSS: loss, Outcome.DRAW: draw}

    def habit(self, rng: Random) -> Throw:
        past = [self.last] if self.last else []
        return Reaction(self.steps).throw(self.seen, past) or rng.choice(THROWS)


class Biased(Scripted):
    """Throws rock half of the time, and follows no order."""

    def habit(self, rng: Random) -> Throw:
        return rng.choices(THROWS, (2, 1, 1))[0]


class Switcher(Scripted):
    """Takes up another habit after each `every` rounds."""

    HABITS = ("always-rock", "counter-last", "cycle-rps", "copy-last", "win-stay-lose-shift")

    def __init__(self, every: int = 50, noise: float = 0.0) -> None:
        super().__init__(noise)
        if every < 1:
            raise ValueError(f"every must be at least 1, not {every}")
        self.every = every
        self.habits = [SCRIPTED[name]() for name in self.HABITS]

    def habit(self, rng: Random) -> Throw:
        return self.habits[self.seen // self.every % len(self.habits)].habit(rng)

    def learn(self, played: Round, /) -> None:
        super().learn(played)
        for habit in self.habits:
            habit.learn(played)


SCRIPTED: dict[str, Callable[..., Scripted]] = {
    "always-rock": partial(Cycle, "R"),
    "cycle-rps": partial(Cycle, "RPS"),
    "cycle-rrppss": partial(Cycle, "RRPPSS"),
    "cycle-rpsp": partial(Cycle, "RPSP"),
    "copy-last": partial(Reactive, 2, 1, 0),
    "counter-last": partial(Reactive, 0, 2, 1),
    "lose-to-last": partial(Reactive, 1, 0, 2),
    "win-stay-lose-shift": partial(Reactive, 0, 1, 1),
    "win-shift-lose-stay": partial(Reactive, 1, 0, 0),
    "biased": Biased,
    "switcher": Switcher,
}
"""The players that a tournament and a sweep use unless told otherwise."""

ON_REQUEST: dict[str, Callable[..., Scripted]] = {
    "always-paper": partial(Cycle, "P"),
    "always-scissors": partial(Cycle, "S"),
    "cycle": Cycle,
    "reactive": Reactive,
}
