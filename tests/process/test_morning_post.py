"""The morning post from real processes: restarts, shards, languages and a failing network."""

import re

import pytest

from rps.records.server import Prize
from rps.rules.scores import DAY_S
from storage.postgres_store import PostgresStore
from tests.loopback.clock import Clock
from tests.loopback.model import DEFAULT_GUILD, MANAGE_GUILD
from tests.loopback.payloads import channel_of, prize_of
from tests.process.members import MONDAY_NOON, play_daily
from tests.process.test_answers import bot_after
from tests.support import new_game

ON_SHARD_1 = 1 << 22


@pytest.fixture
def clock(discord, tmp_path):
    clock = Clock(discord, tmp_path / "clock")
    clock.set(MONDAY_NOON)
    return clock


@pytest.fixture
def start(discord, clock, tmp_path):
    return lambda **options: discord.start_bot(clock.command("bot", "run"), cwd=tmp_path, **options)


async def choose(discord, guild=DEFAULT_GUILD):
    line = f"rps-admin channel {channel_of(guild)}"
    return await discord.slash(line, guild=guild, permissions=MANAGE_GUILD)


async def settings(discord, guild):
    return (await discord.slash("rps-admin channel", guild=guild, permissions=MANAGE_GUILD)).text


async def restart_at(bot, clock, now):
    await bot.kill()
    clock.set(now)
    await bot.start()


def points_in(text):
    return [int(points) for points in re.findall(r"· \*\*(\d+) point", text)]


async def test_a_week_of_posts_tells_what_the_members_boards_showed(discord, clock, start, length):
    days, members, rounds = length((2, 6, 4), (7, 12, 30))
    noon, week = MONDAY_NOON - days * DAY_S, []
    clock.set(noon)
    bot = await start()
    await choose(discord)
    for day in range(1, days + 1):
        scored = {user: await play_daily(discord, user, rounds) for user in range(1, members + 1)}
        week.append(scored)
        await restart_at(bot, clock, noon + day * DAY_S - 4 * 3600)
        await bot.until(lambda day=day: len(discord.posts) > day)
        expected = sorted(scored.values(), reverse=True)[:5]
        if day == days:
            best_five = [sum(sorted(one[user] for one in week)[-5:]) for user in scored]
            expected += filter(None, sorted(best_five, reverse=True)[:3])
        assert points_in(discord.posts[day].text) == expected
    assert len(discord.posts) == 1 + days
    assert (await discord.click(discord.posts[1], "Play today's puzzle", user=99)).ephemeral
    assert not discord.errors


async def test_each_server_gets_its_own_language_or_its_reason_for_skipping(discord, clock, start):
    german, community, closed, left, retried = servers = range(500, 550, 10)
    bot = await start()
    await play_daily(discord, 1, 1)
    for guild in servers:
        discord.locale = "de" if guild in (german, community) else "en-US"
        await discord.slash("rps rock", user=1, guild=guild)
        await choose(discord, guild)
    assert "Tagesrätsel" in discord.posts[0].text
    discord.community_locales[community] = "en-US"
    discord.read_only.add(channel_of(closed))
    await discord.leave_guild(left)
    await discord.join_guild(left)
    assert "It is off" in await settings(discord, left)
    discord.inject("drop", path=f"POST /channels/{channel_of(retried)}/", applied=True)
    discord.posts.clear()

    await restart_at(bot, clock, MONDAY_NOON + DAY_S)
    await bot.until(
        lambda: f"server {retried} must wait" in bot.output and "no morning" in bot.output
    )
    await bot.restart()
    sent = ("POST", f"/channels/{channel_of(retried)}/messages", 200)
    await bot.until(lambda: discord.requests.count(sent) == 2)  # the greeting, and the retry
    assert sorted((post.guild, "gestern" in post.text) for post in discord.posts) == [
        *((german, True), (community, False), (retried, False))
    ]
    assert "Send Messages" in await settings(discord, closed)
    assert [error.code for error in discord.errors] == [50013]


async def test_giving_up_on_a_global_rate_limit_blocks_no_later_request(discord, tmp_path):
    impatient = "import bot.chat.admin; bot.chat.admin._GREET_WITHIN_S = 0.3"
    bot = await discord.start_bot(bot_after(impatient), cwd=tmp_path)
    discord.global_limit_s = 1.0
    assert "did not take my greeting" in (await choose(discord)).text
    await bot.until(lambda: discord.posts)
    assert "It goes to" in (await choose(discord)).text


async def test_processes_on_one_database_each_serve_their_own_servers_once(
    discord, clock, start, database_url
):
    guilds = [DEFAULT_GUILD, ON_SHARD_1]
    discord.with_prize.update(guilds)
    clock.set(MONDAY_NOON - DAY_S)
    env = {"RPS_DATABASE_URL": database_url, "RPS_SHARD_COUNT": "2"}
    bots = [await start(env=env | {"RPS_SHARD_IDS": str(n)}, shards=[n]) for n in (0, 1)]
    for user, guild in enumerate(guilds, 1):
        await choose(discord, guild)
        assert await play_daily(discord, user, 30, guild=guild)
    async with await PostgresStore.connect(database_url) as store:
        for guild in guilds:
            prize = Prize(prize_of(guild))
            await new_game(store).servers.change(guild, lambda old, p=prize: old.changed(prize=p))
    await bots[1].kill()
    await restart_at(bots[0], clock, MONDAY_NOON)
    await bots[0].until(lambda: len(discord.posts) >= 3)
    await bots[1].start()
    await bots[1].until(lambda: len(discord.held_roles) == 2)
    assert discord.held_roles == {(user, prize_of(guild)) for user, guild in enumerate(guilds, 1)}
    assert sum("/roles/" in path for _, path, _ in discord.requests) == 2
    assert [post.guild for post in discord.posts] == guilds * 2


async def test_a_server_that_has_only_the_commands_is_told_to_invite_the_bot(discord, start):
    await start()
    discord.guilds.add(500)  # with no event, so the bot is not in it
    assert "I am not a member" in (await choose(discord, 500)).text
