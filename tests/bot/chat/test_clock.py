"""An interaction's age, whatever the host's clock says."""

from datetime import UTC, datetime
from types import SimpleNamespace

import discord
import pytest

from bot.chat.sending import clock

HOUR = 3600


class World:
    """Discord's time is `now`. The host's two clocks are off by `wall` and `monotonic`."""

    def __init__(self, monkeypatch):
        self.now, self.wall, self.monotonic = 1.8e9, 0.0, -1.8e9
        monkeypatch.setattr(clock, "time", SimpleNamespace(monotonic=self.ticks))
        monkeypatch.setattr(discord.utils, "utcnow", lambda: self.date(self.wall))
        self.clock = clock.DiscordClock()

    def ticks(self):
        return self.now + self.monotonic

    def date(self, offset):
        return datetime.fromtimestamp(self.now + offset, UTC)

    def press(self, late=0.0):
        """The age that is judged. Discord takes the answer if it is in time."""
        self.now += 1
        event = discord.utils.time_snowflake(self.date(-late))
        age = self.clock.age(event, self.ticks())
        if late < 3:
            self.clock.answered(event, self.ticks(), self.ticks(), None)
        return age and round(age, 1)


@pytest.fixture
def world(monkeypatch):
    return World(monkeypatch)


@pytest.mark.parametrize("wrong", [-5 * HOUR, -600, 600, 5 * HOUR])
def test_a_wrong_clock_is_in_doubt_only_until_an_answer_is_taken(world, wrong):
    world.wall = wrong
    assert [world.press(late) for late in (9, 8, 0, 0, 1.3, 4)] == [None, None, None, 0, 1.3, 4]


def test_a_right_clock_judges_the_first_event(world):
    assert world.press(1.3) == 1.3


@pytest.mark.parametrize("step", [-HOUR, -2.5, 2.5, HOUR])
def test_a_stepped_clock_misjudges_one_event_at_most_and_never_as_too_young(world, step):
    world.press()
    world.wall += step
    assert world.press() in (0, 2.5, None)
    assert [world.press(late) for late in (0, 1.3, 0)] == [0, 1.3, 0]


def test_hours_of_late_events_teach_nothing(world):
    world.press()
    assert {world.press(4) for _ in range(3 * HOUR)} == {4}


def test_what_came_while_the_machine_slept_is_not_taken_for_new(world):
    world.press()
    world.now, world.monotonic = world.now + 60, world.monotonic - 60
    assert [world.press(late) for late in (60, 30, 0)] == [None, None, 0]


@pytest.mark.parametrize("drift", [-0.0002, 0.0002])
def test_a_clock_that_drifts_is_followed(world, drift):
    for _ in range(200):
        world.now, world.monotonic = world.now + 600, world.monotonic + 600 * drift
        assert world.press() <= 0.1


def test_an_answer_that_should_have_been_too_late_corrects_the_clock(world):
    world.press()
    world.monotonic += HOUR
    assert [world.press(), world.press()] == [HOUR, 0]


def test_what_the_clock_read_before_the_first_event_does_not_matter(world):
    world.monotonic -= 5 * HOUR  # as when the demo's simulated clock takes over
    assert [world.press(), world.press()] == [0, 0]
