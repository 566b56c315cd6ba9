"""Days, rungs and rounds, on both stores."""

import asyncio
import json
from dataclasses import replace

import pytest

from bot.terminal.puzzles import TerminalPuzzles
from rps import Throw
from rps.errors import Damaged, Deleted, Refused
from rps.records.deletion import Deletion
from rps.records.kinds import PUZZLE
from rps.records.puzzles import PuzzleRecord, puzzle_scores
from rps.records.store import ANY_REVISION
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import Puzzle, Verdict
from rps.rules.puzzles.scripts import script_of
from rps.rules.scores import LADDER, day_board, summed, week_board
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from storage.transfer.backup import read_backup, write_backup
from storage.transfer.move import move, put_back
from tests.rps.puzzles.playing import MONDAY, PLAYER, play, rock, set_time, stored
from tests.storage.tampering import tamper
from tests.support import new_game, rps_bot, throw_all, traces


@pytest.fixture
def game(store):
    game = new_game(store)
    set_time(game)
    return game


@pytest.fixture
def quick_game(tinydb):
    """For rules in which the store has no say."""
    game = new_game(tinydb)
    set_time(game)
    return game


async def at_rung(store, rung):
    await store.save_document(PUZZLE, PLAYER, PuzzleRecord(0, rungs_passed=rung), ANY_REVISION)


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


async def test_a_rung_ends_when_it_is_passed_out_of_reach_or_given_up(quick_game):
    puzzles = quick_game.puzzles
    daily = await play(puzzles, await puzzles.daily(PLAYER), "W")
    board = await play(puzzles, await puzzles.ladder(PLAYER), "LDLD")
    assert (await puzzles.ladder(PLAYER)).key == board.key
    board = await play(puzzles, board, "L")
    assert (board.over, board.passed) == (True, False)
    board = await puzzles.ladder(PLAYER)
    for _ in range(2):
        assert (await puzzles.give_up(PLAYER, board.key)).ended_rules
    assert (await play(puzzles, await puzzles.ladder(PLAYER), "L" + "W" * 8)).passed
    board = await puzzles.ladder(PLAYER)
    assert board.rung is RUNGS[1]
    await puzzles.give_up(PLAYER, board.key)
    record = await puzzles.record(PLAYER)
    assert (record.rungs_passed, record.attempts, record.attempts_at_last_pass) == (1, 4, 3)
    assert (await puzzles.daily(PLAYER)).next_seal == daily.next_seal


async def test_eight_wins_in_a_row_pass_a_fixed_rung_but_not_a_learners(quick_game, tinydb):
    puzzles = quick_game.puzzles
    await at_rung(tinydb, 6)
    board = await play(puzzles, await puzzles.ladder(PLAYER), "W" * 7 + "D" + "W" * 7)
    assert not board.over
    board = await play(puzzles, board, "W")
    assert (board.over, board.passed, board.rungs_passed) == (True, True, 7)
    assert not (await play(puzzles, await puzzles.ladder(PLAYER), "W" * 9)).over


@pytest.mark.parametrize(
    ("results", "verdict"),
    [
        ("L" * 22 + "W" * 8, Verdict.STREAK),
        ("L" * 23, Verdict.OUT_OF_REACH),
        ("L" * 20 + "WWWD", Verdict.OUT_OF_REACH),
    ],
)
async def test_a_rung_goes_on_while_a_streak_would_fit(quick_game, tinydb, results, verdict):
    await at_rung(tinydb, 2)
    board = await play(quick_game.puzzles, await quick_game.puzzles.ladder(PLAYER), results)
    assert (board.over, board.verdict, len(board.history)) == (True, verdict, len(results))


async def test_giving_up_is_told_from_an_earlier_releases_end_at_that_round(quick_game, tinydb):
    ended = Puzzle("0", None, 2, "answer 1 RPS", 0, player="R" * 16, bot="R" * 16, over=True)
    record = PuzzleRecord(0, puzzles=(ended,), rungs_passed=2)
    await tinydb.save_document(PUZZLE, PLAYER, record, ANY_REVISION)
    puzzles = quick_game.puzzles
    assert (await puzzles.give_up(PLAYER, "0")).verdict is Verdict.OUT_OF_REACH
    board = await play(puzzles, await puzzles.ladder(PLAYER), "D" * 16)
    assert (await puzzles.give_up(PLAYER, board.key)).verdict is None


async def test_an_attempt_that_ended_before_streaks_counted_keeps_its_verdict(quick_game, tinydb):
    given_up = Puzzle("0", None, 1, "loop RP", 0, player="PS" * 4, bot="RP" * 4, over=True)
    record = PuzzleRecord(0, puzzles=(given_up,), rungs_passed=1, attempts=2)
    await tinydb.save_document(PUZZLE, PLAYER, record, ANY_REVISION)
    board = await quick_game.puzzles.give_up(PLAYER, "0")
    assert (board.score.wins, board.passed, board.just_finished) == (8, False, False)
    assert await quick_game.puzzles.record(PLAYER) == record


@pytest.mark.parametrize("rung", [n for n, rung in enumerate(RUNGS) if rung.learner])
async def test_a_learners_rung_is_a_match_that_begins_with_no_memory(quick_game, tinydb, rung):
    puzzles = quick_game.puzzles
    await throw_all(quick_game, "R" * 8, PLAYER)
    await at_rung(tinydb, rung)
    first_reasons = set()
    for _ in range(2):
        board = await rock(puzzles, await puzzles.ladder(PLAYER))
        first_reasons.add(board.last.seal.reason)
        while not board.over:
            board = await rock(puzzles, board)
        assert (board.passed, board.score.losses) == (False, 10)
        assert len(board.history) < 20
    assert all("at random" in reason or "people" in reason for reason in first_reasons)
    assert (await play(puzzles, await puzzles.ladder(PLAYER), "L" * 9 + "W" * 10)).passed


async def test_the_top_rung_can_be_played_again_for_nothing(quick_game, tinydb):
    await at_rung(tinydb, len(RUNGS))
    puzzles = quick_game.puzzles
    board = await play(puzzles, await puzzles.ladder(PLAYER), "W" * 10)
    assert (board.rung, board.passed, board.rungs_passed) == (RUNGS[-1], True, len(RUNGS))


async def test_only_50_puzzles_are_kept_and_the_ladder_cannot_push_out_the_daily(quick_game):
    puzzles = quick_game.puzzles
    daily = await rock(puzzles, await puzzles.daily(PLAYER))
    first = await puzzles.ladder(PLAYER)
    for _ in range(52):
        await puzzles.give_up(PLAYER, (await puzzles.ladder(PLAYER)).key)
    record = await puzzles.record(PLAYER)
    assert (len(record.puzzles), record.attempts, record.find(first.key)) == (50, 52, None)
    assert {puzzle.rule for puzzle in record.puzzles[1:]} == set(RUNGS[0].rules)
    assert (await puzzles.daily(PLAYER)).next_seal == daily.next_seal


async def test_puzzles_leave_the_record_alone_and_export_no_secret(game, store, caplog):
    caplog.set_level("DEBUG")
    await throw_all(game, "RP", PLAYER)
    before, puzzles = await store.load(PLAYER), game.puzzles
    boards = [
        await rock(puzzles, await opening(PLAYER)) for opening in (puzzles.daily, puzzles.ladder)
    ]
    assert await store.load(PLAYER) == before
    export = await game.export(PLAYER)
    assert export["puzzles"] == [
        {"kind": kind, "rounds": [{"player": "rock", "bot": board.last.seal.throw}]}
        for kind, board in zip(("daily", "ladder"), boards, strict=True)
    ]
    assert export["puzzle_progress"]["daily_points"] == {"2026-12-28": boards[0].points}
    assert export["puzzle_progress"]["days"] == ["2026-12-28", None]
    assert export["puzzle_progress"]["rungs"] == [None, 1]
    record = await puzzles.record(PLAYER)
    seen = json.dumps(export) + caplog.text + repr((boards, record))
    for puzzle in record.puzzles:
        rules = puzzle.rule, *puzzle.later_rules
        words = [script_of(rule).explain()[0] for rule in rules]
        assert not any(text in seen for text in (*rules, *words, puzzle.pending.nonce))


@pytest.mark.parametrize("action", ["throw", "open"])
async def test_what_waits_while_its_player_is_forgotten_brings_nothing_back(
    game, store, place, monkeypatch, action
):
    board, save = await game.puzzles.daily(PLAYER), store.save_document

    async def forget_first(*arguments):
        monkeypatch.setattr(store, "save_document", save)
        assert await new_game(store).forget(PLAYER)
        return await save(*arguments)

    monkeypatch.setattr(store, "save_document", forget_first)
    with pytest.raises(Deleted):
        await (rock(game.puzzles, board) if action == "throw" else game.puzzles.ladder(PLAYER))
    assert traces(place, PLAYER) == []


async def test_a_throw_puts_its_player_on_the_boards_with_unfinished_points(game, store):
    for day, results in (-1, "WWW"), (0, "W"), (1, "WWL"):
        puzzles = set_time(game, MONDAY + day)
        await play(puzzles, await puzzles.daily(PLAYER), results)
    await puzzles.give_up(PLAYER, (await puzzles.ladder(PLAYER)).key)
    await play(puzzles, await puzzles.ladder(PLAYER), "W" * 8)
    assert await store.board_totals(LADDER, 7) == []
    board = await puzzles.ladder(PLAYER)
    await game.press_in_puzzle(Visit(PLAYER, 7, name="a"), Throw.ROCK, board.key, board.next_seal)
    for name, figures in (
        (LADDER, (1, 2, 0)),
        (day_board(MONDAY + 1), (2, 0, 0)),
        (week_board(MONDAY), (3, 2, 0)),
        (week_board(MONDAY - 1), (3, 1, 0)),
    ):
        assert await store.board_totals(name, 7) == [(PLAYER, *figures)]


async def test_a_deletion_just_after_a_round_leaves_no_name(game, store, place, monkeypatch):
    board, seen = await game.puzzles.daily(PLAYER), game.members.seen

    async def forget_first(*arguments):
        await new_game(store).forget(PLAYER)
        await seen(*arguments)

    monkeypatch.setattr(game.members, "seen", forget_first)
    await game.press_in_puzzle(Visit(PLAYER, 7, name="a"), Throw.ROCK, board.key, board.next_seal)
    assert traces(place, PLAYER) == []


async def test_a_restore_keeps_the_rounds_and_the_rules_but_no_pending_seal(game, store, tmp_path):
    board = await play(game.puzzles, await game.puzzles.daily(PLAYER), "WL")
    puzzle = await stored(game.puzzles, board)
    await write_backup(store, tmp_path / "backup.gz")
    async with TinyDBStore(tmp_path / "other") as other:
        puzzles = set_time(new_game(other))
        for key, value in read_backup(tmp_path / "backup.gz"):
            await put_back(other, key, value, only_missing=False)
        assert await stored(puzzles, board) == replace(puzzle, pending=None)
        after = await rock(puzzles, board)
        assert (after.missed, after.history) == (True, board.history)
        assert after.next_seal not in (None, board.next_seal)


async def test_migration_keeps_the_later_play(store, tmp_path):
    async with TinyDBStore(tmp_path / "other") as target:
        here, there = set_time(new_game(store)), set_time(new_game(target))
        board = await play(here, await here.daily(PLAYER), "W")
        assert (await move(store, target)).problems == []

        board = await play(there, board, "W")
        assert (await move(store, target)).problems == (await move(target, store)).problems == []
        assert await here.record(PLAYER) == await there.record(PLAYER)

        await play(here, board, "WW")
        await play(there, board, "L")
        [problem] = (await move(store, target)).problems
        assert "different games" in problem


async def test_an_unknown_rule_is_damage_and_is_not_quoted(game, place):
    board = await game.puzzles.daily(PLAYER)
    await tamper(place, "puzzles", lambda text: text.replace('"loop ', '"lop '))
    with pytest.raises(Damaged, match=r"unknown rule$"):
        await game.puzzles.throw(Visit(PLAYER), board.key, board.next_seal, Throw.ROCK)
    assert await game.forget(PLAYER)


def test_the_terminal_plays_both_modes_and_resumes():
    first = rps_bot("play", "-r", stdin="hint daily r p hint verify back s ladder r give-up").stdout
    for text in ("Type `daily` or", "You R P", "Hint: ", "Round 2: proven", "My rule: I always"):
        assert text in first
    again = rps_bot("play", "-r", stdin="daily" + " s" * 28 + " stats").stdout
    for text in ("Round 3 of 30", "Finished.", "1 hint, 1 day in a row", "Rule 1: ", "1 round:"):
        assert text in again


async def test_the_terminal_marks_and_names_a_change_of_rule(quick_game, capsys):
    puzzles = quick_game.puzzles
    board = await play(puzzles, await puzzles.daily(PLAYER), "W" * 10)
    terminal = TerminalPuzzles(puzzles, PLAYER)
    for command in ("daily", "hint"):
        await terminal.takes(command)
    printed = capsys.readouterr().out
    assert f"Bot {' '.join(board.history.bot)} |\n" in printed
    assert f'You cracked rule 1! A new one begins. It was: "{board.ended_rules[0][0]}"' in printed
    assert "Hint: This rule is a loop" in printed
