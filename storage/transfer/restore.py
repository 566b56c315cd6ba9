"""Chooses what to take from a backup: nothing of anyone who has been forgotten since."""

from collections.abc import Iterator
from pathlib import Path

from rps.errors import Conflict, Damaged, Unreadable
from rps.records.deletion import deletion_key
from rps.records.kinds import DELETION
from rps.records.store import Missing, Store
from storage.transfer import items
from storage.transfer.backup import read_backup
from storage.transfer.items import Key, Value
from storage.transfer.move import Marks, Moved, forgotten_elsewhere, forgotten_since, put_back


class Clash(Exception):
    """The store has its own copy of this many items, and nothing was changed."""


async def restore_items(
    store: Store, path: Path, marks: Marks, only: int | None, replace: bool, missing: bool
) -> Moved:
    """`marks` are the backup's. With `only`, it restores that player alone, even if forgotten."""
    deleted = await forgotten_elsewhere(store, marks)
    if only is not None:
        deleted &= {only}
    if not (replace or missing):
        clashes = 0
        for key, saved, players in _items(path, only):
            if not players & deleted and await _differs(store, key, saved):
                clashes += not await forgotten_since(store, players - {only}, marks)
        if clashes:
            raise Clash(clashes)
    for player in deleted:  # before their marks arrive, as in `move`
        await store.delete(player)
    moved = Moved(forgotten=deleted)
    for key, saved, players in _items(path, only):
        try:
            # Asked for each item, since a bot on the same database may be running.
            if forgotten := await forgotten_since(store, players - {only}, marks):
                moved.forgotten |= forgotten
            elif await put_back(store, key, saved, only_missing=not replace):
                moved.copied[key.kind] += 1
        except (Damaged, Unreadable, Conflict) as error:
            moved.problems.append(f"{key}: {error}")
    return moved


def _items(path: Path, only: int | None) -> Iterator[tuple[Key, Value, set[int]]]:
    for key, saved in read_backup(path):
        players = set(items.players_of(key, saved))
        if only is None or only in players or key == Key(DELETION.name, deletion_key(only)):
            yield key, saved, players


async def _differs(store: Store, key: Key, saved: Value) -> bool:
    """False for all that an interrupted restore leaves, so that the same command finishes it."""
    kind = items.kinds()[key.kind]
    try:
        own = None if kind.derived else await items.read(store, key)
    except (Damaged, Unreadable) as error:
        return not isinstance(error, Missing)
    return own is not None and kind.without_secrets(own) != saved
