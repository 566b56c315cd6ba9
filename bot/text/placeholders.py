"""What each placeholder stands for. A name means one kind of value in every sentence."""

from enum import Enum
from string import Formatter

from rps import THROWS, Throw
from rps.rules.sentences import Value


class ValueKind(Enum):
    """What a placeholder holds, in the words that a translator is told."""

    THROW = "a throw"
    LOOP = "several throws, with commas"
    NUMBER = "a number"
    NAME = "a name, which cannot be inflected"
    TEXT = "ready-made text"


_NAMES = {
    ValueKind.THROW: "before counter earlier expected first last mine safe second "
    "surprise throw yours",
    ValueKind.LOOP: "throws",
    ValueKind.NUMBER: "chances count draws end hits length losses lost most my_length n needed "
    "number passed people percent place points right rounds rung rungs seen start today wins won "
    "your_length",
    ValueKind.NAME: "challenger name names opponent player rival",
    ValueKind.TEXT: "command default digits hand level my_hand rate seal share text until "
    "when your_hand",
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names.split()}


def fields(text: str) -> list[tuple[str, str]]:
    """Each placeholder, with the form that it asks for. Raises ValueError for a stray brace."""
    return [
        (f"{name}!{conversion}" if conversion else name, form or "")
        for _, name, form, conversion in Formatter().parse(text)
        if name is not None
    ]


def samples(text: str, number: int, throw: Throw, name: str = "Sam") -> dict[str, Value]:
    by_kind: dict[ValueKind, Value] = {
        ValueKind.THROW: (throw,),
        ValueKind.LOOP: (throw, *THROWS),
        ValueKind.NUMBER: number,
        ValueKind.NAME: name,
        ValueKind.TEXT: "text",
    }
    return {field: by_kind[KINDS.get(field, ValueKind.TEXT)] for field, _ in fields(text)}
