"""Scripted players with one habit each. A script gets both sides' throws so far, and dice."""

from random import Random

from rps import THROWS, Decision, Round, Throw
from rps.records.player import NEW_PLAYER
from rps.rules.seals import Seal
from tests.support import registry


def dice(yours, mine, rng):
    return rng.choice(THROWS)


def loop(letters):
    return lambda yours, mine, rng: Throw.parse(letters[len(yours) % len(letters)])


def up_after_a_loss(yours, mine, rng):
    return yours[-1].counter if yours and mine[-1] is yours[-1].counter else rng.choice(THROWS)


def repeats_after_a_loss(chance):
    def script(yours, mine, rng):
        if not yours or mine[-1] is not yours[-1].counter:
            return rng.choice(THROWS)
        others = [throw for throw in THROWS if throw is not yours[-1]]
        return yours[-1] if rng.random() < chance else rng.choice(others)

    return script


def sometimes(chance, script):
    """Follows the script with that chance, and otherwise the dice."""
    return lambda yours, mine, rng: (script if rng.random() < chance else dice)(yours, mine, rng)


def then(first, rounds, second):
    """Follows one script for so many rounds, and then another."""
    return lambda yours, mine, rng: (first if len(yours) < rounds else second)(yours, mine, rng)


def played(script, rounds, opponent="random", seed=0):
    """The record of a script's game."""
    rng, bot, record, yours, mine = Random(seed), registry().create(opponent), NEW_PLAYER, [], []
    for _ in range(rounds):
        throw, theirs = script(yours, mine, rng), bot.choose(rng).throw
        yours.append(throw)
        mine.append(theirs)
        bot.learn(Round(theirs, throw))
        record = record.play(throw, Seal.of(Decision(theirs), opponent, 0, shown=True))
    return record


async def stored(store, record, player=1):
    kept, parts = record.for_saving()
    await store.save(player, kept, None, parts)
