"""A party on a real process: a full room, a failing network, stops and crashes."""

import asyncio
import copy

import pytest

from tests.loopback.model import DEFAULT_GUILD
from tests.process.party_room import PICKED, press, two_rushes, until


async def in_second_round(discord):
    """Returns the message, and how it looked in the first round."""
    message = (await discord.slash("rps party", user=1)).message
    first_round = copy.deepcopy(message)
    for user, label in (1, "Rock"), (2, "Rock"), (1, "Start"):
        await press(discord, message, label, user)
    await until(lambda: "Party: round 2" in message.text)
    return message, first_round


@pytest.mark.costly
@pytest.mark.parametrize(
    "trouble", ["answers out of order", "a quick network", "slow answers", "edits that fail"]
)
async def test_fifty_presses_in_a_second_are_all_counted_and_shown(discord, start, trouble):
    await start()
    for rush in await two_rushes(discord, trouble):
        assert len(rush.acknowledged_s) == rush.counted == 50
        assert rush.shown_after_s is not None
        assert rush.edits < 10


async def test_old_buttons_do_not_count_and_a_clean_stop_calls_it_off(discord, start):
    bot = await start()
    message, first_round = await in_second_round(discord)
    for label in "Paper", "Start":
        late = await press(discord, message, label, 1, as_seen=first_round)
        assert late.ephemeral
        assert "closed" in late.text
    assert PICKED not in message.text
    assert message.allowed_mentions == {"parse": []}
    empty = (await discord.slash("rps party", user=1, guild=DEFAULT_GUILD + 2)).message
    assert await bot.terminate() == 0
    assert "I was interrupted" in message.text
    assert "I was interrupted" in empty.text
    assert "Traceback" not in bot.output


async def test_after_a_crash_the_next_throw_or_start_calls_it_off(discord, start):
    bot = await start()
    parties = {
        label: (await discord.slash("rps party", user=1, guild=guild)).message
        for label, guild in (("Rock", DEFAULT_GUILD), ("Start", DEFAULT_GUILD + 2))
    }
    await bot.restart()
    for label, message in parties.items():
        before = copy.deepcopy(message)
        await discord.click(message, label, user=1)
        assert "called off" in message.text
        late = await discord.click(message, label, user=2, as_seen=before)
        assert late.ephemeral
        assert "is over" in late.text


async def test_a_party_whose_message_is_lost_frees_its_channel(discord, start):
    await start()
    discord.inject(404, code=10062)
    assert not (await discord.slash("rps party", user=1)).ok
    message = (await discord.slash("rps party", user=1)).message
    assert not message.ephemeral

    refusals = discord.inject(400, code=200000, path="PATCH", times=3)
    await press(discord, message, "Rock", 1)
    await until(lambda: not refusals.times)
    assert not (await discord.slash("rps party", user=1)).ephemeral
    await asyncio.sleep(0.1)  # for the last refusal to reach the bot
    await discord.click(message, "Rock", user=2)
    assert "called off" in message.text


async def test_it_goes_on_past_a_pick_answered_elsewhere_and_one_refused_edit(discord, start):
    await start()
    message, _ = await in_second_round(discord)
    await press(discord, message, "Rock", 1)
    await until(lambda: PICKED in message.text)
    discord.inject(400, code=40060, applied=True, path="/callback")
    discord.inject(400, code=200000, path="PATCH")
    await press(discord, message, "Rock", 2)
    await until(lambda: "Party: round 3" in message.text)
    assert "Player 1" in message.text
    assert "P1" not in message.text


async def test_a_first_message_that_is_refused_or_unconfirmed_is_not_said_to_stand(discord, start):
    await start()
    discord.inject(400, code=200000)
    assert "try again" in (await discord.slash("rps party", user=1)).text

    discord.inject(404, code=10062, applied=True, path="/callback")
    message = (await discord.slash("rps party", user=1)).message
    await asyncio.sleep(0.1)  # for the error to reach the bot
    await discord.click(message, "Rock", user=2)
    assert "called off" in message.text


async def test_it_is_refused_where_nobody_else_could_see_it(discord, start):
    await start()
    for where, why in ({"guild": None}, "Nobody else"), ({"user_install": True}, "only to you"):
        reply = await discord.slash("rps party", **where)
        assert reply.ephemeral
        assert why in reply.text
        assert "duel" not in reply.text
