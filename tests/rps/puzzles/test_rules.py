"""The rules can be worked out from the screen, and cannot be known beforehand."""

from dataclasses import replace
from itertools import chain, pairwise
from random import Random
from statistics import mean, median

import pytest

from arena.opponents.scripted import SCRIPTED
from benchmarks.puzzles import (
    Onlooker,
    Solver,
    board_of,
    chance_of_passing,
    longest_run,
    new_daily,
    pass_rate,
    solved,
)
from bot.chat.puzzle.screens import end_screen
from rps import THROWS, Round
from rps.rules.calendar import date_of
from rps.rules.puzzles.daily import GRADES_BY_WEEKDAY, draw_rules, kind_of_day, number_of
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import STARTS, Puzzle
from rps.rules.puzzles.scripts import script_of
from rps.rules.scores import monday_of
from tests.rps.puzzles.playing import MONDAY

DAILY_RULES = sorted({rule for grades in GRADES_BY_WEEKDAY for rule in chain(*grades)})
FIXED_RUNGS = [number for number, rung in enumerate(RUNGS) if rung.rules]


def played(rule, throws, start=0, rung=None, opening=THROWS[0]):
    puzzle = Puzzle("0", MONDAY if rung is None else None, rung, rule, start)
    for throw in throws:
        if not puzzle.over:
            puzzle = puzzle.play(throw, puzzle.scripted_throw() or opening)
    return puzzle


@pytest.mark.parametrize("weekday", range(7))
async def test_a_script_that_reads_the_screen_wins_20_rounds_but_in_no_long_run(weekday):
    rng = Random(weekday)
    games = [await solved(new_daily(weekday, rng), Solver(rng), rng) for _ in range(20)]
    assert mean(game.points for game in games) >= 20
    assert median(map(longest_run, games)) <= 12


async def test_the_benchmarks_onlooker_would_gain_if_attempts_shared_their_rules():
    rng, gains = Random(0), []
    for weekday in list(range(7)) * 3:
        first = await solved(puzzle := new_daily(weekday, rng), Solver(rng), rng)
        onlooker = Onlooker(rng, end_screen(board_of(first), None).content)
        gains.append((await solved(puzzle, onlooker, rng)).points - first.points)
    assert mean(gains) > 1


@pytest.mark.parametrize("rung", FIXED_RUNGS)
async def test_that_script_passes_each_fixed_rung_and_random_throws_do_not(rung):
    assert await pass_rate(rung, 4) >= 0.9
    assert chance_of_passing(RUNGS[rung]) <= 0.05


def test_the_exact_chance_is_what_random_throws_get():
    rng, games = Random(0), 2000
    passes = sum(played("loop R", rng.choices(THROWS, k=12), rung=0).passed for _ in range(games))
    assert passes / games == pytest.approx(chance_of_passing(RUNGS[0]), abs=0.008)


def test_the_exact_chance_counts_a_streak_though_the_pass_mark_is_out_of_reach():
    # For 10 wins in 11 rounds: eight wins from round 1, 2, 3 or 4 on, or one miss in rounds 4 to 8.
    streaks, marks = 1 / 3**8 + 3 * 2 / 3**9, 5 * 2 / 3**11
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


@pytest.mark.parametrize("weekday", range(7))
def test_a_draw_has_three_rules_of_the_named_kinds_from_the_gentlest(weekday):
    rng, grades = Random(0), GRADES_BY_WEEKDAY[weekday]
    grade_of = {rule: grade for grade, rules in enumerate(grades) for rule in rules}
    draws = [tuple(draw_rules(MONDAY + weekday, rng)) for _ in range(100)]
    assert all(len(set(draw)) == 3 for draw in draws)
    assert all(grade_of[a] <= grade_of[b] for draw in draws for a, b in pairwise(draw))
    assert len(set(draws)) > 70
    words = {"loop": "loops", "answer 1": "last throw", "answer 2": "two rounds ago"}
    words |= {"react": "who won", "alternate": "two habits"}
    for kind, named in words.items():
        comes = any(rule.startswith(kind) for rule in chain(*draws))
        assert comes == (named in kind_of_day(MONDAY + weekday))


def test_going_on_with_the_old_rule_earns_no_more_than_random_throws():
    rng, wins = Random(0), []
    for weekday in list(range(7)) * 20:
        puzzle = new_daily(weekday, rng)
        old = script_of(puzzle.rule)
        while len(puzzle.player) < 18:
            tick, past = puzzle.start + len(puzzle.player), list(puzzle.history.for_bot())
            expected = old.throw(tick, past) or THROWS[0]
            puzzle = puzzle.play(expected.counter, puzzle.scripted_throw() or THROWS[0])
        assert puzzle.changes == [10]
        wins.append(puzzle.score.wins - 10)
    assert mean(wins) < 8 / 3
    assert max(wins) < 8


def test_a_new_rule_answers_throws_from_before_the_change():
    puzzle = Puzzle("0", MONDAY, None, "loop RP", 0, later_rules=("answer 2 RPS", "loop S"))
    for letter in "PS" * 5 + "RRR":
        puzzle = puzzle.play(THROWS["RPS".index(letter)], puzzle.scripted_throw())
    assert puzzle.bot == "RP" * 5 + "PSR"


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
    assert words in " ".join(puzzle.explain()[0])


def test_a_rule_plays_as_the_arenas_player_of_that_habit():
    throws, player = Random(1).choices(THROWS, k=30), SCRIPTED["win-stay-lose-shift"]()
    for number, seen in enumerate(played("react 0 1 1", throws).history.for_bot()):
        assert number == 0 or player.choose(Random(0)).throw is seen.own
        player.learn(seen)


@pytest.mark.parametrize("code", ["", "loop", "loop RX", "answer 3 RPS", "react 0 0 0"])
def test_an_unknown_rule_is_refused_without_being_quoted(code):
    with pytest.raises(ValueError, match=r"^it names an unknown rule$"):
        script_of(code)
