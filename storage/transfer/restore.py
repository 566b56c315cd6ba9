"""Takes from a backup only what the store has lost."""

from rps.errors import Damaged, NewerFormat
from rps.records.kinds import standalone_kinds
from rps.records.player import PlayerRecord
from rps.records.store import Store, Stored
from rps.rules.history import History
from storage.transfer import items
from storage.transfer.items import Key, Value, WholePlayer


async def put_back(store: Store, key: Key, saved: Value, *, only_missing: bool) -> bool:
    """False if the store's own copy stays. Raises Damaged where writing would lose something."""
    try:
        if await items.read(store, key) is not None and only_missing:
            return False
    except NewerFormat:
        raise
    except Damaged:
        if only_missing and isinstance(saved, WholePlayer) and (now := await _record(store, key)):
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


async def _record(store: Store, key: Key) -> Stored[PlayerRecord] | None:
    try:
        return await store.load(key.id)
    except Damaged:
        return None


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
