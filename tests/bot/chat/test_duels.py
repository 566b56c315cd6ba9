import asyncio
import time

import pytest

from rps import Throw
from rps.errors import NotYours, Refused
from rps.records.kinds import DUEL, PINGS
from rps.rules.duels import EXPIRES_AFTER_S, MOST_UNFINISHED, Duel
from rps.rules.tallies import Tally
from rps.services.duel_service import DuelService
from tests.support import traces

HOUR = 3600


class Clock:
    """Stands still until it is moved."""

    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def duels(store, clock):
    return DuelService(store, clock)


@pytest.fixture
def reads(store, monkeypatch):
    """The keys of the duels that have been loaded."""
    keys, load = [], store.load_document

    async def counting(kind, key):
        keys.extend([key] if kind is DUEL else [])
        return await load(kind, key)

    monkeypatch.setattr(store, "load_document", counting)
    return keys


async def play_out(duels, key, winner, loser):
    await duels.start(key, winner, loser, 1)
    await duels.pick(key, winner, 1, Throw.PAPER)
    await duels.pick(key, loser, 1, Throw.ROCK)


async def refusal(chat, who, message, label):
    before, reply = chat.text(message), await chat.press(who, message, label)
    assert reply.ephemeral
    assert chat.text(message) == before
    return chat.text(reply)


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
    assert list(chat.buttons(board)) == ["Rematch"]
    assert "Duels: 1 won, 0 lost" in chat.text(await chat.rps(chat.b, "stats"))
    [duel] = (await chat.export(chat.a))["duels"]
    assert (duel["result"], duel["throws"][0]) == ("loss", {"player": "scissors", "rival": "rock"})
    assert await chat.store.players() == []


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
    assert await chat.store.players() == []


async def test_of_two_strangers_who_join_at_once_one_is_the_rival(store, duels):
    await duels.start(5, 1, None, 1)
    picks = [DuelService(store).pick(5, player, 1, Throw.ROCK) for player in (2, 3)]
    results = await asyncio.gather(*picks, return_exceptions=True)
    assert {type(result) for result in results} == {Duel, NotYours}
    assert len(await duels.of(2) + await duels.of(3)) == 1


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
    assert not chat.buttons(board)
    assert await chat.store.document_keys(DUEL) == []


async def test_nobody_calls_off_a_duel_that_the_rival_has_accepted(duels):
    await duels.start(5, 1, 2, 2)
    for player in (2, 1):
        await duels.pick(5, player, 1, Throw.ROCK)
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
    presses = [DuelService(store).rematch(5, 10 + player, player, None) for player in (1, 2)]
    results = await asyncio.gather(*presses, return_exceptions=True)
    assert sum(isinstance(result, Refused) for result in results) == 1
    assert len(await duels.of(1)) == 2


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
    await duels.start(5, 1, 2, 9)
    for number, pause, *taps in (
        (1, 0, (1, "rock"), (2, "paper")),
        (2, 0, (1, "rock"), (2, "paper")),
        (3, 0, (2, "rock"), (1, "paper")),
        (4, 1, (1, "paper"), (2, "rock")),
    ):
        clock.now += pause
        for player, throw in taps:
            duel = await duels.tap(5, player, number, Throw(throw), None)
        assert len(duel.rounds) == number


async def test_pings_are_limited_whatever_becomes_of_the_duels(store, clock):
    keys = iter(range(100))

    async def pings(challenger):
        duels, key = DuelService(store, clock), next(keys)
        challenge = await duels.challenge(key, (challenger, 1), 1)
        assert not (await duels.challenge(key, (challenger, 1), 1)).may_ping
        await duels.call_off(key, 1, declines=True)
        await store.delete(challenger)
        await duels.sweep()
        return challenge.may_ping

    by_hour = []
    for _ in range(5):
        by_hour.append([await pings(challenger) for challenger in (2, 2, 3, 4, 5)])
        clock.now += HOUR
    assert by_hour == [
        *[[True, False, True, True, False]] * 3,
        [False, False, False, False, True],
        [False] * 5,
    ]
    clock.now += 24 * HOUR
    assert await pings(2)


async def test_a_challenger_has_at_most_ten_unfinished_duels(chat):
    boards = [await chat.rps(chat.a, "duel", user=chat.b) for _ in range(MOST_UNFINISHED)]
    await chat.press(chat.b, boards[0], "Rock")
    refused = await chat.rps(chat.a, "duel")
    assert refused.ephemeral
    assert "10 duels that are not finished" in chat.text(refused)
    assert not (await chat.rps(chat.b, "duel", user=chat.a)).ephemeral
    await chat.press(chat.a, refused, "Cancel the unanswered ones")
    assert "cancelled 9 duels" in chat.text(refused)
    assert not (await chat.rps(chat.a, "duel")).ephemeral


@pytest.mark.parametrize("processes", [1, 3])
async def test_the_limit_holds_for_simultaneous_starts(store, processes):
    services = [DuelService(store) for _ in range(processes)]
    starts = [services[key % processes].start(key, 1, 2, 1) for key in range(18)]
    results = await asyncio.gather(*starts, return_exceptions=True)
    started = [key for key, result in enumerate(results) if not isinstance(result, Refused)]
    assert await store.document_keys(DUEL) == started
    assert MOST_UNFINISHED - processes < len(started) <= MOST_UNFINISHED


async def test_half_played_duels_hold_a_place_until_they_expire(duels, clock):
    for key in range(MOST_UNFINISHED):
        await duels.start(key, 1, 2, 2)
        await duels.pick(key, 1, 1, Throw.ROCK)
        await duels.pick(key, 2, 1, Throw.PAPER)
    clock.now += EXPIRES_AFTER_S - 1
    with pytest.raises(Refused, match="limit"):
        await duels.start(20, 1, 2, 1)
    clock.now += 1
    await duels.start(20, 1, 2, 1)
    await duels.sweep()
    assert len(await duels.of(1)) == MOST_UNFINISHED + 1


async def test_old_duels_are_not_read_for_stats_a_start_or_a_sweep(store, duels, clock, reads):
    for key in range(12):
        await play_out(duels, key, 1, 2)
    await duels.sweep()
    reads.clear()
    assert await duels.results(2) == await duels.results(2, 1) == Tally(0, 12, 0)
    await duels.start(20, 1, 2, 1)
    await DuelService(store, clock).sweep()
    assert set(reads) == {20}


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


async def test_rematch_clears_the_result_of_someone_who_was_forgotten(chat):
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.b, board, "Paper")
    await chat.forget(chat.a)
    await chat.press(chat.b, board, "Rematch")
    assert chat.text(board) == "This duel has been deleted. One of its players erased their data."
    assert await chat.env.bot.game.duels.results(chat.b.id) == Tally(0, 0, 0)
