"""The daily and the ladder, as a player meets them."""

import hashlib
import re
from random import Random

from benchmarks.puzzles import Solver
from bot.chat.puzzle import SIGNS
from tests.rps.puzzles.playing import MONDAY, play, set_time
from tests.support import traces


async def solve(chat, board):
    """Returns how many lines each round's board had."""
    solver, heights = Solver(Random(0)), set()
    while "Rock" in chat.buttons(board):
        heights.add(len(chat.text(board).splitlines()))
        assert "My rule" not in chat.text(board)
        await chat.press(chat.a, board, solver.throw(chat.text(board)).title())
    return heights


async def test_a_daily_is_private_and_its_share_gives_no_throw_away(chat):
    set_time(chat.env.bot.game, MONDAY + 6)
    board = await chat.via_home(chat.a, await chat.rps(chat.b, "play"), "Daily")
    assert board.ephemeral
    assert "00:00 UTC" in chat.text(board)
    await chat.press(chat.a, board, "Hint (costs 2 points)")
    assert "💡" in chat.text(board)
    assert len(await solve(chat, board)) == 1
    [puzzle] = (await chat.env.bot.game.puzzles.record(chat.a.id)).puzzles
    assert all(sentence in chat.text(board) for sentence in puzzle.explain())
    assert chat.text(await chat.rps(chat.a, "daily")) == chat.text(board)

    share = await chat.press(chat.a, board, "Share")
    title, name, figures, *grid = chat.text(share).splitlines()
    wins = "".join(grid).count("✅")
    assert (share.ephemeral, title, name) == (False, "### Daily puzzle #733", "**a**")
    assert (figures, wins >= 20) == (f"{wins - 2} points · 1 hint · 1 day in a row", True)
    assert re.fullmatch("([✅❌⚪]{10} ?){3}", " ".join(grid))
    theirs = await chat.press(chat.b, share, "Play the daily")
    assert (theirs.ephemeral, "Round 1 of 30" in chat.text(theirs)) == (True, True)

    await chat.forget(chat.a)
    await chat.press(chat.b, share, "Play the daily")
    assert chat.text(share) == "This game has been deleted."


async def test_the_rows_show_both_sides_latest_throws_in_columns(tinydb_chat):
    chat = tinydb_chat
    board = await chat.rps(chat.a, "daily")
    for label in ["Rock", "Paper", "Scissors"] * 4:
        await chat.press(chat.a, board, label)
    [puzzle] = (await chat.export(chat.a))["puzzles"]
    for side, label in ("player", "You"), ("bot", "Bot"):
        row = "".join(SIGNS[played[side]] for played in puzzle["rounds"][-10:])
        assert f"{row} {label}" in chat.text(board).splitlines()


async def test_the_ladder_is_climbed_by_its_buttons_and_outlives_a_restart(tinydb_chat):
    chat = tinydb_chat
    board = await chat.rps(chat.a, "ladder")
    assert len(await solve(chat, board)) == 1
    assert (board.ephemeral, "**Passed**" in chat.text(board)) == (True, True)
    await chat.restart()
    second = await chat.press(chat.a, board, "Next rung")
    assert (second.id != board.id, chat.title(second)[:12]) == (True, "Rung 2 of 10")
    for label in ("Hint", "Hint", "No more hints"):
        await chat.press(chat.a, second, label)
    assert chat.text(second).count("💡") == 2
    await chat.press(chat.a, second, "Give up")
    assert "My rule" in chat.text(second)
    assert chat.title(await chat.press(chat.a, second, "Play again")) == chat.title(second)


async def test_the_proof_is_of_whatever_was_played_last(tinydb_chat):
    chat = tinydb_chat
    ordinary, puzzle = await chat.rps(chat.a, "play"), await chat.rps(chat.a, "daily")
    for board in (puzzle, ordinary, puzzle, ordinary):
        seal = chat.seal(board)
        await chat.press(chat.a, board, "Rock")
        proof = chat.text(await chat.via_home(chat.a, board, "Proof"))
        [text] = re.findall("Sealed text: `(.*)`", proof)
        assert hashlib.sha256(text.encode()).hexdigest() == seal


async def test_a_second_board_is_brought_up_to_date_and_midnight_is_explained(tinydb_chat):
    chat = tinydb_chat
    set_time(chat.env.bot.game, hours=23.9)
    first, second = await chat.rps(chat.a, "daily"), await chat.rps(chat.a, "daily")
    await chat.press(chat.a, first, "Rock")
    set_time(chat.env.bot.game, hours=24.1)
    await chat.press(chat.a, second, "Paper")
    assert "That tap did not count" in chat.text(second)
    assert "yesterday's puzzle. Finish it by 01:00 UTC" in chat.text(second)
    assert chat.seal(first) == chat.seal(second)
    set_time(chat.env.bot.game, hours=25.1)
    await chat.press(chat.a, second, "Paper")
    assert "Time ran out" in chat.text(second)
    assert chat.title(await chat.press(chat.a, second, "Today's puzzle")) == "Daily puzzle #728"


async def test_a_press_after_forget_clears_the_board_and_leaves_no_trace(chat, place):
    boards = {label: await chat.rps(chat.a, "ladder") for label in ("Rock", "Hint", "Give up")}
    await chat.press(chat.a, boards["Rock"], "Rock")
    await chat.forget(chat.a)
    for label, board in boards.items():
        await chat.press(chat.a, board, label)
        assert chat.text(board) == "This game has been deleted."
    assert traces(place, chat.a.id) == []


async def test_a_daily_that_was_finished_elsewhere_counts_where_it_is_opened(tinydb_chat):
    chat, game = tinydb_chat, tinydb_chat.env.bot.game
    game.rankings.clock = (puzzles := set_time(game)).clock
    await chat.rps(chat.b, "daily")
    await play(puzzles, await puzzles.daily(chat.a.id), "W" * 30)
    assert "Play `/rps daily` here" in chat.text(await chat.rps(chat.a, "leaderboard"))
    await chat.rps(chat.a, "daily")
    assert "a · **30** (30 today)" in chat.text(await chat.rps(chat.a, "leaderboard"))
    assert not await game.members.is_on(chat.b.id, chat.server.id)
