"""The released tells and their chart."""

import io

from PIL import Image
from rps.habits import Habits
from rps.tells import Tell, tells, throws_after

from bot.chat.ui.chart import draw_chart
from bot.host.reports import describe
from rps import Outcome
from tests.rps.scripts import loop, played


def test_a_tell_made_by_hand_reads_as_one_that_was_found():
    [found] = tells(played(loop("R"), 12).habits)
    made = Tell("You favour rock", 12, 12)
    assert (made, str(made)) == (found, str(found))


def test_a_tell_gives_its_own_numbers():
    habits = Habits({"R": 9, "P": 9, "S": 9}, {"RSP": 6, "PRS": 6, "SPR": 5, "SPS": 1}, {}, 0)
    assert str(tells(habits)[0]) == (
        "After a win you switch to what beats your last throw: 17 times out of 18."
    )
    assert throws_after(habits)[Outcome.WIN] == [5, 6, 7]


def test_the_chart_and_the_description_need_no_read():
    rocks, cycle = played(loop("R"), 12), played(loop("RPS"), 12)
    charts = [draw_chart(record.habits, record.recent) for record in (rocks, cycle)]
    assert Image.open(io.BytesIO(charts[0])).size == (720, 800)
    assert charts[0] != charts[1]
    assert "Tell: You favour rock: 12 times out of 12." in describe(rocks)
