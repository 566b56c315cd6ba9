"""Opens the store that the settings name."""

from pathlib import Path

from bot.errors import UsageError
from rps.errors import Unavailable
from storage.tinydb_store import FolderInUse, TinyDBStore


def open_folder(folder: Path, *, if_in_use: str) -> TinyDBStore:
    """Takes the folder for writing. `if_in_use` is the fix when another process has it."""
    try:
        return TinyDBStore(folder)
    except FolderInUse as error:
        raise UsageError(f"{error}; {if_in_use}") from None
    except Unavailable as error:
        raise UsageError(f"RPS_DATA_DIR: {error}; name a folder that you can write to") from None
