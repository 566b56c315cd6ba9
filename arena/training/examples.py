"""Makes examples: from recordings, and from the model's own games."""

from dataclasses import dataclass
from random import Random

from arena.logs.recordings import Recording
from arena.opponents.roshambo import GAME_LENGTH, RoshamboBot
from arena.parallel import seeded
from arena.training.fitting import Example
from arena.training.practice_players import PracticePlayer
from rps import THROWS, Round
from strategies.adaptive.evidence import Evidence
from strategies.adaptive.guard import Guard
from strategies.adaptive.model import Model
from strategies.adaptive.weights import Weights

PRACTICE_ROUNDS = 300
"""The rounds of a game against a practice player."""
_MOST_ROUNDS = 3000
"""Of one person, so that a long export does not fill the memory."""


@dataclass(frozen=True, slots=True)
class Practice:
    """A live game against a RoShamBo bot or, with no name, against a practice player."""

    weights: Weights
    bot: str | None
    seed: int


def from_recording(person: Recording) -> Example:
    evidence, inputs, thrown = Evidence(), [], []
    for played in person.rounds()[:_MOST_ROUNDS]:
        inputs.append(evidence.inputs)
        thrown.append(played.opponent.number)
        evidence.learn(played.opponent.number, played.own.number)
    return Example.of(inputs, thrown)


def from_practice(game: Practice) -> Example:
    rng = seeded(game.seed)
    other = _Bot(game.bot, rng) if game.bot else PracticePlayer(rng)
    # Some games start as a carried-over history does, with throws that are not the model's, and
    # some with a player who reads the model, so that it learns to start afresh after either.
    opening_rounds = 0 if game.bot else rng.choice((0, 0, 0, 0, rng.randrange(PRACTICE_ROUNDS)))
    reads_model = opening_rounds and rng.random() < 0.5
    model, guard, inputs, thrown = Model(game.weights), Guard(), [], []
    for number in range(GAME_LENGTH if game.bot else PRACTICE_ROUNDS):
        trusted = number >= opening_rounds and rng.random() < guard.stake
        mine = model.reply if trusted else rng.randrange(3)
        yours = other.throw()
        if reads_model and number < opening_rounds:
            yours = (model.reply + 1) % 3
        inputs.append(model.evidence.inputs)
        thrown.append(yours)
        other.learn(yours, mine)
        guard.settle((0, 1, -1)[model.reply - yours])
        model.learn(yours, mine)
    return Example.of(inputs, thrown)


class _Bot:
    """A RoShamBo bot with a practice player's methods."""

    def __init__(self, name: str, rng: Random) -> None:
        self._bot, self._rng = RoshamboBot(name), rng

    def throw(self) -> int:
        return self._bot.choose(self._rng).throw.number

    def learn(self, yours: int, mine: int) -> None:
        self._bot.learn(Round(THROWS[yours], THROWS[mine]))
