import json
import tracemalloc
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import strategies
from rps import THROWS, Round, Throw
from strategies import SpecError, create
from strategies.adaptive.evidence import WINDOW
from strategies.adaptive.guard import MOST_CREDIT, OPENING_CREDIT, REFILL, Guard
from strategies.adaptive.strategy import Adaptive
from strategies.adaptive.weights import Weights, load
from tests.support import rounds_of


def noisy_rounds(count, seed=0):
    """A player who cycles half of the time, against random throws."""
    rng = Random(seed)
    return [
        Round(rng.choice(THROWS), THROWS[n % 3] if rng.random() < 0.5 else rng.choice(THROWS))
        for n in range(count)
    ]


def taught(rounds, spec="adaptive"):
    strategy = create(spec)
    for played in rounds:
        strategy.learn(played)
    return strategy


def saved(name, **changes):
    shipped = load()
    with Path(name).open("wb") as file:
        Weights(replace(shipped.people, **changes), shipped.programs).save(file)
    return f"adaptive:weights={Path(name).resolve()}"


def test_it_is_the_default():
    assert isinstance(create(strategies.DEFAULT), Adaptive)
    assert strategies.installed().canonical(strategies.DEFAULT) == "adaptive"


def test_it_beats_a_cycle_that_another_strategy_met():
    # The other strategy lost every round, which the guard must not hold against this one.
    strategy = taught(rounds_of("RSPRSP" * 20))
    decision = strategy.choose(Random(0))
    assert (decision.predicted, decision.throw) == (Throw.ROCK, Throw.PAPER)
    assert decision.forecast[Throw.ROCK] > 0.8
    assert strategy.guard.credit == MOST_CREDIT


def test_its_throw_is_the_best_reply_to_its_forecast():
    strategy, rng = taught(noisy_rounds(1)), Random(0)
    for played in noisy_rounds(200):
        decision = strategy.choose(rng)
        worth = {
            own: sum(own.against(t).payoff * chance for t, chance in decision.forecast.items())
            for own in THROWS
        }
        assert worth[decision.throw] == pytest.approx(max(worth.values()))
        assert decision.throw == decision.predicted.counter
        strategy.learn(played)


def test_new_players_do_not_all_meet_the_same_first_throw():
    assert {create("adaptive").choose(Random(seed)).throw for seed in range(40)} == set(THROWS)


def test_it_turns_to_random_throws_when_it_is_read():
    strategy = create("adaptive")
    for _ in range(60):
        chance = strategy.choose(Random(0)).forecast
        reply = max(THROWS, key=lambda t: chance[t.counter.counter] - chance[t.counter])
        strategy.learn(Round(reply, reply.counter))
    decisions = [strategy.choose(Random(seed)) for seed in range(100)]
    guesses = [decision for decision in decisions if decision.predicted is None]
    assert len(guesses) > 90
    assert {decision.throw for decision in guesses} == set(THROWS)
    assert all("at random" in decision.reason for decision in guesses)


@given(st.lists(st.tuples(st.sampled_from([-1, 0, 1]), st.integers(1, 60))))
def test_no_run_of_payoffs_takes_more_than_the_credit(runs):
    guard, total, best, rounds = Guard(), 0.0, 0.0, 0
    for payoff, length in runs:
        for _ in range(length):
            total += guard.stake * payoff
            guard.settle(payoff)
            best, rounds = max(best, total), rounds + 1
            assert total >= -OPENING_CREDIT - REFILL * rounds - 1e-9
            assert best - total <= MOST_CREDIT + REFILL * rounds + 1e-9


@pytest.mark.parametrize("stop", [2, WINDOW - 2, WINDOW + 70])
def test_restored_it_decides_exactly_as_one_that_never_stopped(stop):
    rounds = noisy_rounds(stop + 80)
    original, restored = taught(rounds[:stop]), create("adaptive")
    restored.restore(json.loads(json.dumps(original.snapshot())))
    for seed, played in enumerate(rounds[stop:]):
        assert restored.choose(Random(seed)) == original.choose(Random(seed))
        restored.learn(played)
        original.learn(played)
    assert restored.snapshot() == original.snapshot()


def test_its_state_is_small_and_stops_growing():
    strategy = taught(noisy_rounds(WINDOW))
    early = len(json.dumps(strategy.snapshot()))
    for played in noisy_rounds(WINDOW, seed=1):
        strategy.learn(played)
    state = strategy.snapshot()
    assert len(json.dumps(state)) < min(early + 60, 22_000)
    tracemalloc.start()
    try:
        restored = create("adaptive")
        restored.restore(state)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert 10_000 < held < 50_000


def test_other_weights_play_and_refuse_state_that_is_not_theirs():
    spec, rounds = saved("mine.npz", output=-load().people.output), noisy_rounds(5)
    assert taught(rounds, spec).choose(Random(0)) != taught(rounds).choose(Random(0))
    with pytest.raises(ValueError, match="other weights"):
        create(spec).restore(taught(rounds).snapshot())


def test_a_bad_file_of_weights_is_refused_in_one_line():
    people = load().people
    Path("empty.npz").touch()
    np.savez("other.npz", numbers=np.zeros(3))
    np.savez("pickled.npz", people_hidden=np.array([{}], object))
    refusals = {
        "adaptive:weights=missing.npz": "cannot read",
        "adaptive:weights=.": "cannot read",
        "adaptive:weights=empty.npz": "holds no weights",
        "adaptive:weights=other.npz": "holds no weights",
        "adaptive:weights=pickled.npz": "holds no weights",
        saved("nan.npz", output=people.output * np.nan): "damaged",
        saved("growing.npz", decay=people.decay + 1): "damaged",
    }
    for spec, words in refusals.items():
        with pytest.raises(SpecError, match=rf"^adaptive: .*{words}.*arena train.*$"):
            create(spec)
