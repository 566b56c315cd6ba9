"""The bot's side of one party. It knows only that party's rounds, and stores nothing."""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from random import Random

from rps.rules.party import BotThrow, Forecast, best_reply, expected_throws
from rps.rules.seals import Seal
from rps.rules.throws import THROWS, Decision, Round, Throw
from rps.services.opponents import Catalog
from rps.strategy import Strategy

_SPEC = "adaptive"


class PartyBot:
    """Forecasts each player with a new `adaptive`, and throws the best reply to them together.

    A full room takes milliseconds, so call `learn` and `choose` off the event loop.
    """

    def __init__(self, catalog: Catalog, rng: Random) -> None:
        self._rng = rng
        self._strategies: dict[int, Strategy] = defaultdict(lambda: catalog.create(_SPEC))

    def first_throw(self) -> BotThrow:
        return BotThrow(_seal(self._rng.choice(THROWS)))

    def learn(self, own: Throw, picks: Mapping[int, Throw]) -> None:
        for player, pick in picks.items():
            self._strategies[player].learn(Round(own, pick))

    def forget(self, player: int) -> None:
        self._strategies.pop(player, None)

    def choose(self, players: Iterable[int]) -> BotThrow:
        expected = expected_throws(map(self._forecast, players))
        return BotThrow(_seal(best_reply(expected)), expected)

    def _forecast(self, player: int) -> Forecast:
        forecast = self._strategies[player].choose(self._rng).forecast
        assert forecast is not None  # `adaptive` always gives one
        return forecast


def _seal(throw: Throw) -> Seal:
    return Seal.of(Decision(throw), _SPEC, time.time(), shown=True)
