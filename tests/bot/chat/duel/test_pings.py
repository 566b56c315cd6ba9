"""Who is pinged about a duel, and how often."""

import pytest

from rps.services.duel_service import DuelService
from tests.bot.chat.duel.conftest import HOUR, pings_of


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
