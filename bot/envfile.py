"""Reads a `.env` file, and a file that holds one secret."""

import io
import logging
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dotenv import dotenv_values

from .errors import UsageError

MAX_BYTES = 1 << 20
_ENCODINGS = ("utf-8", "cp1252", "latin-1")  # the last fits any bytes, so nothing is guessed
_CURLY_QUOTES = "\u201c\u201d\u201e\u2018\u2019"
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\x1a"))
_OUR_LINE = re.compile(
    r"(?im)^[^\w\n#;/]*(?:(?:export|set)[^\S\n]+)?(DISCORD_TOKEN(?:_FILE)?|RPS_\w+)\b(.*)"
)


def read_env_file(path: Path) -> dict[str, str]:
    """The bot's own settings in the file, by upper-case name. Other programs' lines are skipped."""
    try:
        # A folder of this name is often a virtual environment.
        text = "" if path.is_dir() else _read(path, str(path))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"cannot read {path} ({error.strerror}); check its permissions") from None
    stream, values = io.StringIO(_OUR_LINE.sub(_for_dotenv, text)), {}
    with _quiet("dotenv"):  # it would repeat our message, or warn of another program's line
        parsed = dotenv_values(stream=stream, interpolate=False)
    for line in _OUR_LINE.finditer(text):
        name, key = line[1].upper(), _key(line)
        value = (parsed.get(key) or "").replace("\0", "\\")
        if key not in parsed and any(key in (other or "") for other in parsed.values()):
            notice = f"ignoring {name} in {path}, as it is inside another name's quotes"
            print(f"rps-bot: {notice}", file=sys.stderr)
        elif key not in parsed or "\n" in value or value.startswith(tuple(_CURLY_QUOTES)):
            # The line itself is not shown: it may hold the token.
            number = text.count("\n", 0, line.start()) + 1
            raise UsageError(
                f"{name} on line {number} of {path} is unreadable; write {name}=value, "
                "and close any quote on that line or above it"
            )
        elif value.strip() and not value.startswith("# "):
            values[name] = value.strip()
    return values


def read_secret_file(name: str, typed: str) -> str:
    """The value of the setting `name`, from a file that holds it alone or as `name=value`."""
    # Someone may have put the secret itself where its path belongs.
    is_a_path = re.search(r"[/\\]", typed) and not re.search("@|://|=", typed)
    where = f"{name}_FILE names {typed if is_a_path else 'a file'}, which"
    try:
        text = _read(Path(typed).expanduser(), where)
    except (OSError, RuntimeError, ValueError) as error:
        cause = getattr(error, "strerror", "no usable path")
        fix = "give the path of a file that the bot's user may read"
        raise UsageError(f"{where} cannot be read ({cause}); {fix}") from None
    lines = [line for line in map(str.strip, text.splitlines()) if line and line[0] != "#"]
    if len(lines) != 1:
        found = "holds more than one line" if lines else "holds no text"
        raise UsageError(f"{where} {found}; put only the value of {name} in it")
    value = re.sub(rf"^(export\s+)?{name}\s*=", "", lines[0], flags=re.IGNORECASE)
    return value.strip().strip("\"'" + _CURLY_QUOTES).strip()


def _read(path: Path, subject: str) -> str:
    """The file's text. A message about it begins with `subject`."""
    with path.open("rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise UsageError(f"{subject} is over 1 MB; keep only settings in it")
    from bs4 import UnicodeDammit  # slow to import, and many hosts have no such file

    with _quiet("bs4"):  # it takes an empty file for a damaged one
        text = UnicodeDammit(data, user_encodings=_ENCODINGS).unicode_markup or ""
    if "\0" in text:
        raise UsageError(f"{subject} does not read as text; save it again as UTF-8")
    return re.sub(r"\r\n?", "\n", text).translate(_INVISIBLE)


def _key(line: re.Match[str]) -> str:
    """A name for this line alone. dotenv skips what it cannot read, and a name may come twice."""
    return f"<{line.start()}>"


def _for_dotenv(line: re.Match[str]) -> str:
    rest = re.sub(rf"^\s*=\s*[{_CURLY_QUOTES}](.*?)[{_CURLY_QUOTES}]\s*(#.*)?$", r'="\1"', line[2])
    # Backslashes are hidden, because dotenv would read the \n of "C:\new" as a line break.
    return _key(line) + rest.replace("\\", "\0")


@contextmanager
def _quiet(library: str) -> Iterator[None]:
    log = logging.getLogger(library)
    level = log.level
    log.setLevel(logging.ERROR)
    try:
        yield
    finally:
        log.setLevel(level)
