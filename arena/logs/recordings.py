"""Reads recorded people from CSV files and from `/rps export` files."""

import gzip
import io
import logging
import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import msgspec
from bs4 import UnicodeDammit

from arena.errors import ArenaError
from arena.logs.grouping import people_in
from arena.logs.rows import Log, LogFormat
from rps import Round, Throw
from rps.rules.history import History

MAX_BYTES = 128 * 2**20
"""For one file, once unpacked."""
MAX_ROUNDS = 2_000_000
"""For all the files together."""


@dataclass(frozen=True, slots=True)
class Recording:
    """One person's game: R, P or S for each round, oldest first."""

    name: str
    human: str
    opponent: str
    opponent_rule: str = ""

    def __len__(self) -> int:
        return len(self.human)

    def rounds(self) -> list[Round]:
        """The rounds as a strategy sees them: `opponent` is the person's throw."""
        return list(History(self.human, self.opponent, ()).for_bot())


class _ExportedRound(msgspec.Struct, gc=False):
    player: Throw
    bot: Throw


class _Export(msgspec.Struct):
    rounds: list[_ExportedRound]


def read_recordings(
    paths: Iterable[Path | str],
    notify: Callable[[str], None] = lambda notice: None,
    form: LogFormat | None = None,
) -> list[Recording]:
    """Reads everyone who played a round; `notify` hears of the rest. Raises ArenaError."""
    people: list[Recording] = []
    empty: list[str] = []
    total = 0
    # A file that is named twice would narrow the intervals with no more evidence.
    files = list({os.path.realpath(path): Path(path) for path in paths}.values())
    for path in files:
        for place, person in _read(path, form or LogFormat(), notify):
            total += len(person) or 1
            if total > MAX_ROUNDS:
                raise _too_many(place)
            if len(person):
                people.append(person)
            else:
                empty.append(place)
    if not people:
        where = f"{files[0]} holds" if len(files) == 1 else "these files hold"
        raise ArenaError(f"{where} no rounds; give a file with at least one")
    if empty:
        more = f" and {len(empty) - 3:,} more" if len(empty) > 3 else ""
        notify(f"Left out for having no rounds: {'; '.join(empty[:3])}{more}.")
    return people


def _read(
    path: Path, form: LogFormat, notify: Callable[[str], None]
) -> Iterator[tuple[str, Recording]]:
    """Each person, with the place to name in a message."""
    text = _text(path)
    named_json = path.name.lower().endswith((".json", ".json.gz"))
    if named_json or re.match(r'\s*+(\{|\[\s*+[{\]"])', text):
        yield str(path), _from_export(path, text)
        return
    log = Log(path, text, form)
    rows = list(islice(log.rows(), MAX_ROUNDS + 1))
    if len(rows) > MAX_ROUNDS:
        raise _too_many(log.place(rows[-1].line))
    for row in people_in(log, rows, form.layout, notify):
        yield log.place(row.line), Recording(row.player, row.human, row.opponent, row.opponent_rule)


def _unpacked(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ArenaError(f"{path} is damaged or cut short; download it again") from error
    except OSError as error:
        raise ArenaError(
            f"cannot read {path} ({error.strerror}); give the path of a CSV or an export"
        ) from error
    if len(data) > MAX_BYTES:
        raise ArenaError(f"{path} holds over {MAX_BYTES // 2**20} MB; give a smaller file")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ArenaError(f"{path} is a workbook or a zip file; save it as CSV, or unpack it")
    return data


def _text(path: Path) -> str:
    logging.getLogger("bs4").setLevel(logging.ERROR)  # it takes an empty file for a damaged one
    # Latin-1 fits any bytes, so nothing is guessed.
    decoded = UnicodeDammit(_unpacked(path), user_encodings=["utf-8", "cp1252", "latin-1"])
    return (decoded.unicode_markup or "").rstrip("\x1a\r\n")


def _from_export(path: Path, text: str) -> Recording:
    try:
        rounds = msgspec.json.decode(text, type=_Export).rounds
    except (msgspec.DecodeError, RecursionError) as error:
        cause = " ".join(str(error).split())[:120]
        raise ArenaError(
            f"{path} is not a whole export ({cause}); get a new one with /rps export"
        ) from error
    human = "".join(played.player.letter for played in rounds)
    return Recording(path.name, human, "".join(played.bot.letter for played in rounds))


def _too_many(place: str) -> ArenaError:
    return ArenaError(f"{place}: over {MAX_ROUNDS:,} rounds in all; give fewer at once")
