import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tells import detections, false_alarms, tells_in
from rps import THROWS, Throw
from rps.rules.read.patterns import SITUATIONS, Pattern
from rps.rules.read.tells import (
    FALSE_TELLS,
    find_tells,
    habits_in,
    log_chance_of_at_least,
)
from tests.rps.scripts import dice, loop, played, up_after_a_loss


@pytest.mark.parametrize(("rounds", "players"), [(30, 400), (30, 1000), (300, 1000), (3000, 300)])
@pytest.mark.costly
def test_few_random_players_are_told_of_any(rounds, players):
    assert false_alarms(rounds, players) <= 0.05


def test_the_levels_add_up_to_under_one_in_twenty():
    assert 0 < FALSE_TELLS <= 0.05


@pytest.mark.parametrize("players", [200, 1000])
@pytest.mark.costly
def test_repeating_after_a_loss_is_found_by_round_200(players):
    assert detections(players) >= 0.9


@given(st.integers(1, 200), st.integers(0, 100))
def test_the_binomial_tail_is_exact(hits, misses):
    n = hits + min(misses, 2 * hits - 1)
    exact = sum(math.comb(n, k) * 2 ** (n - k) for k in range(hits, n + 1)) / 3**n
    assert log_chance_of_at_least(hits, n) == pytest.approx(math.log(exact), abs=1e-6)


def test_the_tail_of_an_avoided_throw_is_exact():
    exact = (2**30 + 30 * 2**29) / 3**30
    assert log_chance_of_at_least(29, 30, 2 / 3) == pytest.approx(math.log(exact))


ROCK, PAPER, SCISSORS = Throw


def names_of_tells(record):
    return [str(tell).partition(":")[0] for tell in tells_in(record.recent)]


def never_scissors(yours, mine, rng):
    return rng.choice([ROCK, PAPER])


def never_again(yours, mine, rng):
    return rng.choice([throw for throw in THROWS if [throw] != yours[-1:]])


def copies(yours, mine, rng):
    return mine[-1] if mine else ROCK


def scissors_after_rock_and_paper(yours, mine, rng):
    return SCISSORS if yours[-2:] == [ROCK, PAPER] else rng.choice(THROWS)


@pytest.mark.parametrize("opponent", ["random", "adaptive"])
@pytest.mark.parametrize(
    ("script", "rounds", "told"),
    [
        (loop("R"), 40, "You favour rock: 40 times out of 40."),
        (loop("P" + "R" * 39), 40, "You favour rock: 39 times out of 40."),
        (loop("RP"), 40, "You throw rock, paper in a loop"),
        (loop("RRPPSS"), 40, "You throw rock, rock, paper, paper, scissors, scissors in a loop"),
        (up_after_a_loss, 60, "After a loss you switch to what beats your last throw"),
        (never_scissors, 40, "You avoid scissors: 0 out of 40 throws."),
        (never_again, 40, "You rarely repeat your throw: 0 out of 39."),
        (scissors_after_rock_and_paper, 300, "After your rock and then paper you throw scissors"),
    ],
)
def test_one_habit_is_told_once_and_in_its_simplest_form(script, rounds, told, opponent):
    [tell] = tells_in(played(script, rounds, opponent).recent)
    assert str(tell).startswith(told)


@pytest.mark.parametrize(
    ("script", "told"),
    [(loop("RPS"), "You switch to what beats your last throw"), (copies, "You copy my last throw")],
)
def test_a_habit_is_told_of_every_round_unless_only_losses_have_shown_it(script, told):
    assert names_of_tells(played(script, 40)) == [told]
    always_lost = played(script, 40, "fixed:throws=PSR")
    assert always_lost.totals.losses == 40
    [tell] = tells_in(always_lost.recent)
    assert str(tell).startswith("After a loss you switch to what beats your last throw")


def test_two_separate_habits_are_both_told():
    def script(yours, mine, rng):
        won = yours and yours[-1] is mine[-1].counter
        return yours[-1] if won else up_after_a_loss(yours, mine, rng)

    assert set(names_of_tells(played(script, 100))) == {
        "After a win you repeat your throw",
        "After a loss you switch to what beats your last throw",
    }


def test_the_counts_alone_show_a_habit_of_two_rounds():
    assert "After the same throw twice you switch to what beats it: 19 times out of 19." in [
        str(tell) for tell in find_tells(played(loop("RRPPSS"), 40).habits)[0]
    ]


def test_a_stretch_is_counted_as_a_record_counts():
    record = played(dice, 60)
    assert habits_in(record.recent) == record.habits


def test_each_habit_has_a_whole_sentence_of_its_own():
    said = [Pattern(s, (5, 6, 7), choice).sentence for s in SITUATIONS for choice in range(3)]
    assert len({sentence.partition(":")[0] for sentence in said}) == len(said)
    values = [value for sentence in said for value in sentence.wording.values.values()]
    assert {type(value) for value in values} == {int, tuple}
