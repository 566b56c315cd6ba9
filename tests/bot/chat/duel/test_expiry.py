"""Duels that run out of time, and the sweep that settles them."""

import time
from dataclasses import replace

import pytest

from rps import Throw
from rps.records.kinds import DUEL
from rps.records.store import ANY_REVISION
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from rps.rules.tallies import Tally
from rps.services.duel_service import DuelService
from tests.bot.chat.duel.conftest import HOUR, play_out
from tests.support import duels_of, pick, start_duel


@pytest.fixture
def reads(store, monkeypatch):
    """The keys of the duels that have been loaded."""
    keys, load = [], store.load_document

    async def counting(kind, key):
        keys.extend([key] if kind is DUEL else [])
        return await load(kind, key)

    monkeypatch.setattr(store, "load_document", counting)
    return keys


async def test_old_duels_are_not_read_for_stats_a_start_or_a_sweep(store, duels, clock, reads):
    for key in range(12):
        await play_out(duels, key, 1, 2)
    await duels.sweep()
    reads.clear()
    assert await duels.results(2) == await duels.results(2, 1) == Tally(0, 12, 0)
    await start_duel(duels, 20, 1, 2, 1)
    await DuelService(store, clock).sweep()
    assert set(reads) == {20}


async def test_an_abandoned_duel_is_read_by_one_sweep_only(duels, clock, reads):
    await two_ahead(duels, 5)
    clock.now += EXPIRES_AFTER_S
    await duels.sweep()
    reads.clear()
    await duels.sweep()
    assert reads == []


async def test_the_cog_sweeps_while_it_is_loaded_and_a_press_says_why(chat):
    duels = chat.env.bot.game.duels
    board = await chat.rps(chat.a, "duel", user=chat.b)
    duels.clock = lambda: max(time.time(), chat.env.now().timestamp()) + EXPIRES_AFTER_S
    await chat.env.advance_time(HOUR)
    assert await chat.store.document_keys(DUEL) == []
    await chat.press(chat.b, board, "Rock")
    assert "nobody played it within a day" in chat.text(board)

    await chat.env.bot.remove_cog("RpsCog")
    await chat.store.save_document(DUEL, 5, Duel.new(1, 2, 1, 0), None)
    await chat.env.advance_time(HOUR)
    assert await chat.store.document_keys(DUEL) == [5]


async def two_ahead(duels, key, leader=1, behind=2, challenger=1):
    await start_duel(duels, key, challenger, leader + behind - challenger, 3)
    for number in (1, 2):
        await pick(duels, key, leader, number, Throw.PAPER)
        await pick(duels, key, behind, number, Throw.ROCK)


@pytest.mark.parametrize("challenger", [1, 2])
@pytest.mark.parametrize(("picker", "winner"), [(1, 1), (2, None), (None, None)])
async def test_the_sweep_gives_an_expired_duel_to_a_leader_who_has_picked(
    duels, clock, challenger, picker, winner
):
    await two_ahead(duels, 5, challenger=challenger)
    await duels.sweep()
    if picker:
        await pick(duels, 5, picker, 3, Throw.SCISSORS)
    clock.now += EXPIRES_AFTER_S - 1
    await duels.sweep()
    assert await duels.results(1) == Tally(0, 0, 0)
    clock.now += 1
    await duels.sweep()
    assert (await duels.require(5)).value.winner == winner
    assert (await duels.results(1)).wins == (await duels.results(2)).losses == bool(winner)


async def test_nobody_wins_by_expiry_when_level_or_with_an_earlier_releases_pick(
    store, duels, clock
):
    await start_duel(duels, 4, 1, 2, 3)
    for player, number in (1, 1), (2, 1), (1, 2):
        await pick(duels, 4, player, number, Throw.ROCK)
    await two_ahead(duels, 5)
    old = replace(await pick(duels, 5, 1, 3, Throw.ROCK), picked_at=None)
    await store.save_document(DUEL, 5, old, ANY_REVISION)
    clock.now += EXPIRES_AFTER_S
    await duels.sweep()
    assert (await pick(duels, 5, 2, 3, Throw.ROCK)) == replace(old, abandoned=True)
    assert [duel.winner for duel in await duels_of(store, 1)] == [None, None]


async def test_a_win_by_expiry_is_shown_and_survives_a_backup_and_a_move(chat, clock):
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b, first_to=3)
    for who, label in (chat.a, "Rock"), (chat.b, "Paper"), (chat.b, "Scissors"):
        await chat.press(who, board, label)
    assert "a leader who has picked wins" in chat.text(board)
    [before] = await duels_of(chat.store, chat.a.id)
    clock.now += EXPIRES_AFTER_S
    await chat.press(chat.a, board, "Rock")
    assert "**b wins the duel.**\nTime ran out while a was behind" in chat.text(board)
    assert "scissors" not in chat.text(board)
    [after] = await duels_of(chat.store, chat.a.id)
    assert DUEL.without_secrets(after).winner == chat.b.id
    assert (DUEL.continues(after, before), DUEL.continues(before, after)) == (True, False)
