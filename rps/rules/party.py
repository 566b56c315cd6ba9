"""A party: a room of players against one throw of the bot's, until one of them is left."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from rps.errors import NotYours, Refused
from rps.rules.seals import Seal
from rps.rules.sentences import say
from rps.rules.throws import THROWS, Outcome, Throw

LIVES = 3
FEWEST_PLAYERS, MOST_PLAYERS = 2, 50
LAST_ROUND = 30

Forecast = Mapping[Throw, float]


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


@dataclass(frozen=True, slots=True)
class Party:
    starter: int
    bot: BotThrow | None
    """For the open round. None while no round is open: between two, and at the end."""
    lives: Mapping[int, int] = field(default_factory=dict)
    """Of everyone who joined, in that order."""
    picks: Mapping[int, Throw] = field(default_factory=dict, repr=False)
    rounds: tuple[PartyRound, ...] = ()
    is_called_off: bool = False
    had_too_few: bool = False
    """It was called off because its first round closed with too few players."""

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
        return self.is_called_off or self.winners is not None

    def pick(self, player: int, number: int, throw: Throw) -> "Party":
        """Takes a pick for round `number`. One in the first round joins.

        A later round closes with its last pick. Raises NotYours if the player has no place here.
        """
        self._require_place(player)
        if number != self.number or self.bot is None:
            raise Refused(say("That round has closed, so your pick did not count."))
        if player in self.picks:
            raise Refused(
                say("You already picked {throw}, and that stands.", throw=self.picks[player])
            )
        lives = {**self.lives, player: self.lives.get(player, LIVES)}
        party = replace(self, lives=lives, picks={**self.picks, player: throw})
        return party.close() if self.rounds and len(party.picks) == len(self.standing) else party

    def start(self, player: int) -> "Party":
        """Closes the first round early."""
        if self.rounds or self.is_over:
            raise Refused(say("The first round has already closed."))
        if player != self.starter:
            raise Refused(say("Only whoever began this party can start it. To join, pick a throw."))
        if len(self.lives) < FEWEST_PLAYERS:
            raise Refused(say("A party needs two players. Each joins by picking a throw."))
        return self.close()

    def close(self) -> "Party":
        """Plays the open round with the picks that are in. Too few players call the party off."""
        assert self.bot is not None
        if len(self.lives) < FEWEST_PLAYERS:
            return replace(self.call_off(), had_too_few=True)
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

    def call_off(self) -> "Party":
        """Ends it with no winner, unless it is over already."""
        return self if self.is_over else replace(self, bot=None, is_called_off=True)

    def _require_place(self, player: int) -> None:
        if self.is_over:
            raise NotYours(say("This party is over."))
        if self.lives.get(player) == 0:
            raise NotYours(say("You have no lives left in this party."))
        if player not in self.lives and self.rounds:
            raise NotYours(say("This party has started without you. Join the next one."))
        if player not in self.lives and len(self.lives) >= MOST_PLAYERS:
            raise NotYours(say("This party is full. Join the next one."))
