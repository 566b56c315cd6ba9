"""Keeps forgotten players forgotten when items move, by comparing the marks on both sides."""

from collections.abc import Collection, Mapping
from contextlib import suppress

from rps.errors import Damaged, Unreadable
from rps.records.deletion import Deletion, deletion_key
from rps.records.kinds import DELETION
from rps.records.puzzles import PuzzleRecord
from rps.records.store import Store
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from storage.transfer import items

Marks = Mapping[int, Deletion]
"""By `deletion_key`."""


async def marks_of(store: Store) -> Marks:
    marks = {}
    for key in await store.document_keys(DELETION):
        with suppress(Damaged, Unreadable):
            if stored := await store.load_document(DELETION, key):
                marks[key] = stored.value
    return marks


async def forgotten_since(store: Store, players: Collection[int], marks: Marks) -> set[int]:
    """Those of the players who have a later mark in the store than in `marks`.

    Not through `deletion_of`, which would take a damaged mark for none.
    """
    found = set()
    for player in players:
        stored = await store.load_document(DELETION, key := deletion_key(player))
        if stored and _is_later(stored.value, marks.get(key)):
            found.add(player)
    return found


async def forgotten_elsewhere(store: Store, marks: Marks) -> set[int]:
    """The store's players who have a later mark in `marks`, and have not played here since."""
    own = await marks_of(store)
    later = {key: mark for key, mark in marks.items() if _is_later(mark, own.get(key))}
    found: set[int] = set()
    played_since: set[int] = set()
    if later:
        async for key, value in items.read_all(store):
            for player in items.players_of(key, value):
                if mark := later.get(deletion_key(player)):
                    (played_since if _played_at(value) > mark.at else found).add(player)
    return found - played_since


def _is_later(mark: Deletion, other: Deletion | None) -> bool:
    return other is None or mark.at > other.at


def _played_at(value: items.Value) -> float:
    match value:
        case items.WholePlayer():
            return value.record.sitting.last_at
        case PuzzleRecord():
            return max(value.since, value.last_at)
        case Duel(accepted=True):  # before that, the rival has done nothing
            return value.expires_at - EXPIRES_AFTER_S
    return 0.0
