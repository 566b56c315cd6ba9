"""Wins, losses and draws from the player's side: in all, in a row, and in one sitting."""

from dataclasses import dataclass

from rps.rules.throws import Outcome

ENDS_AFTER_S = 30 * 60


@dataclass(frozen=True, slots=True)
class Tally:
    wins: int
    losses: int
    draws: int

    @property
    def rounds(self) -> int:
        return self.wins + self.losses + self.draws

    def add(self, outcome: Outcome) -> "Tally":
        return Tally(
            self.wins + (outcome is Outcome.WIN),
            self.losses + (outcome is Outcome.LOSS),
            self.draws + (outcome is Outcome.DRAW),
        )


@dataclass(frozen=True, slots=True)
class Streaks:
    """A draw ends a streak."""

    current: int
    """Wins in a row, or losses in a row as a negative number."""
    most_wins: int
    most_losses: int

    def add(self, outcome: Outcome) -> "Streaks":
        step = outcome.payoff
        current = self.current + step if self.current * step > 0 else step
        return Streaks(current, max(self.most_wins, current), max(self.most_losses, -current))


NO_ROUNDS = Tally(0, 0, 0)


@dataclass(frozen=True, slots=True)
class Sitting:
    """The rounds that a player throws in one go, which is what a board scores."""

    score: Tally
    last_at: float
    board: int | None
    """The message on which its last round was pressed. None if that was typed."""

    def at(self, now: float) -> "Sitting":
        """What is left of it by `now`."""
        return self if abs(now - self.last_at) < ENDS_AFTER_S else NO_SITTING

    def add(self, outcome: Outcome, now: float, board: int | None) -> "Sitting":
        return Sitting(self.at(now).score.add(outcome), now, board)


NO_SITTING = Sitting(NO_ROUNDS, 0.0, None)
