"""Records as versioned JSON documents, the same in every store."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import msgspec

from rps.errors import Damaged, NewerFormat
from rps.records.kinds import OLD_ROUNDS, Document, Kind
from rps.records.player import PART_SIZE

T = TypeVar("T")

_TABLES_OF_RAW_FIELDS = msgspec.json.Decoder(dict[str, dict[str, dict[str, msgspec.Raw]]])


def dump(kind: Kind[T], value: T) -> Document:
    """Nested values stay as they are: `encode` writes them faster than they can be copied."""
    fields = value.__dataclass_fields__  # type: ignore[attr-defined]
    return {"format_version": kind.version} | {name: getattr(value, name) for name in fields}


def parse(kind: Kind[T], document: Any, where: object) -> T:
    """Upgrades it. Raises Damaged, naming `where`, unless it is whole and consistent."""
    refuse_newer(kind, document, where)
    version = _version(document)
    if version < 1:
        raise Damaged(f"{where} is damaged: it has no format version")
    with _as_damage(where):
        try:
            for upgrade in kind.upgrades[version - 1 :]:
                document = upgrade(document)
        except (LookupError, TypeError, AttributeError) as error:
            raise ValueError(f"it does not fit format {version} ({error!r})") from None
        value = msgspec.convert(document, kind.type)
        if validate := getattr(value, "validate", None):
            validate()
        if kind is OLD_ROUNDS and len(document["player"]) != PART_SIZE:
            raise ValueError(f"it does not hold {PART_SIZE} rounds")
    return value


def refuse_newer(kind: Kind[Any], document: object, where: object) -> None:
    if (version := _version(document)) > kind.version:
        raise NewerFormat(
            f"{where} has format {version}, and this version reads up to {kind.version}: "
            "upgrade rps-bot"
        )


def encode(value: object) -> bytes:
    """One line, with a space after each colon and comma for whoever reads the file."""
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


def decode(data: bytes | str, where: object) -> Any:
    with _as_damage(where):
        if not data:
            raise ValueError("it is empty")
        return msgspec.json.decode(data)


def decode_fields(
    data: bytes, names: Collection[str], where: object
) -> dict[str, dict[str, Document]]:
    """TinyDB's tables, with only those fields of each document. Skipping the rest is quicker."""
    with _as_damage(where):
        return {
            table: {
                key: {name: msgspec.json.decode(fields[name]) for name in names if name in fields}
                for key, fields in documents.items()
            }
            for table, documents in _TABLES_OF_RAW_FIELDS.decode(data).items()
        }


def _version(document: object) -> int:
    """0 if it has none."""
    version = document.get("format_version") if isinstance(document, dict) else None
    return version if type(version) is int else 0


@contextmanager
def _as_damage(where: object) -> Iterator[None]:
    try:
        yield
    except (msgspec.MsgspecError, ValueError, RecursionError) as error:
        raise Damaged(f"{where} is damaged: {error}") from None
