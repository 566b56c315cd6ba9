"""A store's content as items that stand alone, for checking, backing up and moving it."""

from collections.abc import AsyncIterator, Collection
from dataclasses import dataclass, replace
from typing import Any

from rps.errors import Damaged, Unreadable
from rps.records.kinds import PLAYER, Kind, Upgrade, standalone_kinds
from rps.records.player import PART_SIZE, PlayerRecord
from rps.records.store import ANY_REVISION, Store
from rps.rules.history import History

Value = Any
"""A WholePlayer, or the value of a standalone kind."""


@dataclass(frozen=True, slots=True)
class WholePlayer:
    record: PlayerRecord
    history: History

    def validate(self) -> None:
        self.record.validate()
        self.history.validate()
        record, history = self.record, self.history
        if (len(history), history.checksum()) != (record.rounds, record.checksum):
            raise ValueError("its rounds do not match their checksum")


def _of_the_record(upgrade: Upgrade) -> Upgrade:
    return lambda whole: whole | {"record": upgrade(whole["record"])}


def _continues(later: WholePlayer, earlier: WholePlayer) -> bool:
    same_start = later.history.cut(0, len(earlier.history)) == earlier.history
    return same_start and PLAYER.continues(later.record, earlier.record)


def kinds() -> dict[str, Kind[Any]]:
    """The kinds of item, by name. A player travels with their old rounds."""
    whole_player = Kind(
        PLAYER.name,
        WholePlayer,
        upgrades=tuple(map(_of_the_record, PLAYER.upgrades)),
        without_secrets=lambda whole: replace(whole, record=PLAYER.without_secrets(whole.record)),
        continues=_continues,
    )
    return {kind.name: kind for kind in (whole_player, *standalone_kinds())}


@dataclass(frozen=True, slots=True)
class Key:
    kind: str
    id: int

    def __str__(self) -> str:
        return f"{self.kind} {self.id}"


def players_of(key: Key, value: Value) -> Collection[int]:
    """Whom an item concerns. Of a damaged one only the key is known, which is often a player."""
    if key.kind == PLAYER.name or isinstance(value, Damaged):
        return (key.id,)
    return kinds()[key.kind].players(key.id, value)


async def read(store: Store, key: Key) -> Value | None:
    """Safe while a bot writes."""
    if key.kind == PLAYER.name:
        whole = await store.load_with_history(key.id)
        return WholePlayer(*whole) if whole else None
    stored = await store.load_document(kinds()[key.kind], key.id)
    return stored.value if stored else None


async def read_all(store: Store) -> AsyncIterator[tuple[Key, Value | Damaged]]:
    """One at a time, so that a store of any size fits in memory."""
    for kind in standalone_kinds():
        for number in await store.lost_documents(kind):
            key = Key(kind.name, number)
            yield key, Damaged(f"the file of {key} is missing, but a pointer to it remains")
    keys = [Key(PLAYER.name, player) for player in await store.players()]
    for kind in standalone_kinds():
        keys += [Key(kind.name, number) for number in await store.document_keys(kind)]
    for key in keys:
        try:
            if (value := await read(store, key)) is not None:
                yield key, value
        except (Damaged, Unreadable) as error:
            yield key, Damaged(error)


async def write(store: Store, key: Key, value: Value) -> None:
    """Replaces whatever is there, unless it has a newer format."""
    if key.kind == PLAYER.name:
        parts = whole_parts(value.history, value.record.archived_parts)
        await store.save(key.id, value.record, ANY_REVISION, parts)
    else:
        await store.save_document(kinds()[key.kind], key.id, value, ANY_REVISION)


def whole_parts(history: History, most: int) -> dict[int, History]:
    numbers = range(min(most, len(history) // PART_SIZE))
    return {n: history.cut(n * PART_SIZE, (n + 1) * PART_SIZE) for n in numbers}
