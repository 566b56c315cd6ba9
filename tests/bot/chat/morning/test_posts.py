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
from rps.records.kinds import SERVER
from rps.records.server import PostChannel, Prize
from rps.rules.calendar import Calendar
from rps.rules.puzzles import daily
from rps.rules.results import Result
from storage import documents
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
from tests.support import attended, doc_blocks, new_game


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
    assert post.endswith(daily.kind_of_day(TUESDAY))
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


@pytest.mark.parametrize("method", ["load_document", "board_totals", "members"])
async def test_a_store_that_fails_at_eight_only_delays_the_post(chosen, monkeypatch, method):
    with monkeypatch.context() as patch:
        patch.setattr(chosen.chat.store, method, unavailable)
        assert await chosen.at(TUESDAY) == []
    assert len(await chosen.at(TUESDAY, 8.01)) == 1


async def test_a_damaged_servers_settings_cost_no_other_its_post(chosen, folder):
    (folder / "servers" / "1.json").write_text("{")
    assert len(await chosen.at(TUESDAY)) == 1


async def test_between_mornings_it_leaves_the_store_alone(chosen, monkeypatch, caplog):
    await chosen.game.posts.choose(999, PostChannel(1, "en-US"))  # another process's server
    assert len(await chosen.at(TUESDAY)) == 1
    for method in ("document_keys", "load_document"):
        monkeypatch.setattr(chosen.chat.store, method, unavailable)
    for day, hour in ((TUESDAY, 9), (TUESDAY, 23.9)):
        await chosen.at(day, hour)
    assert "must wait" not in caplog.text
    await chosen.at(WEDNESDAY)
    assert "must wait" in caplog.text


async def test_migrating_an_older_copy_in_brings_no_second_post(chosen, tmp_path):
    async with TinyDBStore(tmp_path / "copy") as copy:
        await move(chosen.chat.store, copy)
        assert len(await chosen.at(TUESDAY)) == 1
        assert (await move(copy, chosen.chat.store)).problems == []
        assert (await move(chosen.chat.store, copy)).problems == []
        assert not (await new_game(copy).servers.load(chosen.chat.server.id)).is_post_due(TUESDAY)
    await chosen.restart(TUESDAY, 9)
    assert len(chosen.news.history()) == 2


async def test_a_deleted_channel_says_so_and_costs_no_request(chosen):
    await chosen.channel().delete()
    assert "has been deleted" in await chosen.settings()
    requests = len(chosen.chat.env.http_requests)
    chosen.set_time(TUESDAY, 8)
    await chosen.chat.env.advance_time(CHECK_EVERY_S + 1)
    assert len(chosen.chat.env.http_requests) == requests


async def test_after_a_failure_that_may_pass_the_post_comes_late_and_the_week_once(chat):
    mornings = await Mornings.on_monday_noon(chat)
    await mornings.choose()
    await mornings.scored(1, {MONDAY + 6: 20})
    chat.env.inject_error("POST", "/channels/*/messages", status=503, times=3)
    assert await mornings.at(MONDAY + 7) == []
    assert [result.winners for result in mornings.results] == [(1,)]
    await mornings.restart(MONDAY + 7, 9)
    for _ in range(4):
        await mornings.at(MONDAY + 7, 10)
    assert len(mornings.news.history()) == 2
    assert len(mornings.results) == 1


@pytest.mark.parametrize(
    ("status", "code", "reason"), [(403, 50013, "Give me Send Messages"), (400, 200000, "AutoMod")]
)
async def test_a_refused_post_is_skipped_with_its_reason_and_the_next_comes(
    chosen, status, code, reason
):
    chosen.chat.env.inject_error("POST", "/channels/*/messages", status=status, code=code)
    assert await chosen.at(MONDAY + 7) == await chosen.at(MONDAY + 7, 9) == []
    assert reason in await chosen.settings()
    assert len(chosen.results) == 1
    await chosen.scored(1, {MONDAY + 7: 3})
    assert len(await chosen.at(MONDAY + 8)) == 1
    assert reason not in await chosen.settings()


async def test_posts_that_an_earlier_release_stopped_go_on_unless_the_bot_left():
    def upgraded(stopped):
        channel = {"id": 2, "language": "de", "chosen_at": 1.0, "stopped": stopped}
        old = {"opponent": None, "changed_at": 1.0, "channel": channel, "posted_day": MONDAY}
        return documents.parse(SERVER, old | {"format_version": 2}, "it")

    assert upgraded("the bot cannot view the channel").is_post_due(TUESDAY)
    assert not upgraded(None).is_post_due(MONDAY)
    assert upgraded("the bot left the server").channel is None


async def test_a_restore_loses_no_post_and_repeats_no_weeks_result(chosen, tmp_path):
    await write_backup(chosen.chat.store, tmp_path / "backup")
    assert len(await chosen.at(MONDAY + 7)) == 1
    for key, value in read_backup(tmp_path / "backup"):
        await items.write(chosen.chat.store, key, value)
    await chosen.restart(MONDAY + 7, 9)
    assert not (await chosen.stored()).value.is_post_due(MONDAY + 7)
    assert len(chosen.results) == 1
    await chosen.scored(1, {MONDAY + 8: 3})
    await chosen.at(MONDAY + 14)
    assert len(chosen.results) == 2


@pytest.mark.parametrize("prize_owed", [False, True])
async def test_a_restore_on_sunday_loses_no_weeks_result(chosen, tmp_path, prize_owed):
    assert len(await chosen.at(MONDAY + 6)) == 1
    prize = Prize(chosen.prize.id, MONDAY) if prize_owed else None
    await chosen.game.servers.change(chosen.chat.server.id, lambda old: old.changed(prize=prize))
    await write_backup(chosen.chat.store, tmp_path / "backup")
    for key, value in read_backup(tmp_path / "backup"):
        await items.write(chosen.chat.store, key, value)
    await chosen.restart(MONDAY + 6, 20)
    assert len(await chosen.at(MONDAY + 7)) == 1
    assert [result.winners for result in chosen.results] == [(1,)]


async def test_of_several_processes_one_announces_the_week(store):
    games = [new_game(store) for _ in range(5)]
    await games[0].posts.choose(7, PostChannel(2, "de"))
    await attended(store, 1, 7, "Winner", [MONDAY])
    result = Result("week", (1,), (1,), 7, 20)
    firsts = await asyncio.gather(*(game.posts.close_week(result, MONDAY + 7) for game in games))
    assert (sum(firsts), await games[0].awards.weeks_won(1, 7)) == (1, 1)


async def test_the_manuals_example_hears_of_the_weeks_winner(tinydb, capsys):
    _, example = doc_blocks("extension.md", "python")
    exec(example, scope := {"commands": commands})

    class Host(commands.Bot):
        game = new_game(tinydb)

        async def setup_hook(self):
            await self.add_cog(RpsCog(self.game, Answers(), self))
            await self.add_cog(scope["Winners"]())
            await self.tree.sync()

    async with simcord.run(Host("!", intents=discord.Intents(guilds=True))) as env:
        mornings = await Mornings.on_monday_noon(Chat(env, tinydb))
        await mornings.choose()
        await mornings.scored(1234, {TUESDAY: 21})
        await mornings.at(MONDAY + 7)
    assert "(1234,)" in capsys.readouterr().out


async def test_in_the_demo_a_sample_follows_the_greeting(mornings):
    chat = mornings.chat
    add_sample_post(chat.env.bot, mornings.game, chat.store)
    await mornings.settings()
    await mornings.choose()
    await mornings.settings()
    _, sample = map(text_of, mornings.news.history())
    assert [name[:6] for _, name, _ in rows(sample)[:5]] == ["Script"] * 5
    assert "its players are scripts" in sample
