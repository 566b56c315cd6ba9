"""Files that change whole or not at all, even across a crash or a power cut."""

import errno
import logging
import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from rps.errors import Unconfirmed

log = logging.getLogger(__name__)
T = TypeVar("T")

# Plain descriptors, not file objects: each system call makes the worker thread hand the
# interpreter to the event loop and wait to get it back, and a file object makes twice as many.
_BINARY = getattr(os, "O_BINARY", 0)
_CREATE = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | _BINARY
_CHUNK = 1 << 16
# How shared folders, network drives and FUSE say that they have no such thing as a sync.
_CANNOT_SYNC = {errno.EINVAL, errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, errno.EBADF}
_IN_USE = {errno.EACCES, errno.EBUSY}
PAUSES_S = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)
OPENING_CAN_CLASH = os.name == "nt"


def temporary(path: Path) -> str:
    """One fixed name, so that what a crash leaves behind is overwritten or can be deleted."""
    return f"{path}.tmp"


def read(path: Path) -> bytes | None:
    """None if there is no such file."""
    try:
        descriptor = _open(path, os.O_RDONLY | _BINARY)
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
            descriptor = _open(scratch, _CREATE)
        except FileNotFoundError:
            make_folder(path.parent)
            descriptor = _open(scratch, _CREATE)
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[os.write(descriptor, rest) :]
            sync(descriptor)
        finally:
            os.close(descriptor)
        replace(scratch, path)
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
        if folder.parent != folder:  # on Windows even the root may be missing, as a drive can
            make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
        sync_folder(folder.parent)


def sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
        _warn_of_no_sync()


def sync_folder(folder: Path) -> None:
    """Makes a rename or a deletion durable. Windows cannot open a folder, and journals them."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync(descriptor)
        finally:
            os.close(descriptor)


def remove(path: Path) -> bool:
    """Deletes a file and any half-written copy. False if the file did not exist."""
    remove_temporary(path)
    try:
        patiently(path.unlink)
    except FileNotFoundError:
        return False
    sync_folder(path.parent)
    return True


def remove_temporary(path: Path) -> None:
    patiently(lambda: Path(temporary(path)).unlink(missing_ok=True))


def replace(source: Path | str, target: Path) -> None:
    patiently(lambda: os.replace(source, target))  # noqa: PTH105


def patiently(change: Callable[[], T]) -> T:
    """Waits for a virus scanner or an indexer to let go of a file.

    Windows will not rename or delete an open file, also when it shares the folder with Linux.
    """
    for pause in PAUSES_S:
        try:
            return change()
        except OSError as error:
            if error.errno not in _IN_USE:
                raise
        time.sleep(pause)
    return change()


def _open(path: Path | str, flags: int) -> int:
    if OPENING_CAN_CLASH:  # elsewhere a refusal is for good, and waiting would only slow `check`
        return patiently(lambda: os.open(path, flags, 0o600))
    return os.open(path, flags, 0o600)


@cache
def _warn_of_no_sync() -> None:
    log.warning(
        "This file system cannot sync, so a power cut may lose the latest rounds. A crash of the "
        "bot will not. To be safe, use a folder on a local disk."
    )
