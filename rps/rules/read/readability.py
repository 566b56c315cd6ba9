"""Whether a player can be read, by bets that stay honest however often they look.

A bettor starts with 1 and takes fair odds on each throw. Against a random player no way of betting
gains on average, so the money ever reaches 1 / level with a chance of at most that level (Ville's
inequality). Several bettors are run, and their levels add up to 5%.
"""

import math
from collections.abc import Sequence
from functools import cache

from rps.rules.habits import Habits
from rps.rules.history import NO_HISTORY, History
from rps.rules.read.patterns import SITUATIONS, Cue
from rps.rules.read.tells import choices_made

# Most go to the first stretch, since most players never leave it.
_FIRST_STRETCH_LEVEL, _LATER_STRETCHES_LEVEL, COUNTS_LEVEL = 0.045, 0.002, 0.003
# A power of the forecast, and its share of the money. Bold bets find a plain habit sooner; timid
# ones lose little while a player hides well, and so can still find a faint or a late one.
_STYLES = {1.25: 0.9, 0.5: 0.1}
_LEAST_CHANCE = 1e-6
_FAR_PAST_THE_GOAL = 50.0
"""The log of more money than matters, and less than would overflow."""
# Situations by number. No round is in two of one view, so their bets can be multiplied.
VIEWS = [
    [n for n, situation in enumerate(SITUATIONS) if situation.cue in cues]
    for cues in (
        (Cue.NOTHING,),
        (Cue.ANY_ROUND,),
        (Cue.WIN, Cue.LOSS, Cue.DRAW),
        (Cue.YOUR_THROW,),
        (Cue.MY_THROW,),
        (Cue.SAME_TWICE, Cue.TWO_DIFFERENT),
        (Cue.YOUR_TWO_THROWS,),
    )
]


def stretch_level(stretch: int) -> float:
    """For the stretch of that number, from 0. However many there are, the sum is bounded."""
    return _LATER_STRETCHES_LEVEL / (stretch * (stretch + 1)) if stretch else _FIRST_STRETCH_LEVEL


class Bettor:
    """Bets on a forecaster's chances, and stops for good when it has reached its goal."""

    def __init__(self, level: float) -> None:
        self.money, self._goal = 1.0, 1 / level
        self.log_loss = 0.0
        """Of the forecasts themselves, summed."""
        self._shares = list(_STYLES.values())

    @property
    def has_won(self) -> bool:
        return self.money >= self._goal

    def bet(self, forecast: Sequence[float], thrown: int) -> None:
        """`forecast` must have been made without sight of the throw."""
        chances = _scaled([max(chance, _LEAST_CHANCE) for chance in forecast])
        self.log_loss -= math.log(chances[thrown])
        if self.has_won:
            return
        styles = [_scaled([chance**power for chance in chances]) for power in _STYLES]
        backed = list(zip(self._shares, styles, strict=True))
        stakes = [sum(share * style[throw] for share, style in backed) for throw in range(3)]
        self._shares = _scaled([share * style[thrown] for share, style in backed])
        self.money = self._payouts(stakes)[thrown]

    def _payouts(self, stakes: list[float]) -> list[float]:
        """Money past the goal would be wasted, so it is staked on the other throws."""
        payouts, left = [0.0] * 3, 3 * self.money
        order = sorted(range(3), key=lambda throw: -stakes[throw])
        for place, throw in enumerate(order):
            share = stakes[throw] / sum(stakes[other] for other in order[place:])
            payouts[throw] = min(self._goal, left * share)
            left -= payouts[throw]
        return payouts


def counts_give_away(habits: Habits, latest: History = NO_HISTORY) -> bool:
    """Whether the bettor that goes by a player's counts is at its goal, or was during `latest`.

    It has bet since their very first round, but its money follows from the counts alone. So it
    keeps a faint habit proven when a stretch moves on and leaves the rounds that first showed it.
    """
    counts = [list(choices_made(habits, situation)) for situation in SITUATIONS]
    money = [money_on(each) for each in counts]
    tape = latest.tape()
    # Each round is taken back in turn. Else a player near the goal would flicker from look to look.
    for place in reversed(range(4, len(tape), 2)):
        if _reaches_goal(money):
            return True
        for number, letters in _situations_after(tape[place - 4 : place]):
            made, choice = counts[number], letters.index(tape[place])
            money[number] /= 3 * made[choice] / (sum(made) + 2)
            made[choice] -= 1
    return _reaches_goal(money)


def money_on(counts: Sequence[int]) -> float:
    """After backing each choice of one situation in proportion to its count so far, plus one."""
    rounds = sum(counts)
    ways = math.lgamma(rounds + 3) - math.log(2) - sum(math.lgamma(n + 1) for n in counts)
    return math.exp(min(rounds * math.log(3) - ways, _FAR_PAST_THE_GOAL))


def _reaches_goal(money: list[float]) -> bool:
    """Each view has an equal share, and keeps half out of each situation's bets."""
    views = (math.prod([(1 + money[number]) / 2 for number in view]) for view in VIEWS)
    return sum(views) / len(VIEWS) >= 1 / COUNTS_LEVEL


@cache
def _situations_after(tape: str) -> list[tuple[int, str]]:
    choices = (situation.choices(tape) for situation in SITUATIONS)
    return [(number, letters) for number, letters in enumerate(choices) if letters]


def _scaled(weights: list[float]) -> list[float]:
    total = sum(weights)
    return [weight / total for weight in weights]
