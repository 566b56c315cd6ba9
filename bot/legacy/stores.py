"""Records, stores and documents, from when duels and servers each had methods of their own."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from rps.records.export import export_all
from rps.records.kinds import DUEL, KINDS, SERVER, Document, Kind
from rps.records.player import PlayerRecord
from rps.records.server import ServerSettings
from rps.records.store import ANY_REVISION, Store, Stored
from rps.rules.duels import Duel
from rps.rules.history import History
from storage import documents
from storage.folder import document_files, tinydb_file
from storage.folder.layout import Layout
from storage.transfer import items

FORMAT_VERSION = max(kind.version for kind in KINDS)
ITEM_TYPES = {name: kind.type for name, kind in items.kinds().items()}


def record_noting(self: PlayerRecord, event: str | None) -> PlayerRecord:
    return self if event is None else replace(self, events=self.events_with(event))


def record_but(self: PlayerRecord, **changes: Any) -> PlayerRecord:
    return replace(self, **changes)


async def load_duel(self: Store, key: int) -> Stored[Duel] | None:
    return await self.load_document(DUEL, key)


async def save_duel(self: Store, key: int, duel: Duel, revision: int | None) -> None:
    await self.save_document(DUEL, key, duel, revision)


async def stored_duels(self: Store, player: int | None = None) -> list[int]:
    return await self.document_keys(DUEL, player)


async def load_server(self: Store, server: int) -> ServerSettings | None:
    stored = await self.load_document(SERVER, server)
    return stored.value if stored else None


async def save_server(self: Store, server: int, settings: ServerSettings) -> None:
    await self.save_document(SERVER, server, settings, ANY_REVISION)


async def stored_servers(self: Store) -> list[int]:
    return await self.document_keys(SERVER)


def duel_path(self: Layout, key: int) -> Path:
    return self.document(DUEL, key)


def duel_keys(self: Layout) -> list[int]:
    return self.document_keys(DUEL)


def duel_pointers(self: Layout, player: int) -> Path:
    return self.pointer_folder(DUEL, player)


def duel_pointer(self: Layout, player: int, key: int, rival: int) -> Path:
    return self.pointer_to(DUEL, key, player, frozenset([player, rival]))


def server_path(self: Layout, server: int) -> Path:
    return self.document(SERVER, server)


def server_keys(self: Layout) -> list[int]:
    return self.document_keys(SERVER)


def save_duel_file(layout: Layout, key: int, duel: Duel, revision: int | None) -> None:
    document_files.write(layout, DUEL, key, duel, revision)


def duel_file_keys(layout: Layout, player: int | None) -> list[int]:
    return document_files.keys_of(layout, DUEL, player)


def delete_duel_files(layout: Layout, player: int) -> bool:
    return document_files.forget(layout, DUEL, player)


def export_player(
    player: int, record: PlayerRecord, history: History, duels: list[Duel]
) -> dict[str, Any]:
    return export_all(player, record, history, {DUEL: duels})


def _kind_of(cls: type[Any]) -> Kind[Any]:
    known = (kind for kind in (*KINDS, *items.kinds().values()) if kind.type is cls)
    return next(known, Kind(cls.__name__, cls))


def to_document(value: object) -> Document:
    return documents.dump(_kind_of(type(value)), value)


def from_document(document: object, kind: type[Any], where: object) -> Any:
    return documents.parse(_kind_of(kind), document, where)


def load_file(path: Path, kind: type[Any]) -> Stored[Any] | None:
    return tinydb_file.read(path, _kind_of(kind))


def save_file(path: Path, value: object, revision: int | None) -> int:
    return tinydb_file.write(path, _kind_of(type(value)), value, revision)


def without_secrets(value: object) -> Any:
    return _kind_of(type(value)).without_secrets(value)


def continues(later: object, earlier: object) -> bool:
    return _kind_of(type(later)).continues(later, earlier)
