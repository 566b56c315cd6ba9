"""A strategy in one `.py` file. Only what the host typed may come here: loading runs the file."""

import inspect
import os
import re
import sys
import unicodedata
from collections.abc import Callable, Collection
from pathlib import Path
from traceback import extract_tb
from types import ModuleType, TracebackType

from rps import Strategy
from rps.services.opponents import DEFAULT_WORD
from strategies.spec import SpecError

_MODULE = "rps_entry"
# A drive has one letter, and `adaptive:weights=odd.py` names no file of this kind.
_FILE_SPEC = re.compile(r"(?![\w -]{2,}:\s*\w+\s*=)(.+?\.py)(:[^\\/=]+=.*)?", re.IGNORECASE)
_FOLDERS = re.compile(r"""(?<![\w)])(?:[A-Za-z]:)?[\\/]+(?:[^\\/'"()]+[\\/]+)+""")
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
        self._loaded: Callable[..., Strategy] | None = None

    def load(self) -> Callable[..., Strategy]:
        if self._loaded is None:
            self._loaded = load_class(Path(self.value))
        return self._loaded


def as_plug_in(spec: str, taken: Collection[str]) -> tuple[list[StrategyFile], str]:
    """The file that a spec names, if any, and the spec with a name in place of the path.

    Players see that name and rounds are recorded under it, so it is never one of `taken`.
    """
    if (found := split_path(spec)) is None:
        return [], spec
    path, parameters = found
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", path.stem.lower()))
    name = "-".join(words)[:_MAX_NAME].strip("-") or "entry"
    while name in taken or name == DEFAULT_WORD:
        name += "-file"
    return [StrategyFile(name, str(path))], name + parameters


def load_class(path: Path) -> type[Strategy]:
    """Runs the file afresh, and gives the one Strategy that it defines. Raises Unusable."""
    # Last, so that a classmate's random.py does not stand in for Python's own.
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    module = sys.modules[_MODULE] = ModuleType(_MODULE)
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        raise Unusable(describe_fault(error, path)) from error
    defined = {
        value
        for value in vars(module).values()
        if isinstance(value, type) and issubclass(value, Strategy) and value.__module__ == _MODULE
    }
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
    if last:
        nearest = min(last, key=lambda one: one.__name__)
        missing = " or ".join(f"{name}()" for name in sorted(nearest.__abstractmethods__))
        raise Unusable(f"{nearest.__name__} in {path.name} has no {missing}; add it")
    raise Unusable(f"{path.name} has no Strategy; write a class such as `class Mine(Strategy):`")


def is_beside(file: str, entry: Path) -> bool:
    """Whether `file` is the entry, or a module or package in its folder."""
    path = Path(file)
    while path.parent != entry.parent and (path.parent / "__init__.py").is_file() and path.name:
        path = path.parent
    return path.parent == entry.parent and path not in _OUR_PACKAGES


def place_in(frames: list[tuple[str, int | None]], entry: Path) -> str:
    """`, at entry.py:12` for the last of the frames that the entry's author wrote, if any."""
    own = [(file, line) for file, line in frames if line and is_beside(file, entry)]
    return f", at {Path(own[-1][0]).name}:{own[-1][1]}" if own else ""


def describe_fault(error: BaseException, entry: Path) -> str:
    """One line, with the file and line where there is one, and no folder."""
    frames, text = _frames(error.__traceback__), str(error)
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


def _frames(trace: TracebackType | None) -> list[tuple[str, int | None]]:
    return [(frame.filename, frame.lineno) for frame in extract_tb(trace)]
