"""Deletes a player from a data folder, in steps that neither a crash nor a reader can misread.

The record is first renamed to a marker, which needs no free space. From then on the player is gone
for every reader. The rest goes next, and the marker last. So a marker says that a deletion is
unfinished, and remains with neither a record nor a marker say that a record was lost.
"""

import shutil

from rps.records.kinds import standalone_kinds
from storage import files
from storage.folder import document_files
from storage.folder.layout import Layout


def begin(layout: Layout, player: int) -> bool:
    """False if there was no record."""
    record = layout.player(player)
    try:
        files.replace(record, layout.marker(player))
    except FileNotFoundError:
        return layout.marker(player).exists()
    return True


def remove_the_rest(layout: Layout, player: int) -> bool:
    """All of the player but the marker. False if there was nothing."""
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

    def is_gone(player: int) -> bool:
        return not layout.player(player).exists() and not layout.marker(player).exists()

    # A deletion that has ended has taken the remains. The second look is for a game begun since.
    return [
        player
        for player in (layout.players_with_extras() if only is None else [only])
        if is_gone(player) and layout.extras(player).exists() and is_gone(player)
    ]
