"""Who is on a server's leaderboards: those who have played there lately, under their name."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rps import Throw
from rps.records.kinds import PROFILE
from rps.records.server import MemberProfile
from rps.rules.attendance import Attendance, Members
from rps.services.game import Visit
from tests.bot.chat.morning.conftest import TUESDAY, WEDNESDAY, Mornings
from tests.rps.puzzles.playing import MONDAY
from tests.support import attended, store_long_record


@pytest.fixture
async def days(chat):
    days = await Mornings.on_monday_noon(chat)
    await days.restart(MONDAY, 12)  # so that it counts days by our clock from its start
    return days


async def names(days, **options):
    text = days.chat.text(await days.chat.rps(days.admin, "leaderboard", **options))
    return [line.split()[1] for line in text.splitlines() if " · " in line]


@given(st.lists(st.integers(100, 130), min_size=1), st.integers(95, 135), st.integers(0, 30))
def test_attendance_knows_any_span_of_its_days(played, first, length):
    attendance = Attendance()
    for day in played:
        attendance = attendance.add(day)
    assert attendance.listed() == sorted(set(played))
    members = Members([(1, attendance.last_day, attendance.days, 0)], (), 0)
    expected = any(first <= day <= first + length for day in played)
    assert members.listed(first, first + length) == ({1} if expected else set())


async def test_a_leaver_lapses_and_playing_here_brings_back_all_their_results(days):
    chat = days.chat
    await days.choose()
    await chat.rps(chat.a, "rock")
    await days.scored(chat.a.id, {MONDAY + 7: 30, TUESDAY + 7: 30}, server=999)
    await days.scored(chat.b.id, {MONDAY + 7: 5}, "b")
    [post] = await days.at(TUESDAY + 7)
    assert "1 person played" in post
    assert await names(days, board="week") == ["b"]
    assert "**1** in the last 7 days, **2** in 30" in await days.settings()

    days.set_time(MONDAY + 30, 12)
    assert await names(days, opponent="sequence") == ["a"]
    days.set_time(MONDAY + 31, 12)
    await chat.rps(chat.a, "party")
    await chat.rps(chat.a, "home")
    assert await names(days, opponent="sequence") == []
    await chat.rps(chat.a, "rock")
    assert "(2 rounds)" in chat.text(await chat.rps(chat.a, "leaderboard", opponent="sequence"))


async def test_a_post_lists_who_played_here_yesterday_whatever_they_did_since(days):
    await days.choose()
    await days.scored(1, {TUESDAY: 20, WEDNESDAY: 20})
    await days.scored(2, {TUESDAY: 25}, server=999)
    await attended(days.chat.store, 2, days.chat.server.id, "p2", [MONDAY, WEDNESDAY])
    [post] = await days.at(WEDNESDAY)
    assert ("p1" in post, "p2" in post) == (True, False)


async def test_an_upgrade_drops_nobody_and_those_who_never_return_lapse(days):
    chat, server = days.chat, days.chat.server.id
    await store_long_record(chat.store, 1, 5, spec="sequence:n=5", server=server)
    await days.scored(2, {MONDAY: 20}, server=999)
    await chat.store.save_document(PROFILE, 2, MemberProfile({str(server): "Solver"}, 1.0), None)
    await days.restart(TUESDAY, 12)
    assert await names(days, board="week") == ["Solver"]
    assert await chat.store.document_keys(PROFILE) == []
    export = await days.game.export(2)
    assert export["names"][str(server)] == "Solver"
    assert str(server) in export["ranked"]["servers"]
    assert "Counted since" in await days.settings()
    assert await names(days, opponent="sequence") == ["Player"]
    await days.restart(TUESDAY + 31, 12)
    assert await names(days, opponent="sequence") == []
    assert "Counted since" not in await days.settings()


async def test_any_command_or_tap_brings_a_listed_name_up_to_date_and_lists_nobody(days):
    chat = days.chat
    party = await chat.rps(chat.b, "party")
    for action in lambda: chat.rps(chat.a, "help"), lambda: chat.a.click(party, label="Rock"):
        await days.game.throw(Visit(chat.a.id, chat.server.id, name="Old"), Throw.ROCK)
        assert await names(days) == ["Old"]
        await action()
        assert await names(days) == ["a"]
    assert await chat.store.players() == [chat.a.id]
