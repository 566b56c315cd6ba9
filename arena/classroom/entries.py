"""Finds the Python files and programs that take part, and names each as a player."""

import os
import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from arena.errors import ArenaError, notify
from strategies.plugins.files import split_path

TIME_LIMIT_S = 10.0
"""For loading, and for all of an entry's thinking in each 1,000 rounds of a game."""

_PLAYS = re.compile(rb"\bdef\s+choose\b|^(def\s+)?move\b", re.MULTILINE)
_SOURCE_SUFFIXES = (".c", ".cc", ".cpp", ".cxx", ".cs", ".go", ".hs", ".java", ".kt", ".rs")
_NEAR_MISS = re.compile(r"\.(py\b|pyw|ipynb|zip|jar$|sh$|out$|bat$)", re.IGNORECASE)
_HOW_TO_ENTER = "a program needs `chmod +x`"

Source = tuple[Path, str]
"""A file, and its parameters with their colon."""


class Entry(str):
    """A Python file or a program as a player.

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
    folder = os.path.expanduser(word)  # noqa: PTH111 - these never raise
    if os.path.isdir(folder):  # noqa: PTH112
        try:
            return [(path, "") for path in _entries_in(Path(folder).absolute(), word)]
        except OSError as error:
            raise ArenaError(f"cannot read {word} ({error.strerror}); choose another") from error
    if found := split_path(word):
        return [found]
    if not os.path.isfile(folder):  # noqa: PTH113
        return []
    path = Path(folder).absolute()
    if path.suffix.lower() in _SOURCE_SUFFIXES:
        raise ArenaError(f"{word} is source code; compile it, and name the program")
    if not _is_executable(path):
        raise ArenaError(f"{word} is not a .py file or a program; {_HOW_TO_ENTER}")
    return [(path, "")]


def is_python(path: Path) -> bool:
    return path.suffix.lower() == ".py"


def without_helpers(sources: Sequence[Source]) -> list[Source]:
    """Leaves out each module that has no `choose` or `move`, and that a file beside it imports."""
    texts = {path: _text(path) for path, _ in sources if is_python(path)}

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
    paths = {path for path, _ in sources}
    entries: dict[Source, Entry] = {}
    used = set(taken)
    for path, parameters in sorted(set(sources)):
        name = _stem(path)
        namesakes = [other.parent for other in paths if _stem(other) == name]
        if namesakes.count(path.parent) > 1:
            name += path.suffix
        elif len(namesakes) > 1:
            name += f" ({printable(path.parent.name)})"
        if name + parameters in taken:
            name += path.suffix.lower() or " (program)"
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
    files = [path for path in listed if not path.is_dir() and _is_entry(path)]
    if uncompiled := [path for path in listed if path.suffix.lower() in _SOURCE_SUFFIXES]:
        notify(f"Source files are left out; compile them to enter them: {_some(uncompiled)}.")
    near_misses = [
        path
        for path in listed
        if path not in files
        and (_NEAR_MISS.search(path.name) or any(path.glob("*.py")) or _is_bare(path))
    ]
    if near_misses:
        notify(
            f"Not entered: {_some(near_misses)}. An entry is a .py file, a .exe, or a program "
            f"with no suffix; {_HOW_TO_ENTER}."
        )
    if not files:
        raise ArenaError(f"there is no .py file or program in {word}; put them there, or name each")
    return files


def _is_entry(path: Path) -> bool:
    return path.suffix.lower() in (".py", ".exe") or (_is_bare(path) and _is_executable(path))


def _is_bare(path: Path) -> bool:
    return not path.suffix and path.is_file()


def _is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o111)  # on Windows, os.access says so of every file


def _text(path: Path) -> bytes:
    try:
        return path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    except OSError:  # it forfeits when it is loaded
        return b""


def _some(paths: list[Path]) -> str:
    return ", ".join(printable(path.name) for path in paths)
