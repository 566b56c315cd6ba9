"""All that is stored about a player, as JSON values."""

from dataclasses import asdict
from typing import Any

from rps.history import History
from rps.record import PlayerRecord


def export_player(player: int, record: PlayerRecord, history: History) -> dict[str, Any]:
    """Each field is named here, so that a secret cannot get in by being added to the record."""
    # Equal rounds share one dict, which keeps a long history small in memory.
    shared = {row: {"player": row[0], "bot": row[1], "strategy": row[2]} for row in set(history)}
    return {
        "user_id": str(player),
        "totals": asdict(record.totals),
        "streaks": asdict(record.streaks),
        "by_opponent": {spec: asdict(tally) for spec, tally in record.by_opponent.items()},
        "habits": asdict(record.habits),
        "recent_interactions": record.events,
        "rounds": [shared[row] for row in history],
    }
