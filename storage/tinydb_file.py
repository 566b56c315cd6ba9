"""A TinyDB database that holds one document and is written atomically."""

from pathlib import Path
from typing import Any, TypeVar

from tinydb.storages import Storage
from tinydb.table import Table

from rps.errors import Conflict, Damaged
from rps.store import Stored
from storage import documents
from storage.files import write_atomically

T = TypeVar("T")
Tables = dict[str, dict[str, Any]]

_TABLE, _ID = "_default", 1


class AtomicStorage(Storage):
    """TinyDB's JSON format. Unlike the stock storage, it takes an empty file for damage.

    It reads the file once, so that a change is made to the very bytes that `revision` names.
    """

    def __init__(self, path: Path) -> None:
        self._path = path
        try:
            with path.open("rb", buffering=0) as file:
                self._data: bytes | None = file.read()
        except FileNotFoundError:
            self._data = None

    @property
    def revision(self) -> int | None:
        """Names the content, so that a change from outside the bot is noticed too."""
        return None if self._data is None else hash(self._data)

    def read(self) -> Tables | None:
        if self._data is None:
            return None
        tables: Tables = documents.decode(self._data, self._path)
        match tables:
            case {"_default": {"1": dict(), **others}} if not others:
                return tables
        raise Damaged(f"{self._path} is damaged: it is not a TinyDB file with one document")

    def write(self, data: Tables) -> None:
        encoded = documents.encode(data)
        write_atomically(self._path, encoded)
        self._data = encoded


def load(path: Path, kind: type[T]) -> Stored[T] | None:
    storage = AtomicStorage(path)
    if storage.revision is None:
        return None
    document = Table(storage, _TABLE).get(doc_id=_ID)
    return Stored(documents.from_document(document, kind, path), storage.revision)


def save(path: Path, value: object, revision: int | None) -> int:
    """Replaces `revision` and returns the new one. One writer per path."""
    storage = AtomicStorage(path)
    if storage.revision != revision:
        raise Conflict(f"{path} has changed")
    table, document = Table(storage, _TABLE), documents.to_document(value)
    if revision is None:
        table.insert(document)
    else:
        table.update(document, doc_ids=[_ID])
    assert storage.revision is not None
    return storage.revision


def overwrite(path: Path, value: object) -> None:
    """Replaces whatever is there, readable or not."""
    write_atomically(path, documents.encode({_TABLE: {str(_ID): documents.to_document(value)}}))
