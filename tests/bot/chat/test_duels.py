import asyncio
import time
from dataclasses import replace
from random import Random

import pytest

from rps import Throw
from rps.errors import NotYours, Refused
from rps.records.kinds import DUEL, PINGS, PROFILE, SWEEP
from rps.records.store import ANY_REVISION
from rps.rules.duels import EXPIRES_AFTER_S, MOST_UNANSWERED, Duel
from rps.rules.results import Result
from rps.rules.tallies import Tally
from rps.services.duels.duel_service import DuelService
from storage import documents
from tests.support import new_game, traces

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
    assert list(chat.buttons(board)) == ["Rematch", "Home"]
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
    assert list(chat.buttons(board)) == []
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
            duel = (await duels.tap(5, player, number, Throw(throw), None)).duel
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
    starts = [services[key % processes].start(key, 1, 2, 1) for key in range(18)]
    results = await asyncio.gather(*starts, return_exceptions=True)
    started = [key for key, result in enumerate(results) if not isinstance(result, Refused)]
    assert await store.document_keys(DUEL) == started
    assert MOST_UNANSWERED - processes < len(started) <= MOST_UNANSWERED


@pytest.mark.parametrize("challenger_picks", [False, True])
async def test_a_stranger_who_picks_once_and_leaves_holds_up_no_challenge(duels, challenger_picks):
    for key in range(MOST_UNANSWERED + 1):
        await duels.start(key, 1, None, 2)
        if challenger_picks:
            await duels.pick(key, 1, 1, Throw.ROCK)
        await duels.pick(key, 2, 1, Throw.PAPER)
    assert len(await duels.of(1)) == MOST_UNANSWERED + 1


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


async def two_ahead(duels, key, leader=1, behind=2, challenger=1):
    await duels.start(key, challenger, leader + behind - challenger, 3)
    for number in (1, 2):
        await duels.pick(key, leader, number, Throw.PAPER)
        await duels.pick(key, behind, number, Throw.ROCK)


@pytest.mark.parametrize("challenger", [1, 2])
@pytest.mark.parametrize(("picker", "winner"), [(1, 1), (2, None), (None, None)])
async def test_the_sweep_gives_an_expired_duel_to_a_leader_who_has_picked(
    duels, clock, challenger, picker, winner
):
    await two_ahead(duels, 5, challenger=challenger)
    await duels.sweep()
    if picker:
        await duels.pick(5, picker, 3, Throw.ROCK)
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
    await duels.start(4, 1, 2, 3)
    for player, number in (1, 1), (2, 1), (1, 2):
        await duels.pick(4, player, number, Throw.ROCK)
    await two_ahead(duels, 5)
    old = replace(await duels.pick(5, 1, 3, Throw.ROCK), picked_at=None)
    await store.save_document(DUEL, 5, old, ANY_REVISION)
    clock.now += EXPIRES_AFTER_S
    await duels.sweep()
    assert (await duels.pick(5, 2, 3, Throw.ROCK)) == old
    assert [duel.winner for duel in await duels.of(1)] == [None, None]


async def test_the_sweep_watches_a_begun_duel_that_an_earlier_releases_sweep_passed(
    store, duels, clock
):
    await two_ahead(duels, 5)
    document = {"version": 1, "last_key": 5, "count": 1, "waiting": {}}
    document = documents.dump(SWEEP, SWEEP.type()) | document
    del document["duels_read"]
    await store.save_document(SWEEP, 0, documents.parse(SWEEP, document, "it"), None)
    await duels.pick(5, 1, 3, Throw.ROCK)
    clock.now += EXPIRES_AFTER_S
    await duels.sweep()
    assert await duels.results(1) == Tally(1, 0, 0)


async def test_a_win_by_expiry_is_shown_and_survives_a_backup_and_a_move(chat, clock):
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b, first_to=3)
    for who, label in (chat.a, "Rock"), (chat.b, "Paper"), (chat.b, "Scissors"):
        await chat.press(who, board, label)
    assert "a leader who has picked wins" in chat.text(board)
    [before] = await chat.env.bot.game.duels.of(chat.a.id)
    clock.now += EXPIRES_AFTER_S
    await chat.press(chat.a, board, "Rock")
    assert "**b wins the duel.**\nTime ran out while a was behind" in chat.text(board)
    assert "scissors" not in chat.text(board)
    [after] = await chat.env.bot.game.duels.of(chat.a.id)
    assert DUEL.without_secrets(after).winner == chat.b.id
    assert (DUEL.continues(after, before), DUEL.continues(before, after)) == (True, False)


async def pings_of(pressing):
    result = await pressing
    return [message.content for message in result.followups if not message.ephemeral]


@pytest.mark.parametrize(
    ("first_to", "answer", "told"),
    [
        (2, "Paper", "it is your turn against b."),
        (1, "Rock", "it is your turn against b."),
        (1, "Paper", "b won your duel."),
        (1, "Scissors", "you won your duel with b!"),
    ],
)
async def test_a_player_who_picked_long_ago_is_pinged_when_the_round_closes(
    tinydb_chat, clock, first_to, answer, told
):
    chat = tinydb_chat
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b, first_to=first_to)
    assert await pings_of(chat.a.click(board, label="Rock")) == []
    clock.now += 4 * HOUR
    link = f"https://discord.com/channels/{chat.server.id}/{chat.channel.id}/{board.id}"
    assert await pings_of(chat.b.click(board, label=answer)) == [f"<@{chat.a.id}>, {told} {link}"]


async def test_turns_ping_only_after_five_minutes_and_within_the_limits(tinydb_chat, clock):
    chat, pinged = tinydb_chat, []
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b, first_to=9)
    for wait in (300, 301, 301, HOUR):
        await chat.press(chat.a, board, "Rock")
        clock.now += wait
        pinged.append(len(await pings_of(chat.b.click(board, label="Paper"))))
    assert pinged == [0, 1, 0, 1]


async def test_one_person_causes_at_most_ten_pings_an_hour(tinydb_chat, clock):
    chat = tinydb_chat
    chat.env.bot.game.duels.clock = clock

    async def challenge(who, name):
        result = await who.slash(chat.channel, "rps duel", user=chat.member(name))
        assert ("did not ping" in chat.text(result.response)) == (not result.followups)
        await chat.press(who, result.response, "Cancel")
        return len(result.followups)

    assert [await challenge(chat.a, f"m{n}") for n in range(12)] == [1] * 10 + [0] * 2
    assert await challenge(chat.b, "other")
    clock.now += HOUR
    assert await challenge(chat.a, "later")


async def test_a_ping_under_a_clock_that_was_far_ahead_holds_up_no_other(duels, clock):
    clock.now += 365 * 24 * HOUR
    assert (await duels.challenge(5, (1, 2), 1)).may_ping
    clock.now -= 365 * 24 * HOUR
    assert (await duels.challenge(6, (1, 2), 1)).may_ping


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


@pytest.mark.parametrize("kind", [PROFILE, PINGS], ids=lambda kind: kind.name)
async def test_a_deletion_by_another_process_just_before_a_write_leaves_no_trace(
    chat, place, clock, monkeypatch, kind
):
    chat.env.bot.game.duels.clock = clock
    board = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, board, "Rock")
    clock.now += HOUR
    who, save = chat.b if kind is PROFILE else chat.a, chat.store.save_document

    async def forget_first(saved_kind, *arguments):
        if saved_kind is kind:
            await new_game(chat.store).forget(who.id)
        return await save(saved_kind, *arguments)

    monkeypatch.setattr(chat.store, "save_document", forget_first)
    assert await pings_of(chat.b.click(board, label="Paper")) == []
    assert traces(place, who.id) == []
