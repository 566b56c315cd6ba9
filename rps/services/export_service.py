"""Collects all that is stored about a player, and says what of it is damaged or lost."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from rps.records.kinds import PINGS, PLAYER, PUZZLE, Kind, standalone_kinds
from rps.records.player import NEW_PLAYER, PlayerRecord, export_reveal
from rps.records.puzzles import export_progress
from rps.records.store import Missing, Store
from rps.rules.calendar import date_of
from rps.rules.history import NO_HISTORY, History
from rps.rules.throws import BY_LETTER
from rps.services.read_service import ReadService
from rps.services.threads import HeavyWork

log = logging.getLogger(__name__)


async def export(store: Store, reads: ReadService, heavy: HeavyWork, player: int) -> dict[str, Any]:
    async with heavy.job(player) as turn:
        gaps: dict[Kind[Any], list[int]] = {}
        try:
            whole = await store.load_with_history(player)
        except Missing as error:
            log.error("%s", error)
            whole, gaps[PLAYER] = None, [player]
        record, history = whole or (NEW_PLAYER, NO_HISTORY)
        documents: dict[Kind[Any], list[Any]] = {}
        for kind in standalone_kinds():
            if kind.export:
                documents[kind], gaps[kind] = await _documents_and_gaps(store, kind, player)
        async with turn:
            stored = await asyncio.to_thread(export_all, player, record, history, documents)
    read = await reads.of(player, record, with_band=False)
    return stored | {
        "readable": read.readable,
        "tells": list(map(str, read.tells)),
        "tells_from_round": read.first_round,
        "missing": [{"kind": kind.name, "id": str(key)} for kind in gaps for key in gaps[kind]],
    }


async def _documents_and_gaps(
    store: Store, kind: Kind[Any], player: int
) -> tuple[list[Any], list[int]]:
    """The player's readable documents, and the keys of those that are damaged or lost."""
    for key in (lost := await store.lost_documents(kind, player)):
        log.error("The %s %d is missing; see `rps-bot check`", kind.name, key)
    found = await store.readable(kind, keys := await store.document_keys(kind, player))
    if unread := set(keys) - found.keys():  # but one that was deleted meanwhile is no gap
        unread.intersection_update(await store.document_keys(kind, player))
    own = [value for key, value in found.items() if player in kind.players(key, value)]
    return own, sorted([*lost, *unread])


def export_all(
    player: int, record: PlayerRecord, history: History, documents: Mapping[Kind[Any], list[Any]]
) -> dict[str, Any]:
    """Each field is named here, so that a secret cannot get in by being added to the record."""
    pending, sitting = record.pending, record.sitting
    return {
        "user_id": str(player),
        "names": record.names,
        "days_played": {
            server: [date_of(day).isoformat() for day in attendance.listed()]
            for server, attendance in record.attendance.items()
        },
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
        "duel_pings_stopped": any(pings.muted for pings in documents.get(PINGS, ())),
        "next_seal": pending and {"seal": pending.digest, "strategy": pending.strategy},
        "next_seal_offered": record.sealed_for and list(map(str, filter(None, record.sealed_for))),
        "opened_seals": [export_reveal(reveal) for reveal in record.reveals],
        "first_interaction": record.first_event,
        "recent_interactions": record.events,
        # Equal rounds share one dict, which keeps a long history small in memory.
        "rounds": list(map(cache(_round), history.player, history.bot, history.specs())),
    }


def _round(player: str, bot: str, spec: str) -> dict[str, str]:
    """From the letters of the two throws."""
    return {"player": BY_LETTER[player], "bot": BY_LETTER[bot], "strategy": spec}
