"""A party: a room of players against one throw of the bot's, until one of them is left."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import TypeVar

from rps.errors import NotYours, Refused
from rps.rules.seals import Seal
from rps.rules.sentences import say
from rps.rules.throws import THROWS, Outcome, Throw

LIVES = 3
FEWEST_PLAYERS, MOST_PLAYERS = 2, 50
LAST_ROUND = 30

Forecast = Mapping[Throw, float]
_T = TypeVar("_T")


def expected_throws(forecasts: Iterable[Forecast]) -> Forecast:
    """How many players are expected to throw each throw, given the chances for each player."""
    listed = list(forecasts)
    return {throw: sum(forecast[throw] for forecast in listed) for throw in THROWS}


def best_reply(expected: Forecast) -> Throw:
    """The throw that is expected to beat the most players, less those who beat it."""
    return max(THROWS, key=lambda throw: expected[throw.counter.counter] - expected[throw.counter])


@dataclass(frozen=True, slots=True)
class BotThrow:
    seal: Seal
    expected: Forecast | None = field(default=None, repr=False)
    """What it is the best reply to. None if it is random."""


@dataclass(frozen=True, slots=True)
class PartyRound:
    """A finished round."""

    bot: BotThrow
    picks: Mapping[int, Throw]
    losers: frozenset[int]
    """Who lost a life, to the bot's throw or by not picking."""


class Cause(Enum):
    """Why a party was called off, if not by a person."""

    TOO_FEW = auto()
    NO_PICKS = auto()
    INTERRUPTED = auto()


@dataclass(frozen=True, slots=True)
class Party:
    starter: int
    bot: BotThrow | None
    """For the open round. None while no round is open: between two, and at the end."""
    lives: Mapping[int, int] = field(default_factory=dict)
    """Of everyone who joined, in that order."""
    picks: Mapping[int, Throw] = field(default_factory=dict, repr=False)
    rounds: tuple[PartyRound, ...] = ()
    called_off_by: Cause | int | None = None
    """A cause, or the id of a person."""

    @property
    def number(self) -> int:
        """Of the round that is open, or comes next."""
        return len(self.rounds) + 1

    @property
    def standing(self) -> list[int]:
        return [player for player, lives in self.lives.items() if lives]

    @property
    def winners(self) -> tuple[int, ...] | None:
        """Empty if the bot has won, and None if nobody has."""
        standing = self.standing
        if not self.rounds or (len(standing) > 1 and len(self.rounds) < LAST_ROUND):
            return None
        most = max(self.lives.values())
        return tuple(player for player in standing if self.lives[player] == most)

    @property
    def is_over(self) -> bool:
        return self.called_off_by is not None or self.winners is not None

    def pick(self, player: int, number: int, throw: Throw) -> "Party":
        """Takes a pick for round `number`. One in the first round joins.

        A later round closes with its last pick. Raises NotYours if the player has no place here.
        """
        made = [*(played.picks for played in self.rounds), self.picks]
        if 0 < number <= len(made) and (earlier := made[number - 1].get(player)):
            raise Refused(say("You already picked {throw}, and that stands.", throw=earlier))
        self._require_place(player)
        if number != self.number or self.bot is None:
            raise Refused(say("That round has closed, so your pick did not count."))
        lives = {**self.lives, player: self.lives.get(player, LIVES)}
        return replace(self, lives=lives, picks={**self.picks, player: throw})._close_if_complete()

    def start(self, player: int, *, is_manager: bool = False) -> "Party":
        """Closes the first round early."""
        if self.rounds or self.is_over:
            raise Refused(say("The first round has already closed."))
        self.require_in_charge(player, is_manager=is_manager)
        if player == self.starter and player not in self.lives:
            raise Refused(say("Pick a throw first, or the party would start without you."))
        if len(self.lives) < FEWEST_PLAYERS:
            raise Refused(say("A party needs two players. Each joins by picking a throw."))
        return self.close()

    def close(self) -> "Party":
        """Plays the open round with the picks that are in, or calls the party off."""
        assert self.bot is not None
        if len(self.lives) < FEWEST_PLAYERS:
            return self.call_off(Cause.TOO_FEW)
        if not self.picks:  # they have all left, or their presses are not arriving
            return self.call_off(Cause.NO_PICKS)
        throw = self.bot.seal.throw
        losers = frozenset(
            player
            for player in self.standing
            if player not in self.picks or self.picks[player].against(throw) is Outcome.LOSS
        )
        return replace(
            self,
            bot=None,
            lives={player: lives - (player in losers) for player, lives in self.lives.items()},
            picks={},
            rounds=(*self.rounds, PartyRound(self.bot, self.picks, losers)),
        )

    def open(self, bot: BotThrow) -> "Party":
        """Opens the next round, unless the party is over."""
        return self if self.is_over else replace(self, bot=bot)

    def call_off(self, by: Cause | int = Cause.INTERRUPTED) -> "Party":
        """Ends it with no winner, unless it is over already."""
        return self if self.is_over else replace(self, bot=None, called_off_by=by)

    def without(self, player: int) -> "Party":
        """Takes a player out of every round. A starter's place goes to whoever joined first."""
        lives, picks = _without(player, self.lives), _without(player, self.picks)
        rounds = tuple(
            PartyRound(played.bot, _without(player, played.picks), played.losers - {player})
            for played in self.rounds
        )
        starter = next(iter(lives), 0) if player == self.starter else self.starter
        party = replace(self, starter=starter, lives=lives, picks=picks, rounds=rounds)
        if player == self.starter and not lives:
            return party.call_off(Cause.TOO_FEW)
        return replace(party, bot=None) if party.is_over else party._close_if_complete()

    def require_in_charge(self, player: int, *, is_manager: bool) -> None:
        """Raises Refused unless the player may start the party or call it off."""
        if self.is_over:
            raise NotYours(say("This party is over."))
        if player != self.starter and not is_manager:
            raise Refused(say("Only whoever began this party, or has Manage Server, can do that."))

    def _close_if_complete(self) -> "Party":
        return self.close() if self.rounds and len(self.picks) == len(self.standing) else self

    def _require_place(self, player: int) -> None:
        if self.is_over:
            raise NotYours(say("This party is over."))
        if self.lives.get(player) == 0:
            raise NotYours(say("You have no lives left in this party."))
        if player not in self.lives and self.rounds:
            raise NotYours(say("This party has started without you. Join the next one."))
        if player not in self.lives and len(self.lives) >= MOST_PLAYERS:
            raise NotYours(say("This party is full. Join the next one."))


def _without(player: int, by_player: Mapping[int, _T]) -> dict[int, _T]:
    return {other: value for other, value in by_player.items() if other != player}
