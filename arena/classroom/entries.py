"""Finds the strategy files that take part, and names each as a player."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path

from arena.errors import ArenaError, notify
from strategies.plugins.files import split_path

TIME_LIMIT_S = 10.0
"""For loading, and for all of an entry's thinking in each 1,000 rounds of a game."""

_PLAYS = re.compile(rb"\bdef\s+choose\b|^(def\s+)?move\b", re.MULTILINE)

Source = tuple[Path, str]
"""A file, and its parameters with their colon."""


class Entry(str):
    """A strategy file as a player.

    Its text is its name, so it goes wherever a spec does, and no table or seed holds a path.
    """

    path: Path
    parameters: str
    time_limit: float
    may_print: bool

    def __new__(
        cls, name: str, source: Source, time_limit: float = TIME_LIMIT_S, may_print: bool = False
    ) -> "Entry":
        entry = super().__new__(cls, name)
        entry.path, entry.parameters = source
        entry.time_limit, entry.may_print = time_limit, may_print
        return entry

    def __reduce__(self) -> tuple[object, ...]:
        return Entry, (str(self), (self.path, self.parameters), self.time_limit, self.may_print)


def sources_in(word: str) -> list[Source]:
    """The file that `word` names, or those in the folder. Empty if it names neither."""
    folder = os.path.expanduser(word)  # noqa: PTH111 - these two never raise
    if os.path.isdir(folder):  # noqa: PTH112
        try:
            return [(path, "") for path in _entries_in(Path(folder).absolute(), word)]
        except OSError as error:
            raise ArenaError(f"cannot read {word} ({error.strerror}); choose another") from error
    found = split_path(word)
    return [found] if found else []


def without_helpers(sources: Sequence[Source]) -> list[Source]:
    """Leaves out each module that has no `choose` or `move`, and that a file beside it imports."""
    texts = {path: _text(path) for path, _ in sources}

    def is_helper(path: Path) -> bool:
        name = re.escape(path.stem).encode(errors="replace")
        imported = re.compile(rb"^\s*(from\s+%b\b|import\s+(.*,\s*)?%b\b)" % (name, name), re.M)
        return not _PLAYS.search(texts[path]) and any(
            other != path and other.parent == path.parent and imported.search(text)
            for other, text in texts.items()
        )

    helpers = [path for path in texts if is_helper(path)]
    if helpers:
        notify(f"Not entered, since other files import them: {_some(helpers)}.")
    return [source for source in sources if source[0] not in helpers]


def named(
    sources: Sequence[Source], taken: Collection[str], time_limit: float
) -> dict[Source, Entry]:
    """Names each entry for its file, with as little more as tells it from the other players."""
    stems = Counter(_stem(path) for path in {path for path, _ in sources})
    entries: dict[Source, Entry] = {}
    used = set(taken)
    for path, parameters in sorted(set(sources)):
        name = _stem(path)
        if stems[name] > 1:
            name += f" ({printable(path.parent.name)})"
        elif name + parameters in taken:
            name += ".py"
        label, number = name + parameters, 1
        while label in used:
            number += 1
            label = f"{name} {number}{parameters}"
        used.add(label)
        entries[path, parameters] = Entry(label, (path, parameters), time_limit)
    return entries


def printable(text: str) -> str:
    """One line that cannot steer a terminal."""
    return " ".join("".join(sign if sign.isprintable() else " " for sign in text).split())


def _stem(path: Path) -> str:
    # macOS keeps accents apart from their letters, which would give other seeds.
    return printable(unicodedata.normalize("NFC", path.stem)) or "entry"


def _entries_in(folder: Path, word: str) -> list[Path]:
    # As text, since Windows sorts paths without regard to case and so would give another order.
    listed = [p for p in sorted(folder.iterdir(), key=str) if not p.name.startswith((".", "__"))]
    files = [path for path in listed if path.suffix.lower() == ".py" and not path.is_dir()]
    near_misses = [
        path
        for path in listed
        if path not in files
        and (re.search(r"\.(py\b|pyw|ipynb|zip)", path.name.lower()) or any(path.glob("*.py")))
    ]
    if near_misses:
        notify(f"Not entered, since they are not .py files: {_some(near_misses)}.")
    if not files:
        raise ArenaError(f"there is no .py file in {word}; put them there, or name each one")
    return files


def _text(path: Path) -> bytes:
    try:
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError:  # it forfeits when it is loaded
        return b""


def _some(paths: list[Path]) -> str:
    return ", ".join(printable(path.name) for path in paths)
