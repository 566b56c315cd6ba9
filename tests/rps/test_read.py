import asyncio
from copy import deepcopy
from itertools import pairwise, product
from random import Random

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.read import looks
from benchmarks.tells import scripted
from rps import THROWS
from rps.rules.read import readability
from rps.rules.read.patterns import SITUATIONS
from rps.rules.read.readability import Bettor, counts_give_away, stretch_level
from rps.rules.read.reads import STRETCH_STEP, Band, band_of, stretch_of
from rps.rules.read.tells import tapes_of
from tests.rps.scripts import dice, loop, played, stored
from tests.support import new_game, store_long_record, throw_all


async def read_of(store, script, rounds, player=1, **options):
    await stored(store, played(script, rounds, **options), player)
    return await new_game(store).read(player)


chances = st.lists(st.floats(0, 1), min_size=3, max_size=3)


@given(st.lists(st.tuples(chances, st.integers(0, 2)), max_size=12))
def test_no_forecast_makes_a_bet_better_than_fair(rounds):
    bettor = Bettor(0.2)
    for forecast, thrown in rounds:
        ends = [deepcopy(bettor) for _ in THROWS]
        for throw, end in enumerate(ends):
            end.bet(forecast, throw)
        assert sum(end.money for end in ends) / 3 == pytest.approx(bettor.money)
        assert min(end.money for end in ends) >= 0
        bettor = ends[thrown]


@given(st.tuples(*[st.integers(0, 40)] * 3))
def test_the_bets_on_counts_are_fair(counts):
    after = [tuple(n + (place == one) for place, n in enumerate(counts)) for one in range(3)]
    mean = sum(map(readability.money_on, after)) / 3
    assert mean == pytest.approx(readability.money_on(counts))


def test_counts_that_once_gave_a_player_away_still_do_after_a_few_odd_rounds():
    then = [counts_give_away(played(loop("R" * 12 + "PSSPRS"), n).habits) for n in range(19)]
    assert any(then)
    assert not then[-1]
    for rounds in range(19):
        record = played(loop("R" * 12 + "PSSPRS"), rounds)
        assert counts_give_away(record.habits, record.recent) == any(then[: rounds + 1])


def test_no_round_is_bet_on_twice_with_the_same_money():
    for view in readability.VIEWS:
        tapes = [tape for number in view for tape in tapes_of(SITUATIONS[number], 2)]
        assert len(tapes) == len(set(tapes)) > 0


def test_all_bettors_together_are_wrong_at_most_one_time_in_twenty():
    assert sum(map(stretch_level, range(100_000))) + readability.COUNTS_LEVEL <= 0.05


def test_a_stretch_is_bounded_and_its_start_never_slides():
    starts = [stretch_of(rounds) * STRETCH_STEP for rounds in range(3000)]
    assert {later - earlier for earlier, later in pairwise(starts)} == {0, STRETCH_STEP}
    lengths = {rounds - start for rounds, start in enumerate(starts) if start}
    assert (min(lengths), max(lengths)) == (201, 400)


@pytest.mark.parametrize("players", [24, 60])
@pytest.mark.costly
def test_few_random_players_are_readable_at_any_look_and_hardly_any_is_easy(players):
    rng = Random(0)
    games = [list(looks(scripted(rng, 50))) for _ in range(players)]
    assert sum(any(look.readable for look in game) for game in games) <= players / 20
    bands = [band_of(game[-1].log_loss, 50, readable=game[-1].readable) for game in games]
    assert Band.EASY not in bands
    assert bands.count(Band.HARD) > players * 5 / 6


async def test_the_benchmark_measures_what_the_game_says(tinydb):
    def script(yours, mine, rng):
        return yours[-1] if len(yours) > 20 and rng.random() < 0.3 else rng.choice(THROWS)

    said = list(looks(played(script, 420).recent))
    for rounds in (20, 60, 420):
        await stored(tinydb, played(script, rounds), rounds)
        read, look = await new_game(tinydb).read(rounds), said[rounds - 1]
        assert read.readable == look.readable
        assert read.band == band_of(look.log_loss, len(read.throws), readable=look.readable)
    assert not said[19].readable
    assert said[-1].readable


@pytest.mark.parametrize("opponent", ["random", "adaptive", "sequence"])
@pytest.mark.parametrize(("letters", "rounds"), [("R", 10), ("RPS", 10), ("RRPPSS", 20)])
async def test_a_pure_habit_is_readable_early(tinydb, letters, rounds, opponent):
    read = await read_of(tinydb, loop(letters), rounds, opponent=opponent)
    assert read.readable
    assert read.habit == read.tells[0]


async def test_someone_who_was_readable_stays_so_when_they_turn_to_dice(tinydb):
    def script(yours, mine, rng):
        return THROWS[0] if len(yours) < 10 else rng.choice(THROWS)

    read = await read_of(tinydb, script, 150)
    assert (read.readable, read.tells, read.band) == (True, (), Band.HARD)


async def test_a_faint_habit_stays_readable_as_the_stretch_moves_on(tinydb):
    def script(yours, mine, rng):
        return THROWS[0] if rng.random() < 0.15 else rng.choice(THROWS)

    for rounds in (1400, 1401):
        assert (await read_of(tinydb, script, rounds, player=rounds)).readable


async def test_a_new_player_has_nothing_to_read_and_leaves_no_trace(tinydb):
    read = await new_game(tinydb).read(1)
    assert (read.rounds, read.readable, read.tells) == (0, False, ())
    assert read.habit is read.band is None
    assert await tinydb.players() == []


async def test_the_band_starts_at_fifty_rounds(tinydb):
    assert (await read_of(tinydb, loop("RPS"), 49)).band is None
    assert (await read_of(tinydb, loop("RPS"), 50, player=2)).band is Band.EASY


def test_the_bands_allow_for_the_length_of_the_stretch():
    assert band_of(0.93 * 50, 50, readable=True) is Band.EASY
    assert band_of(0.93 * 400, 400, readable=True) is Band.MIDDLE
    assert band_of(0.93 * 50, 50, readable=False) is Band.MIDDLE


async def test_a_long_history_is_read_from_its_last_part_while_others_play(tinydb, monkeypatch):
    await store_long_record(tinydb, 1, 3150)
    asked, load_parts = [], tinydb.load_parts

    async def spy(player, numbers):
        asked.extend(numbers)
        return await load_parts(player, numbers)

    monkeypatch.setattr(tinydb, "load_parts", spy)
    game = new_game(tinydb)
    read, other = await asyncio.gather(game.read(1), throw_all(game, "RPS", player=2))
    assert (read.rounds, read.first_round, asked) == (3150, 2801, [2])
    assert (read.readable, read.band, other.rounds) == (False, Band.HARD, 3)


async def test_the_export_has_the_read_as_plain_values(store):
    game = new_game(store)
    for player, (script, rounds) in enumerate(product((loop("RRPPSS"), dice), (12, 40))):
        await stored(store, played(script, rounds), player)
        read = await game.read(player)
        export = msgspec.json.decode(msgspec.json.encode(await game.export(player)))
        assert export["readable"] is read.readable
        assert export["tells"] == [tell.sentence for tell in read.tells]
    assert (await game.export(1))["tells"] == [
        "You throw rock, rock, paper, paper, scissors, scissors in a loop: "
        "you kept to it 40 times out of 40."
    ]
    assert (await game.export(3))["readable"] is False
