"""The rules of a party, and the bot's throw against a room."""

from random import Random

import pytest

from rps import THROWS, Decision, Throw
from rps.errors import NotYours, Refused
from rps.rules.party import LAST_ROUND, MOST_PLAYERS, BotThrow, Cause, Party, best_reply
from rps.rules.seals import Seal
from rps.services.party_bot import PartyBot
from tests.support import registry

ROCK, PAPER, SCISSORS = THROWS
BOTS_ROCK = BotThrow(Seal.of(Decision(ROCK), "adaptive", 0, shown=True))


def played(*rounds):
    """The bot always throws rock. A round has a letter for each player, or "-" for no pick."""
    party = Party(0, BOTS_ROCK)
    for number, letters in enumerate(rounds, 1):
        for player, letter in enumerate(letters):
            if letter != "-":
                party = party.pick(player, number, Throw.parse(letter))
        party = (party.close() if party.bot else party).open(BOTS_ROCK)
    return party


def test_losing_and_not_picking_each_cost_a_life_and_nothing_else_does():
    assert played("RPSR", "RPS-").lives == {0: 3, 1: 3, 2: 1, 3: 2}


@pytest.mark.parametrize(
    ("rounds", "winners"),
    [
        (["RSS"] * 2, None),
        (["RSS"] * 3, (0,)),
        (["SSS", "S-S", "-S-"], ()),
        (["RRS", *["RRR"] * (LAST_ROUND - 2)], None),
        (["RRS", *["RRR"] * (LAST_ROUND - 1)], (0, 1)),
        (["SS", "SS", *["RR"] * (LAST_ROUND - 3), "SS"], ()),
    ],
)
def test_who_wins(rounds, winners):
    party = played(*rounds)
    assert party.winners == winners
    assert party.is_over == (party.bot is None) == (winners is not None)


def test_a_later_round_waits_only_for_those_who_are_still_in():
    party = played(*["RRS"] * 3).pick(0, 4, ROCK)
    assert party.number == 4
    assert party.pick(1, 4, ROCK).number == 5
    with pytest.raises(NotYours, match="no lives"):
        party.pick(2, 4, ROCK)


def test_a_full_party_takes_nobody_more():
    party = Party(0, BOTS_ROCK)
    for player in range(MOST_PLAYERS):
        party = party.pick(player, 1, ROCK)
    with pytest.raises(NotYours, match="full"):
        party.pick(MOST_PLAYERS, 1, ROCK)


def test_no_pick_counts_before_the_bots_throw_is_sealed():
    between = played("RR").pick(0, 2, ROCK).pick(1, 2, ROCK)
    with pytest.raises(Refused, match="closed"):
        between.pick(0, 3, ROCK)


def test_a_party_that_is_won_cannot_be_called_off():
    assert not played(*["RS"] * 3).call_off().called_off_by


def test_a_round_with_no_pick_costs_nothing_and_calls_it_off():
    party = played("RS", "--")
    assert (party.lives, party.winners) == ({0: 3, 1: 2}, None)
    assert party.called_off_by is Cause.NO_PICKS


@pytest.mark.parametrize(
    ("rounds", "player"), [(["RS"] * 2, 1), (["RRS"] * 3, 2), (["RS"] * 3, 1)], ids=str
)
def test_a_second_tap_stands_also_if_the_first_closed_the_round(rounds, player):
    with pytest.raises(Refused, match="already picked scissors, and that stands"):
        played(*rounds).pick(player, len(rounds), PAPER)


def test_a_player_who_is_taken_out_is_in_no_round_and_holds_none_up():
    party = played("SRR", "-RR").pick(1, 3, ROCK).pick(2, 3, ROCK).without(0)
    assert (party.starter, party.number, party.lives) == (1, 4, {1: 3, 2: 3})
    assert all(0 not in {*past.picks, *past.losers} for past in party.rounds)
    last = party.open(BOTS_ROCK).without(1)
    assert (last.winners, last.bot) == ((2,), None)
    assert Party(7, BOTS_ROCK).without(7).called_off_by is Cause.TOO_FEW


def test_the_best_reply_counts_who_would_beat_it_too():
    assert best_reply({ROCK: 5, PAPER: 1, SCISSORS: 1}) is PAPER
    assert best_reply({ROCK: 5, PAPER: 0, SCISSORS: 4}) is ROCK


def test_the_bot_reads_each_player_and_answers_those_who_are_still_in():
    bot = PartyBot(registry(), Random(0))
    assert {bot.first_throw().seal.throw for _ in range(30)} == set(THROWS)
    for own in THROWS * 3:
        bot.learn(own, {1: ROCK, 2: ROCK, 3: ROCK, 4: PAPER})
    room = bot.choose([1, 2, 3, 4])
    assert room.seal.throw is PAPER
    assert sum(room.expected.values()) == pytest.approx(4, abs=0.01)
    assert bot.choose([4]).seal.throw is SCISSORS
