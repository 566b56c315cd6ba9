"""The contract that every strategy meets."""

from abc import ABC, abstractmethod
from random import Random
from typing import Any, ClassVar

from rps.rules.crowds import Crowd
from rps.rules.throws import Decision, Round


class Strategy(ABC):
    """One instance plays one player. Its keyword arguments are the parameters of its spec."""

    version: ClassVar[int] = 1
    """Raise it when `learn` or `snapshot` changes, so that saved state is rebuilt from history."""

    quick: ClassVar[bool] = False
    """True promises that no call takes much over a millisecond, so the bot needs no thread.

    It is ignored for a plug-in or a file, which has a process of its own.
    """

    history_needed: ClassVar[int | None] = None
    """How many of the latest rounds are enough to rebuild it from. None means all of them."""

    @abstractmethod
    def choose(self, rng: Random) -> Decision:
        """Picks the next throw. Changes nothing, and takes all its randomness from `rng`."""

    @abstractmethod
    def learn(self, round: Round, /) -> None:  # noqa: A002
        """Takes in a finished round, which another strategy may have played. Uses no randomness.

        `round.own` is the bot's throw, and `round.opponent` the player's.
        """

    def choose_with_crowd(self, rng: Random, crowd: Crowd) -> Decision:
        """What the game calls: `choose`, knowing how this host's players began. It may be empty.

        It changes nothing either, so what is learnt of a player never depends on the crowd.
        """
        return self.choose(rng)

    def learn_inherited(self, round: Round, /) -> None:  # noqa: A002
        """Takes in a round from before it first met the player. These come before all others.

        Losing it cost the player nothing against this strategy, so it may be a decoy.
        """
        self.learn(round)

    def snapshot(self) -> Any:
        """All that was learnt, as JSON values. None means: replay the history instead."""
        return None

    def restore(self, state: Any) -> None:
        """Gives a new instance the state that `snapshot` returned."""
        raise NotImplementedError(f"{type(self).__name__} has snapshot() but no restore()")
