import io

import discord
import pytest
from PIL import Image

from tests.support import throw_all


@pytest.fixture
def admin(chat):
    role = chat.server.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
    return chat.member("admin", roles=[role])


async def opponent_of(chat, who):
    await chat.rps(who, "rock")
    return (await chat.record(who)).pending.strategy


async def test_a_players_choice_beats_the_servers_which_beats_the_hosts(chat, admin):
    await chat.restart("markov:n=4")
    await chat.rps(chat.a, "rock")
    await chat.rps(chat.a, "opponent", name=" Markov ")
    await admin.slash(chat.channel, "rps-admin default", name="random")
    await chat.restart("markov:n=4")
    assert await opponent_of(chat, chat.a) == "markov:n=4"
    assert await opponent_of(chat, chat.b) == "random"
    await chat.rps(chat.a, "opponent", name="default")
    assert await opponent_of(chat, chat.a) == "random"
    await admin.slash(chat.channel, "rps-admin default")
    assert await opponent_of(chat, chat.a) == "markov:n=4"
    assert (await chat.record(chat.a)).rounds == 4


async def test_only_manage_server_sets_the_default_even_if_the_command_is_shown(chat):
    [command] = [c for c in await chat.env.bot.tree.fetch_commands() if c.name == "rps-admin"]
    assert command.default_member_permissions.manage_guild
    chat.server.set_command_permissions(command, {chat.a: True})
    reply = (await chat.a.slash(chat.channel, "rps-admin default", name="random")).response
    assert reply.ephemeral
    assert "Manage Server" in chat.text(reply)
    assert await opponent_of(chat, chat.b) == "sequence:n=5"


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("markov:n=12", "host's to set"),
        ("habit countr", "Choose Habit Counter"),
        ("missing", "no opponent"),
    ],
)
async def test_a_wrong_opponent_is_refused(chat, name, message):
    assert message in chat.text(await chat.rps(chat.a, "opponent", name=name))
    assert await chat.store.players() == []


async def test_autocomplete_offers_plug_ins(chat):
    choices = await chat.a.autocomplete(chat.channel, "rps opponent", "name", "FI")
    assert [choice["value"] for choice in choices] == ["fixed"]


async def test_tells_and_the_chart_are_for_the_player_alone(chat):
    await throw_all(chat.env.bot.game, "R" * 40, chat.a.id)
    own = await chat.rps(chat.a, "stats")
    assert "You favour rock: 40 times out of 40." in chat.text(own)
    assert "I can read you" in chat.text(own)
    assert Image.open(io.BytesIO(await own.attachments[0].read())).format == "PNG"
    other = await chat.rps(chat.b, "stats", user=chat.a)
    assert "40 rounds" in chat.text(other)
    assert "rock" not in chat.text(other)
    assert not other.attachments
    assert "not played" in chat.text(await chat.rps(chat.a, "stats", user=chat.b))


async def test_autocomplete_offers_no_empty_leaderboard(chat):
    await chat.rps(chat.a, "rock")
    choices = await chat.a.autocomplete(chat.channel, "rps leaderboard", "opponent", "")
    assert [choice["value"] for choice in choices] == ["sequence"]
