"""A forgotten player leaves nothing of their duels."""

import asyncio
from random import Random

import pytest

from rps.records.kinds import DUEL, PINGS, PLAYER
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from rps.rules.tallies import Tally
from tests.bot.chat.duel.conftest import HOUR, pings_of, play_out
from tests.support import new_game, traces


async def test_forget_reaches_the_rivals_side(chat, place):
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.rps(chat.b, "duel", user=chat.member("c"))
    assert traces(place, chat.a.id)
    await chat.forget(chat.a)
    assert traces(place, chat.a.id) == []
    export = await chat.export(chat.b)
    assert len(export["duels"]) == len(await chat.store.document_keys(DUEL)) == 1
    assert str(chat.a.id) not in str(export)
    assert "deleted" in chat.text(await chat.press(chat.b, board, "Rock"))


async def test_someone_who_was_only_named_leaves_no_trace(store, place, duels, clock):
    named = 777_000_777
    await play_out(duels, 4, 1, 2)
    await duels.challenge(6, (1, named), 1)
    await duels.sweep()
    await store.save_document(DUEL, 3, Duel.new(2, named, 1, clock()), None)  # as a restore does
    clock.now += EXPIRES_AFTER_S - 1
    await duels.sweep()
    assert await store.document_keys(DUEL) == [3, 4, 6]
    clock.now += 1
    await duels.sweep()
    assert (await store.document_keys(DUEL), await store.document_keys(PINGS)) == ([4], [])
    assert traces(place, named) == []


async def test_rematch_clears_the_result_of_someone_who_was_forgotten(chat):
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.b, board, "Paper")
    await chat.forget(chat.a)
    await chat.press(chat.b, board, "Rematch")
    assert chat.text(board) == "This duel has been deleted. One of its players erased their data."
    assert await chat.env.bot.game.duels.results(chat.b.id) == Tally(0, 0, 0)


async def test_home_on_a_result_is_private_and_clears_it_once_a_player_is_forgotten(tinydb_chat):
    chat = tinydb_chat
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.b, board, "Paper")
    home = await chat.press(chat.b, board, "Home")
    assert (home.ephemeral, chat.title(home)) == (True, "Home")
    assert "b wins" in chat.text(board)
    await chat.forget(chat.b)
    await chat.press(chat.member("c"), board, "Home")
    assert chat.text(board) == "This duel has been deleted. One of its players erased their data."


@pytest.mark.parametrize("forgets", ["picker", "pinged"])
async def test_a_pick_and_a_deletion_at_the_same_moment_leave_no_trace(chat, place, clock, forgets):
    game, rng = chat.env.bot.game, Random(0)
    game.duels.clock = clock

    async def forget_soon(who):
        await asyncio.sleep(rng.uniform(0, 0.012))
        await game.forget(who.id)

    for number in range(6):
        waiter, picker = chat.member(f"w{number}"), chat.member(f"p{number}")
        board = await chat.rps(waiter, "duel", user=picker)
        await chat.press(waiter, board, "Rock")
        clock.now += HOUR
        who = picker if forgets == "picker" else waiter
        await asyncio.gather(picker.click(board, label="Paper"), forget_soon(who))
        assert traces(place, who.id) == []


@pytest.mark.parametrize("kind", [PLAYER, PINGS], ids=lambda kind: kind.name)
async def test_a_deletion_by_another_process_just_before_a_write_leaves_no_trace(
    chat, place, clock, monkeypatch, kind
):
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    clock.now += HOUR
    who, method = (chat.b, "save") if kind is PLAYER else (chat.a, "save_document")
    save = getattr(chat.store, method)

    async def forget_first(*arguments):
        if arguments[0] in (kind, who.id):
            await new_game(chat.store).forget(who.id)
        return await save(*arguments)

    monkeypatch.setattr(chat.store, method, forget_first)
    assert await pings_of(chat.b.click(board, label="Paper")) == []
    assert traces(place, who.id) == []
