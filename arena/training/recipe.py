"""How the two nets are fitted, and how that is cross-validated.

The net for programs trains on generations of its own games, against the RoShamBo bots and generated
players. The net for people trains on each person's first 3,000 rounds, with generated players as a
quarter of each batch. Both minimise log loss, with more weight on early rounds.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np

from arena.games import Payoffs
from arena.logs.recordings import Recording
from arena.opponents.roshambo import GAME_LENGTH, RoshamboBot
from arena.parallel import run_all, seeded
from arena.training.fitting import Example, Fit, Source, first_net, fit
from arena.training.practice_players import PracticePlayer
from rps import THROWS, Crowd, Round
from strategies.adaptive.evidence import Evidence
from strategies.adaptive.guard import Guard
from strategies.adaptive.model import Model
from strategies.adaptive.strategy import Adaptive
from strategies.adaptive.weights import Weights
from strategies.plugins.answers import choice

GENERATIONS = ((2, 200), (3, 300), (4, 300), (9, 1500))
"""For each: the new games against each bot, and the steps of the fit that follows."""
PRACTICE_PLAYERS = 300
"""New ones in each generation."""
STEPS_ON_PEOPLE = 500
_UNBEATABLE = ("randbot", "pibot")
"""One is random. The other plays the digits of pi, which a net could only learn by heart."""
PRACTICE_ROUNDS = 300
"""The rounds of a game against a practice player."""
_MOST_ROUNDS = 3000
"""Of one person, so that a long export does not fill the memory."""


@dataclass(frozen=True, slots=True)
class Settings:
    bots: Sequence[str]
    folds: int
    effort: float
    """Scales the numbers of practice games and of steps."""
    seed: int
    workers: int | None

    def scaled(self, count: int) -> int:
        return math.ceil(count * self.effort)

    def seed_of(self, *labels: object) -> int:
        return seeded(self.seed, *labels).getrandbits(63)


def train(
    people: Sequence[Recording], settings: Settings, crowds: Sequence[Crowd] = ()
) -> tuple[Weights, list[Payoffs]]:
    """The weights fitted on everyone, and each person's replay under weights fitted without them.

    With one fold there are no replays. All folds share the net for programs, which sees no one.
    Given a crowd for each person, the replays are followed by everyone's replay with theirs.
    """
    workers = settings.workers
    last_fit, practice_games = _practise_generations(settings)
    examples = run_all(from_recording, people, workers=workers, label="reading", unit="person")
    folds = assign_folds(people, settings.folds, settings.seed)
    left_out = [None, *range(settings.folds)] if settings.folds > 1 else [None]
    plans = [
        plan_fit_on_people(
            [example for example, own in zip(examples, folds, strict=True) if own != fold],
            practice_games,
            settings,
            fold,
        )
        for fold in left_out
    ]
    programs, *nets = run_all(fit, [last_fit, *plans], workers=workers, label="fitting", unit="fit")
    final, *held_out = (Weights(net, programs) for net in nets)
    games = [
        (held_out[folds[number]], people[number], settings.seed_of("replay", number), crowd)
        for number, crowd in [*enumerate([None] * len(people)), *enumerate(crowds)]
        if held_out
    ]
    return final, run_all(_replay, games, workers=workers, label="checking", unit="person")


def assign_folds(people: Sequence[Recording], folds: int, seed: int) -> list[int]:
    """Gives each person a fold.

    Someone who is in the files twice gets the same one, or they would be tested on themselves.
    """
    games = list(dict.fromkeys((person.human, person.opponent) for person in people))
    seeded(seed, "folds").shuffle(games)
    fold_of = {game: place % folds for place, game in enumerate(games)}
    return [fold_of[person.human, person.opponent] for person in people]


def _practise_generations(settings: Settings) -> tuple[Fit, list[Example]]:
    """The last fit of the net for programs, not yet run, and the practice players' games.

    Opponents react to the model's throws, so each generation plays with the net of the one before.
    """
    net = first_net(np.random.default_rng(settings.seed_of("programs")))
    names = [name for name in settings.bots if name not in _UNBEATABLE]
    practice_games: list[Example] = []
    bot_games: list[Example] = []
    for generation, (games, steps) in enumerate(GENERATIONS, 1):
        weights = Weights(net, net)
        opponents = names * settings.scaled(games) + [None] * settings.scaled(PRACTICE_PLAYERS)
        plan = [
            Practice(weights, name, settings.seed_of(generation, number))
            for number, name in enumerate(opponents)
        ]
        label = f"practice {generation} of {len(GENERATIONS)}"
        played = run_all(from_practice, plan, workers=settings.workers, label=label)
        for name, example in zip(opponents, played, strict=True):
            (bot_games if name else practice_games).append(example)
        sources = [Source(bot_games, 6), Source(practice_games, 3 if bot_games else 24)]
        next_fit = Fit(
            net,
            sources,
            GAME_LENGTH,
            settings.scaled(steps),
            pace=0.015,
            shrink=0.1,
            dropout=0,
            seed=settings.seed_of("fit", generation),
        )
        if generation < len(GENERATIONS):
            [net] = run_all(fit, [next_fit], label="fitting", unit="fit")
    return next_fit, practice_games


def plan_fit_on_people(
    people: list[Example], practice_games: list[Example], settings: Settings, fold: int | None
) -> Fit:
    """Plans the fit of the net for people.

    People are few, so this net is held back harder, and practice games fill the gaps.
    """
    start = first_net(np.random.default_rng(settings.seed_of("people", fold)))
    sources = [Source(people, 18), Source(practice_games, 6)]
    steps, seed = settings.scaled(STEPS_ON_PEOPLE), settings.seed_of("fit on people", fold)
    return Fit(
        start, sources, PRACTICE_ROUNDS, steps, pace=0.01, shrink=0.8, dropout=0.25, seed=seed
    )


def _replay(game: tuple[Weights, Recording, int, Crowd | None]) -> Payoffs:
    weights, person, seed, crowd = game
    strategy, rng, payoffs = Adaptive.using(weights), seeded(seed), []
    for recorded in person.rounds():
        payoffs.append(choice(strategy, rng, crowd).throw.against(recorded.opponent).payoff)
        strategy.learn(recorded)
    return np.array(payoffs, np.int8)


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
