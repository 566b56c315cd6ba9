"""Bounds what a player can win by reading the model."""

from dataclasses import dataclass

OPENING_CREDIT = 10.0
MOST_CREDIT = 30.0
REFILL = 0.008
_FULL_TRUST = 2.0


@dataclass(slots=True)
class Guard:
    """A credit that the model's throws win and lose. As it runs out, random throws take over.

    The model plays with the chance `stake`, and the credit moves by the payoff that this is worth
    on average, so it never goes below zero. Whatever the player does, any n rounds therefore cost
    on average at most the credit at their start plus n * REFILL. Easy rounds buy a player
    nothing: they add only as much credit as they really give away.
    """

    credit: float = OPENING_CREDIT

    @property
    def stake(self) -> float:
        return min(1.0, self.credit / _FULL_TRUST)

    def settle(self, payoff: float) -> None:
        """`payoff` is what the model's throw would have won, whoever played the round."""
        self.credit = min(MOST_CREDIT, self.credit + self.stake * payoff + REFILL)
