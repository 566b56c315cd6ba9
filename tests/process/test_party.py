"""A party on a real process: a full room, a failing network, stops and crashes."""

import asyncio
import copy
import time

import pytest
from discord import Permissions

from tests.loopback.clock import Clock
from tests.loopback.model import DEFAULT_GUILD
from tests.process.observe import exported
from tests.process.party_room import PICKED, press, two_rushes, until

pytestmark = pytest.mark.fault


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
    for label, why in ("Paper", "picked rock, and that stands"), ("Start", "closed"):
        late = await press(discord, message, label, 1, as_seen=first_round)
        assert late.ephemeral
        assert why in late.text
    assert PICKED not in message.text
    assert message.allowed_mentions == {"parse": []}
    empty = (await discord.slash("rps party", user=3, guild=DEFAULT_GUILD + 2)).message
    assert await bot.terminate() == 0
    assert "I was interrupted" in message.text
    assert "I was interrupted" in empty.text
    assert "Traceback" not in bot.output


async def test_after_a_crash_the_next_throw_or_start_calls_it_off(discord, start):
    bot = await start()
    parties = {
        label: (await discord.slash("rps party", user=guild, guild=guild)).message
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
    await asyncio.sleep(0.1)  # for the last refusal to reach the bot
    assert not (await discord.slash("rps party", user=1)).ephemeral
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


async def test_rate_limits_do_not_hide_names(discord, start):
    await start()
    message = (await discord.slash("rps party", user=1)).message
    discord.inject(429, path="PATCH", times=10, retry_after=0.01)
    await press(discord, message, "Rock", 2)
    await until(lambda: PICKED in message.text)
    assert "P2" in message.text


async def test_it_moves_on_from_a_message_that_is_deleted_or_still_being_pressed(discord, start):
    bot = await start()
    deleted = (await discord.slash("rps party", user=1)).message
    deleted.deleted = True
    old = (await discord.slash("rps party", user=2)).message
    seen, message = copy.deepcopy(old), (await discord.slash("rps party", user=3)).message
    await until(lambda: "has moved" in old.text)
    for user in 1, 2:
        await press(discord, old, "Rock", user, as_seen=seen)
    await until(lambda: message.text.count(PICKED) == 2)
    assert "has moved" in old.text
    assert "Traceback" not in bot.output


async def test_what_slowmode_hides_is_dropped_and_its_starter_is_told(discord, start):
    async def hidden(line, user):
        discord.slowmode = True
        reply = await discord.slash(line, user=user, **guest)
        await until(lambda: "slowmode" in reply.text)
        assert not reply.buttons
        discord.slowmode = False

    await start()
    guest = {"user_install": True, "permissions": Permissions.all().value}
    await hidden("rps duel", 1)
    assert not (await exported(discord, user=1))["duels"]
    await hidden("rps party", 1)
    message = (await discord.slash("rps party", user=2, name="P2", **guest)).message
    assert "when P2 presses" in message.text
    await hidden("rps party", 1)
    await press(discord, message, "Rock", 3)
    await until(lambda: PICKED in message.text)


@pytest.mark.parametrize("by_button", [False, True])
async def test_a_start_that_was_deferred_edits_the_partys_own_message(discord, tmp_path, by_button):
    clock = Clock(discord, tmp_path / "clock")
    await discord.start_bot(clock.command("bot", "run"), cwd=tmp_path)
    home = (await discord.slash("rps home", user=1)).message
    before, discord.event_delay = home.text, 2.1
    reply = await (
        discord.click(home, "Party", user=1) if by_button else discord.slash("rps party", user=1)
    )
    assert reply.deferred
    message, discord.event_delay = reply.message, 0
    clock.set(time.time() + 60)
    discord.set_clock(0)  # so the host's is wrong, and each pick is deferred
    discord.inject(401, code=50027, path="PATCH")  # which leaves only the start's token
    await press(discord, message, "Rock", 1)
    await until(lambda: PICKED in message.text)
    await press(discord, message, "Rock", 2)
    await until(lambda: message.text.count(PICKED) == 2)
    assert (home.text, message.ephemeral) == (before, False)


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
