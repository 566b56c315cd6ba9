"""The game, on the standard library alone. A strategy plug-in imports only this package."""

from rps.strategy import Decision, Strategy
from rps.throws import THROWS, Outcome, Round, Throw

__all__ = ["THROWS", "Decision", "Outcome", "Round", "Strategy", "Throw"]
