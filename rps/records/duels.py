"""How stored duels are exported, compared and scored."""

from collections.abc import Iterable
from typing import Any

from rps.rules.duels import Duel
from rps.rules.scores import DUEL_WINS, DUELS, OPEN_DUELS, Score, duels_against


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
            "channel": duel.channel and str(duel.channel),
        }

    return [export(duel) for duel in duels]


def duel_continues(later: Duel, earlier: Duel) -> bool:
    played = len(earlier.rounds)
    if earlier.won_by_expiry and not later.won_by_expiry:
        return False
    expired = later.won_by_expiry or later.abandoned
    ahead = len(later.rounds) > played or earlier.picks == (None, None) or expired
    ahead = ahead and (earlier.rematch or 0) <= (later.rematch or 0)
    return later.rounds[:played] == earlier.rounds and ahead


def duel_scores(key: int, duel: Duel) -> Iterable[Score]:
    first, second = duel.players
    if duel.winner is None and not duel.abandoned:
        yield from (Score(OPEN_DUELS, player) for player in duel.players if player is not None)
    if (winner := duel.winner) is None or second is None:
        return
    yield Score(DUEL_WINS, winner, 1, 0, second if winner == first else first)
    for player, rival in (first, second), (second, first):
        for board in (DUELS, duels_against(rival)):
            yield Score(board, player, int(player == winner), int(rival == winner))
