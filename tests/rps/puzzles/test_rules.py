"""The rules can be worked out from the screen, and cannot be known beforehand."""

from collections import Counter
from dataclasses import replace
from itertools import chain, pairwise
from random import Random

import pytest

from arena.opponents.scripted import SCRIPTED
from benchmarks.puzzles import chance_of_passing, mean_wins, pass_rate
from rps import THROWS, Round
from rps.rules.calendar import date_of
from rps.rules.puzzles.daily import RULES_BY_WEEKDAY, number_of, rule_of
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import STARTS, Puzzle
from rps.rules.puzzles.scripts import script_of
from rps.rules.scores import monday_of
from tests.rps.puzzles.playing import MONDAY

DAILY_RULES = list(chain.from_iterable(RULES_BY_WEEKDAY))
FIXED_RUNGS = [number for number, rung in enumerate(RUNGS) if rung.rules]


def played(rule, throws, start=0, rung=None, opening=THROWS[0]):
    puzzle = Puzzle("0", MONDAY if rung is None else None, rung, rule, start)
    for throw in throws:
        if not puzzle.over:
            puzzle = puzzle.play(throw, puzzle.scripted_throw() or opening)
    return puzzle


@pytest.mark.parametrize("weekday", range(7))
async def test_a_script_that_reads_the_screen_wins_20_rounds_of_every_daily(weekday):
    for rule in RULES_BY_WEEKDAY[weekday]:
        assert await mean_wins(rule, 2) >= 20, rule


@pytest.mark.parametrize("rung", FIXED_RUNGS)
async def test_that_script_passes_each_fixed_rung_and_random_throws_do_not(rung):
    assert await pass_rate(rung, 4) >= 0.9
    assert chance_of_passing(RUNGS[rung]) <= 0.05


def test_the_exact_chance_is_what_random_throws_get():
    rng, games = Random(0), 2000
    passes = sum(played("loop R", rng.choices(THROWS, k=12), rung=0).passed for _ in range(games))
    assert passes / games == pytest.approx(chance_of_passing(RUNGS[0]), abs=0.008)


def test_the_exact_chance_counts_a_streak_while_the_pass_mark_is_in_reach():
    # For 10 wins in 11 rounds: eight wins from round 1, 2 or 3 on, or one miss in rounds 3 to 8.
    streaks, marks = 1 / 3**8 + 2 / 3**9 + 2 / 3**10, 6 * 2 / 3**11
    rung = replace(RUNGS[1], pass_mark=10, rounds=11)
    assert chance_of_passing(rung) == pytest.approx(streaks + marks)


def test_daily_rules_differ_in_behaviour_and_in_words():
    rng, past = Random(0), []
    probe = rng.choices(THROWS, k=120)

    def behaviour(rule):
        """The same, wherever in a loop it starts."""
        script, games = script_of(rule), []
        for start in range(6):
            past.clear()
            for tick, throw in enumerate(probe, start):
                past.append(Round(script.throw(tick, past) or THROWS[0], throw))
            games.append(tuple(seen.own for seen in past[2:]))
        return min(games)

    assert len(set(map(behaviour, DAILY_RULES))) == len(DAILY_RULES) >= 30
    assert len({tuple(script_of(rule).explain()) for rule in DAILY_RULES}) == len(DAILY_RULES)


def test_one_button_solves_no_daily_and_no_rung_but_the_first():
    for throw in THROWS:
        for opening in THROWS:
            for rule in DAILY_RULES:
                assert played(rule, [throw] * 30, opening=opening).score.wins <= 20, rule
        for rung in FIXED_RUNGS[1:]:
            for rule in RUNGS[rung].rules:
                assert not played(rule, [throw] * 40, rung=rung).passed, rule


def test_each_place_in_a_loop_is_as_likely_a_start():
    rules = chain(DAILY_RULES, *(rung.rules for rung in RUNGS))
    assert all(STARTS % len(script_of(r).throws) == 0 for r in rules if r.startswith("loop"))


def test_the_secret_decides_the_rule_and_none_comes_back_within_a_week():
    year = [rule_of(day, "one secret") for day in range(MONDAY, MONDAY + 700)]
    assert all(len(set(year[n : n + 7])) == 7 for n in range(693))
    assert set(year) == set(DAILY_RULES)
    on_hosts = Counter(rule_of(MONDAY, f"secret {n}") for n in range(1100))
    assert set(on_hosts) == set(RULES_BY_WEEKDAY[0])
    assert max(on_hosts.values()) < 140
    assert len(set(pairwise(year))) > 350  # a rule has no fixed successor


def test_the_calendar():
    assert (date_of(MONDAY).isoformat(), date_of(MONDAY).weekday()) == ("2026-12-28", 0)
    assert [monday_of(MONDAY + n) - MONDAY for n in (-1, 0, 6, 7)] == [-7, 0, 0, 7]
    assert date_of(MONDAY - number_of(MONDAY) + 1).isoformat() == "2025-01-01"


@pytest.mark.parametrize(
    ("rule", "throws", "words"),
    [
        ("loop RRP", "RRPRRP", "this loop: rock, rock, paper."),
        ("answer 1 RPS", "RRPPSR", "I copy your last throw."),
        ("answer 1 PSS", "RPSSSP", "When you throw paper, I throw scissors in the next round."),
        ("answer 2 PSR", "RRPSSR", "I throw what beats your throw of two rounds ago."),
        ("react 0 1 2", "RSSSPP", "After a draw, I throw what loses to the drawn throw."),
        ("react 1 2 0", "RRSRPS", "After I win, I take the throw that neither of us used."),
        ("alternate S beat", "RSSSRS", "In the rounds between, I throw what beats your last"),
    ],
)
def test_a_rule_does_what_it_says(rule, throws, words):
    puzzle = played(rule, [THROWS["RPS".index(letter)] for letter in "RPPSRS"])
    assert puzzle.bot == throws
    assert words in " ".join(puzzle.explain())


def test_a_rule_plays_as_the_arenas_player_of_that_habit():
    throws, player = Random(1).choices(THROWS, k=30), SCRIPTED["win-stay-lose-shift"]()
    for number, seen in enumerate(played("react 0 1 1", throws).history.for_bot()):
        assert number == 0 or player.choose(Random(0)).throw is seen.own
        player.learn(seen)


@pytest.mark.parametrize("code", ["", "loop", "loop RX", "answer 3 RPS", "react 0 0 0"])
def test_an_unknown_rule_is_refused_without_being_quoted(code):
    with pytest.raises(ValueError, match=r"^it names an unknown rule$"):
        script_of(code)
