"""Fits a name that its owner chose into one line of a phone."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from itertools import takewhile

from ...text.language import phrase
from .screen import mention, plain

# Letters and marks that draw nothing, which is how a name is made to look blank.
_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0"
# Single characters that are drawn as wide as a word.
_BANNERS = re.compile("[\ufdfa-\ufdfd\u2e3a\u2e3b\ua9c1-\ua9c5\U00012000-\U0001254f]")
_JOINERS = "\u200c\u200d"
_MARKS = ("Mn", "Me", "Cf")
_MOST_MARKS = 2  # on one letter: a pile of them runs into the rows above and below
# Discord would make a link of `discord.gg/x`, and a picture of `:name:`.
_STILL_SPECIAL = re.compile(r"\.(?=\w+/)|(?<=www)\.|:(?=[\w\\+-]+:)")
_IN_A_SENTENCE = 12.0
_MOST_LETTERS = 100
# Letters to keep of a name's start, and before the one that tells it apart. The best comes first.
_AROUND_A_GAP = ((8, 3), (6, 2), (4, 2), (3, 2), (2, 2), (2, 1), (1, 1), (1, 0), (0, 0))
_ISOLATED = "\u2068{}\u2069"


def shown_name(
    user: int,
    name: str | None,
    room: float = _IN_A_SENTENCE,
    among: Iterable[str | None] = (),
    letters: int = _MOST_LETTERS,
) -> str:
    """A player's name as any screen may show it. One that would show nothing goes by number."""
    shown = fitted(name or "", room, among, letters)
    return shown or phrase("Player {digits}", digits=str(user)[-4:])


def name_or_mention(user: int, name: str | None, among: Iterable[str | None] = ()) -> str:
    """`shown_name`, but a mention where no name is known, as in a duel that 0.1.0 stored."""
    return mention(user) if name is None else shown_name(user, name, among=among)


def fitted(
    name: str, room: float, among: Iterable[str | None] = (), letters: int = _MOST_LETTERS
) -> str:
    """Plain text no wider than `room`, in the units of `width`. Empty if nothing would show.

    If it is shortened, it keeps the place where it differs from the closest of the names `among`.
    """
    text = _visible(name)
    if width(text) > room or len(text) > letters:
        others = (other for other in among if other and other != name)
        closest = max(others, key=lambda other: _shared(name, other), default="")
        text = _shortened(text, _shared(text, _visible(closest)), room, letters)
    shown = _STILL_SPECIAL.sub("\\g<0>\u200b", plain(text))
    # Or the figures after a Hebrew or Arabic name would change places with it.
    reverses = any(unicodedata.bidirectional(letter) in ("R", "AL", "AN") for letter in text)
    return _ISOLATED.format(shown) if reverses else shown


def width(text: str) -> float:
    """An estimate, in multiples of the font's size."""
    return sum(map(_width, text))


@lru_cache(1024)  # each translated throw measures its reason
def _width(letter: str) -> float:
    category = unicodedata.category(letter)
    if category in _MARKS:
        return 0
    if category in ("So", "Cn"):  # emoji, also those newer than this Python
        return 1.45
    if letter in " .,:;'!|()ijlI·":
        return 0.28
    if letter in "frt-*":
        return 0.42
    if letter in "mwMW@%ЖШЩЮМФЫжшщюмфы" or letter >= "\u0530":
        return 1.0
    return 0.7 if letter.isupper() else 0.58


@lru_cache(256)  # each throw shows its player's name
def _shortened(text: str, shared: int, room: float, letters: int) -> str:
    """Cuts off the end, and also the middle if only that shows the letter after the `shared`."""

    def fits(part: str) -> bool:
        return width(part) <= room and len(part) <= letters

    def cut(part: str) -> str:
        while len(part) > 1 and not fits(f"{part}…"):
            part = part[:-1]
        return part.rstrip(f" {_JOINERS}")

    if len(cut(text)) <= shared:
        end = "…" if shared + 1 < len(text) else ""
        for head, lead in _AROUND_A_GAP:
            kept, start = f"{text[:head].rstrip()}…", shared - lead
            if head < start and fits(kept + text[start : shared + 1] + end):
                text = kept + text[start:]
                break
    return text if fits(text) else f"{cut(text)}…"


def _shared(name: str, other: str) -> int:
    """How many letters both begin with."""
    return sum(takewhile(bool, map(str.__eq__, name, other)))


@lru_cache(256)
def _visible(name: str) -> str:
    kept, marks = [], 0
    for letter in _BANNERS.sub("\ufffd", " ".join(name.split())):
        category = unicodedata.category(letter)
        if letter in _BLANKS or (category in ("Cc", "Cf", "Cs") and letter not in _JOINERS):
            continue
        marks = marks + 1 if category in _MARKS else 0
        if marks <= _MOST_MARKS:
            kept.append(letter)
    text = " ".join("".join(kept).split())
    return text if width(text.replace(" ", "")) else ""
