"""Answers that are dropped or hang, and throws that come late or in crowds."""

import asyncio
import sys

import pytest

from bot.chat.sending.backlog import MOST_THROWS, MOST_THROWS_OF_ONE
from tests.process.observe import assert_kept, exported, shown

pytestmark = pytest.mark.fault

EDITS = "PATCH .*@original"


def bot_after(setup):
    return [sys.executable, "-c", f"{setup}\nimport bot.cli; bot.cli.main()", "run"]


async def test_an_answer_whose_connection_breaks_is_sent_again(discord, start):
    bot, boards = await start(), []
    for way in ("drop", "reset", "cut"):
        for applied in (False, True):
            discord.inject(way, applied=applied, times=2)
            reply = await discord.slash("rps rock")
            await bot.until(lambda reply=reply, applied=applied: len(reply.errors) == 2 * applied)
            assert len(reply.messages) == 1
            boards.append(shown(reply))
    export = await exported(discord)
    assert_kept(export, boards)
    assert len(export["rounds"]) == 6
    assert all(opened["shown"] for opened in export["opened_seals"][1:])
    assert "WARNING" not in bot.output


async def test_a_defer_and_what_follows_it_are_sent_again_too(discord, tmp_path):
    at_once = "import bot.chat.sending.delivery as d; d.DEFER_AFTER_S = 0"
    await discord.start_bot(bot_after(at_once), cwd=tmp_path)
    for applied in (False, True):
        for path in ("/callback", EDITS, "DELETE ", "POST /webhooks"):
            discord.inject("drop", path=path, applied=applied)
        assert shown(await discord.slash("rps rock"))
        refusal = await discord.slash("rps leaderboard", guild=None)
        assert (refusal.ephemeral, refusal.original.deleted) == (True, True)
        discord.inject("drop", path=EDITS)
        assert len((await exported(discord))["rounds"]) == 1 + applied


async def test_an_answer_that_hangs_holds_up_nobody_and_does_not_land_last(discord, start):
    bot = await start()
    duel, board = await discord.slash("rps duel 124"), await discord.slash("rps play")

    async def overtake(message, second_player, after=0):
        await asyncio.sleep(after)
        first = asyncio.create_task(discord.click(message, "Rock"))
        await asyncio.sleep(0)
        fault = discord.inject("hang", path=f"/{discord.latest_interaction}/", times=9)
        await bot.until(lambda: fault.times < 9)
        second = await discord.click(message, "Paper", user=second_player)
        assert (second.ok, second.deferred, first.done()) == (True, False, False)
        newest, fault.times = message.text, 0
        assert (await first).ok
        assert message.text == newest

    discord.ack_deadline = 10
    await asyncio.gather(overtake(duel, 124), overtake(board, 123, after=0.1))
    assert "wins the duel" in duel.text
    assert shown(board).number == len((await exported(discord))["rounds"]) == 1

    # This one does land last, and is put right.
    duel = await discord.slash("rps duel 124")
    fault = discord.inject("slow", delay=1.2)
    first = asyncio.create_task(discord.click(duel, "Rock"))
    await bot.until(lambda: not fault.times)
    await discord.click(duel, "Paper", user=124)
    assert (await first).ok
    await bot.until(lambda: "wins the duel" in duel.text)


@pytest.mark.parametrize(("offset", "trouble"), [(-7200, "pause"), (600, "outage")])
async def test_what_can_no_longer_be_answered_is_not_played(discord, start, offset, trouble):
    discord.set_clock(offset)
    bot = await start()
    pages = [await discord.slash(f"rps {command}") for command in ("play", "daily", "duel 124")]
    before = await exported(discord)
    if trouble == "pause":  # as the first events of a process
        await bot.restart()

    def throws():
        return asyncio.gather(discord.slash("rps rock"), *(discord.click(p, "Rock") for p in pages))

    if trouble == "pause":
        discord.ack_deadline = 0.2  # with a wrong clock, a short pause looks like a long one
        with bot.paused():
            missed = await throws()
    else:
        discord.drop_gateway(outage=3.2)
        missed = await throws()
    await bot.until(lambda: all(reply.errors for reply in missed))
    discord.ack_deadline = 3
    assert await exported(discord) == before

    for step in (0, -3600, 3600):
        discord.set_clock(offset + step)
        assert shown(await discord.slash("rps paper"))
    discord.set_clock(0)
    usual = await discord.slash("rps paper")
    assert (bool(shown(usual)), usual.deferred) == (True, False)


async def test_a_late_event_is_deferred_in_time_and_one_that_waited_is_called_off(discord, disk):
    disk(slow="77777", seconds=2.2)
    discord.event_delay = 1.3
    late = asyncio.create_task(discord.slash("rps rock", user=7777701))
    await asyncio.sleep(0.1)
    behind = asyncio.create_task(discord.slash("rps paper", user=7777701))
    await asyncio.sleep(0)
    discord.inject(404, code=10062, path=f"/{discord.latest_interaction}/.*/callback")
    assert ((await late).deferred, (await behind).ok) == (True, False)
    disk()
    discord.event_delay = 0
    assert shown(await late).number == 1
    assert shown(await discord.slash("rps rock", user=7777701)).number == 2


async def test_while_discord_cannot_be_reached_no_more_throws_are_played(discord, start):
    bot = await start()
    discord.ack_deadline = 0.2
    fault = discord.inject("reset", times=1000)
    await discord.slash("rps rock")
    await bot.until(lambda: fault.times < 998)
    await discord.slash("rps paper")
    discord.clear_faults()
    await bot.until(lambda: bot.output.count("Could not answer") == 2)
    discord.ack_deadline = 3
    assert shown(await discord.slash("rps scissors")).number == 2


async def test_past_the_backlog_throws_are_refused_privately(discord, tmp_path):
    held = """
import asyncio, pathlib
from rps.services.game import Game
async def throw(*arguments, throw=Game.throw):
    while pathlib.Path("hold").exists():
        await asyncio.sleep(0.1)
    return await throw(*arguments)
Game.throw = throw
"""
    bot = await discord.start_bot(bot_after(held), cwd=tmp_path, env={"RPS_STRATEGY": "random"})
    discord.ack_deadline = 30  # the machine's speed is not under test
    duel = await discord.slash("rps duel 124")
    (tmp_path / "hold").touch()

    async def send(players):
        throws = [discord.slash("rps rock", user=player, timeout=60) for player in players]
        waiting = asyncio.gather(*throws)
        await asyncio.sleep(0)
        return waiting

    of_one = await send([1] * MOST_THROWS_OF_ONE)
    refused = [await discord.slash("rps paper", user=1)]
    of_others = await send(range(1000, 1000 + MOST_THROWS - MOST_THROWS_OF_ONE))
    refused += [await discord.slash("rps paper"), await discord.click(duel, "Rock")]
    assert all(reply.ephemeral and "too busy" in reply.text for reply in refused)
    assert bot.output.count("turning new ones away") == 1
    assert "too busy" not in (await discord.slash("rps help")).text
    (tmp_path / "hold").unlink()
    assert all(map(shown, await of_one + await of_others))
    assert shown(await discord.slash("rps rock", user=1)).number == MOST_THROWS_OF_ONE + 1
    assert (await exported(discord))["duels"][0]["own_pick"] is None
