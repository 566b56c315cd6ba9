"""Standalone documents in a data folder: a file each, and an empty pointer for each player.

A pointer's name holds the key and the other players, so that forgetting one player needs no
search, and works on a document that cannot be read. Pointers are made first and removed last, so
a crash can leave one too many, but never a document out of reach of a deletion.

While its document is being created or deleted, a pointer has its temporary name. So one that has
its final name and no document shows that the document was lost.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from rps.errors import Damaged, Unreadable
from rps.records.kinds import Kind
from rps.records.store import ANY_REVISION
from storage import files
from storage.folder import tinydb_file
from storage.folder.layout import Layout

T = TypeVar("T")
_Players = frozenset[int]


def write(layout: Layout, kind: Kind[T], key: int, value: T, revision: int | None) -> int:
    path = layout.document(kind, key)
    tinydb_file.require_replaceable(path, kind, revision)
    before, players = _pointed_from(layout, kind, key), frozenset(kind.players(key, value))
    is_new = before != {players} or revision == ANY_REVISION
    new_pointers = _pointers(layout, kind, key, [players]) if is_new else []
    for pointer in new_pointers:
        files.make_folder(pointer.parent)
        Path(files.temporary(pointer)).touch(0o600)
        files.sync_folder(pointer.parent)
    _make_temporary(_pointers(layout, kind, key, before - {players}))
    saved = tinydb_file.write(path, kind, value, revision)
    with suppress(OSError):  # the save has happened, and a temporary pointer does no harm
        for pointer in new_pointers:
            files.replace(files.temporary(pointer), pointer)
        for earlier in before - {players}:
            _remove_pointers(layout, kind, key, earlier, earlier)
    return saved


def keys_of(layout: Layout, kind: Kind[Any], player: int | None) -> list[int]:
    if player is None:
        return sorted(layout.stored_keys(kind))
    pointed_at = {key for key, _ in layout.pointers_of(kind, player)}
    return sorted(key for key in pointed_at if layout.document(kind, key).exists())


def lost_keys(layout: Layout, kind: Kind[Any], player: int | None) -> list[int]:
    """The keys with a final pointer and no document. Safe beside a writer."""
    lost = set()
    for owner in layout.players_with_pointers(kind) if player is None else [player]:
        for key, players in layout.pointers_of(kind, owner):
            path, pointer = layout.document(kind, key), layout.pointer_to(kind, key, owner, players)
            # The second look is for a document that was created since the first.
            if not path.exists() and pointer.exists() and not path.exists():
                lost.add(key)
    return sorted(lost)


def delete(layout: Layout, kind: Kind[Any], key: int, revision: int) -> bool:
    path = layout.document(kind, key)
    tinydb_file.require_replaceable(path, kind, revision)
    pointed_from = _pointed_from(layout, kind, key)
    _make_temporary(_pointers(layout, kind, key, pointed_from))
    existed = files.remove(path)
    for players in pointed_from:
        _remove_pointers(layout, kind, key, players, players)
    return existed


def forget(layout: Layout, kind: Kind[Any], player: int) -> bool:
    """Deletes the player's documents of this kind, readable or not. False if there was none."""
    pointers = layout.pointers_of(kind, player)
    for key, players in pointers:
        path, concerned = layout.document(kind, key), _concerned(layout, kind, key)
        if concerned is None or player in concerned:
            _make_temporary(_pointers(layout, kind, key, [players]))
            files.remove(path)
        else:  # a crash left this pointer, and perhaps half of the save that would have added them
            files.remove_temporary(path)
        _remove_pointers(layout, kind, key, players, [*(players - {player}), player])
    _remove_if_empty(layout.pointer_folder(kind, player))
    return bool(pointers)


def _concerned(layout: Layout, kind: Kind[Any], key: int) -> _Players | None:
    """Whom the stored document concerns. None if it cannot be read."""
    try:
        stored = tinydb_file.read(layout.document(kind, key), kind)
    except (Damaged, Unreadable):
        return None
    return frozenset(kind.players(key, stored.value) if stored else ())


def _pointed_from(layout: Layout, kind: Kind[Any], key: int) -> set[_Players]:
    """Each group of players with pointers to the document. Only damage makes this a search."""
    if (players := _concerned(layout, kind, key)) is not None:
        return {players}
    return {
        players
        for player in layout.players_with_pointers(kind)
        for found, players in layout.pointers_of(kind, player)
        if found == key
    }


def _pointers(layout: Layout, kind: Kind[Any], key: int, groups: Iterable[_Players]) -> list[Path]:
    return [layout.pointer_to(kind, key, player, group) for group in groups for player in group]


def _make_temporary(pointers: list[Path]) -> None:
    for pointer in pointers:
        with suppress(OSError):  # it is temporary already, or a full disk must not stop a deletion
            files.replace(pointer, Path(files.temporary(pointer)))


def _remove_pointers(
    layout: Layout, kind: Kind[Any], key: int, players: _Players, in_order: Iterable[int]
) -> None:
    for player in in_order:
        pointer = layout.pointer_to(kind, key, player, players)
        with suppress(FileNotFoundError):  # another deletion has just taken the folder
            files.remove(Path(files.temporary(pointer)))
            files.remove(pointer)
        _remove_if_empty(pointer.parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
