"""`/rps-admin channel`: choosing a channel, its greeting, and stopping the posts."""

import discord
import pytest

from rps.rules.calendar import Calendar
from tests.bot.chat.morning.conftest import SUNDAY, TUESDAY, text_of, unavailable
from tests.rps.puzzles.playing import MONDAY


async def test_the_greeting_has_no_rule_and_a_button_for_whoever_presses(mornings):
    chat = mornings.chat
    await mornings.scored(1, {SUNDAY: 20})
    assert mornings.news.mention in await mornings.choose()
    [greeting] = mornings.news.history()
    assert f"<t:{Calendar().time_on(TUESDAY, 8)}:t>" in text_of(greeting)
    for day in (SUNDAY, MONDAY):
        assert (await mornings.game.puzzles.rule_in_words(day))[0] not in text_of(greeting)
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
    role = chosen.chat.env.bot.get_guild(chosen.chat.server.id).get_role(
        chosen.chat.server.roles["Host"].id
    )
    await role.edit(permissions=discord.Permissions.none())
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
