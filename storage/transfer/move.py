"""Moves items into a store that may be in use, from another store or from a backup."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from rps.errors import Damaged, NewerFormat
from rps.records.kinds import standalone_kinds
from rps.records.player import PlayerRecord
from rps.records.store import Store, Stored
from rps.rules.history import History
from storage.transfer import items
from storage.transfer.items import Key, Value, WholePlayer


@dataclass
class Moved:
    copied: Counter[str] = field(default_factory=Counter)
    already_there: int = 0
    problems: list[str] = field(default_factory=list)


async def move(source: Store, target: Store) -> Moved:
    moved = Moved()
    async for key, value in items.read_all(source):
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
    there = await items.read(target, key)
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
    try:
        if await items.read(store, key) is not None and only_missing:
            return False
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
    await items.write(store, key, saved)
    return True


async def has_gone_further(store: Store, key: Key, saved: Value) -> bool:
    """Whether this is of a derived kind, and the store's own copy is the better one."""
    if not any(kind.derived and kind.name == key.kind for kind in standalone_kinds()):
        return False
    try:
        own = await items.read(store, key)
    except Damaged:
        return False
    return own is not None and items.kinds()[key.kind].continues(own, saved)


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
            f"the backup lacks the damaged rounds; --replace would take their {record.rounds:,} "
            f"rounds back to {saved.record.rounds:,}"
        )
    await store.save(player, record, now.revision, parts)
