"""Files that change whole or not at all, even across a crash or a power cut."""

import os
from contextlib import suppress
from pathlib import Path

from rps.errors import Unconfirmed

# Plain descriptors, not file objects: each system call makes the worker thread hand the
# interpreter to the event loop and wait to get it back, and a file object makes twice as many.
_BINARY = getattr(os, "O_BINARY", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | _BINARY
_CHUNK = 1 << 16


def temporary(path: Path) -> str:
    """One fixed name, so that what a crash leaves behind is overwritten or can be deleted."""
    return f"{path}.tmp"


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        descriptor = os.open(path, os.O_RDONLY | _BINARY)
    except FileNotFoundError:
        return None
    try:
        chunks = [os.read(descriptor, _CHUNK)]
        while len(chunks[-1]) == _CHUNK:  # only its end makes a regular file read short
            chunks.append(os.read(descriptor, _CHUNK))
        return b"".join(chunks)
    finally:
        os.close(descriptor)


def write_atomically(path: Path, data: bytes) -> None:
    """One writer per path. Raises OSError if nothing changed, Unconfirmed if that is unknown."""
    scratch = temporary(path)
    try:
        try:
            descriptor = os.open(scratch, _CREATE, 0o600)
        except FileNotFoundError:
            make_folder(path.parent)
            descriptor = os.open(scratch, _CREATE, 0o600)
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
        os.replace(scratch, path)  # noqa: PTH105
    except OSError:
        with suppress(OSError):
            Path(scratch).unlink()
        raise
    try:
        sync_folder(path.parent)
    except OSError as error:
        raise Unconfirmed(f"{path} was written, but the disk did not confirm: {error}") from error


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        sync_folder(folder.parent)


def sync_folder(folder: Path) -> None:
    """Makes a rename or a deletion durable. Windows cannot open a folder, and journals them."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: Path) -> bool:
    """Deletes a file and any half-written copy. False if the file did not exist."""
    Path(temporary(path)).unlink(missing_ok=True)
    try:
        path.unlink()
    except FileNotFoundError:
        return False
    sync_folder(path.parent)
    return True
