"""The rules of a duel between two people."""

from dataclasses import dataclass, field, replace

from rps.errors import NotYours, Refused
from rps.rules.matches import checked_first_to
from rps.rules.sentences import say
from rps.rules.tallies import NO_ROUNDS, Tally
from rps.rules.throws import Outcome, Throw

EXPIRES_AFTER_S = 24 * 3600
MOST_UNANSWERED = 10
"""For one challenger."""
_AWAY_AFTER_S = 300
Names = tuple[str | None, str | None]


@dataclass(frozen=True, slots=True)
class Duel:
    """Each pair holds the challenger's side and then the rival's."""

    players: tuple[int, int | None]
    """An open duel has no rival until someone picks."""
    first_to: int
    picks: tuple[Throw | None, Throw | None] = field(repr=False)
    rounds: tuple[tuple[Throw, Throw], ...]
    expires_at: float
    names: Names = (None, None)
    language: str | None = None
    """The challenger's, for a message that has no server's language to follow."""
    rematch: int | None = None
    """The key of the duel that followed this one."""
    picked_at: float | None = None
    """When the hidden pick was made. Releases before 0.3 did not store it."""
    won_by_expiry: bool = False
    abandoned: bool = False
    """It expired with no winner, and the sweep need not look at it again."""
    channel: int | None = None
    """Where it began, which is the only place for a ping about it."""

    @staticmethod
    def new(challenger: int, rival: int | None, first_to: int, now: float) -> "Duel":
        if challenger == rival:
            raise Refused(say("You cannot duel yourself. Name someone else, or use `/rps play`."))
        expiry = now + EXPIRES_AFTER_S
        return Duel((challenger, rival), checked_first_to(first_to), (None, None), (), expiry)

    @property
    def score(self) -> Tally:
        """From the challenger's side."""
        score = NO_ROUNDS
        for first, second in self.rounds:
            score = score.add(first.against(second))
        return score

    @property
    def winner(self) -> int | None:
        score = self.score
        if max(score.wins, score.losses) < self.first_to and not self.won_by_expiry:
            return None
        return self.players[score.losses > score.wins]

    @property
    def accepted(self) -> bool:
        """Whether the rival has picked. From then on neither side can call it off."""
        return bool(self.rounds or self.picks[1])

    def validate(self) -> None:
        if self.players[0] == self.players[1] or self.first_to < 1 or all(self.picks):
            raise ValueError("no duel can reach this state")
        if self.players[1] is None and self.accepted:
            raise ValueError("it has a rival's pick, but no rival")
        if self.won_by_expiry and self.score.wins == self.score.losses:
            raise ValueError("it was won by expiry, but nobody leads")

    def lapsed(self, now: float) -> bool:
        """Whether it expired before a round was played, which leaves nothing worth keeping."""
        return not self.rounds and now >= self.expires_at

    def settled(self, now: float) -> "Duel":
        """Gives an expired duel to a leader who has picked. Any other expired one is abandoned.

        A pick with no time does not win: it was made when expiry cost nobody anything.
        """
        if now < self.expires_at or self.abandoned or self.winner is not None:
            return self
        score = self.score
        leader_picked = score.wins != score.losses and self.picks[score.losses > score.wins]
        if not leader_picked or self.picked_at is None:
            return replace(self, abandoned=True)
        return replace(self, picks=(None, None), picked_at=None, won_by_expiry=True)

    def kept_waiting(self, now: float) -> bool:
        """Whether the hidden pick is so old that its player has probably stopped watching."""
        return any(self.picks) and now - (self.picked_at or now) > _AWAY_AFTER_S

    def side_of(self, player: int) -> int:
        """0 for the challenger and 1 for the rival. Raises NotYours for anyone else."""
        if player not in self.players:
            raise NotYours(say("This duel is between two other people."))
        return self.players.index(player)

    def is_open(self, now: float) -> bool:
        return self.winner is None and not self.abandoned and now < self.expires_at

    def result_for(self, player: int) -> Outcome | None:
        if self.winner is None:
            return None
        return Outcome.WIN if self.winner == player else Outcome.LOSS

    def pick(
        self, player: int, number: int, throw: Throw, now: float, name: str | None = None
    ) -> "Duel":
        """`player` picks for round `number`. For any but the open round, no pick is taken."""
        challenger, rival = self.players
        joins = rival is None and player != challenger
        side = 1 if joins else self.side_of(player)
        earlier = self.picks[side]
        if not self.is_open(now):
            return self if self.lapsed(now) else self.settled(now)
        if number != len(self.rounds) + 1 or earlier is throw:
            return self
        if earlier:
            raise Refused(
                say(
                    "You already picked {throw}, and that stands. Wait for your rival.",
                    throw=earlier,
                )
            )
        name = name or self.names[side]
        duel = replace(
            self,
            players=(challenger, player if joins else rival),
            names=(self.names[0], name) if side else (name, self.names[1]),
        )
        first, second = (self.picks[0], throw) if side else (throw, self.picks[1])
        if first and second:
            rounds, expiry = (*self.rounds, (first, second)), now + EXPIRES_AFTER_S
            return replace(
                duel, picks=(None, None), picked_at=None, rounds=rounds, expires_at=expiry
            )
        return replace(duel, picks=(first, second), picked_at=now)

    def check_call_off(self, player: int, *, declines: bool) -> None:
        """Raises Refused unless `player` may decline it, or else cancel it."""
        if self.players[1] is None and player != self.players[0]:
            raise Refused(say("Only the challenger can cancel this duel. Pick a throw to join it."))
        side = self.side_of(player)
        if self.accepted:
            raise Refused(say("This duel has begun, so it is too late to call it off."))
        if declines and side == 0:
            raise Refused(say("Only your rival can decline. To call it off, press Cancel."))
        if not declines and side == 1:
            raise Refused(say("Only the challenger can cancel. To say no, press Decline."))
