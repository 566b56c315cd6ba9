"""Reads one language's file, and checks each entry. What is unsound is left in English."""

import io
import logging
import re
import unicodedata
from functools import lru_cache
from gettext import GNUTranslations
from pathlib import Path

from babel import Locale
from babel.messages import Catalog, Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from babel.numbers import format_decimal

from rps import THROWS, Throw
from rps.rules.sentences import Sentence, Value

from .placeholders import KINDS, ValueKind, fields, samples
from .reworded import current_template

log = logging.getLogger(__name__)

COMMAND = "command"
"""The role of the command picker's texts in a language's file."""
LONGEST_DESCRIPTION = 100

_LONGEST_LABEL = 80
_MARKUP = re.compile(r"`[^`]*`|\*\*|[`*\n]")
_FORM = re.compile(r"\s*(\w+)\s*:\s*(\S.*?)\s*")

Forms = dict[str, str]
"""A throw's words by the name of the form. The plain one has the empty name."""


def room_for(english: str) -> int:
    """The most characters that its translation may take, with the values filled in.

    English takes at most half of any room that Discord gives, so this needs no list of places.
    """
    return max(_LONGEST_LABEL, 2 * len(english))


def read_catalog(path: Path) -> Catalog:
    with path.open(encoding="utf-8-sig") as file:
        return read_po(file, Locale.parse(path.stem), abort_invalid=True)


def texts(either: str | tuple[str, ...] | list[str] | None) -> list[str]:
    """An entry's `id` or `string`, which is a sequence if it has plural forms."""
    return [either or ""] if either is None or isinstance(either, str) else list(either)


class Language:
    """Translates sentences by the sound entries of one file."""

    def __init__(self, path: Path) -> None:
        self._locale = Locale.parse(path.stem)
        catalog = read_catalog(path)
        self.problems: dict[str, str] = {}
        """What is wrong with each entry that was left out, by its English."""
        self.descriptions: dict[str, str] = {}
        """The command picker's texts, by their English."""
        self._throws = {throw: self._read_forms(catalog, throw) for throw in THROWS}
        self._forms = set.intersection(*map(set, self._throws.values()))
        reasons = []
        for entry in list(catalog)[1:]:
            english, translated = texts(entry.id)[0], texts(entry.string)
            if entry.fuzzy or not any(translated):
                catalog.delete(entry.id, entry.context)
            elif problem := self._problem(entry):
                self.problems[english] = problem
                catalog.delete(entry.id, entry.context)
            elif entry.context == COMMAND:
                self.descriptions[english] = translated[0].strip()
            elif "{expected}" in english:
                reasons.append(translated[0])
        compiled = io.BytesIO()
        write_mo(compiled, catalog)
        self._catalog = GNUTranslations(io.BytesIO(compiled.getvalue()))
        _number(0, self._locale)  # reads Babel's data now, and not during a throw
        self.sample_reasons = tuple(
            self._fill(reason, samples(reason, 12, Throw.SCISSORS)) for reason in reasons
        )
        for english, problem in self.problems.items():
            log.warning("%s: %r stays in English, as %s", path.name, english, problem)

    def translate(self, sentence: Sentence) -> str:
        key, values = sentence.wording.template, sentence.wording.values
        try:
            if isinstance(count := values.get("count"), int):
                text = self._catalog.ngettext(key, key, count)
            else:
                text = self._catalog.gettext(key)
            if text is key:  # gettext hands back what it has no entry for
                text = self._catalog.gettext(key := current_template(key))
            if text is key:
                return sentence
            filled = self._fill(text, values)
        except (LookupError, ArithmeticError):  # a stored reason's values, or the plural rule
            return sentence
        return filled if len(filled) <= room_for(sentence) else sentence

    def _fill(self, text: str, values: dict[str, Value]) -> str:
        return text.format_map({name: self._show(value) for name, value in values.items()})

    def _show(self, value: Value) -> "str | _Inflected":
        if isinstance(value, tuple):
            return _Inflected([self._throws[throw] for throw in value])
        if isinstance(value, Sentence):
            return self.translate(value)
        return value if isinstance(value, str) else _number(value, self._locale)

    def _read_forms(self, catalog: Catalog, throw: Throw) -> Forms:
        """Reads a throw's forms from an entry like `бумага | acc: бумагу | your: твоя бумага`."""
        entry = catalog.get(throw.value)
        catalog.delete(throw.value)
        if entry and entry.string and not entry.fuzzy:
            word, *others = texts(entry.string)[0].split("|")
            forms = [form for other in others if (form := _FORM.fullmatch(other))]
            if word.strip() and len(forms) == len(others):
                return {"": word.strip()} | {form[1]: form[2] for form in forms}
            self.problems[throw.value] = "it is not written as `word | form: words | form: words`"
        return {"": throw.value}

    def _problem(self, entry: Message) -> str | None:
        english = texts(entry.id)[-1]
        for text in texts(entry.string):
            if not text.strip():
                return "one of its forms is blank"
            try:
                wanted, found = {name for name, _ in fields(english)}, fields(text)
            except ValueError:
                return "it has a stray brace"
            # A plural form may spell its number out.
            if not wanted - {"count"} <= {name for name, _ in found} <= wanted:
                return f"its placeholders must be {sorted(wanted)}"
            for name, form in found:
                if form and KINDS.get(name) not in (ValueKind.THROW, ValueKind.LOOP):
                    return f"{{{name}}} is no throw, and has no forms"
                if form not in self._forms:
                    return f"not all three throws have the form {form!r}"
            if sorted(_MARKUP.findall(text)) != sorted(_MARKUP.findall(english)):
                return "its ** marks, `code` or line breaks differ from the English"
            if entry.context == COMMAND and not _fits_the_picker(text.strip()):
                return f"it must be plain text of at most {LONGEST_DESCRIPTION} characters"
        return None


def _fits_the_picker(text: str) -> bool:
    """Whether Discord takes this description. It refuses all the commands for one bad one."""
    is_plain = not any(sign in "{}" or unicodedata.category(sign) == "Cc" for sign in text)
    return is_plain and len(text) <= LONGEST_DESCRIPTION


class _Inflected:
    """Formats throws in the form that a placeholder asks for, such as `acc` in `{throw:acc}`."""

    def __init__(self, throws: list[Forms]) -> None:
        self._throws = throws

    def __format__(self, form: str) -> str:
        return ", ".join(forms[form] for forms in self._throws)


@lru_cache(1024, typed=True)  # Babel is slow at this, and a board shows the same few numbers
def _number(value: float, locale: Locale) -> str:
    return format_decimal(value, locale=locale)
