"""The contract that every strategy meets."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any, ClassVar

from rps.throws import Round, Throw


@dataclass(frozen=True, slots=True)
class Decision:
    """A throw and why it was chosen."""

    throw: Throw
    predicted: Throw | None = None
    """The throw that the strategy expects from the other side; None when it is guessing."""
    reason: str = ""
    """One plain sentence for the player, who reads it after the reveal."""
    forecast: Mapping[Throw, float] | None = None
    """The chance of each of the other side's throws."""


class Strategy(ABC):
    """One instance plays one player. Its keyword arguments are the parameters of its spec."""

    version: ClassVar[int] = 1
    """Raise it when `learn` or `snapshot` changes, so that saved state is rebuilt from history."""

    quick: ClassVar[bool] = False
    """True promises that no call takes much over a millisecond, so the bot needs no thread."""

    @abstractmethod
    def choose(self, rng: Random) -> Decision:
        """Picks the next throw. Changes nothing, and takes all its randomness from `rng`."""

    @abstractmethod
    def learn(self, round: Round, /) -> None:  # noqa: A002
        """Takes in a finished round, which another strategy may have played. Uses no randomness."""

    def snapshot(self) -> Any:
        """All that was learnt, as JSON values. None means: replay the history instead."""
        return None

    def restore(self, state: Any) -> None:
        """Gives a new instance the state that `snapshot` returned."""
        raise NotImplementedError(f"{type(self).__name__} has snapshot() but no restore()")
