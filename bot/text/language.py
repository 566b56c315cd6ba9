"""Puts sentences into the language of whoever reads them.

A language is one gettext file, `locales/<code>.po`. English needs none.
"""

import asyncio
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from rps.rules.sentences import Plural, Sentence, Template, Value, in_english, say

if TYPE_CHECKING:
    from .translations import Language

log = logging.getLogger(__name__)

LOCALES = Path(__file__).parents[1] / "locales"

# Between the two may stand the end of a right-to-left name, or of bold type.
_STOP_AFTER_ELLIPSIS = re.compile(r"(…\u2069?(?:\*\*)?)\.")

_reader: ContextVar["Language | None"] = ContextVar("language", default=None)


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Makes this task translate into the language that Discord calls `code`, until it ends."""
    token = _reader.set(_find(code))
    try:
        yield
    finally:
        _reader.reset(token)


async def load_languages() -> None:
    """Reads every language's file on a thread. Otherwise `speaking` does, and everyone waits."""
    await asyncio.to_thread(lambda: [_load(path) for path in LOCALES.glob("*.po")])


def command_description(code: str, english: str) -> str | None:
    """Translates a text of the command picker. None if the language has no sound entry for it."""
    language = _find(code)
    return language.descriptions.get(english) if language else None


def file_of(code: str) -> Path | None:
    return _file(LOCALES, code)


def translate(text: str) -> str:
    """Translates a `Sentence`. Other text, such as a plug-in's reason, stays as it is."""
    if not isinstance(text, Sentence):
        return text
    language = _reader.get()
    return _one_stop(language.translate(text) if language else text)


def phrase(template: str, /, **values: Value) -> str:
    """Says and translates in one step."""
    if _reader.get() is None:  # each throw draws several lines, and English needs no wording
        return _one_stop(in_english(template, values))
    return translate(say(template, **values))


def phrase_as(role: str, template: str, /, **values: Value) -> str:
    """Says and translates English that has several meanings, one for each `role`."""
    return translate(Template(template, role)(**values))


def counted(one: str, many: str, count: int, /, **values: Value) -> str:
    return translate(Plural(one, many)(count, **values))


def sample_reasons() -> tuple[str, ...]:
    """The reasons in the reader's language, to measure them by. English has none."""
    language = _reader.get()
    return language.sample_reasons if language else ()


def _one_stop(text: str) -> str:
    """Lets the ellipsis of a shortened name end its sentence, which would else have four dots."""
    return _STOP_AFTER_ELLIPSIS.sub(r"\1", text) if "…" in text else text


def _find(code: str) -> "Language | None":
    return _load(path) if (path := file_of(code)) else None


@cache
def _file(folder: Path, code: str) -> Path | None:
    paths = (folder / f"{name}.po" for name in (code.replace("-", "_"), code.partition("-")[0]))
    return next(filter(Path.is_file, paths), None)


@cache
def _load(path: Path) -> "Language | None":
    from .translations import Language  # it brings Babel, which English does without

    try:
        return Language(path)
    except Exception as error:  # a parser's errors are of many kinds
        log.warning("%s is broken, so its readers get English: %s", path, error)
        return None
