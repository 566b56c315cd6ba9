"""A finished game, as other cogs hear of it in `on_rps_result`."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Result:
    kind: Literal["match", "duel", "daily", "rung", "week", "party"]
    players: tuple[int, ...]
    winners: tuple[int, ...]
    """Empty when the bot wins, when a rung is failed, and for a daily."""
    guild_id: int | None
    points: int | None = None
    """A daily's, or the week's best."""
