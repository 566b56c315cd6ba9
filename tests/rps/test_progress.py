"""The latest rounds beside those before."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.progress import STEADY, drops_told, false_changes, games, look
from rps.rules.read.patterns import SITUATIONS, Pattern
from rps.rules.read.progress import _chance_of_gap
from rps.services.read_service import strongest_tell
from tests.rps.scripts import dice, loop, played, repeats_after_a_loss, sometimes, stored, then
from tests.support import new_game

HABIT = repeats_after_a_loss(0.8)


def found_in(script, rounds):
    return look(next(games(script, rounds, "random", 1)))


def name(pattern):
    return str(pattern).partition(":")[0]


@pytest.mark.parametrize("players", [8, 100])
@pytest.mark.costly
def test_few_players_who_never_change_are_told_of_a_change(players):
    by_script = [false_changes(script, "random", players) for script in STEADY.values()]
    for at_one_look in zip(*by_script, strict=True):
        assert sum(at_one_look) / len(STEADY) <= 0.05


@pytest.mark.parametrize("players", [100, 500])
@pytest.mark.costly
def test_a_habit_dropped_at_round_200_is_told_at_round_300(players):
    assert drops_told(200, 300, "random", players) >= 0.9


@given(st.tuples(*[st.integers(0, 30)] * 4))
def test_the_chance_of_a_gap_is_fishers(table):
    a, b, c, d = table
    strong, weak = Pattern(SITUATIONS[0], (a, b, 0), 0), Pattern(SITUATIONS[0], (c, d, 0), 0)
    ways = sum(math.comb(c + d, n) * math.comb(a + b, a + c - n) for n in range(c + 1))
    assert _chance_of_gap(strong, weak) == pytest.approx(ways / math.comb(sum(table), a + c))


def test_progress_is_told_from_round_200():
    script = then(loop("R"), 100, dice)
    assert not found_in(script, 199).changes
    assert found_in(script, 200).changes


@pytest.mark.parametrize(
    ("habit_rounds", "rounds"),
    [(200, 300), (200, 400), (200, 401), (400, 600), (400, 601), (510, 710), (1050, 1150)],
)
async def test_a_dropped_tell_leaves_the_read_the_export_and_the_end_of_a_match(
    tinydb, habit_rounds, rounds
):
    await stored(tinydb, played(then(HABIT, habit_rounds, dice), rounds))
    game = new_game(tinydb)
    read = await game.read(1)
    [change] = read.changes
    assert (name(change.before), change.dropped) == ("After a loss you repeat your throw", True)
    assert (read.tells, read.habit, read.band, read.first_round) == ((), None, None, rounds - 99)
    assert (await game.export(1))["tells"] == []
    assert await strongest_tell(await game.record(1)) is None


def test_a_habit_that_came_late_in_a_long_life_is_told_as_dropped():
    [change] = found_in(then(dice, 2800, then(HABIT, 3100, dice)), 3200).changes
    assert change.dropped


def test_a_tell_that_is_weaker_but_still_shows_is_not_dropped():
    found = found_in(then(loop("R"), 200, sometimes(0.5, loop("R"))), 300)
    [change] = found.changes
    assert not change.dropped
    assert not change.grew
    assert found.tells == (change.latest,)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("R", "P", "You favour paper"),
        ("RRPPSS", "R", "You favour rock"),
        ("RP", "RS", "You throw rock, scissors in a loop"),
    ],
)
def test_a_new_habit_takes_the_place_of_a_dropped_one(old, new, told):
    found = found_in(then(loop(old), 200, loop(new)), 300)
    assert [name(tell) for tell in found.tells] == [told]
    assert any(change.dropped for change in found.changes)
