"""What a strategy answers."""

from collections.abc import Mapping
from dataclasses import dataclass

from rps.rules.throws import Throw


@dataclass(frozen=True, slots=True)
class Decision:
    """A throw and why it was chosen."""

    throw: Throw
    predicted: Throw | None = None
    """The throw that the strategy expects from the other side; None when it is guessing."""
    reason: str = ""
    """One plain sentence for the player, who reads it after the reveal."""
    forecast: Mapping[Throw, float] | None = None
    """The chance of each of the other side's throws: a dict from each Throw to a float.

    They add up to 1, as in `{Throw.ROCK: 0.5, Throw.PAPER: 0.3, Throw.SCISSORS: 0.2}`.
    """
