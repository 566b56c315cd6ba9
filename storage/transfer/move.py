"""Copies one store into another, verified, and never over later play."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

from rps.errors import Damaged, Unreadable
from rps.records.kinds import DUEL, PROFILE, PUZZLE
from rps.records.store import Store
from storage.transfer import items
from storage.transfer.items import Key, Value


@dataclass
class Moved:
    copied: Counter[str] = field(default_factory=Counter)
    already_there: int = 0
    only_in_target: set[int] = field(default_factory=set)
    added_to_others: set[int] = field(default_factory=set)
    """Players who were new to a target that had some. They may have been deleted from it."""
    problems: list[str] = field(default_factory=list)


async def move(source: Store, target: Store) -> Moved:
    here, there = await _everyone(source), await _everyone(target)
    moved = Moved(only_in_target=there - here, added_to_others=here - there if there else set())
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


async def _everyone(store: Store) -> set[int]:
    """Puzzles and duels make no record, and their players can be forgotten too."""
    found = set(await store.players())
    for kind in (PUZZLE, PROFILE):
        found.update(await store.document_keys(kind))
    for key in await store.document_keys(DUEL):
        with suppress(Damaged, Unreadable):
            if (duel := await store.load_document(DUEL, key)) and duel.value.accepted:
                found.update(DUEL.players(key, duel.value))
    return found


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
