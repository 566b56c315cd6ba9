"""A note beside the index that says which version last had it, and whether it stopped cleanly.

Every release deletes `ranking-index.closed` when it opens a folder, and 0.1.0 and 0.2.0 leave it
empty when they stop. So the note survives only if no other version has run since it was written.
"""

from contextlib import suppress
from enum import Enum

from rps.records.kinds import PLAYER, scored_kinds
from storage import files
from storage.folder.layout import Layout


class IndexState(Enum):
    CLOSED = "closed"
    """The index agrees with the files."""
    OPEN = "still open"
    """The bot is running or has crashed, so the index may lack the latest changes."""


def read_state(layout: Layout) -> IndexState | None:
    """None if another version may have written the index or the files."""
    with suppress(OSError):
        note = files.read(layout.index_closed)
        return next((state for state in IndexState if note == _note(state)), None)
    return None


def write_state(layout: Layout, state: IndexState) -> None:
    """On a full disk this leaves no note, which costs a rebuild at the next start."""
    files.patiently(lambda: layout.index_closed.unlink(missing_ok=True))
    with suppress(OSError):
        layout.index_closed.touch(0o600)
        layout.index_closed.write_bytes(_note(state))


def _note(state: IndexState) -> bytes:
    versions = ", ".join(f"{kind.name} {kind.version}" for kind in (PLAYER, *scored_kinds()))
    return f"{state.value}, with the rows of: {versions}\n".encode()
