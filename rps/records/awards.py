"""What a player has won in the servers' weekly contests."""

from dataclasses import dataclass, field
from typing import Any

from rps.rules.calendar import date_of
from rps.rules.scores import Score, holders_on


@dataclass(frozen=True, slots=True)
class Awards:
    """It is the player's, and not the server's, so that it goes when they are forgotten."""

    weeks: tuple[tuple[int, int], ...] = ()
    """The server and the Monday of each week that they won."""
    roles: dict[str, int] = field(default_factory=dict)
    """The prize role that the bot has given them and not yet taken, by the server's id."""
    changed_at: float = 0.0

    def validate(self) -> None:
        if not all(server.isdecimal() for server in self.roles):
            raise ValueError("a server's id is not a number")


def award_scores(player: int, awards: Awards) -> list[Score]:
    return [Score(holders_on(int(server)), player) for server in awards.roles]


def export_awards(player: int, found: list[Awards]) -> dict[str, Any]:
    awards = found[0] if found else Awards()
    return {
        "weeks_won": [
            {"server": str(server), "monday": date_of(day).isoformat()}
            for server, day in awards.weeks
        ],
        "roles": {server: str(role) for server, role in awards.roles.items()},
    }
