from collections import Counter
from random import Random

import pytest

from arena.games import LiveGame, ReplayedGame
from arena.logs.recordings import Recording
from arena.opponents import roshambo, roster
from arena.opponents.scripted import SCRIPTED
from rps import Round, Throw
from rps.checks import check_strategy

needs_open_spiel = pytest.mark.skipif(not roshambo.bot_names(), reason="needs open_spiel")


def throws_against(spec, others):
    """The player opens with rock, whatever it would have chosen."""
    player, rng, letters = roster.create(spec), Random(0), ""
    for other in others:
        own = player.choose(rng).throw if letters else Throw.ROCK
        player.learn(Round(own, Throw.parse(other)))
        letters += own.letter
    return letters


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("always-rock", "RRRRRR"),
        ("cycle-rps", "RPSRPS"),
        ("cycle:throws=rrs", "RRSRRS"),
        ("copy-last", "RSPPRS"),
        ("counter-last", "RRSSPR"),
        ("lose-to-last", "RPRRSP"),
        ("win-stay-lose-shift", "RRPSRR"),
        ("win-shift-lose-stay", "RPPPSS"),
        ("switcher:every=2", "RRSSPS"),
    ],
)
def test_each_habit_gives_its_throws(spec, expected):
    assert throws_against(spec, "SPPRSS") == expected


@pytest.mark.parametrize(("spec", "share"), [("biased", 0.5), ("always-rock:noise=0.3", 0.8)])
def test_the_share_of_rock(spec, share):
    assert Counter(throws_against(spec, "R" * 3000))["R"] / 3000 == pytest.approx(share, abs=0.03)


@pytest.mark.parametrize("name", SCRIPTED)
def test_scripted_players_keep_the_contract(name):
    check_strategy(SCRIPTED[name])


def test_groups_expand_and_spellings_merge():
    players = roster.expand(["Markov", "markov:n=3", "Copy_Last", "scripted"])
    assert players[:2] == ["markov:n=3", "copy-last"]
    assert sorted(players[1:]) == sorted(SCRIPTED)


@needs_open_spiel
def test_all_43_bots_can_be_named():
    assert len(roster.expand(["roshambo"])) == 43


@needs_open_spiel
def test_a_bots_throws_keep_their_meaning_past_1000_rounds():
    assert LiveGame("always-paper", "rockbot", 1100, 0, 0).play().sum() == 1100


@needs_open_spiel
def test_a_bot_follows_the_seed():
    first, other, again = (list(LiveGame("randbot", "rockbot", 50, s, 0).play()) for s in (1, 2, 1))
    assert first == again != other


@needs_open_spiel
def test_a_replayed_bot_learns_its_recorded_throws():
    # switchbot never repeats its last throw. Told that this was paper, it never beats rock.
    payoffs = ReplayedGame("switchbot", Recording("", "R" * 60, "P" * 60), 0, 0).play()
    assert set(payoffs[1:]) == {0, -1}
