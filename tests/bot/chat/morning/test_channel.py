"""`/rps-admin channel`: choosing a channel, its greeting, and stopping the posts."""

from dataclasses import replace

import discord
import pytest

from rps.records.server import NO_SETTINGS
from rps.rules.calendar import Calendar
from tests.bot.chat.morning.conftest import SUNDAY, TUESDAY, text_of, unavailable
from tests.rps.puzzles.playing import MONDAY


async def test_the_greeting_has_the_time_and_a_button_for_whoever_presses(mornings):
    chat = mornings.chat
    await mornings.scored(1, {SUNDAY: 20})
    assert mornings.news.mention in await mornings.choose()
    [greeting] = mornings.news.history()
    assert f"<t:{Calendar().time_on(TUESDAY, 8)}:t>" in text_of(greeting)
    for who in (chat.a, chat.b):
        board = await chat.press(who, greeting, "Play today's puzzle")
        assert board.ephemeral
        assert "Daily puzzle" in chat.title(board)
    await mornings.restart(MONDAY, 13)
    assert len(mornings.news.history()) == 1  # this morning's post would be stale


async def test_the_bare_command_changes_nothing_and_its_button_stops_the_posts(mornings):
    chat = mornings.chat
    assert "It is off" in await mornings.settings()
    assert await mornings.stored() is None
    await mornings.command("default", name="markov")
    await mornings.choose()
    assert await mornings.game.servers.default(chat.server.id) == "markov:n=3"
    await mornings.command("default", name="random")
    before, page = await mornings.stored(), await mornings.command()
    assert mornings.news.mention in chat.text(page)
    assert await mornings.stored() == before
    assert "It is off" in chat.text(await chat.press(mornings.admin, page, "Stop the posts"))
    assert (await mornings.stored()).value.opponent == "random"
    await mornings.scored(1, {MONDAY: 1})
    assert await mornings.at(TUESDAY) == []


async def test_the_button_needs_manage_server_too(chosen):
    page, before = await chosen.command(), await chosen.stored()
    server = chosen.chat.server
    chosen.chat.env.backend.edit_role(server.id, server.roles["Host"].id, {"permissions": 0})
    assert "Manage Server" in chosen.chat.text(
        await chosen.chat.press(chosen.admin, page, "Stop the posts")
    )
    assert await chosen.stored() == before


@pytest.mark.parametrize(
    ("denied", "named"), [("view_channel", "View Channel"), ("send_messages", "Send Messages")]
)
async def test_a_closed_channel_is_refused_with_what_it_lacks(mornings, denied, named):
    server = mornings.chat.server
    overwrites = {
        server.default_role: discord.PermissionOverwrite(**{denied: False}),
        mornings.admin: discord.PermissionOverwrite(**{denied: True}),
    }
    closed = server.create_text_channel("closed", overwrites=overwrites)
    assert f"Give me {named}" in await mornings.choose(closed)
    assert await mornings.stored() is None


async def test_a_choice_that_cannot_be_stored_takes_its_greeting_back(mornings, monkeypatch):
    monkeypatch.setattr(mornings.chat.store, "save_document", unavailable)
    assert "Nothing was changed" in await mornings.choose()
    assert mornings.news.history() == []


async def test_the_hour_is_the_owners_and_a_change_of_it_loses_no_post(mornings):
    await mornings.scored(1, dict.fromkeys(range(SUNDAY, TUESDAY + 1), 20))
    assert "give its `channel` too" in mornings.chat.text(await mornings.command(hour=18))
    assert f"<t:{Calendar().time_on(MONDAY, 18)}:t>" in await mornings.choose(hour=18)
    assert await mornings.at(MONDAY, 17.9) == []
    assert len(await mornings.at(MONDAY, 18)) == 1
    await mornings.at(TUESDAY, 10)
    await mornings.command(hour=6)
    await mornings.at(TUESDAY, 10.1)
    await mornings.command(hour=20)
    await mornings.at(TUESDAY, 21)
    assert len(mornings.news.history()) == 3


@pytest.mark.parametrize("kind", ["thread", "voice"])
async def test_it_posts_in_a_thread_or_a_voice_channels_chat(mornings, kind):
    if kind == "thread":
        await mornings.channel().create_thread(name="rps", type=discord.ChannelType.public_thread)
        [mornings.news] = mornings.news.threads
    else:
        mornings.news = mornings.chat.server.create_voice_channel("lounge")
    assert "\u26a0" not in await mornings.choose()
    await mornings.scored(1, {MONDAY: 20})
    assert len(await mornings.at(TUESDAY)) == 1


async def test_a_server_that_removes_the_bot_keeps_only_who_is_blocked(chosen):
    chat, game = chosen.chat, chosen.game
    await chosen.command("quiet", on=True)
    await chosen.command("block", user=chat.b)
    await chat.env.bot.get_cog("RpsCog").on_guild_remove(chat.server)
    kept = (await chosen.stored()).value
    assert replace(kept, changed_at=0) == replace(NO_SETTINGS, blocked=(chat.b.id,))
    await game.servers.set_blocked(chat.server.id, chat.b.id, blocked=False)
    await game.servers.left(chat.server.id)
    assert await chosen.stored() is None
