"""Each reason is read as a player would read it, and checked against the rounds played.

Every player here is a script.
"""

import re
from collections import Counter
from dataclasses import replace
from itertools import product
from random import Random

import pytest

from arena.logs.recordings import Recording
from arena.opponents.people import PEOPLE
from benchmarks.reasons import tendencies
from rps import THROWS, Round, Throw
from rps.rules.sentences import Sentence
from strategies import create
from strategies.adaptive.evidence import WINDOW
from strategies.adaptive.habit_sentences import SENTENCES
from strategies.adaptive.people import tendency
from tests.strategies.reading import check, check_people, followers

COUNTING = [
    "multi-sequence",
    *(f"sequence:n={n}" for n in range(2, 13)),
    *(f"markov:n={n},outcome={flag}" for n in (2, 3, 4, 12) for flag in ("true", "false")),
]


def game(throw, rounds, first=0, seed=0, spec="adaptive"):
    """Yields each decision from round `first` on, with the rounds before it."""
    strategy, rng, past = create(spec), Random(seed), []
    for number in range(rounds):
        decision = strategy.choose(rng)
        if number >= first:
            yield decision, past
        yours = throw(past, rng)
        strategy.learn(Round(decision.throw, THROWS[yours]))
        past.append((yours, decision.throw.number))


def simulated(name):
    person = PEOPLE[name]()

    def throw(past, rng):
        if past:
            person.learn(Round(THROWS[past[-1][0]], THROWS[past[-1][1]]))
        return person.choose(rng).throw.number

    return throw


def looping(letters):
    return lambda past, rng: "RPS".index(letters[len(past) % len(letters)])


def test_every_reason_is_true_of_the_rounds_before_it():
    kinds = Counter(
        check(*seen)
        for name, seed in product(PEOPLE, range(2))
        for seen in game(simulated(name), 120, seed=seed)
    )
    assert min(kinds[kind] for kind in ("all", "last", "streak", "people", "hunch")) >= 5


def test_a_game_longer_than_the_tape_is_counted_by_its_last_times():
    kinds = Counter(
        check(*seen)
        for name in list(PEOPLE)[:2]
        for seen in game(simulated(name), WINDOW + 20, first=WINDOW - 10)
    )
    assert min(kinds["all"], kinds["last"]) >= 5


def test_a_false_count_would_be_noticed():
    *_, (decision, past) = game(looping("RP"), 12)
    false = Sentence(re.sub(r"\d+\.", "9.", decision.reason), decision.reason.wording)
    assert check(decision, past[:-1]) == "all"
    with pytest.raises(AssertionError):
        check(replace(decision, reason=false), past[:-1])


def test_a_repeated_run_is_cited_truly():
    tune = "".join(Random(1).choices("RPS", k=23))
    assert Counter(check(*seen) for seen in game(looping(tune), 120))["run"] >= 10


@pytest.mark.parametrize("seed", range(8))
def test_five_rocks_are_told_of_nothing_but_rocks(seed):
    for decision, past in game(looping("R"), 6, seed=seed):
        kind, n = check(decision, past), len(past)
        if decision.predicted is not Throw.ROCK:
            assert kind in ("random", "people", "hunch")
        elif n > 2:
            assert decision.reason == f"I expected rock: you had thrown it {n} times out of {n}."


@pytest.mark.parametrize("seed", range(4))
def test_rock_and_paper_in_turn_get_the_simplest_habit(seed):
    for decision, past in game(looping("RP"), 40, first=8, seed=seed):
        last, expected = THROWS[past[-1][0]], THROWS[1 - past[-1][0]]
        assert check(decision, past) == "all"
        assert f"{expected}: after your {last} you had thrown {expected}" in decision.reason


def test_pairs_of_throws_are_told_by_the_last_two():
    for decision, past in game(looping("RRPPSS"), 40, first=24):
        assert check(decision, past) == "all"
        assert re.search(
            r"after your \w+ and then \w+, .* (\d+) times out of \1\.", decision.reason
        )


def test_staying_after_a_win_is_named():
    strategy, rng, yours = create("adaptive"), Random(0), Throw.ROCK
    told = []
    for number in range(60):
        mine = rng.choice(THROWS)
        strategy.learn(Round(mine, yours))
        if yours.against(mine) != "win":
            yours = yours.counter
        elif number > 20:
            told.append(strategy.choose(rng).reason)
    assert len(told) > 5
    assert all(re.search(r"after a win you had repeated (\d+) times out of \1", r) for r in told)


def test_a_new_player_hears_varied_reasons_and_most_have_a_figure():
    games = [
        [decision.reason for decision, _ in game(simulated(name), 10, seed=seed)]
        for name, seed in product(PEOPLE, range(3))
    ]
    lines = [[re.sub(r"rock|paper|scissors|\d+", "", reason) for reason in g] for g in games]
    assert sum(len(set(each)) for each in lines) >= 5 * len(games)
    assert sum(bool(re.search(r"\d", r)) for g in games for r in g) >= 7 * len(games)


def test_no_tendency_of_people_points_away_from_the_expected_throw():
    cited = 0
    for length, expected in product(range(3), THROWS):
        for codes in product(range(9), repeat=length):
            if sentence := tendency(bytes(codes), expected):
                past = [divmod(code, 3) for code in codes]
                check_people(sentence.partition(". ")[2], past, expected.number)
                cited += 1
    assert cited > 100


def test_a_tendency_takes_many_people_and_not_one_persons_many_rounds():
    rng = Random(0)
    dice = [Recording("", *("".join(rng.choices("RPS", k=100)) for _ in "ab")) for _ in range(40)]
    rocks = Recording("", "R" * 400, "S" * 400)
    assert ("win", "repeat") not in tendencies([*dice, rocks])
    assert tendencies(dice + [Recording("", "R" * 20, "S" * 20)] * 20)["win", "repeat"] > 0.4


def test_every_habit_fits_with_its_longest_values():
    throws = dict.fromkeys(("expected", "earlier", "yours", "mine"), Throw.SCISSORS)
    for sentences in SENTENCES.values():
        for whole, lately in sentences.values():
            for template in (whole, lately):
                assert len(template(hits=WINDOW, seen=WINDOW, **throws)) <= 120


@pytest.mark.parametrize("spec", COUNTING)
def test_a_counting_strategy_gives_true_reasons(spec):
    def mostly_in_turn(past, rng):
        return rng.randrange(3) if rng.random() < 0.03 else len(past) % 2

    kinds = Counter(check(*seen) for seen in game(mostly_in_turn, 250, spec=spec))
    assert kinds["all"] >= 5


@pytest.mark.parametrize(("spec", "mine"), list(product(COUNTING, THROWS[1:])))
def test_six_digit_counts_fit(spec, mine):
    strategy = create(spec)
    for _ in range(20):
        strategy.learn(Round(mine, Throw.SCISSORS))
    strategy.counts = dict.fromkeys(strategy.counts, 999_999)
    reason = strategy.choose(Random(0)).reason
    assert reason.endswith("999,999 times out of 999,999.")
    assert len(reason) <= 120


def test_one_sighting_and_a_tie_are_called_what_they_are():
    kinds = Counter()
    for decision, past in game(lambda past, rng: rng.randrange(3), 80, spec="markov"):
        kind = check(decision, past)
        kinds[kind] += 1
        if decision.predicted:
            times = followers("when your last 2 throws", past, decision.predicted.number)
            assert (kind == "once") == (times == [0])
            assert (kind == "hunch") == (times.count(0) in (times.count(1), times.count(2)))
    assert min(kinds["once"], kinds["hunch"]) >= 3


def test_random_says_that_it_is_random():
    assert {check(*seen) for seen in game(looping("R"), 3, spec="random")} == {"random"}
