"""Whole English sentences that keep their values, so that a front end can translate them.

Write each one once and whole, as a literal, with named values. Never join two or build one from
pieces: word order and endings differ between languages.
"""

from dataclasses import dataclass
from typing import Self

from rps.rules.throws import Throw

Value = int | float | str | tuple[Throw, ...]
"""A throw is kept as a tuple of one, which tells it from plain text once it is stored."""


@dataclass(frozen=True, slots=True)
class Wording:
    """What a sentence was made from. Among its values, `count` picks the plural form."""

    template: str
    """In the singular. It is the key to the translations."""
    values: dict[str, Value]


class Sentence(str):
    """It is the English text, to anyone who does not ask for its `wording`."""

    wording: Wording

    def __new__(cls, english: str, wording: Wording) -> Self:
        sentence = super().__new__(cls, english)
        sentence.wording = wording
        return sentence

    def __reduce__(self) -> tuple[type[Self], tuple[str, Wording]]:
        return type(self), (str(self), self.wording)


@dataclass(frozen=True, slots=True)
class Template:
    """A sentence that waits for its values, as in a table. Call it to say it."""

    text: str
    role: str = ""
    """Tells it from the same English with another meaning. To gettext it is the context."""

    def __call__(self, **values: Value) -> Sentence:
        key = f"{self.role}\x04{self.text}" if self.role else self.text
        return _sentence(self.text, key, values)


@dataclass(frozen=True, slots=True)
class Plural:
    """A template whose words depend on a number, which it calls `{count}`."""

    one: str
    many: str

    def __call__(self, count: int, **values: Value) -> Sentence:
        return _sentence(self.one if count == 1 else self.many, self.one, values | {"count": count})


def templates(*texts: str) -> tuple[Template, ...]:
    """Several, for a row of a table."""
    return tuple(map(Template, texts))


def say(template: str, /, **values: Value) -> Sentence:
    return _sentence(template, template, values)


def _sentence(text: str, template: str, values: dict[str, Value]) -> Sentence:
    values = {name: (v,) if isinstance(v, Throw) else v for name, v in values.items()}
    return Sentence(in_english(text, values), Wording(template, values))


def in_english(text: str, values: dict[str, Value]) -> str:
    return text.format_map({name: _in_english(value) for name, value in values.items()})


def _in_english(value: Value) -> str:
    if isinstance(value, tuple):
        return ", ".join(value)
    return value if isinstance(value, str) else f"{value:,}"
