"""Moves items into a store that may be in use, and keeps forgotten players forgotten."""

from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from rps.errors import Damaged, NewerFormat
from rps.records.deletion import Deletion, deletion_key
from rps.records.kinds import DELETION, PLAYER, PUZZLE
from rps.records.player import PlayerRecord
from rps.records.puzzles import PuzzleRecord
from rps.records.store import Missing, Store, Stored
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from rps.rules.history import History
from storage.transfer import items
from storage.transfer.items import Key, Value, WholePlayer

Marks = Mapping[int, Deletion]
"""By `deletion_key`."""


@dataclass
class Moved:
    copied: Counter[str] = field(default_factory=Counter)
    already_there: int = 0
    forgotten: set[int] = field(default_factory=set)
    """Players whose earlier data was left out, or deleted from the target."""
    problems: list[str] = field(default_factory=list)


async def move(source: Store, target: Store) -> Moved:
    """Copies all of the source, verified, and never over later play."""
    left_out = await forgotten_elsewhere(source, await target.readable(DELETION))
    deleted = await forgotten_elsewhere(target, await source.readable(DELETION))
    for player in deleted:  # before their marks arrive, so that a second run would do it again
        await target.delete(player)
    moved = Moved(forgotten=left_out | deleted)
    async for key, value in items.read_all(source):
        if left_out.intersection(items.players_of(key, value)):
            continue
        try:
            if isinstance(value, Damaged):
                raise value
            if await _copy(target, key, value):
                moved.copied[key.kind] += 1
            else:
                moved.already_there += 1
        except Damaged as error:
            moved.problems.append(f"{key}: {error}")
    return moved


async def _copy(target: Store, key: Key, value: Value) -> bool:
    for player in items.players_of(key, value):  # a damaged mark must let nobody back
        await target.load_document(DELETION, deletion_key(player))
    try:
        there = await items.read(target, key)
    except Missing:  # as an interrupted copy of a long record is
        there = None
    if there is not None:
        continues = items.kinds()[key.kind].continues
        if there == value or continues(there, value):
            return False
        if not continues(value, there):
            raise Damaged("the two stores hold different games; delete the copy to give up")
    await items.write(target, key, value)
    if await items.read(target, key) != value:
        raise Damaged("the copy read back differently")
    return True


async def put_back(store: Store, key: Key, saved: Value, *, only_missing: bool) -> bool:
    """False if the store's own copy stays. Raises Damaged where writing would lose something."""
    kind, own = items.kinds()[key.kind], None
    try:
        own = await items.read(store, key)
    except NewerFormat:
        raise
    except Damaged:
        now = None
        if only_missing and isinstance(saved, WholePlayer):
            with suppress(Damaged):
                now = await store.load(key.id)
        if now:
            await _restore_old_rounds(store, key.id, now, saved)
            return True
    if own is None or not (only_missing or kind is DELETION):
        await items.write(store, key, saved)
        return True
    if kind.without_secrets(own) == saved or kind.continues(own, saved):
        return False
    if key.kind in (PLAYER.name, PUZZLE.name):
        raise Damaged(
            f"the bot's copy does not continue the backup's; --replace --player {key.id} would "
            "put the backup's in its place"
        )
    if kind.derived:
        await items.write(store, key, saved)
    return kind.derived


async def _restore_old_rounds(
    store: Store, player: int, now: Stored[PlayerRecord], saved: WholePlayer
) -> None:
    """The record itself is whole, and may be well ahead of the backup."""
    record = now.value
    parts = items.whole_parts(saved.history, record.archived_parts)
    try:
        later = await store.load_parts(player, range(len(parts), record.archived_parts))
        fits = History.join([*parts.values(), *later, record.recent]).checksum() == record.checksum
    except Damaged:
        fits = False
    if not fits:
        raise Damaged(
            f"the backup lacks the damaged rounds; --replace --player {player} would take their "
            f"{record.rounds:,} rounds back to {saved.record.rounds:,}"
        )
    await store.save(player, record, now.revision, parts)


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
    own = await store.readable(DELETION)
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
