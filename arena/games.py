"""Plays one game, live or on a recording, and gives each round's payoff: +1, 0 or -1."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random
from traceback import extract_tb

import numpy as np
from numpy.typing import NDArray

from arena.classroom.entry_process import EntryFault
from arena.errors import ArenaError
from arena.logs.recordings import Recording
from arena.opponents import roster
from arena.parallel import seeded
from rps import Crowd, Decision, Round
from rps.checks import check_decision
from strategies.plugins.answers import choice

Payoffs = NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class LiveGame:
    """Two players who react to each other. The payoffs are those of `first`."""

    first: str
    second: str
    rounds: int
    seed: int
    number: int

    def play(self) -> Payoffs:
        payoffs = [own.throw.against(other.throw).payoff for own, other in self.decisions()]
        return np.array(payoffs, np.int8)

    def decisions(self) -> Iterator[tuple[Decision, Decision]]:
        labels = self.seed, self.first, self.second, self.number
        first = Seat(self.first, seeded(*labels, "first"))
        second = Seat(self.second, seeded(*labels, "second"))
        for _ in range(self.rounds):
            own, other = first.decide(), second.decide()
            yield own, other
            first.learn(Round(own.throw, other.throw))
            second.learn(Round(other.throw, own.throw))


@dataclass(frozen=True, slots=True)
class ReplayedGame:
    """A player's throws are scored against a person's, but it learns the recorded rounds."""

    player: str
    person: Recording
    seed: int
    number: int
    crowd: Crowd | None = None

    def play(self) -> Payoffs:
        seat = Seat(self.player, seeded(self.seed, self.player, self.number), self.crowd)
        payoffs = []
        for recorded in self.person.rounds():
            payoffs.append(seat.decide().throw.against(recorded.opponent).payoff)
            seat.learn(recorded)
        return np.array(payoffs, np.int8)


class Seat:
    """A new instance of a player, whose faults come out as one line that names it."""

    def __init__(self, spec: str, rng: Random, crowd: Crowd | None = None) -> None:
        self.spec, self.rng, self.crowd, self.round = spec, rng, crowd, 1
        self.player = roster.create(spec)

    def decide(self) -> Decision:
        try:
            return check_decision(choice(self.player, self.rng, self.crowd))
        except EntryFault:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault("choose", error) from error

    def learn(self, played: Round) -> None:
        try:
            self.player.learn(played)
        except (Exception, SystemExit) as error:
            raise self._fault("learn", error) from error
        self.round += 1

    def _fault(self, method: str, error: BaseException) -> ArenaError:
        cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
        frame = extract_tb(error.__traceback__)[-1]
        ours = frame.name == check_decision.__name__ or frame.filename == __file__
        place = "" if ours else f", at {Path(frame.filename).name}:{frame.lineno}"
        return ArenaError(
            f"{self.spec} failed in {method}() in round {self.round} ({cause}{place}); "
            "mend it or leave it out"
        )
