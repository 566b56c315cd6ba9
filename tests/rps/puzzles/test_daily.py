"""Playing a daily: its rules, hints, points and hours."""

import asyncio
from dataclasses import replace

import pytest

from rps.errors import Refused
from rps.records.deletion import Deletion
from rps.records.kinds import PUZZLE
from rps.records.puzzles import PuzzleRecord, puzzle_scores
from rps.records.store import ANY_REVISION
from rps.rules.puzzles.puzzle import Puzzle
from rps.rules.puzzles.scripts import script_of
from rps.rules.scores import day_board, summed, week_board
from tests.rps.puzzles.playing import MONDAY, PLAYER, play, rock, set_time, stored
from tests.support import new_game


async def test_each_attempt_has_rules_of_its_own_which_reopening_keeps(game, store):
    boards = [await game.puzzles.daily(player) for player in range(4)]
    puzzles = [await stored(game.puzzles, board) for board in boards]
    assert len({(puzzle.rule, *puzzle.later_rules) for puzzle in puzzles}) == 4
    restarted = set_time(new_game(store, seed=5))
    assert await stored(restarted, await restarted.daily(0)) == puzzles[0]


async def test_the_rule_changes_with_the_seal_after_the_10th_and_the_20th_win(quick_game):
    puzzles = quick_game.puzzles
    board = await puzzles.daily(PLAYER)
    puzzle = await stored(puzzles, board)
    loops = [script_of(rule) for rule in (puzzle.rule, *puzzle.later_rules)]
    board = await play(puzzles, board, "WWWLD" + "W" * 6)
    assert (board.wins_to_change, board.ended_rules) == (1, [])
    board = await play(puzzles, board, "W")
    assert (board.wins_to_change, board.ended_rules) == (10, [loops[0].explain()])
    board = await play(puzzles, board, "L" + "W" * 17)
    assert (board.changes, board.ended_rules) == ([12, 23], [loop.explain() for loop in loops])
    in_force = [loops[0]] * 12 + [loops[1]] * 11 + [loops[2]] * 7
    throws = [loop.throw(tick).letter for tick, loop in enumerate(in_force, puzzle.start)]
    assert board.history.bot == "".join(throws)


@pytest.mark.parametrize(("misses", "to_change", "changes"), [(19, 10, [29]), (20, None, [])])
async def test_no_rule_begins_after_the_last_round(quick_game, misses, to_change, changes):
    puzzles = quick_game.puzzles
    board = await play(puzzles, await puzzles.daily(PLAYER), "L" * misses)
    assert board.wins_to_change == to_change
    board = await play(puzzles, board, "W" * (30 - misses))
    assert (board.changes, len(board.ended_rules)) == (changes, len(changes) + 1)


async def test_each_rule_has_two_hints_and_one_for_an_ended_rule_is_not_sold(quick_game):
    puzzles = quick_game.puzzles
    board = await puzzles.hint(PLAYER, (await puzzles.daily(PLAYER)).key, 1)
    board = await play(puzzles, board, "W" * 10)
    for old in (1, 2):
        board = await puzzles.hint(PLAYER, board.key, old)
    assert (board.hints, board.points) == ([], 8)
    for number in (3, 4, 5):
        board = await puzzles.hint(PLAYER, board.key, number)
    loop = script_of((await stored(puzzles, board)).later_rules[0])
    assert board.hints == [f"This rule is a loop of {len(loop.throws)} throws.", *loop.explain()]
    assert (board.next_hint, board.points) == (None, 4)
    board = await play(puzzles, board, "W" * 10)
    assert (board.hints, board.next_hint, board.points) == ([], 5, 14)


async def test_a_daily_of_an_earlier_release_ends_under_its_one_rule(quick_game, tinydb):
    old = Puzzle("0", MONDAY, None, "loop RP", 0, player="PS" * 6, bot="RP" * 6, hints_taken=1)
    await tinydb.save_document(PUZZLE, PLAYER, PuzzleRecord(0, puzzles=(old,)), ANY_REVISION)
    board = await quick_game.puzzles.hint(PLAYER, "0", 2)
    assert (board.hints, board.wins_to_change) == (script_of("loop RP").hints(), None)
    board = await play(quick_game.puzzles, board, "W" * 18)
    assert (board.history.bot, board.points, board.changes) == ("RP" * 15, 26, [])


async def test_someone_who_was_forgotten_has_no_daily_until_midnight(game, store):
    puzzles = set_time(game, hours=20.5)
    await play(puzzles, await puzzles.daily(PLAYER), "W")
    await store.forget(PLAYER, Deletion(puzzles.clock()))
    with pytest.raises(Refused, match="within 4 hours"):
        await puzzles.daily(PLAYER)
    assert await puzzles.record(PLAYER) is None
    await puzzles.ladder(PLAYER)
    assert await puzzles.no_daily_until(PLAYER) == puzzles.calendar.time_on(MONDAY + 1)
    assert (await set_time(game, MONDAY + 1, hours=0).daily(PLAYER)).next_round == 1


def test_a_week_counts_the_best_five_days():
    points = tuple(enumerate([30, 9, 20, 9, 25, 3, 9, 22], MONDAY - 1))
    rows = {row.board: row[2:4] for row in summed(puzzle_scores(1, PuzzleRecord(0, points=points)))}
    assert rows[week_board(MONDAY)] == (25 + 22 + 20 + 9 + 9, 7)
    assert (rows[week_board(MONDAY - 1)], rows[day_board(MONDAY + 4)]) == ((30, 1), (3, 0))


async def test_a_round_counts_once_from_two_boards_and_two_processes(game, store):
    other = set_time(new_game(store))
    first, second = await asyncio.gather(game.puzzles.daily(PLAYER), other.daily(PLAYER))
    assert first.next_seal == second.next_seal
    boards = await asyncio.gather(rock(game.puzzles, first, 1), rock(other, second, 2))
    assert sorted(board.missed for board in boards) == [False, True]
    assert [len(board.history) for board in boards] == [1, 1]
    double_tap = await rock(other, first, 2 if boards[0].missed else 1)
    assert (double_tap.missed, len(double_tap.history)) == (False, 1)


async def test_points_are_wins_less_hints_and_there_is_one_go(quick_game):
    puzzles = quick_game.puzzles
    board = await puzzles.daily(PLAYER)
    for number in (1, 1, 3):
        board = await puzzles.hint(PLAYER, board.key, number)
    assert (len(board.hints), board.points) == (1, 0)
    board = await play(puzzles, board, "WWLD" * 7 + "W")
    assert (board.over, len(board.ended_rules)) == (False, 1)
    board = await play(puzzles, board, "W")
    assert (board.over, board.points, board.just_finished) == (True, 14, True)
    board = replace(board, just_finished=False)
    assert await puzzles.hint(PLAYER, board.key, 3) == await puzzles.daily(PLAYER) == board
    with pytest.raises(Refused, match="Only a rung"):
        await puzzles.give_up(PLAYER, board.key)


async def test_a_daily_can_be_finished_for_an_hour_after_midnight(quick_game):
    puzzles = set_time(quick_game, hours=23.9)
    board, untouched = await play(puzzles, await puzzles.daily(1), "WW"), await puzzles.daily(2)
    set_time(quick_game, hours=24.9)
    resumed = await puzzles.daily(1)
    assert (resumed.key, resumed.past_midnight) == (board.key, True)
    board = await play(puzzles, resumed, "W")
    assert (await puzzles.daily(2)).day == MONDAY + 1
    assert (await rock(puzzles, untouched)).over

    set_time(quick_game, hours=25)
    late = await rock(puzzles, board)
    assert (late.over, len(late.history)) == (True, 3)
    today = await play(puzzles, await puzzles.daily(1), "W")
    assert (await puzzles.record(1)).points == ((MONDAY, 3), (MONDAY + 1, 1))
    set_time(quick_game, hours=23.9)  # a process whose clock is behind
    assert (await puzzles.daily(1)).key == today.key


async def test_a_run_counts_days_with_a_throw_and_three_weeks_of_points_are_kept(quick_game):
    runs = []
    for day, results in (0, "W"), (1, "L"), (2, ""), (3, "W"), (7, "W"), (8, "WW"), (21, "W"):
        puzzles = set_time(quick_game, MONDAY + day)
        runs.append((await play(puzzles, await puzzles.daily(PLAYER), results)).run)
    assert runs == [1, 2, 3, 1, 1, 2, 1]
    puzzles = set_time(quick_game, MONDAY + 35)
    await play(puzzles, await puzzles.daily(PLAYER), "L")
    points = (await puzzles.record(PLAYER)).points
    assert points == ((MONDAY + 7, 1), (MONDAY + 8, 2), (MONDAY + 21, 1), (MONDAY + 35, 0))
