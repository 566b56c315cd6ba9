"""How stored duels are exported, compared and scored, and how far their sweep has come."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from rps.rules.duels import Duel
from rps.rules.scores import DUEL_WINS, DUELS, UNPLAYED_DUELS, Score, duels_against


def export_duels(player: int, duels: list[Duel]) -> list[dict[str, Any]]:
    """Lists the duels as the player may see them, without the rival's hidden pick."""

    def export(duel: Duel) -> dict[str, Any]:
        side = duel.side_of(player)
        rival = duel.players[1 - side]
        return {
            "rival": None if rival is None else str(rival),
            "first_to": duel.first_to,
            "result": duel.result_for(player),
            "throws": [{"player": pair[side], "rival": pair[1 - side]} for pair in duel.rounds],
            "own_pick": duel.picks[side],
            "own_pick_at": duel.picked_at if duel.picks[side] else None,
            "won_by_expiry": duel.won_by_expiry,
            "expires_at": duel.expires_at,
            "own_name": duel.names[side],
            "language": duel.language,
        }

    return [export(duel) for duel in duels]


def duel_continues(later: Duel, earlier: Duel) -> bool:
    played = len(earlier.rounds)
    if earlier.won_by_expiry and not later.won_by_expiry:
        return False
    ahead = len(later.rounds) > played or earlier.picks == (None, None) or later.won_by_expiry
    ahead = ahead and earlier.rematch in (None, later.rematch)
    return later.rounds[:played] == earlier.rounds and ahead


def duel_scores(key: int, duel: Duel) -> Iterable[Score]:
    first, second = duel.players
    if not duel.accepted:
        yield Score(UNPLAYED_DUELS, first, 1)
    if (winner := duel.winner) is None or second is None:
        return
    yield Score(DUEL_WINS, winner, 1, 0, second if winner == first else first)
    for player, rival in (first, second), (second, first):
        for board in (DUELS, duels_against(rival)):
            yield Score(board, player, int(player == winner), int(rival == winner))


@dataclass(frozen=True, slots=True)
class Sweep:
    """How far the search for expired duels has come. Without it, all are read once more."""

    last_key: int = -1
    """Every duel up to this key has been read."""
    duels_read: int = 0
    """How many those were. More of them now means that some were restored or migrated since.

    0.2 stored this under another name, so the first sweep after an upgrade reads every duel.
    That is needed, because 0.2 left duels that had begun out of `waiting`.
    """
    waiting: dict[str, float] = field(default_factory=dict)
    """When each of them that was still open expires, by its key."""
