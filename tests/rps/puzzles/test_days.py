"""The daily follows the host's time zone, and outlasts a change of zone or a wrong clock."""

from dataclasses import replace
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from rps.records.kinds import PUZZLE
from rps.records.store import ANY_REVISION
from rps.rules.calendar import Calendar
from tests.rps.puzzles.playing import MONDAY, PLAYER, play, rock, set_time
from tests.support import new_game

NEW_YORK, TOKYO = "America/New_York", "Asia/Tokyo"
FAR_WEST, FAR_EAST = "Pacific/Pago_Pago", "Pacific/Kiritimati"


@pytest.fixture
def host(tinydb):
    """Starts a bot's puzzles in a zone, at a time that is that zone's unless it ends in Z."""

    def start(zone, time):
        puzzles, moment = new_game(tinydb).puzzles, datetime.fromisoformat(time)
        puzzles.calendar = Calendar(ZoneInfo(zone))
        puzzles.clock = moment.replace(tzinfo=moment.tzinfo or ZoneInfo(zone)).timestamp
        return puzzles

    return start


async def daily(puzzles, results="W"):
    return await play(puzzles, await puzzles.daily(PLAYER), results)


async def test_two_evenings_in_new_york_are_two_days_in_a_row(host):
    await daily(host(NEW_YORK, "2026-12-28 18:00"))
    board = await daily(host(NEW_YORK, "2026-12-29 20:30"))
    assert (board.day, board.run) == (MONDAY + 1, 2)


@pytest.mark.parametrize(
    ("zone", "month", "day", "hours"),
    [
        (NEW_YORK, "2027-03", 14, 23),
        (NEW_YORK, "2027-11", 7, 25),
        ("America/Havana", "2026-03", 8, 23),  # it has no 00:00
    ],
)
async def test_a_day_is_as_long_as_daylight_saving_makes_it(host, zone, month, day, hours):
    eve = await daily(host(zone, f"{month}-{day - 1:02} 12:00"))
    board = await daily(host(zone, f"{month}-{day:02} 23:59"))
    assert (board.run, board.past_midnight) == (2, False)
    assert board.midnight - eve.midnight == hours * 3600
    board = await play(host(zone, f"{month}-{day + 1:02} 00:59"), board, "W")
    assert (board.points, board.past_midnight) == (2, True)
    late = await rock(host(zone, f"{month}-{day + 1:02} 01:00"), board)
    assert (late.over, len(late.history)) == (True, 2)
    assert (await daily(host(zone, f"{month}-{day + 3:02} 00:00"))).run == 1


@pytest.mark.parametrize(("before", "after"), [("UTC", NEW_YORK), (FAR_EAST, FAR_WEST)])
async def test_moving_the_zone_west_gives_no_second_go(host, before, after):
    hour = "02:00Z" if before == "UTC" else "11:30Z"
    await daily(host(before, f"2026-12-28 {hour}"), "WW")
    board = await daily(host(before, f"2026-12-29 {hour}"), "W" * 30)
    moved = host(after, f"2026-12-29 {hour}")
    assert moved.today() < board.day
    assert (await moved.daily(PLAYER)).key == board.key
    record = await moved.record(PLAYER)
    assert (record.points, moved.days_in_a_row(record)) == (
        ((board.day - 1, 2), (board.day, 30)),
        2,
    )
    moved.clock = lambda: moved.calendar.time_on(board.day + 1, 23)
    assert (await daily(moved)).run == 3


@pytest.mark.parametrize(
    ("before", "first", "after", "second", "run"),
    [
        ("UTC", "2026-12-28 10:00Z", TOKYO, "2026-12-29 20:00Z", 2),  # kept by the old clocks
        ("UTC", "2026-12-28 20:00Z", TOKYO, "2026-12-30 10:00Z", 2),  # kept by the new ones
        ("UTC", "2026-12-28 10:00Z", TOKYO, "2026-12-30 10:00Z", 1),  # kept by neither
        (FAR_WEST, "2026-12-28 12:00Z", FAR_EAST, "2026-12-30 10:30Z", 2),
    ],
)
async def test_moving_the_zone_east_keeps_the_points_and_a_run_that_was_kept(
    host, before, first, after, second, run
):
    await daily(host(before, first), "WW")
    moved = host(after, second)
    assert moved.days_in_a_row(await moved.record(PLAYER)) == run - 1
    board = await daily(moved)
    assert (board.day > MONDAY + 1, board.run) == (True, run)
    assert (await moved.record(PLAYER)).points == ((MONDAY, 2), (board.day, 1))


async def test_a_daily_of_format_2_counts_as_played_in_utc(host, tinydb):
    await daily(puzzles := host("UTC", "2026-12-28 10:00"))
    record = await puzzles.record(PLAYER)
    old = replace(record.puzzles[0], opened_at=0.0, run_ends_at=None)
    await tinydb.save_document(PUZZLE, PLAYER, replace(record, puzzles=(old,)), ANY_REVISION)
    assert (await daily(host(TOKYO, "2026-12-29 20:00Z"))).run == 2


@pytest.mark.parametrize("wrong_by", [365, 10, -365])
async def test_one_daily_under_a_wrong_clock_costs_no_real_day(tinydb, wrong_by):
    game = new_game(tinydb)
    for day in (-2, -1, 0):
        board = await daily(set_time(game, MONDAY + day), "WW")
    await daily(set_time(game, MONDAY + wrong_by), "W" * 30)
    puzzles = set_time(game)
    assert (await puzzles.daily(PLAYER)).key == board.key
    assert (await puzzles.record(PLAYER)).run_until(MONDAY) == 3

    board = await daily(set_time(game, MONDAY + 1))
    assert (board.day, board.run, board.over) == (MONDAY + 1, 4, False)
    record = await puzzles.record(PLAYER)
    assert [record.run_until(MONDAY + day) for day in (1, 2, 3)] == [4, 4, 0]
    assert [dict(record.points)[MONDAY + day] for day in (-2, -1, 0, 1)] == [2, 2, 2, 1]


async def test_a_day_that_was_played_early_joins_the_run_when_it_comes(tinydb):
    game = new_game(tinydb)
    early = await daily(set_time(game, MONDAY + 3), "W" * 30)
    for day in range(3):
        assert (await daily(set_time(game, MONDAY + day))).run == day + 1
    assert (await set_time(game, MONDAY + 3).daily(PLAYER)).key == early.key
    assert (await daily(set_time(game, MONDAY + 4))).run == 5
