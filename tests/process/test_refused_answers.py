"""Answers that Discord refuses, takes slowly, or has had from another process."""

import asyncio

import pytest

from tests.loopback import rest
from tests.process.observe import exported

pytestmark = pytest.mark.fault

AUTOMOD, UPLOADS_LIMITED, ALREADY_ANSWERED = 200000, 400001, 40060


def upload_of(reply):
    """The request that carried a reply's file."""
    return "PATCH " if reply.deferred else "/callback"


async def throw_a_habit(discord):
    for _ in range(14):
        await discord.slash("rps rock")


async def test_a_second_copy_on_the_token_is_named_once(discord, start):
    bot = await start()
    fault = discord.inject(400, code=ALREADY_ANSWERED, applied=True, times=3)
    while fault.times:
        await discord.slash("rps rock")
    await exported(discord)
    assert bot.output.count("second copy of the bot") == 1


async def test_what_counted_is_said_to_have_counted_when_automod_refuses_it(discord, start):
    await start()
    duel = await discord.slash("rps duel 124")
    await discord.click(duel, "Rock", user=124)
    question = await discord.slash("rps forget", user=124)
    for message, label, user in (duel, "Paper", 123), (question, "Delete my data", 124):
        if user == 124:
            assert (await exported(discord))["duels"][0]["result"] == "win"
        discord.inject(400, code=AUTOMOD)
        reply = await discord.click(message, label, user=user)
        [told] = (new for new in reply.messages if "counted" in new.text)
        assert told.ephemeral
        assert "try again" not in told.text
    assert (await exported(discord))["duels"] == []


async def test_a_chart_arrives_over_a_slow_line(discord, start, monkeypatch):
    read_body = rest._read_body

    async def at_20_kb_a_second(request):
        payload, files = await read_body(request)
        await asyncio.sleep(sum(map(len, files.values())) / 20_000)
        return payload, files

    monkeypatch.setattr(rest, "_read_body", at_20_kb_a_second)
    await start()
    await throw_a_habit(discord)
    reply = await discord.slash("rps stats")
    assert (len(reply.files), reply.errors) == (1, [])


async def test_the_text_arrives_where_uploads_are_limited(discord, start):
    await start()
    await throw_a_habit(discord)
    for command, told in ("stats", "I can read you"), ("export", "in a DM"):
        upload = upload_of(await discord.slash(f"rps {command}"))
        discord.inject(403, path=upload, code=UPLOADS_LIMITED)
        reply = await discord.slash(f"rps {command}")
        assert not reply.files
        assert told in reply.text
        assert "would not take my file" in reply.text


async def test_a_read_that_goes_out_without_its_chart_is_still_shared_once(discord, start):
    await start()
    await throw_a_habit(discord)
    read = await discord.click(await discord.slash("rps home"), "Your read")
    discord.inject(403, path=upload_of(read), code=UPLOADS_LIMITED)
    first, second = [await discord.click(read, "Show everyone") for _ in range(2)]
    assert (first.ephemeral, bool(first.files), second.ephemeral) == (False, False, True)


async def test_a_refused_share_is_not_said_to_have_counted(discord, start):
    await start()
    await throw_a_habit(discord)
    read = await discord.click(await discord.slash("rps home"), "Your read")
    discord.inject(400, code=AUTOMOD, times=2)  # with its chart, and without
    assert "try again" in (await discord.click(read, "Show everyone")).text
    assert not (await discord.click(read, "Show everyone")).ephemeral
