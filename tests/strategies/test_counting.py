from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rps import THROWS, Round, Throw
from strategies import create
from tests.support import rounds_of

LEARNERS = ["sequence", "markov", "markov:outcome=true", "multi-sequence"]


def taught(spec, tape):
    strategy = create(spec)
    for played in rounds_of(tape):
        strategy.learn(played)
    return strategy


def throws_of(strategy):
    return {strategy.choose(Random(seed)).throw.letter for seed in range(40)}


def test_sequence_beats_the_most_frequent_follower():
    tape = "RSPSRR" + "RSPSPR" * 3 + "RSPSSR" * 4 + "RSPS"
    decision = taught("sequence", tape).choose(Random(0))
    assert (decision.predicted, decision.throw) == (Throw.SCISSORS, Throw.ROCK)
    assert decision.reason == (
        "I expected scissors: when our last 2 rounds came up before, "
        "you threw scissors next 4 times out of 8."
    )


def test_markov_ignores_the_bots_throws():
    decision = taught("markov", "RPRSSR" + "RRRPSS" + "RSRR").choose(Random(0))
    assert decision.throw is Throw.ROCK
    assert decision.reason == (
        "I expected scissors: after your rock and then rock, "
        "you had thrown scissors 2 times out of 2."
    )


def test_markov_can_tell_a_win_from_a_loss():
    tape = "RSRPSS" * 3
    assert throws_of(taught("markov:n=2,outcome=true", tape + "RS")) == {"P"}
    assert throws_of(taught("markov:n=2,outcome=true", tape + "RP")) == {"R"}
    assert throws_of(taught("markov:n=2", tape + "RP")) == {"P", "R"}


def test_multi_sequence_uses_a_short_run_until_a_long_one_has_evidence():
    assert throws_of(taught("sequence", "RRPPSSRR")) == set("RPS")
    assert throws_of(taught("multi-sequence", "RRPPSSRR")) == {"S"}
    assert throws_of(taught("multi-sequence", "RRRRRRPR" * 10 + "RRRRRR")) == {"S"}


@given(st.integers(2, 12), st.lists(st.sampled_from(["RR", "RS", "PR"]), max_size=80))
def test_sequence_agrees_with_a_plain_count(n, rounds):
    tape = "".join(rounds)
    runs = Counter(tape[end - n : end] for end in range(1, len(tape), 2) if end >= n)
    counts = {throw: runs[tape[1 - n :] + throw.letter] for throw in THROWS}
    best = {t.counter.letter for t in THROWS if counts[t] == max(counts.values())}
    assert throws_of(taught(f"sequence:n={n}", tape)) == best


def win_rate(spec, player):
    wins = 0
    for seed in range(10):
        strategy, rng = create(spec), Random(seed)
        for n in range(300):
            played = Round(strategy.choose(rng).throw, player(n, rng))
            wins += n >= 100 and played.outcome == "win"
            strategy.learn(played)
    return wins / 2000


@pytest.mark.parametrize("spec", LEARNERS)
def test_learners_beat_habits_but_not_chance(spec):
    assert win_rate(spec, lambda n, rng: Throw.ROCK) >= 0.9
    assert win_rate(spec, lambda n, rng: THROWS[n % 3]) >= 0.9
    assert 0.29 < win_rate(spec, lambda n, rng: rng.choice(THROWS)) < 0.38


def test_random_is_uniform():
    strategy, rng = taught("random", "RR" * 50), Random(0)
    counts = Counter(strategy.choose(rng).throw for _ in range(3000))
    assert all(900 < counts[throw] < 1100 for throw in THROWS)
