"""OpenSpiel's 43 bots from the RoShamBo programming competitions, as strategies."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from random import Random
from typing import Any

from rps import THROWS, Decision, Round, Strategy
from rps.errors import missing_extra

GAME_LENGTH = 1000
"""The bots were written for this length. Greenberg corrupts memory when told another."""
INSTALL = missing_extra("The 43 RoShamBo bots need OpenSpiel", "open_spiel")


def bot_names() -> list[str]:
    """Empty without OpenSpiel."""
    return sorted(_pyspiel().roshambo_bot_names()) if _pyspiel() else []


class RoshamboBot(Strategy):
    """One of the bots. After each 1,000 rounds it starts afresh.

    The bots draw on the C library's one random source, which the first `choose` seeds from its
    `rng`. So a game repeats only if no other game runs in the process meanwhile.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._seen = 0
        self._bot: Any = None
        self._state: Any = None
        self._decision: Decision | None = None

    def choose(self, rng: Random) -> Decision:
        if self._bot is None:
            _c_seeder()(rng.getrandbits(31))
        return self._decide()

    def learn(self, played: Round, /) -> None:
        self._decide()
        self._state.apply_actions([played.own.number, played.opponent.number])
        self._seen += 1
        self._decision = None

    def _decide(self) -> Decision:
        # A bot must be stepped exactly once a round, however often it is asked.
        if self._decision is None:
            if self._seen % GAME_LENGTH == 0:
                self._bot = _pyspiel().make_roshambo_bot(0, self.name, GAME_LENGTH)
                self._state = _game().new_initial_state()
            self._decision = Decision(THROWS[self._bot.step(self._state) % 3])
        return self._decision


def _pyspiel() -> Any:
    try:
        return import_module("pyspiel")
    except ImportError:
        return None


@cache
def _game() -> Any:
    return _pyspiel().load_game(
        f"repeated_game(stage_game=matrix_rps(),num_repetitions={GAME_LENGTH})"
    )


@cache
def _c_seeder() -> Callable[[int], object]:
    if sys.platform == "win32":
        return ctypes.CDLL("ucrtbase").srand
    return ctypes.CDLL(None).srandom
