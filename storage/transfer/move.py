"""Moves items into a store that may be in use, from another store or from a backup."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from rps.errors import Damaged, NewerFormat
from rps.records.deletion import deletion_key
from rps.records.kinds import DELETION, PLAYER, PUZZLE
from rps.records.player import PlayerRecord
from rps.records.store import Missing, Store, Stored
from rps.rules.history import History
from storage.transfer import items
from storage.transfer.deletions import forgotten_elsewhere, marks_of
from storage.transfer.items import Key, Value, WholePlayer


@dataclass
class Moved:
    copied: Counter[str] = field(default_factory=Counter)
    already_there: int = 0
    forgotten: set[int] = field(default_factory=set)
    """Players whose earlier data was left out, or deleted from the target."""
    problems: list[str] = field(default_factory=list)


async def move(source: Store, target: Store) -> Moved:
    """Copies all of the source, verified, and never over later play."""
    left_out = await forgotten_elsewhere(source, await marks_of(target))
    deleted = await forgotten_elsewhere(target, await marks_of(source))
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
