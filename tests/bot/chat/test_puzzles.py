"""The daily and the ladder, as a player meets them."""

import asyncio
import hashlib
import re
from random import Random

import pytest

from benchmarks.puzzles import Solver
from bot.chat.ui.screen import SIGNS
from rps.errors import StoreError
from rps.records.kinds import PUZZLE
from rps.records.puzzles import PuzzleRecord
from rps.records.store import ANY_REVISION
from rps.rules.results import Result
from rps.rules.scores import DAY_S
from tests.loopback.model import ROW, walk
from tests.rps.puzzles.playing import MONDAY, play, set_time
from tests.support import traces


async def solve(chat, board):
    """Returns how many lines each round's board had."""
    solver, heights = Solver(Random(0)), set()
    while "Rock" in chat.buttons(board):
        heights.add(len(chat.text(board).splitlines()))
        assert not re.search(r"My rule|\*\*Rule", chat.text(board))
        await chat.press(chat.a, board, solver.throw(chat.text(board)).title())
    return heights


async def tap(chat, board, results, who=None):
    """Presses throws that win (W), lose (L) or draw (D) in the puzzle that was opened last."""
    who = who or chat.a
    for result in results:
        bot = (await chat.env.bot.game.puzzles.record(who.id)).puzzles[-1].pending.throw
        throw = {"D": bot, "W": bot.counter, "L": bot.counter.counter}[result]
        await chat.press(who, board, throw.title())
    return chat.text(board)


async def open_rung(chat, number):
    record = PuzzleRecord(0, rungs_passed=number - 1)
    await chat.store.save_document(PUZZLE, chat.a.id, record, ANY_REVISION)
    return await chat.rps(chat.a, "ladder")


def rows(board):
    found = [part["components"] for part in walk(board.components) if part["type"] == ROW]
    return [[button["label"] for button in row] for row in found]


async def test_a_daily_is_private_and_its_share_gives_no_throw_away(chat):
    set_time(chat.env.bot.game, MONDAY + 6)
    board = await chat.via_home(chat.a, await chat.rps(chat.b, "play"), "Daily")
    assert board.ephemeral
    await chat.press(chat.a, board, "Hint (costs 2 points)")
    assert "💡" in chat.text(board)
    await solve(chat, board)
    [puzzle] = (await chat.env.bot.game.puzzles.record(chat.a.id)).puzzles
    assert all(sentence in chat.text(board) for rule in puzzle.explain() for sentence in rule)
    assert chat.text(await chat.rps(chat.a, "daily")) == chat.text(board)

    share = await chat.press(chat.a, board, "Share")
    title, name, figures, *grid = chat.text(share).splitlines()
    wins = "".join(grid).count("✅")
    assert (share.ephemeral, title, name) == (False, "### Daily puzzle #733", "**a**")
    assert (figures, wins >= 20) == (f"{wins - 2} points out of 30 · 1 hint · 1 day in a row", True)
    assert re.fullmatch("((✅🆕|[✅❌⚪]){10} ?){3}", " ".join(grid))
    theirs = await chat.press(chat.b, share, "Play the daily")
    assert (theirs.ephemeral, "Round 1 of 30" in chat.text(theirs)) == (True, True)

    await chat.forget(chat.a)
    await chat.press(chat.b, share, "Play the daily")
    assert chat.text(share) == "This game has been deleted."


async def test_the_rows_show_both_sides_latest_throws_in_columns(tinydb_chat):
    chat = tinydb_chat
    board = await chat.rps(chat.a, "daily")
    await tap(chat, board, "WLD" * 4)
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
    for hours in (1, 2):
        set_time(chat.env.bot.game, hours=hours)
        await chat.press(chat.a, second, "Hint")
    assert "Hint" not in chat.buttons(second)
    assert chat.text(second).count("💡") == 2
    await chat.press(chat.a, second, "Give up")
    await chat.press(chat.a, second, "Yes, give up")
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
    assert f"yesterday's puzzle. Finish it by <t:{(MONDAY + 1) * DAY_S + 3600}:f>" in chat.text(
        second
    )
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
    assert await game.members.name(chat.b.id, chat.server.id) is None


async def test_only_the_first_daily_explains_rules_rows_and_points(tinydb_chat):
    chat = tinydb_chat
    explained = "Work out my secret rule", "The rows are my throws", "Each win is a point"
    for day, results, is_first in (0, "", True), (1, "W", True), (2, "W", False):
        set_time(chat.env.bot.game, MONDAY + day)
        text = await tap(chat, await chat.rps(chat.a, "daily"), results)
        assert [words in text for words in explained] == [is_first] * 3


async def test_a_hint_stands_above_the_rows_and_its_cost_is_shown_as_a_sum(tinydb_chat):
    chat = tinydb_chat
    board = await chat.rps(chat.a, "daily")
    assert rows(board) == [["Rock", "Paper", "Scissors"], ["Hint (costs 2 points)", "Home"]]
    await chat.press(chat.a, board, "Hint (costs 2 points)")
    text = await tap(chat, board, "WW")
    assert "**0 points**\nWins: 2, less 2 for hints." in text
    assert text.index("💡") < text.index(" Bot\n")


async def test_the_board_counts_down_to_a_change_of_rule_and_marks_it(tinydb_chat):
    chat = tinydb_chat
    puzzles = set_time(chat.env.bot.game)
    board = await chat.rps(chat.a, "daily")
    assert "A gentle day: short loops." in chat.text(board)
    texts = [await tap(chat, board, result) for result in "L" + "W" * 9]
    assert len({len(text.splitlines()) for text in texts}) == 1
    assert "Rule 1 ends after 1 more win." in texts[-1]
    assert f"Finish by <t:{(MONDAY + 1) * DAY_S + 3600}:f>" in texts[-1]
    stale = await chat.rps(chat.a, "daily")
    text = await tap(chat, board, "W")
    [[first], [second]] = (await puzzles.record(chat.a.id)).puzzles[0].explain()
    assert f'You cracked rule 1! A new one begins.**\nIt was: "{first}"' in text
    assert second not in text
    await chat.press(chat.a, stale, "Hint (costs 2 points)")
    assert chat.text(stale) == text
    text = await tap(chat, board, "LD")
    assert ("✅" * 7 + "🆕❌⚪" in text.splitlines(), "cracked" in text) == (True, False)

    await play(puzzles, await puzzles.daily(chat.a.id), "D" * 17)
    end = await chat.rps(chat.a, "daily")
    assert f"**Rule 1**\n{first}\n\n**Rule 2**\n{second}\n" in chat.text(end)
    assert "Rule 3" not in chat.text(end)
    assert "\n✅🆕❌" + "⚪" * 8 in chat.text(await chat.press(chat.a, end, "Share"))


async def test_stats_average_only_finished_dailies(tinydb_chat):
    chat = tinydb_chat

    async def stats_after(day, results):
        puzzles = set_time(chat.env.bot.game, MONDAY + day)
        await play(puzzles, await puzzles.daily(chat.a.id), results)
        return chat.text(await chat.rps(chat.a, "stats"))

    text = await stats_after(0, "W")
    assert "Best daily: 1 point" in text
    assert not re.search("finished|average", text)
    await stats_after(1, "WL" * 15)
    text = await stats_after(2, "WLD" * 10)
    assert "Dailies finished: 2\nRecent average: 12.5 out of 30\nBest daily: 15 points" in text


async def test_a_slow_double_tap_buys_one_hint(tinydb_chat):
    chat = tinydb_chat
    set_time(chat.env.bot.game)
    board = await chat.rps(chat.a, "daily")
    for seconds, hints in (0, 1), (0.9, 1), (1.8, 1), (4, 2):
        set_time(chat.env.bot.game, hours=12 + seconds / 3600)
        await chat.press(chat.a, board, "Hint (costs 2 points)")
        assert chat.text(board).count("💡") == hints
    assert [p["label"] for p in walk(board.components) if p.get("disabled")] == ["No more hints"]


async def test_a_stray_tap_on_give_up_costs_nothing(tinydb_chat):
    chat, puzzles = tinydb_chat, tinydb_chat.env.bot.game.puzzles
    board = await chat.rps(chat.a, "ladder")
    text, record = await tap(chat, board, "WW"), await puzzles.record(chat.a.id)
    assert rows(board)[1:] == [["Give up", "Home", "Hint"]]
    await chat.press(chat.a, board, "Give up")
    assert rows(board)[1:] == [["Play on", "Home", "Yes, give up"]]
    await chat.press(chat.a, board, "Play on")
    assert (chat.text(board), await puzzles.record(chat.a.id)) == (text, record)
    await chat.press(chat.a, board, "Give up")
    assert "Wins: 3 of 8" in await tap(chat, board, "W")
    assert "Yes, give up" not in chat.buttons(board)


@pytest.mark.parametrize("reopened", [False, True])
async def test_a_daily_with_no_throw_closes_at_midnight_as_its_board_says(tinydb_chat, reopened):
    chat, game = tinydb_chat, tinydb_chat.env.bot.game
    set_time(game, MONDAY - 1, hours=23 + 58 / 60)
    board = await chat.rps(chat.a, "daily")
    rule = f"Start by <t:{MONDAY * DAY_S - 60}:f>"
    assert rule in chat.text(board)
    set_time(game, hours=2 / 60)
    if reopened:
        assert chat.title(await chat.rps(chat.a, "daily")) == "Daily puzzle #727"
    await chat.press(chat.a, board, "Rock")
    assert "Time ran out" in chat.text(board)
    assert (await game.puzzles.record(chat.a.id)).points == ()


@pytest.mark.parametrize(
    ("rung", "results", "why"),
    [
        (1, "LDLDL", "Too few rounds were left for you to reach 8 wins."),
        (2, "W" * 8, "You won 8 rounds in a row, which passes at once.\n8 wins\n"),
        (8, "L" * 10, "I got to 10 wins first."),
    ],
)
async def test_a_rung_that_ends_early_says_why(tinydb_chat, rung, results, why):
    assert why in await tap(tinydb_chat, await open_rung(tinydb_chat, rung), results)


@pytest.mark.parametrize("rung", [8, 9, 10])
async def test_the_goal_stays_on_a_learners_board(tinydb_chat, rung):
    board = await open_rung(tinydb_chat, rung)
    texts = [await tap(tinydb_chat, board, results) for results in ("", "W", "L")]
    assert all("Get to 10 wins before I do." in text for text in texts)
    assert len({len(text.splitlines()) for text in texts}) == 1


async def test_the_end_gives_the_points_out_of_30_and_the_place_on_this_server(chat):
    puzzles = set_time(chat.env.bot.game)
    await play(puzzles, await puzzles.daily(1), "WWWW")  # on no server
    await tap(chat, await chat.rps(chat.b, "daily"), "WWW", chat.b)
    board = await chat.rps(chat.a, "daily")
    await play(puzzles, await puzzles.daily(chat.a.id), "WW" + "D" * 27)
    await chat.press(chat.a, board, "Rock")  # which only brings the board up to date
    text = await tap(chat, board, "L")
    assert "2 points out of 30" in text
    assert "On this server today, you are in place 2 of 2." in text
    third = chat.member("c")
    await tap(chat, await chat.rps(third, "daily"), "WW", third)
    assert "tied for place 2 of 3" in chat.text(await chat.rps(chat.a, "daily"))


async def test_the_end_is_shown_though_the_place_cannot_be_read(tinydb_chat, monkeypatch):
    async def fail(*arguments):
        raise StoreError("unreachable")

    chat, puzzles = tinydb_chat, set_time(tinydb_chat.env.bot.game)
    await play(puzzles, await puzzles.daily(chat.a.id), "W" * 29)
    monkeypatch.setattr(chat.store, "board_totals", fail)
    assert "30 points out of 30" in await tap(chat, await chat.rps(chat.a, "daily"), "W")


@pytest.fixture
def heard(tinydb_chat):
    """Each result that a listener was told, with the record that it found stored."""
    bot, results = tinydb_chat.env.bot, []

    async def on_rps_result(result):
        results.append((result, await bot.game.puzzles.record(result.players[0])))

    bot.add_listener(on_rps_result)
    return results


async def test_a_daily_is_announced_once_at_round_30(tinydb_chat, heard):
    chat, puzzles = tinydb_chat, set_time(tinydb_chat.env.bot.game)
    await tap(chat, timed_out := await chat.rps(chat.b, "daily"), "W", chat.b)
    await play(puzzles, await puzzles.daily(chat.a.id), "W" * 20 + "L" * 9)
    first, second = await chat.rps(chat.a, "daily"), await chat.rps(chat.a, "daily")
    await tap(chat, first, "W")
    await chat.press(chat.a, second, "Rock")
    await chat.rps(chat.a, "daily")
    set_time(chat.env.bot.game, MONDAY + 1)
    await chat.press(chat.b, timed_out, "Rock")
    await asyncio.sleep(0)
    [(result, record)] = heard
    assert result == Result("daily", (chat.a.id,), (), chat.server.id, 21)
    assert record.points == ((MONDAY, 21),)


@pytest.mark.parametrize(("results", "passed"), [("W" * 8, True), ("L" * 5, False), ("", False)])
async def test_a_rung_is_announced_once_however_it_ends(tinydb_chat, heard, results, passed):
    chat = tinydb_chat
    board, *others = [await chat.rps(chat.a, "ladder") for _ in range(3)]
    for other in others:
        await chat.press(chat.a, other, "Give up")
    await tap(chat, board, results)
    for other in others:
        await chat.press(chat.a, other, "Yes, give up")
        assert ("You gave up" in chat.text(other)) == (not results)
    await asyncio.sleep(0)
    [(result, record)] = heard
    assert result == Result("rung", (chat.a.id,), (chat.a.id,) * passed, chat.server.id)
    assert record.attempts == 1
