"""The built-in strategies decide as they did."""

import zlib
from random import Random

import pytest

from rps import THROWS, Round, Throw
from strategies import create


def play(strategy):
    """Against a script that mostly cycles. It shares `rng`, so one draw more or less shows."""
    rng, decisions = Random(0), []
    for number in range(150):
        decisions.append(decision := strategy.choose(rng))
        yours = THROWS[number % 3] if rng.random() < 0.6 else rng.choice(THROWS)
        strategy.learn(Round(decision.throw, yours))
    return decisions


def summary(spec):
    """A checksum of the throws, and the sum of the chances given to rock."""
    decisions = play(create(spec))
    throws = " ".join(f"{d.throw} {d.predicted}" for d in decisions)
    return zlib.crc32(throws.encode()), sum(d.forecast[Throw.ROCK] for d in decisions if d.forecast)


# From 0.1.0.
@pytest.mark.parametrize(
    ("spec", "throws", "chances"),
    [
        ("adaptive", 280759341, 48.7597),
        ("sequence", 4101128927, 31.919),
        ("markov", 2644976018, 40.9492),
        ("markov:n=2,outcome=true", 3258640611, 43.1896),
        ("multi-sequence", 1767064676, 43.7126),
        ("random", 532289694, 0),
    ],
)
def test_it_throws_and_forecasts_as_released(spec, throws, chances):
    # Another processor may round the nets' sums differently.
    assert summary(spec) == (throws, pytest.approx(chances, abs=1e-3))
