"""What is stored of puzzles, through forgetting, restoring and damage."""

import json
from dataclasses import replace

import pytest

from rps import Throw
from rps.errors import Damaged, Deleted
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.puzzles.scripts import script_of
from rps.rules.scores import LADDER, day_board, week_board
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from storage.transfer.backup import read_backup, write_backup
from storage.transfer.move import move, put_back
from tests.rps.puzzles.playing import MONDAY, PLAYER, play, rock, set_time, stored
from tests.storage.tampering import tamper
from tests.support import new_game, throw_all, traces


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
