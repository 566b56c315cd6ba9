"""Starting, playing and calling off a duel."""

import asyncio
import time

import pytest

from rps import Throw
from rps.errors import NotYours, Refused
from rps.records.kinds import DUEL
from rps.rules.duels import EXPIRES_AFTER_S, MOST_UNANSWERED, Duel
from rps.rules.results import Result
from rps.rules.tallies import Tally
from rps.services.duel_service import DuelService
from tests.bot.chat.duel.conftest import play_out, refusal
from tests.support import duels_of, pick, start_duel, traces


async def test_picks_are_hidden_and_revealed_together_across_a_restart(chat):
    board = await chat.rps(chat.a, "duel", user=chat.b, first_to=2)
    await chat.press(chat.a, board, "Scissors")
    assert "a has picked" in chat.text(board)
    assert "scissors" not in chat.text(board) + str((await chat.export(chat.b))["duels"])
    await chat.restart()
    await chat.press(chat.b, board, "Rock")
    for line in ("won by b", "a threw **scissors**", "b threw **rock**"):
        assert line in chat.text(board)
    for first, second in ("Scissors", "Scissors"), ("Rock", "Paper"):
        await chat.press(chat.b, board, second)
        await chat.press(chat.a, board, first)
    assert "**b wins the duel.**" in chat.text(board)
    assert list(chat.buttons(board)) == ["Rematch", "Home"]
    assert "Duels: 1 won, 0 lost" in chat.text(await chat.rps(chat.b, "stats"))
    [duel] = (await chat.export(chat.a))["duels"]
    assert (duel["result"], duel["throws"][0]) == ("loss", {"player": "scissors", "rival": "rock"})
    assert (await chat.export(chat.b))["rounds"] == []


async def test_pressing_twice_picks_once_and_nobody_wins_by_waiting(chat):
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.a, board, "Rock")
    second = await chat.press(chat.a, board, "Scissors")
    assert second.ephemeral
    assert "already picked rock" in chat.text(second)
    assert (await chat.press(chat.member("c"), board, "Paper")).ephemeral
    assert "Waiting for b" in chat.text(board)
    chat.env.bot.game.duels.clock = lambda: time.time() + EXPIRES_AFTER_S
    await chat.press(chat.b, board, "Paper")
    assert "expired.** Nobody wins" in chat.text(board)
    assert "rock" not in chat.text(board)
    assert [duel["result"] for duel in (await chat.export(chat.a))["duels"]] == [None]


async def test_impossible_duels_are_refused_privately(chat):
    robot = chat.server.add_member(chat.env.create_user("robot", bot=True))
    for rival, reason in (chat.a, "yourself"), (robot, "A bot"):
        reply = await chat.rps(chat.a, "duel", user=rival)
        assert reply.ephemeral
        assert reason in chat.text(reply)
    assert "cannot see" in chat.text(
        (await chat.a.user.slash("rps duel", user=chat.b.user)).response
    )
    assert await chat.store.document_keys(DUEL) == []


async def test_a_damaged_duel_stops_nothing_else(tinydb_chat, folder):
    chat = tinydb_chat
    board = await chat.rps(chat.a, "duel", user=chat.b)
    next(folder.rglob("duel-*")).write_text("{")
    assert "damaged" in chat.text(await chat.press(chat.a, board, "Rock"))
    assert "No rounds yet" in chat.text(await chat.rps(chat.a, "stats"))
    await chat.forget(chat.b)
    assert traces(folder, chat.a.id) == traces(folder, chat.b.id) == []


async def test_the_first_other_person_to_pick_is_the_rival_of_an_open_duel(chat):
    board = await chat.via_home(chat.a, await chat.rps(chat.a, "help"), "Duel")
    assert not board.ephemeral
    assert "Only the challenger" in await refusal(chat, chat.b, board, "Cancel")
    await chat.press(chat.a, board, "Rock")
    assert "Anyone can join" in chat.text(board)
    assert (await chat.export(chat.a))["duels"][0]["rival"] is None
    await chat.press(chat.b, board, "Paper")
    assert "b wins the duel" in chat.text(board)
    assert await chat.env.bot.game.members.name(chat.b.id, chat.server.id) == "b"
    assert (await chat.export(chat.b))["rounds"] == []


async def test_of_two_strangers_who_join_at_once_one_is_the_rival(store, duels):
    await start_duel(duels, 5, 1, None, 1)
    picks = [pick(DuelService(store), 5, player, 1, Throw.ROCK) for player in (2, 3)]
    results = await asyncio.gather(*picks, return_exceptions=True)
    assert {type(result) for result in results} == {Duel, NotYours}
    assert len(await duels_of(store, 2) + await duels_of(store, 3)) == 1


@pytest.mark.parametrize(("label", "said"), [("Decline", "declined"), ("Cancel", "cancelled")])
async def test_only_the_right_person_calls_a_duel_off(chat, label, said):
    right, wrong = (chat.b, chat.a) if label == "Decline" else (chat.a, chat.b)
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    assert "Only" in await refusal(chat, wrong, board, label)
    assert "two other people" in await refusal(chat, chat.member("c"), board, label)
    await chat.press(right, board, label)
    assert f"{said} the duel" in chat.text(board)
    assert "rock" not in chat.text(board)
    assert list(chat.buttons(board)) == []
    assert await chat.store.document_keys(DUEL) == []


async def test_nobody_calls_off_a_duel_that_the_rival_has_accepted(duels):
    await start_duel(duels, 5, 1, 2, 2)
    for player in (2, 1):
        await pick(duels, 5, player, 1, Throw.ROCK)
        for who in (1, 2):
            with pytest.raises(Refused, match="too late"):
                await duels.call_off(5, who, declines=who == 2)
        assert await duels.cancel_all(1) == 0


async def test_a_rematch_opens_once_and_adds_to_the_head_to_head(chat):
    await play_out(chat.env.bot.game.duels, 5, chat.a.id, chat.member("c").id)
    board = await chat.rps(chat.a, "duel", user=chat.b)
    for winner, loser, record in (
        (chat.a, chat.b, "a **1 : 0** b"),
        (chat.b, chat.a, "b **1 : 1** a"),
    ):
        await chat.press(winner, board, "Paper")
        await chat.press(loser, board, "Rock")
        result = chat.text(board)
        assert f"Head to head: {record}" in result
        assert "two other people" in await refusal(chat, chat.member("d"), board, "Rematch")
        rematch = await chat.press(loser, board, "Rematch")
        assert (rematch.ephemeral, chat.text(board)) == (False, result)
        for who in (chat.a, chat.b):
            assert "had its Rematch" in await refusal(chat, who, board, "Rematch")
        board = rematch
    assert "did not ping b" in chat.text(board)


async def test_two_presses_of_rematch_at_once_start_one_duel(store, duels):
    await play_out(duels, 5, 1, 2)
    presses = [
        DuelService(store).challenge(10 + a, (a, b), 1, follows=5) for a, b in ((1, 2), (2, 1))
    ]
    results = await asyncio.gather(*presses, return_exceptions=True)
    assert sum(isinstance(result, Refused) for result in results) == 1
    assert len(await duels_of(store, 1)) == 2


async def test_a_double_tap_on_the_next_rounds_button_is_one_pick(chat, clock):
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b, first_to=9)
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.b, board, "Paper")
    clock.now += 0.4
    assert "double tap" in await refusal(chat, chat.b, board, "Paper")
    assert "Waiting for b" in chat.text(board)
    await chat.press(chat.b, board, "Paper")
    assert "b has picked" in chat.text(board)


async def test_quick_players_are_not_taken_for_a_double_tap(duels, clock):
    await start_duel(duels, 5, 1, 2, 9)
    for number, pause, *taps in (
        (1, 0, (1, "rock"), (2, "paper")),
        (2, 0, (1, "rock"), (2, "paper")),
        (3, 0, (2, "rock"), (1, "paper")),
        (4, 1, (1, "paper"), (2, "rock")),
    ):
        clock.now += pause
        for player, throw in taps:
            duel = await pick(duels, 5, player, number, Throw(throw))
        assert len(duel.rounds) == number


async def test_a_challenger_has_at_most_ten_unanswered_challenges(chat):
    boards = [await chat.rps(chat.a, "duel", user=chat.b) for _ in range(MOST_UNANSWERED)]
    refused = await chat.rps(chat.a, "duel")
    assert refused.ephemeral
    assert "10 challenges that nobody has answered" in chat.text(refused)
    await chat.press(chat.b, boards[0], "Rock")
    assert not (await chat.rps(chat.b, "duel", user=chat.a)).ephemeral
    await chat.press(chat.a, refused, "Cancel the unanswered ones")
    assert "cancelled 9 duels" in chat.text(refused)
    assert not (await chat.rps(chat.a, "duel")).ephemeral


@pytest.mark.parametrize("processes", [1, 3])
async def test_the_limit_holds_for_simultaneous_starts(store, processes):
    services = [DuelService(store) for _ in range(processes)]
    starts = [services[key % processes].challenge(key, (1, 2), 1) for key in range(18)]
    results = await asyncio.gather(*starts, return_exceptions=True)
    started = [key for key, result in enumerate(results) if not isinstance(result, Refused)]
    assert await store.document_keys(DUEL) == started
    assert MOST_UNANSWERED - processes < len(started) <= MOST_UNANSWERED


@pytest.mark.parametrize("challenger_picks", [False, True])
async def test_a_stranger_who_picks_once_and_leaves_holds_up_no_challenge(
    store, duels, challenger_picks
):
    for key in range(MOST_UNANSWERED + 1):
        await start_duel(duels, key, 1, None, 2)
        if challenger_picks:
            await pick(duels, key, 1, 1, Throw.ROCK)
        await pick(duels, key, 2, 1, Throw.PAPER)
    assert len(await duels_of(store, 1)) == MOST_UNANSWERED + 1


async def test_a_finished_duel_is_announced_once_and_is_stored_by_then(chat):
    heard = []

    async def on_rps_result(result):
        heard.append((result, await chat.env.bot.game.duels.results(chat.b.id)))

    chat.env.bot.add_listener(on_rps_result)
    board = await chat.rps(chat.a, "duel", user=chat.b)
    for who, label in (chat.a, "Rock"), (chat.b, "Rock"), (chat.a, "Rock"):
        await chat.press(who, board, label)
    assert heard == []
    await chat.press(chat.b, board, "Paper")
    result = Result("duel", (chat.a.id, chat.b.id), (chat.b.id,), chat.server.id)
    assert heard == [(result, Tally(1, 0, 0))]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("\u05d3\u05e0\u05d9", "\u2068\u05d3\u05e0\u05d9\u2069"),
        ("\u3164", "Player "),
        ("discord.gg/abc", "discord.\u200bgg/abc"),
    ],
)
async def test_every_line_of_a_duel_and_its_ping_cleans_names(tinydb_chat, name, shown):
    chat, odd = tinydb_chat, tinydb_chat.member(name)
    result = await odd.slash(chat.channel, "rps duel", user=chat.b)
    board, texts = result.response, [result.followups[0].content]
    for who, label in (odd, "Paper"), (chat.b, "Rock"):
        await chat.press(who, board, label)
        texts.append(chat.text(board))
    assert [text.count(shown) for text in texts] == [1, 2, 5]
    assert not any(name in text.replace(shown, "") for text in texts)
    assert f"\n\u200e{shown}" in texts[-1]
