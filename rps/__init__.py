"""The game. A strategy plug-in imports only these names, which need only the standard library."""

from rps.rules.crowds import Crowd
from rps.rules.throws import THROWS, Decision, Outcome, Round, Throw
from rps.strategy import Strategy

__all__ = ["THROWS", "Crowd", "Decision", "Outcome", "Round", "Strategy", "Throw"]
