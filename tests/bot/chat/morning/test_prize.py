"""`/rps-admin prize`: who may choose which role, and how it moves on Mondays."""

import discord
import pytest

from tests.bot.chat.morning.conftest import TUESDAY, Mornings
from tests.rps.puzzles.playing import MONDAY
from tests.support import traces


async def with_prize(mornings):
    await mornings.choose()
    assert "\u26a0" not in await prize(mornings, mornings.prize)
    return mornings


async def prize(mornings, role):
    return mornings.chat.text(await mornings.command("prize", role=role))


def guild_of(mornings):
    return mornings.chat.env.bot.get_guild(mornings.chat.server.id)


def stored_role(mornings, name):
    """The simulator's own, for changes that the bot could not make."""
    return guild_of(mornings).get_role(mornings.chat.server.roles[name].id)


async def holders(mornings):
    chat, guild = mornings.chat, guild_of(mornings)
    members = [await guild.fetch_member(member) for member in chat.server.member_ids()]
    return {member.name for member in members if member.get_role(mornings.prize.id)}


def role_requests(mornings):
    return [
        r.method
        for r in mornings.chat.env.http_requests
        if "/members/" in r.path and "/roles/" in r.path
    ]


async def test_it_moves_to_each_weeks_winners_once_and_stats_count_the_weeks(chat):
    mornings = await with_prize(await Mornings.on_monday_noon(chat))
    a, b = chat.a.id, chat.b.id
    await mornings.scored(a, {TUESDAY: 20, TUESDAY + 7: 10, TUESDAY + 21: 5})
    await mornings.scored(b, {TUESDAY: 20, TUESDAY + 7: 11})
    await mornings.at(MONDAY + 7)
    await mornings.restart(MONDAY + 7, 9)
    assert (await holders(mornings), role_requests(mornings)) == ({"a", "b"}, ["PUT", "PUT"])
    await mornings.at(MONDAY + 14)
    assert await holders(mornings) == {"b"}
    await mornings.at(MONDAY + 21)  # a week with no winner
    assert await holders(mornings) == {"b"}
    assert "Weeks won: 2" in chat.text(await chat.rps(chat.b, "stats"))
    assert len((await chat.export(chat.b))["awards"]["weeks_won"]) == 2

    page = await mornings.command("prize")
    assert "There is none" in chat.text(await chat.press(mornings.admin, page, "Stop the prize"))
    await mornings.at(MONDAY + 28)
    assert await holders(mornings) == {"b"}
    assert "Weeks won: 2" in chat.text(await chat.rps(chat.a, "stats"))


async def test_a_forgotten_holder_leaves_no_trace(chat, place):
    mornings = await with_prize(await Mornings.on_monday_noon(chat))
    await mornings.scored(chat.a.id, {TUESDAY: 20})
    await mornings.at(MONDAY + 7)
    assert await holders(mornings) == {"a"}
    await chat.forget(chat.a)
    assert traces(place, chat.a.id) == []


async def test_a_blocked_leader_wins_nothing(mornings):
    chat = (await with_prize(mornings)).chat
    await mornings.scored(chat.a.id, {MONDAY + 6: 20})
    await mornings.scored(chat.b.id, {MONDAY + 6: 30}, "Offensive")
    await mornings.command("block", user=chat.b)
    [post] = await mornings.at(MONDAY + 7)
    assert ("Offensive" in post, "1 person played" in post) == (False, True)
    assert await holders(mornings) == {"a"}


@pytest.mark.parametrize("lacks", ["Manage Roles", "a higher role"])
async def test_nobody_makes_a_prize_of_a_role_that_they_could_not_give(mornings, lacks):
    chat = mornings.chat
    rights = discord.Permissions(manage_guild=True, manage_roles=lacks != "Manage Roles")
    own = chat.server.create_role("Helper", permissions=rights, position=3)
    role = chat.server.create_role("Star", position=2 if lacks == "Manage Roles" else 4)
    mornings.admin = chat.member("helper", roles=[own])
    assert "give it by hand" in await prize(mornings, role)
    assert await mornings.stored() is None


async def test_a_role_that_is_managed_or_grants_rights_is_refused(mornings):
    server = mornings.chat.server
    in_a_channel = server.create_role("Channel moderator")
    overwrites = {in_a_channel: discord.PermissionOverwrite(manage_messages=True)}
    server.create_text_channel("theirs", overwrites=overwrites)
    for role in server.default_role, server.create_role("Booster", managed=True):
        assert "Discord decides" in await prize(mornings, role)
    rights = "administrator", "kick_members", "manage_nicknames", "move_members", "manage_threads"
    roles = [server.create_role(r, permissions=discord.Permissions(**{r: True})) for r in rights]
    for role in (in_a_channel, *roles):
        assert "administer or moderate" in await prize(mornings, role)
    assert await mornings.stored() is None


async def test_a_role_that_has_gained_rights_by_monday_is_not_given(mornings):
    chat = (await with_prize(mornings)).chat
    await mornings.scored(chat.a.id, {TUESDAY: 20})
    await stored_role(mornings, "Champion").edit(permissions=discord.Permissions(ban_members=True))
    assert len(await mornings.at(MONDAY + 7)) == 1
    assert role_requests(mornings) == []
    assert "administer or moderate" in await mornings.settings()


async def test_the_page_says_what_the_bot_lacks(mornings):
    chat = mornings.chat
    assert "choose a channel" in await prize(mornings, mornings.prize)
    own = guild_of(mornings).me.top_role
    high = chat.server.create_role("High", position=own.position + 1)
    top = chat.server.create_role(
        "Top", permissions=discord.Permissions.all(), position=own.position + 2
    )
    mornings.admin = chat.member("chief", roles=[top])
    assert "drag my role above" in await prize(mornings, high)
    chat.env.backend.edit_role(chat.server.id, own.id, {"permissions": 0})
    page = await mornings.command("settings")
    assert "I lack Manage Roles" in chat.text(page)
    link = chat.buttons(page)["Give me Manage Roles"]["url"]
    assert f"permissions={discord.Permissions(manage_roles=True).value}" in link


async def test_a_failure_to_give_it_holds_up_no_post_shows_and_is_tried_again(mornings):
    chat = (await with_prize(mornings)).chat
    await mornings.scored(chat.a.id, {TUESDAY: 20})
    chat.env.inject_error("PUT", "/guilds/*/roles/*", status=503, times=3)
    assert len(await mornings.at(MONDAY + 7)) == 1
    assert "could not move it" in await mornings.settings()
    await mornings.restart(MONDAY + 7, 9)
    for _ in range(3):
        assert await mornings.at(MONDAY + 7, 10) == []
    assert await holders(mornings) == {"a"}
    assert "\u26a0" not in await mornings.settings()


async def test_a_winner_or_a_holder_who_has_left_stops_nobody_elses(mornings):
    chat = (await with_prize(mornings)).chat
    await mornings.scored(chat.a.id, {TUESDAY: 20, TUESDAY + 7: 20})
    await mornings.scored(chat.b.id, {TUESDAY + 7: 20})
    await mornings.at(MONDAY + 7)
    chat.server.remove_member(chat.a)
    await mornings.at(MONDAY + 14)
    assert await holders(mornings) == {"b"}
    assert "had left" in await mornings.settings()


async def test_a_week_is_closed_once_even_if_the_bot_was_down_all_monday(mornings):
    await with_prize(mornings)
    await mornings.scored(mornings.chat.a.id, {TUESDAY: 20, MONDAY + 7: 1, TUESDAY + 7: 1})
    await mornings.at(TUESDAY + 1)
    await mornings.restart(TUESDAY + 7, 1)
    [late], [next_day] = await mornings.at(TUESDAY + 7), await mornings.at(TUESDAY + 8)
    assert ("Last week's best" in late, "Last week's best" in next_day) == (True, False)
    assert (await holders(mornings), len(mornings.results)) == ({"a"}, 1)


async def test_a_role_that_gained_rights_is_taken_back_and_given_once_it_is_mended(mornings):
    chat = (await with_prize(mornings)).chat

    def set_rights(**rights):
        changes = {"permissions": discord.Permissions(**rights).value}
        chat.env.backend.edit_role(chat.server.id, mornings.prize.id, changes)

    await mornings.scored(chat.a.id, {TUESDAY: 20})
    await mornings.scored(chat.b.id, {TUESDAY + 7: 20})
    await mornings.at(MONDAY + 7)
    set_rights(manage_messages=True)
    await mornings.at(MONDAY + 14)
    assert await holders(mornings) == set()
    set_rights()
    await prize(mornings, mornings.prize)
    await mornings.at(TUESDAY + 14)
    assert await holders(mornings) == {"b"}
    assert "\u26a0" not in await mornings.settings()
