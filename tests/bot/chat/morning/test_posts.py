"""The morning post: when it goes out, and what it says."""

import asyncio
import re
from zoneinfo import ZoneInfo

import discord
import pytest
import simcord
from discord.ext import commands

from bot.chat.cog import RpsCog
from bot.chat.morning.poster import CHECK_EVERY_S
from bot.chat.morning.sample import add_sample_post
from bot.chat.sending.answers import Answers
from rps.records.server import PostChannel
from rps.rules.calendar import Calendar
from rps.rules.results import Result
from storage.tinydb_store import TinyDBStore
from storage.transfer import items
from storage.transfer.backup import read_backup, write_backup
from storage.transfer.move import move
from tests.bot.chat.conftest import Chat
from tests.bot.chat.morning.conftest import (
    TUESDAY,
    WEDNESDAY,
    Mornings,
    text_of,
    unavailable,
)
from tests.rps.puzzles.playing import MONDAY, play
from tests.support import doc_blocks, new_game


def rows(text):
    return re.findall(r"^\*\*(\d)\.\*\* (.*) · \*\*(\d+) ", text, re.MULTILINE)


async def test_at_eight_it_posts_yesterdays_best_five_once(chat):
    mornings = await Mornings.on_monday_noon(chat)
    await mornings.choose()
    for player, points in enumerate([12, 27, 19, 19, 12, 3, 12], 1):
        await mornings.scored(player, {MONDAY: points})
    await mornings.scored(8, {MONDAY: 30}, server=999)
    assert await mornings.at(TUESDAY, 7.99) == []
    await play(mornings.game.puzzles, await mornings.game.puzzles.daily(2), "WW")
    [post] = await mornings.at(TUESDAY, 8)
    assert [" ".join(row) for row in rows(post)] == [
        *("1 p2 27", "2 p3 19", "2 p4 19", "4 p1 12", "4 p5 12")
    ]
    assert "and 1 more tied for place 4" in post
    assert "7 people played" in post
    assert "\n".join(await mornings.game.puzzles.rule_in_words(MONDAY)) in post
    assert "week" not in post
    await mornings.restart(TUESDAY, 9)
    assert len(mornings.news.history()) == 2
    assert mornings.results == []


async def test_a_channel_chosen_before_eight_gets_that_mornings_post(mornings):
    await mornings.scored(1, {MONDAY: 1})
    await mornings.at(TUESDAY, 7)
    await mornings.choose()
    [post] = await mornings.at(TUESDAY, 8)
    assert "1 person played" in post


async def test_eight_is_by_the_hosts_zone(chosen):
    chosen.game.puzzles.calendar = Calendar(ZoneInfo("America/New_York"))
    assert await chosen.at(TUESDAY, 12.99) == []
    assert len(await chosen.at(TUESDAY, 13)) == 1


async def test_it_is_silent_after_a_day_without_play_but_for_mondays_winners(mornings):
    await mornings.choose()
    for player, points in enumerate([20, 25, 25, 9, 0], 1):
        await mornings.scored(player, {WEDNESDAY: points, WEDNESDAY + 1: points})
    assert await mornings.at(TUESDAY) == []
    [post] = await mornings.at(MONDAY + 7)
    assert rows(post) == [("1", "p2", "50"), ("1", "p3", "50"), ("3", "p1", "40")]
    assert "Yesterday" not in post
    assert mornings.results == [Result("week", (2, 3, 1), (2, 3), mornings.chat.server.id, 50)]
    assert await mornings.at(MONDAY + 14) == []
    assert len(mornings.results) == 1


async def test_back_from_days_away_it_posts_for_that_day_alone(chosen):
    await chosen.restart(WEDNESDAY + 1, 7)
    assert len(chosen.news.history()) == 1
    await chosen.restart(WEDNESDAY + 2, 23.9)
    assert len(chosen.news.history()) == 2


async def test_a_clock_that_was_a_year_fast_does_not_silence_it(chosen):
    await chosen.at(TUESDAY + 365)
    assert len(await chosen.at(TUESDAY)) == 1


async def test_names_stay_text_and_a_press_shows_no_forgotten_one(mornings):
    chat = mornings.chat
    await mornings.choose()
    await mornings.scored(chat.a.id, {MONDAY: 9}, "Forgotten")
    await mornings.scored(2, {MONDAY: 5}, "@everyone **<@1>")
    [text] = await mornings.at(TUESDAY)
    assert "Forgotten" in text
    assert not re.search("@everyone|<@1>", text)
    await chat.forget(chat.a)
    post = mornings.news.last_message
    assert "Forgotten" not in chat.text(await chat.press(chat.b, post, "Play today's puzzle"))
    assert mornings.news.last_message.edited_at is None


async def test_a_deleted_channel_stops_the_posts_and_says_so(chosen, caplog):
    await chosen.channel().delete()
    for day in (TUESDAY, WEDNESDAY):
        chosen.set_time(day, 8)
        await chosen.chat.env.advance_time(CHECK_EVERY_S + 1)
    assert caplog.text.count("Stopped the morning post") == 1
    assert "has been deleted" in await chosen.settings()


async def test_being_invited_back_does_not_start_them_again(chosen):
    """As when it was removed while it was down, and so heard nothing of it."""
    await chosen.game.posts.choose(chosen.chat.server.id, PostChannel(chosen.news.id, "en-US", 0))
    assert "I was removed" in await chosen.settings()
    assert await chosen.at(TUESDAY) == []


@pytest.mark.parametrize("method", ["document_keys", "board_totals", "save_document"])
async def test_a_store_that_fails_at_eight_only_delays_the_post(chosen, monkeypatch, method):
    with monkeypatch.context() as patch:
        patch.setattr(chosen.chat.store, method, unavailable)
        assert await chosen.at(TUESDAY) == []
    assert len(await chosen.at(TUESDAY, 8.01)) == 1


async def test_a_damaged_servers_settings_cost_no_other_its_post(chosen, folder):
    (folder / "servers" / "1.json").write_text("{")
    assert len(await chosen.at(TUESDAY)) == 1


async def test_between_mornings_it_leaves_the_store_alone(chosen, monkeypatch, caplog):
    await chosen.game.posts.choose(999, PostChannel(1, "en-US", 0))  # another process's server
    assert len(await chosen.at(TUESDAY)) == 1
    for method in ("document_keys", "load_document"):
        monkeypatch.setattr(chosen.chat.store, method, unavailable)
    for day, hour in ((TUESDAY, 9), (WEDNESDAY, 0), (WEDNESDAY, 7.9)):
        await chosen.at(day, hour)
    assert "must wait" not in caplog.text
    await chosen.at(WEDNESDAY)
    assert "must wait" in caplog.text


async def test_of_several_processes_one_gets_to_post(store):
    games = [new_game(store) for _ in range(5)]
    games[0].puzzles.clock = lambda: Calendar().time_on(MONDAY, 12)
    await games[0].posts.choose(1, channel := PostChannel(2, "de", 0))
    claims = await asyncio.gather(*(game.posts.claim(1, TUESDAY) for game in games))
    assert list(filter(None, claims)) == [channel]


async def test_migrating_an_older_copy_in_brings_no_second_post(chosen, tmp_path):
    async with TinyDBStore(tmp_path / "copy") as copy:
        await move(chosen.chat.store, copy)
        assert len(await chosen.at(TUESDAY)) == 1
        assert (await move(copy, chosen.chat.store)).problems == []
        assert (await move(chosen.chat.store, copy)).problems == []
        assert await new_game(copy).posts.waiting(TUESDAY) == []
    await chosen.restart(TUESDAY, 9)
    assert len(chosen.news.history()) == 2


@pytest.mark.parametrize(("hour", "posts"), [(7, 1), (9, 0)])
async def test_a_restore_repeats_no_post_that_may_have_gone_out(chosen, tmp_path, hour, posts):
    await write_backup(chosen.chat.store, tmp_path / "backup")
    for key, value in read_backup(tmp_path / "backup"):
        await items.write(chosen.chat.store, key, value)
    await chosen.restart(TUESDAY, hour)
    await chosen.at(TUESDAY, 10)
    assert len(chosen.news.history()) == 1 + posts
    assert len(await chosen.at(WEDNESDAY)) == 1


async def test_in_the_demo_a_sample_follows_the_greeting(mornings):
    chat = mornings.chat
    add_sample_post(chat.env.bot, mornings.game, chat.store)
    await mornings.settings()
    await mornings.choose()
    await mornings.settings()
    _, sample = map(text_of, mornings.news.history())
    assert [name[:6] for _, name, _ in rows(sample)[:5]] == ["Script"] * 5
    assert "its players are scripts" in sample


async def test_the_manuals_example_moves_a_role_to_the_weeks_winner(tinydb):
    _, example = doc_blocks("extension.md", "python")
    exec(example, scope := {"commands": commands, "discord": discord})

    class Host(commands.Bot):
        game = new_game(tinydb)

        async def setup_hook(self):
            await self.add_cog(RpsCog(self.game, Answers(), self))
            await self.add_cog(scope["Champion"](self))
            await self.tree.sync()

    host = Host("!", intents=discord.Intents(guilds=True, members=True))
    async with simcord.run(host) as env:
        mornings = await Mornings.on_monday_noon(chat := Chat(env, tinydb))
        role = chat.server.create_role("RPS champion")
        former = chat.member("former", roles=[role])
        await mornings.choose()
        await mornings.scored(former.id, {TUESDAY: 20})
        await mornings.scored(chat.a.id, {TUESDAY: 21})
        await mornings.at(MONDAY + 7)
        holders = host.get_guild(chat.server.id).get_role(role.id).members
        assert [member.id for member in holders] == [chat.a.id]
