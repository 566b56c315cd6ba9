"""All that is stored about a player, as JSON values."""

from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from rps.records.kinds import PUZZLE, Kind
from rps.records.player import PlayerRecord, export_reveal
from rps.records.puzzles import export_progress
from rps.rules.history import History
from rps.rules.throws import BY_LETTER


def export_all(
    player: int, record: PlayerRecord, history: History, documents: Mapping[Kind[Any], list[Any]]
) -> dict[str, Any]:
    """Each field is named here, so that a secret cannot get in by being added to the record."""
    pending, sitting = record.pending, record.sitting
    return {
        "user_id": str(player),
        "names": record.names,
        "chosen_opponent": record.opponent,
        "totals": asdict(record.totals),
        "streaks": asdict(record.streaks),
        "sitting": asdict(sitting) | {"board": sitting.board and str(sitting.board)},
        "by_opponent": {spec: asdict(tally) for spec, tally in record.by_opponent.items()},
        "habits": asdict(record.habits),
        "ranked": asdict(record.ranked) | {"servers": list(map(str, record.ranked.servers))},
        "match_totals": asdict(record.match_totals),
        "matches": {key: asdict(match) for key, match in record.matches.items()},
        **{
            kind.export_key or kind.plural: kind.export(player, values)
            for kind, values in documents.items()
            if kind.export
        },
        "puzzle_progress": next(map(export_progress, documents.get(PUZZLE, ())), None),
        "next_seal": pending and {"seal": pending.digest, "strategy": pending.strategy},
        "opened_seals": [export_reveal(reveal) for reveal in record.reveals],
        "first_interaction": record.first_event,
        "recent_interactions": record.events,
        "rounds": export_rounds(history),
    }


def export_rounds(history: History) -> list[dict[str, str]]:
    # Equal rounds share one dict, which keeps a long history small in memory.
    return list(map(cache(round_entry), history.player, history.bot, history.specs()))


def round_entry(player: str, bot: str, spec: str) -> dict[str, str]:
    """From the letters of the two throws."""
    return {"player": BY_LETTER[player], "bot": BY_LETTER[bot], "strategy": spec}
