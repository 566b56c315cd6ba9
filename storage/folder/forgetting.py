"""Deletes a player from a data folder, in steps that neither a crash nor a reader can misread.

The record is first renamed to a marker, which needs no free space. From then on the player is gone
for every reader. The rest goes next, and the marker last. So a marker says that a deletion is
unfinished, and remains with neither a record nor a marker say that a record was lost.
"""

import shutil
from typing import Any

from rps.records.kinds import Kind, scored_kinds, standalone_kinds
from storage import files
from storage.folder import document_files
from storage.folder.index_tables import indexed_players
from storage.folder.layout import Layout


def begin(layout: Layout, player: int) -> bool:
    """False if there was no record."""
    record = layout.player(player)
    try:
        files.replace(record, layout.marker(player))
    except FileNotFoundError:
        return layout.marker(player).exists()
    return True


def scored_documents(layout: Layout, player: int) -> list[tuple[Kind[Any], int]]:
    """Those of the player that may have rows in the index. Ask before their pointers go."""
    return [(kind, key) for kind in scored_kinds() for key, _ in layout.pointers_of(kind, player)]


def remove_the_rest(layout: Layout, player: int) -> bool:
    """All of the player but the marker and their rows in the index. False if there was nothing."""
    record = layout.player(player)
    files.remove(record)  # for its half-written copy
    if layout.marker(player).exists():
        files.sync_folder(layout.root)
        files.sync_folder(record.parent)
    found = [document_files.forget(layout, kind, player) for kind in standalone_kinds()]
    if had_extras := (extras := layout.extras(player)).exists():
        files.patiently(lambda: shutil.rmtree(extras))
        files.sync_folder(extras.parent)
    return had_extras or any(found)


def lost_players(layout: Layout, only: int | None = None) -> list[int]:
    """Those with remains and no record. Safe beside a writer that is deleting someone."""

    def with_remains() -> set[int]:
        if only is None:
            return indexed_players(layout) | set(layout.players_with_extras())
        return {only} if layout.extras(only).exists() else indexed_players(layout, only)

    def is_gone(player: int) -> bool:
        return not layout.player(player).exists() and not layout.marker(player).exists()

    if only is not None and not is_gone(only):
        return []
    gone = set(filter(is_gone, with_remains()))
    # A deletion that ended between those two looks has taken its remains by now.
    return sorted(filter(is_gone, gone & with_remains())) if gone else []
