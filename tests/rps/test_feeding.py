"""Every round counts, and an opponent cannot be taught a false habit through another."""

import json
import zlib
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import feeding
from rps import THROWS, Round, Throw
from rps.records.player import SavedState
from rps.rules.history import NO_HISTORY
from rps.rules.rankings import Ranked
from rps.services.game import Visit
from rps.services.learning.rounds_to_learn import rounds_to_learn
from rps.services.visit import Deadline, TooLate
from strategies import create
from strategies.markov import Markov
from tests.support import Fixed, new_game, throw_all


def lead(tally):
    return tally.wins - tally.losses


async def switch(game, name, letters):
    await game.choose_opponent(Visit(1), name)
    return await throw_all(game, letters)


@pytest.mark.parametrize("attack", [feeding.rocks_switching, feeding.rocks_elsewhere])
async def test_switching_away_and_back_with_rocks_wins_nothing(tinydb, attack):
    assert lead(await feeding.result_of(attack, new_game(tinydb, "adaptive"), 1, 14)) < 0


@pytest.mark.parametrize("attack", [feeding.copy_switching, feeding.copy_elsewhere])
async def test_a_copy_gains_nothing_by_switching(tinydb, attack):
    # A plain copy wins the guard's 10 points of credit, give or take its luck after that.
    assert lead(await feeding.result_of(attack, new_game(tinydb, "adaptive"), 1, 90)) < 25


def test_inherited_rounds_earn_the_guard_no_credit():
    fed, new = create("adaptive"), create("adaptive")
    for _ in range(50):
        fed.learn_inherited(Round(Throw.PAPER, Throw.ROCK))
    assert fed.choose(Random(0)).predicted is Throw.ROCK
    assert fed.guard.credit == new.guard.credit


@pytest.mark.parametrize("spec", ["markov", "sequence", "multi-sequence"])
def test_counts_drop_an_inherited_habit_that_misleads_them(spec):
    strategy, rng, wins = create(spec), Random(0), 0
    for letter in "SSR" * 1000:
        strategy.learn_inherited(Round(rng.choice(THROWS), Throw.parse(letter)))
    for _ in range(100):
        state, strategy = json.dumps(strategy.snapshot()), create(spec)
        strategy.restore(json.loads(state))
        strategy.learn(played := Round(strategy.choose(rng).throw, Throw.SCISSORS))
        wins += played.own is Throw.PAPER
    assert 10 <= wins <= 15


@given(st.text("ab", max_size=12), st.integers(0, 12))
def test_an_opponent_learns_all_until_they_meet_and_then_its_own(specs, split):
    history = NO_HISTORY
    for number, spec in enumerate(specs):
        history = history.add(THROWS[number % 3], THROWS[number // 3 % 3], spec)
    wanted = [row for n, row in enumerate(history) if row[2] == "a" or "a" not in specs[:n]]
    first = rounds_to_learn(history.cut(0, split), "a", met=False)
    second = rounds_to_learn(history.cut(split), "a", met="a" in specs[:split])
    assert [*first, *second] == wanted


@pytest.mark.parametrize("spec", ["adaptive", "markov:n=3"])
async def test_a_rebuild_and_another_process_have_what_the_live_learner_has(
    store, monkeypatch, spec
):
    games, rng = [new_game(store, spec), new_game(store, spec)], Random(0)
    for turn, name in enumerate(["random", None, "sequence", None, "random", None]):
        await switch(games[turn % 4 // 2], name, rng.choices("RRPS", k=12))

    strategy, states = type(create(spec)), []
    choose = strategy.choose_with_crowd

    def note_state(self, *arguments):
        states.append(json.dumps(self.snapshot()))
        return choose(self, *arguments)

    async def state(game):
        """What the strategy knows after one more rock, which is then not stored."""
        states.clear()
        await game.choose_opponent(Visit(1), None)  # so that it has the latest record
        with pytest.raises(TooLate):
            await game.throw(Visit(1, deadline=Deadline(0)), Throw.ROCK)
        return json.loads(states[-1])

    monkeypatch.setattr(strategy, "choose_with_crowd", note_state)
    found = [await state(game) for game in (*games, new_game(store, spec))]
    await store.save_learned(1, spec.partition(":")[0], SavedState("other", 1, 0, 0, "", 0))
    assert found == [await state(new_game(store, spec))] * 3


async def test_a_reason_counts_the_rounds_that_its_opponent_learnt(tinydb):
    game = new_game(tinydb, "markov:n=2")
    await switch(game, "random", "RRR")
    await switch(game, None, "RRRR")
    await switch(game, "random", "PPPPP")
    record = await switch(game, None, "R")
    assert "after your rock you had thrown rock 6 times out of 6" in record.reveals[-1].seal.reason


@pytest.mark.parametrize("switched", [False, True])
async def test_state_of_format_1_is_used_only_if_it_saw_its_own_rounds_alone(
    tinydb, monkeypatch, switched
):
    game = new_game(tinydb, "markov:n=2")
    await throw_all(game, "RRRRR")
    await switch(game, "random" if switched else None, "P" * 9)
    record = await switch(game, None, "R")
    old = Markov(2)
    for played in record.recent.for_bot():
        old.learn(played)
    state = json.dumps(old.snapshot())
    mark = record.rounds, record.checksum, state, zlib.crc32(state.encode())
    await tinydb.save_learned(1, "markov", SavedState("markov:n=2", 1, *mark))

    taught, learn = [], Markov.learn
    monkeypatch.setattr(Markov, "learn", lambda self, r: (taught.append(r), learn(self, r)))
    await throw_all(new_game(tinydb, "markov:n=2"), "R")
    assert "".join(r.opponent.letter for r in taught) == ("R" * 7 if switched else "R")


async def test_rounds_count_across_a_new_default_a_direct_message_and_a_failure(store, monkeypatch):
    game = new_game(store, "fixed")
    await throw_all(game, "PPP", server=7)
    await game.servers.set_default(7, "markov")
    await throw_all(game, "PPP", server=7)
    await throw_all(game, "P")
    await game.servers.set_default(7, None)
    with monkeypatch.context() as patch:
        patch.setattr(Fixed, "choose", None)
        await throw_all(game, "P", server=7)
    record = await throw_all(game, "PPP", server=7)
    counted = {spec: tally.rounds for spec, tally in record.ranked.results.items()}
    assert counted == {"fixed:throws=R": 6, "markov:n=3": 4, "random": 1}
    assert record.ranked.results == record.by_opponent
    assert await store.standings(7, "fixed:throws=R") == [(1, 6, 0, 0)]


async def test_a_player_with_unranked_rounds_left_counts_at_once(tinydb):
    await throw_all(new_game(tinydb, "fixed"), "P")
    stored = await tinydb.load(1)
    await tinydb.save(1, replace(stored.value, ranked=Ranked({}, (), 29)), stored.revision, {})
    game = new_game(tinydb, "fixed")
    assert (await throw_all(game, "PP")).ranked.results["fixed:throws=R"].wins == 2
    assert (await game.export(1))["ranked"]["unranked_left"] == 0
