"""A backup: gzipped JSON lines, one item each, which either store can take back."""

import gzip
import os
import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rps.errors import Damaged, NewerFormat
from rps.records.kinds import RETIRED_KINDS
from rps.records.store import Store
from storage import documents, files
from storage.transfer import items
from storage.transfer.items import Key, Value

_FIRST_LINE = b'{"backup_of": "rps-bot"}\n'
# Room for a player with 30 million rounds, and small enough to be refused within 1 GB of memory.
_LONGEST_LINE = 64 << 20
_MOST_VALUES = 1_000_000  # a few bytes of JSON each, but up to 200 once they are read


async def write_backup(store: Store, path: Path) -> tuple[Counter[str], list[Damaged]]:
    """Returns how many of each kind were saved, and what could not be read."""
    saved: Counter[str] = Counter()
    damaged, kinds = [], items.kinds()
    scratch = Path(files.temporary(path))
    try:
        with open(scratch, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with gzip.GzipFile("", "wb", 6, file) as lines:
                lines.write(_FIRST_LINE)
                async for key, value in items.read_all(store):
                    if isinstance(value, Damaged):
                        damaged.append(value)
                        continue
                    kind = kinds[key.kind]
                    document = documents.dump(kind, kind.without_secrets(value))
                    line = documents.encode({"kind": key.kind, "id": key.id} | document) + b"\n"
                    if _too_large(line):  # it would keep all the others from being restored
                        damaged.append(Damaged(f"{key} is too large for a backup"))
                        continue
                    lines.write(line)
                    saved[key.kind] += 1
            file.flush()
            files.sync(file.fileno())
        files.replace(scratch, path)
        files.sync_folder(path.parent)
    finally:
        files.remove_temporary(path)
    return saved, damaged


def _too_large(line: bytes) -> bool:
    return len(line) >= _LONGEST_LINE or sum(map(line.count, b",[{")) > _MOST_VALUES


def read_backup(path: Path) -> Iterator[tuple[Key, Value]]:
    """Raises Damaged, at the latest on reaching the end, where gzip has its checksum."""
    kinds = items.kinds()
    try:
        with gzip.open(path) as lines:
            if lines.readline(len(_FIRST_LINE)) != _FIRST_LINE:
                raise Damaged(f"{path} is not a file from `rps-bot backup`")
            for number, line in enumerate(iter(lambda: lines.readline(_LONGEST_LINE), b""), 2):
                where = f"line {number} of {path}"
                if _too_large(line):
                    raise Damaged(f"{where} is larger than any that `rps-bot backup` writes")
                match document := documents.decode(line, where):
                    case {"kind": str(name)} if name in RETIRED_KINDS:
                        pass
                    case {"kind": str(name)} if name not in kinds:
                        raise NewerFormat(
                            f"{where} holds a {name[:40]!r}, which this version does not know: "
                            "upgrade rps-bot"
                        )
                    case {"kind": str(name), "id": int(key)} if 0 <= key < 2**63:
                        value = documents.parse(kinds[name], document, where)
                        yield Key(name, key), kinds[name].without_secrets(value)
                    case _:
                        raise Damaged(f"{where} is damaged: it lacks its kind or its id")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise Damaged(f"{path} is cut short, or is not a file from `rps-bot backup`") from None
