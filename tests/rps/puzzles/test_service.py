"""Days, rungs and rounds, on both stores."""

import asyncio
import json
from dataclasses import replace

import pytest

from rps import Throw
from rps.errors import Damaged, Deleted, Refused
from rps.records.kinds import PUZZLE, SECRET
from rps.records.puzzles import PuzzleRecord
from rps.records.store import ANY_REVISION
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import Puzzle
from rps.rules.scores import LADDER, day_board, week_board
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from storage.transfer.backup import read_backup, write_backup
from storage.transfer.move import move, put_back
from tests.rps.puzzles.playing import MONDAY, PLAYER, play, rock, set_time, stored
from tests.storage.tampering import cut_short, tamper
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


async def test_processes_that_start_together_agree_on_the_rule_but_not_on_the_start(store):
    services = [set_time(new_game(store, seed=n)) for n in range(8)]
    boards = await asyncio.gather(*(service.daily(n) for n, service in enumerate(services)))
    puzzles = [await stored(services[0], board) for board in boards]
    assert len({puzzle.rule for puzzle in puzzles}) == 1
    assert len({puzzle.pending.throw for puzzle in puzzles}) > 1
    assert await store.document_keys(SECRET) == [0]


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
    assert (board.over, board.rule) == (False, [])
    board = await play(puzzles, board, "W")
    assert (board.over, board.points, board.just_finished) == (True, 14, True)
    board = replace(board, just_finished=False)
    assert await puzzles.hint(PLAYER, board.key, 2) == await puzzles.daily(PLAYER) == board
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
        assert (await puzzles.give_up(PLAYER, board.key)).rule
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


async def test_out_of_reach_goes_by_the_pass_mark_though_a_streak_would_fit(quick_game, tinydb):
    await at_rung(tinydb, 2)
    board = await play(quick_game.puzzles, await quick_game.puzzles.ladder(PLAYER), "L" * 16)
    assert (board.over, board.passed, board.length - len(board.history)) == (True, False, 14)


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
    record, secret = await puzzles.record(PLAYER), (await store.load_document(SECRET, 0)).value
    seen = json.dumps(export) + caplog.text + repr((boards, record, secret))
    assert secret.text not in seen
    for puzzle in record.puzzles:
        assert not any(
            text in seen for text in (puzzle.rule, puzzle.pending.nonce, *puzzle.explain())
        )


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
    assert await store.document_keys(SECRET) == [0]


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


async def test_a_restore_keeps_the_rounds_and_the_secret_but_no_pending_seal(game, store, tmp_path):
    board = await play(game.puzzles, await game.puzzles.daily(PLAYER), "WL")
    puzzle = await stored(game.puzzles, board)
    await write_backup(store, tmp_path / "backup.gz")
    async with TinyDBStore(tmp_path / "other") as other:
        puzzles = set_time(new_game(other))
        await puzzles.daily(2)  # so it has a secret of its own
        for key, value in read_backup(tmp_path / "backup.gz"):
            await put_back(other, key, value, only_missing=False)
        assert await stored(puzzles, board) == replace(puzzle, pending=None)
        after = await rock(puzzles, board)
        assert (after.missed, after.history) == (True, board.history)
        assert after.next_seal not in (None, board.next_seal)
        secrets = [(await s.load_document(SECRET, 0)).value for s in (store, other)]
        assert secrets[0] == secrets[1]


@pytest.mark.parametrize("older", ["source", "target"])
async def test_migration_keeps_the_older_secret_and_the_later_play(store, tmp_path, older):
    async with TinyDBStore(tmp_path / "other") as target:
        here = set_time(new_game(store), hours=1 if older == "source" else 3)
        there = set_time(new_game(target), hours=2)
        board = await play(here, await here.daily(PLAYER), "W")
        await there.daily(2)
        kept = (await (store if older == "source" else target).load_document(SECRET, 0)).value
        assert (await move(store, target)).problems == []
        assert (await target.load_document(SECRET, 0)).value == kept

        board = await play(there, board, "W")
        assert (await move(store, target)).problems == (await move(target, store)).problems == []
        assert await here.record(PLAYER) == await there.record(PLAYER)

        await play(here, board, "WW")
        await play(there, board, "L")
        [problem] = (await move(store, target)).problems
        assert "different games" in problem


async def test_damage_is_left_as_it_is_and_the_log_spoils_nothing(game, place, caplog):
    board = await game.puzzles.daily(PLAYER)
    await tamper(place, "secrets", cut_short)
    with pytest.raises(Refused, match="tell my host"):
        await game.puzzles.daily(2)
    assert "no daily can start" in caplog.text
    assert len((await rock(game.puzzles, board)).history) == 1
    await tamper(place, "puzzles", lambda text: text.replace('"loop ', '"lop '))
    with pytest.raises(Damaged, match=r"unknown rule$"):
        await game.puzzles.throw(Visit(PLAYER), board.key, board.next_seal, Throw.ROCK)
    assert await game.forget(PLAYER)


def test_the_terminal_plays_both_modes_and_resumes():
    first = rps_bot("play", "-r", stdin="hint daily r p hint verify back s ladder r give-up").stdout
    for text in ("Type `daily` or", "You R P", "Hint: ", "Round 2: proven", "My rule: I always"):
        assert text in first
    again = rps_bot("play", "-r", stdin="daily" + " s" * 28 + " stats").stdout
    for text in ("Round 3 of 30", "Finished.", "1 hint, 1 day in a row", "My rule: ", "1 round:"):
        assert text in again
