"""Playing the ladder: how an attempt at a rung ends."""

import pytest

from rps.records.kinds import PUZZLE
from rps.records.puzzles import PuzzleRecord
from rps.records.store import ANY_REVISION
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.puzzle import Puzzle, Verdict
from tests.rps.puzzles.playing import PLAYER, play, rock
from tests.support import throw_all


async def at_rung(store, rung):
    await store.save_document(PUZZLE, PLAYER, PuzzleRecord(0, rungs_passed=rung), ANY_REVISION)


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
