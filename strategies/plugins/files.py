"""A strategy in one `.py` file. Only what the host typed may come here: loading runs the file."""

import inspect
import os
import re
import sys
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from functools import cache, partial
from pathlib import Path
from traceback import extract_tb
from types import ModuleType
from typing import Any

from rps import Strategy
from rps.checks import CheckFailed
from rps.services.opponents import DEFAULT_WORD, normal_name
from strategies.plugins.answers import FIRST_LINE, class_for
from strategies.spec import SpecError

_MODULE = "rps_entry"
# A drive has one letter, and `adaptive:weights=odd.py` names no file of this kind.
_FILE_SPEC = re.compile(r"(?![\w -]{2,}:\s*\w+\s*=)(.+?\.py)(:[^\\/=]+=.*)?", re.IGNORECASE)
_FOLDERS = re.compile(r"""(?<![\w)])(?:[A-Za-z]:)?[\\/]+(?:[^\\/'"()]+[\\/]+)+""")
_BINDS_MOVE = re.compile(rb"(def\s+|class\s+|(from|import)\s.*)?\bmove\b|from\s.*\*")
_MAX_NAME = 40
# A first entry is often saved in the project's own folder.
_OUR_PACKAGES = [Path(__file__).parents[2] / name for name in ("arena", "rps", "strategies")]


class Unusable(SpecError):
    """The file gives no strategy. The text names no folder."""


def split_path(spec: str) -> tuple[Path, str] | None:
    """For `path/entry.py:key=value`, the file and the rest with its colon. None for a name."""
    found = _FILE_SPEC.fullmatch(spec.strip())
    if found is None:
        return None
    if not os.path.isfile(path := os.path.expanduser(found[1])):  # noqa: PTH111, PTH113 - never raise
        raise SpecError(f"there is no file {found[1]}; check the path")
    return Path(path).absolute(), found[2] or ""


class StrategyFile:
    """Takes the place of a plug-in's entry point in a registry."""

    def __init__(self, name: str, value: str) -> None:
        self.name, self.value = name, value
        self.load = cache(partial(load_class, Path(value)))


def as_plug_in(spec: str, taken: Collection[str]) -> tuple[list[StrategyFile], str]:
    """The file that a spec names, if any, and the spec with a name in place of the path.

    Players see that name and rounds are recorded under it, so it is never one of `taken`.
    """
    if (found := split_path(spec)) is None:
        if normal_name(spec) not in taken and os.path.isfile(os.path.expanduser(spec)):  # noqa: PTH111, PTH113
            raise SpecError(
                f"{spec} is not a .py file; programs are for the arena, as in `rps-bot arena watch`"
            )
        return [], spec
    path, parameters = found
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", path.stem.lower()))
    name = "-".join(words)[:_MAX_NAME].strip("-") or "entry"
    while name in taken or name == DEFAULT_WORD:
        name += "-file"
    return [StrategyFile(name, str(path))], name + parameters


def load_class(path: Path) -> type[Strategy]:
    """Runs the file afresh, and gives its one Strategy, or else its `move`. Raises Unusable."""
    # Last, so that a classmate's random.py does not stand in for Python's own.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        source = path.read_bytes()
        names = _run(source, path)
    except (Exception, SystemExit) as error:
        raise Unusable(describe_fault(error, path)) from error
    defined = {
        value
        for value in names.values()
        if isinstance(value, type) and issubclass(value, Strategy) and value.__module__ == _MODULE
    }
    if defined:
        return _entry_among(defined, path)
    if "move" in names:
        return _from_move(names["move"], source, path)
    raise Unusable(
        f"{path.name} has no Strategy and no move(); write a function {FIRST_LINE} "
        "with no indent, or a class such as `class Mine(Strategy):`"
    )


def _run(source: bytes, path: Path) -> dict[str, Any]:
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(path)
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return vars(module)


def _from_move(move: Any, source: bytes, path: Path) -> type[Strategy]:
    try:
        # An imported one may be a classmate's, or shutil's, which moves files.
        if not callable(move) or getattr(move, "__module__", None) != _MODULE:
            raise CheckFailed(
                f"move is not a function of this file's own; write {FIRST_LINE} in it, "
                "and import or assign nothing else under that name"
            )
        return class_for(move, lambda: _run(source, path)["move"])
    except CheckFailed as error:
        lines = enumerate(source.removeprefix(BOM_UTF8).splitlines(), 1)
        found = [(str(path), number) for number, line in lines if _BINDS_MOVE.match(line)]
        raise Unusable(f"{error}{place_in(found, path) or f', in {path.name}'}") from None


def _entry_among(defined: set[type[Strategy]], path: Path) -> type[Strategy]:
    # A class that another one builds on is not the entry.
    last = [one for one in defined if not any(one in other.__mro__[1:] for other in defined)]
    last = [one for one in last if not one.__name__.startswith("_")] or last
    whole = [one for one in last if not inspect.isabstract(one)]
    if len(whole) == 1:
        return whole[0]
    if whole:
        names = ", ".join(sorted(one.__name__ for one in whole))
        raise Unusable(
            f"{path.name} has more than one Strategy: {names}; "
            "keep one, or begin the others' names with _"
        )
    nearest = min(last, key=lambda one: one.__name__)
    missing = " or ".join(f"{name}()" for name in sorted(nearest.__abstractmethods__))
    raise Unusable(f"{nearest.__name__} in {path.name} has no {missing}; add it")


def is_beside(file: str, entry: Path) -> bool:
    """Whether `file` is the entry, or a module or package in its folder."""
    path = Path(file)
    while path.parent != entry.parent and (path.parent / "__init__.py").is_file() and path.name:
        path = path.parent
    return path.parent == entry.parent and path not in _OUR_PACKAGES


def place_in(frames: Sequence[tuple[str, int | None]], entry: Path) -> str:
    """`, at entry.py:12` for the last of the frames that the entry's author wrote, if any."""
    own = [(file, line) for file, line in frames if line and is_beside(file, entry)]
    return f", at {Path(own[-1][0]).name}:{own[-1][1]}" if own else ""


def describe_fault(error: BaseException, entry: Path) -> str:
    """One line, with the file and line where there is one, and no folder."""
    frames = [(frame.filename, frame.lineno) for frame in extract_tb(error.__traceback__)]
    text = "; ".join([str(error), *getattr(error, "__notes__", ())])
    if isinstance(error, SyntaxError):
        frames.append((error.filename or str(entry), error.lineno))
        text = error.msg
        if re.search("utf-8|null bytes", text, re.IGNORECASE):
            text += "; save the file as UTF-8"
    elif isinstance(error, EOFError):
        text = "there is nobody to answer input()"
    text = _FOLDERS.sub("", text.replace(f"{entry.parent}{os.sep}", "")[:1000])
    cause = " ".join(f"{type(error).__name__}: {text}".split()).rstrip(":")
    return cause[:200] + place_in(frames, entry)
