"""A TinyDB database that holds one document and is written atomically."""

from collections.abc import Collection, MutableMapping
from pathlib import Path
from typing import Any, TypeVar

from tinydb.storages import Storage
from tinydb.table import Document, Table

from rps.errors import Conflict, Damaged, NewerFormat, Unreadable
from rps.records.kinds import Kind
from rps.records.store import ANY_REVISION, Stored
from storage import documents, files

T = TypeVar("T")
Tables = dict[str, dict[str, Any]]

_TABLE, _ID = "_default", 1


class AtomicStorage(Storage):
    """TinyDB's JSON format. Unlike the stock storage, it takes an empty file for damage.

    It reads the file once, so that a change is made to the very bytes that `revision` names.
    With `fields` it decodes only those and the version, which is far quicker.
    """

    def __init__(self, path: Path, fields: Collection[str] | None = None) -> None:
        self._path = path
        self._fields = None if fields is None else ("format_version", *fields)
        try:
            self._data = files.read(path)
        except OSError as error:
            raise Unreadable(f"{path} cannot be read: {error.strerror}") from error

    @property
    def revision(self) -> int | None:
        """Names the content, so that a change from outside the bot is noticed too."""
        return None if self._data is None else abs(hash(self._data))

    def require(self, revision: int | None) -> None:
        if revision not in (self.revision, ANY_REVISION):
            raise Conflict(f"{self._path} has changed")

    def start_over(self) -> None:
        """Reads as empty from now on. The file stays as it is until the next write."""
        self._data = None

    def read(self) -> Tables | None:
        if self._data is None:
            return None
        tables: Tables = (
            documents.decode(self._data, self._path)
            if self._fields is None
            else documents.decode_fields(self._data, self._fields, self._path)
        )
        match tables:
            case {"_default": {"1": dict(), **others}} if not others and len(tables) == 1:
                return tables
        raise Damaged(f"{self._path} is damaged: it is not a TinyDB file with one document")

    def write(self, data: Tables) -> None:
        encoded = documents.encode(data)
        files.write_atomically(self._path, encoded)
        self._data = encoded


def read(path: Path, kind: Kind[T]) -> Stored[T] | None:
    storage = AtomicStorage(path)
    if storage.revision is None:
        return None
    document = Table(storage, _TABLE).get(doc_id=_ID)
    return Stored(documents.parse(kind, document, path), storage.revision)


def read_part(path: Path, kind: Kind[T], fields: Collection[str] | None) -> T | None:
    """The value that those `fields` make, or all of them. The others are not checked."""
    tables = AtomicStorage(path, fields).read()
    return documents.parse(kind, tables[_TABLE][str(_ID)], path) if tables else None


def write(path: Path, kind: Kind[T], value: T, revision: int | None) -> int:
    """Replaces `revision` and returns the new one. One writer per path."""
    storage = AtomicStorage(path, fields=())
    storage.require(revision)
    table, document = Table(storage, _TABLE), documents.dump(kind, value)

    def replace(stored: MutableMapping[str, Any]) -> None:
        documents.refuse_newer(kind, stored, path)
        stored.clear()
        stored.update(document)

    # Not `upsert`, which on a new file first writes an empty table.
    if storage.revision is not None:
        try:
            table.update(replace, doc_ids=[_ID])
        except NewerFormat:
            raise
        except Damaged:  # no load gives the revision of such a file, so the caller means it
            storage.start_over()
    if storage.revision is None:
        table.insert(Document(document, _ID))
    assert storage.revision is not None
    return storage.revision


def require_replaceable(path: Path, kind: Kind[Any], revision: int | None) -> None:
    """Raises what `write` would refuse with, for a caller that must write other files first."""
    storage = AtomicStorage(path, fields=())
    storage.require(revision)
    try:
        document = Table(storage, _TABLE).get(doc_id=_ID)
    except Damaged:
        return
    documents.refuse_newer(kind, document, path)
