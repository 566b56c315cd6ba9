"""Each figure of the read is what a player gets by counting its sentence."""

import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.progress import games, look
from benchmarks.tells import tells_in
from bot.text import read_words
from rps.rules.history import History
from rps.rules.read.patterns import SITUATIONS, Pattern
from rps.rules.read.reads import Read
from rps.rules.read.tells import _AVOIDABLE, choices_made, habits_in
from rps.services.read_service import strongest_tell
from tests.rps.counting import count, figure_in
from tests.rps.scripts import dice, loop, played, repeats_after_a_loss, sometimes, then

LAPS = st.text("RPS", min_size=2, max_size=12)


def against_dice(yours):
    mine = "".join(Random(0).choices("RPS", k=len(yours)))
    return History(yours, mine, (("random", len(yours)),))


@settings(max_examples=15, derandomize=True, deadline=None)
@given(st.integers(0, 60), st.integers())
def test_every_sentence_about_a_situation(rounds, seed):
    game = against_dice("".join(Random(seed).choices("RPS", k=rounds)))
    for situation in SITUATIONS:
        counts = choices_made(habits_in(game), situation)
        avoided = [Pattern(situation, counts, n, True) for n in _AVOIDABLE.get(situation.cue, ())]
        for said in map(str, [*avoided, *(Pattern(situation, counts, n) for n in range(3))]):
            assert figure_in(said) == count(said, game.player, game.bot), said


@settings(max_examples=100, derandomize=True, deadline=None)
@given(LAPS, LAPS, st.integers(0, 40), st.sets(st.integers(0, 59), max_size=6), st.booleans())
def test_loops_with_slips_skips_and_a_change_of_loop(first, second, more, slips, skips):
    yours = list((first * 30)[:60] + (second * 20)[:more])
    for place in slips:
        yours[place] = "" if skips else "RPS"[place % 3]
    game = against_dice("".join(yours))
    for said in map(str, tells_in(game)):
        assert figure_in(said) == count(said, game.player, game.bot), said


@pytest.mark.parametrize(
    ("yours", "told"),
    [
        ("RP" * 11 + "RS" * 9, "You throw what you threw 2 rounds before: 37 times out of 38."),
        (
            "RRPS" * 2 + "RRSS" + "RRPS" * 2 + "PRPS" + "RRPS" + "RRPP" + "RRPS" * 2,
            "You throw rock, rock, paper, scissors in a loop: you kept to it 37 times out of 40.",
        ),
        (
            "RRPS" * 5 + "RPS" + "RRPS" * 5,
            "You throw what you threw 4 rounds before: 36 times out of 39.",
        ),
        (
            "RRPS" * 15 + "SPRRPSSPRRSRPPRP",
            "You throw what you threw 4 rounds before: 57 times out of 72.",
        ),
    ],
    ids=["another loop since", "three slips", "a skipped throw", "no loop since"],
)
def test_a_loop_is_named_only_while_the_player_is_in_step_with_it(yours, told):
    assert list(map(str, tells_in(against_dice(yours)))) == [told]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (loop("RP"), loop("RS")),
        (loop("RRPS"), dice),
        (loop("RRPS"), sometimes(0.6, loop("RRPS"))),
        (dice, sometimes(0.9, loop("RRPS"))),
        (repeats_after_a_loss(0.9), dice),
        (dice, repeats_after_a_loss(0.9)),
    ],
)
@pytest.mark.parametrize(("change_at", "rounds"), [(200, 300), (150, 350), (510, 610)])
def test_progress_is_counted_in_the_rounds_that_the_read_names(old, new, change_at, rounds):
    [game] = games(then(old, change_at, new), rounds, "random", 1)
    found = look(game)
    read = Read(rounds, rounds - 99, "", True, found.tells, found.habit, None, found.changes)
    assert read.changes
    spans = re.findall(r"(\d+) to (\d+)", read_words.stretch(read))
    now, before = (game.cut(int(first) - 1, int(last)) for first, last in spans)
    for line in read_words.progress(read):
        _, was, rest = line.split('"')
        assert figure_in(was) == count(was, before.player, before.bot)
        assert figure_in(rest) == count(was, now.player, now.bot)
    if habit := read_words.habit(read):
        assert figure_in(habit) == count(habit, now.player, now.bot)
        if worse := habit.partition("It has got worse")[2]:
            assert figure_in(worse) == count(habit, before.player, before.bot)


def test_a_habit_from_before_the_stretch_is_counted_in_the_rounds_named():
    [game] = games(then(repeats_after_a_loss(0.8), 400, dice), 601, "random", 1)
    [change] = look(game).changes
    first, last = change.earlier
    said = str(change.before)
    assert first == 1
    assert figure_in(said) == count(said, game.player[:last], game.bot[:last])


@pytest.mark.parametrize(("rounds", "first"), [(30, 1), (450, 201), (1120, 1021)])
async def test_the_tell_under_a_match_is_counted_in_the_rounds_that_it_names(rounds, first):
    record = played(repeats_after_a_loss(1), rounds)
    tell, game = await strongest_tell(record.for_saving()[0]), record.recent.cut(first - 1)
    assert (tell.first_round, tell.last_round) == (first, rounds)
    said = str(tell.pattern)
    assert figure_in(said) == count(said, game.player, game.bot)
