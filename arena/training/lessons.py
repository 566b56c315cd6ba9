"""Makes lessons: from recordings, and from the model's own games."""

from dataclasses import dataclass
from random import Random

from arena.parallel import seeded
from arena.recordings import Recording
from arena.roshambo import GAME_LENGTH, RoshamboBot
from arena.training.fitting import Lesson
from arena.training.pupils import Pupil
from rps import THROWS, Round
from strategies.adaptive.evidence import Evidence
from strategies.adaptive.guard import Guard
from strategies.adaptive.model import Model
from strategies.adaptive.weights import Weights

SITTING = 300
"""The rounds of a game against a pupil."""
_MOST_ROUNDS = 3000
"""Of one person, so that a long export does not fill the memory."""


@dataclass(frozen=True, slots=True)
class Practice:
    """A live game against a RoShamBo bot or, with no name, against a pupil."""

    weights: Weights
    bot: str | None
    seed: int


def from_recording(person: Recording) -> Lesson:
    evidence, seen, thrown = Evidence(), [], []
    for played in person.rounds()[:_MOST_ROUNDS]:
        seen.append(evidence.inputs)
        thrown.append(played.opponent.number)
        evidence.learn(played.opponent.number, played.own.number)
    return Lesson.of(seen, thrown)


def from_practice(game: Practice) -> Lesson:
    rng = seeded(game.seed)
    other = _Bot(game.bot, rng) if game.bot else Pupil(rng)
    # Some games start as a carried-over history does, with throws that are not the model's, and
    # some with a player who reads the model, so that it learns to start afresh after either.
    strange = 0 if game.bot else rng.choice((0, 0, 0, 0, rng.randrange(SITTING)))
    read = strange and rng.random() < 0.5
    model, guard, seen, thrown = Model(game.weights), Guard(), [], []
    for number in range(GAME_LENGTH if game.bot else SITTING):
        trusted = number >= strange and rng.random() < guard.stake
        mine = model.reply if trusted else rng.randrange(3)
        yours = other.throw()
        if read and number < strange:
            yours = (model.reply + 1) % 3
        seen.append(model.evidence.inputs)
        thrown.append(yours)
        other.learn(yours, mine)
        guard.settle((0, 1, -1)[model.reply - yours])
        model.learn(yours, mine)
    return Lesson.of(seen, thrown)


class _Bot:
    """A RoShamBo bot with a pupil's methods."""

    def __init__(self, name: str, rng: Random) -> None:
        self._bot, self._rng = RoshamboBot(name), rng

    def throw(self) -> int:
        return self._bot.choose(self._rng).throw.number

    def learn(self, yours: int, mine: int) -> None:
        self._bot.learn(Round(THROWS[yours], THROWS[mine]))
