"""The picture of a player's strongest habit.

A phone shows it under 300 px wide, so the type is large. It brings its own background, so the theme
does not matter, and every mark is named in words, so colour does not either.
"""

import io
import time
from functools import cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from rps import THROWS, Throw
from rps.rules.read.patterns import Cue, Pattern, Situation
from rps.rules.read.reads import Read
from rps.rules.sentences import Template, templates
from rps.rules.throws import BY_LETTER

from ...text.language import phrase, speaking, translate

_FONT = Path(__file__).parents[2] / "fonts" / "OpenSans-Regular.ttf"  # Pillow's has no Cyrillic
_WIDTH, _MARGIN = 720, 28
_PAPER, _INK, _MUTED, _TRACK, _MARK = "#f7f7f9", "#17181c", "#4e525a", "#d9dbe1", "#3b47c4"
_FAINT = "#9a9ea9"
_THROW_COLOURS = {Throw.ROCK: "#4e525a", Throw.PAPER: "#3b47c4", Throw.SCISSORS: "#b4400f"}
_RIGHT = _WIDTH - _MARGIN
_TALLEST = 2000
_LAPS_SHOWN = 4
_NO_CHARACTER = "\uffff"  # never assigned, so every font draws its box for it

_TITLES = {
    Cue.NOTHING: Template("What you throw"),
    Cue.YOUR_THROW: Template("What you throw after your {before}"),
    Cue.MY_THROW: Template("What you throw after my {before}"),
    Cue.YOUR_TWO_THROWS: Template("What you throw after your {first} and then {second}"),
    Cue.ANY_ROUND: Template("What you do from one throw to the next"),
    Cue.WIN: Template("What you do after a win"),
    Cue.LOSS: Template("What you do after a loss"),
    Cue.DRAW: Template("What you do after a draw"),
    Cue.TWO_WINS: Template("What you do after two wins"),
    Cue.TWO_LOSSES: Template("What you do after two losses"),
    Cue.SAME_TWICE: Template("What you do after the same throw twice"),
    Cue.TWO_DIFFERENT: Template("What you do after two different throws"),
    Cue.ANY_THROW_OF_MINE: Template("How you answer my last throw"),
}
_THROW_NAMES = templates("Rock", "Paper", "Scissors")
_STEPS = templates("Repeat your throw", "Switch to what beats it", "Switch to what loses to it")
_LABELS = {
    **dict.fromkeys((Cue.NOTHING, Cue.YOUR_THROW, Cue.MY_THROW, Cue.YOUR_TWO_THROWS), _THROW_NAMES),
    Cue.TWO_DIFFERENT: templates("Repeat the second", "Go back to the first", "Pick the third"),
    Cue.ANY_THROW_OF_MINE: templates("Copy it", "Throw what beats it", "Throw what loses to it"),
}


class _MissingLetterError(Exception):
    """The font would draw a box in place of a character."""


def draw_read(read: Read) -> bytes:
    """A PNG in the language of the calling context, or in English if the font lacks its letters."""
    try:
        return _draw(read)
    except _MissingLetterError:
        with speaking("en"):
            return _draw(read)


def _draw(read: Read) -> bytes:
    """A PNG as tall as its text needs."""
    image = Image.new("RGB", (_WIDTH, _TALLEST), _PAPER)
    pen = ImageDraw.Draw(image)
    assert read.habit is not None
    if read.habit.situation.cue is Cue.CYCLE:
        y = _draw_laps(pen, read.habit.situation, read.throws)
    else:
        y = _draw_bars(pen, read.habit)
    height = y + _MARGIN
    pen.rectangle((0, 0, _WIDTH - 1, height - 1), outline=_TRACK, width=3)
    png = io.BytesIO()
    # With few colours it is small enough to go with the first answer, even on a slow line.
    image.crop((0, 0, _WIDTH, height)).quantize(16, Image.Quantize.FASTOCTREE).save(png, "PNG")
    return png.getvalue()


def _draw_bars(pen: ImageDraw.ImageDraw, habit: Pattern) -> int:
    """A bar for each of the three choices. Like each part, it returns where it ends."""
    cue, before = habit.situation.cue, habit.situation.throws
    named = zip(("first", "second") if len(before) == 2 else ("before",), before, strict=False)
    y = _paragraph(pen, _MARGIN, translate(_TITLES[cue](**dict(named))), 46, _INK)
    span = _RIGHT - _MARGIN
    luck = _MARGIN + span // 3
    for choice, label in enumerate(_translated(_LABELS.get(cue, _STEPS))):
        hits, marked = habit.counts[choice], choice == habit.choice
        colour = _MARK if marked else _MUTED
        figure = phrase("{hits} of {chances}", hits=hits, chances=habit.chances)
        room = span - pen.textlength(figure, _font(36)) - 24
        y = _paragraph(pen, y + 26, label, 36, colour, room)
        _write(pen, _RIGHT, y - _line_height(36), figure, 36, "ra", colour)
        pen.rectangle((_MARGIN, y + 10, _RIGHT, y + 58), _TRACK)
        if hits:
            end = _MARGIN + span * hits / habit.chances
            pen.rectangle((_MARGIN, y + 10, end, y + 58), _MARK if marked else _FAINT)
        if marked:  # so that it stands out when it is empty, too
            pen.rectangle((_MARGIN, y + 10, _RIGHT, y + 58), outline=_MARK, width=4)
        pen.line((luck, y + 2, luck, y + 66), _PAPER, 10)
        pen.line((luck, y + 2, luck, y + 66), _INK, 4)
        y += 66
    return _paragraph(pen, y + 22, phrase("Dice would land near the black line."), 30)


def _translated(labels: tuple[Template, ...]) -> list[str]:
    return [translate(label()) for label in labels]


def _draw_laps(pen: ImageDraw.ImageDraw, cycle: Situation, throws: str) -> int:
    """Throws in rows of whole laps, so that the cycle shows as columns that match."""
    columns = cycle.period * max(1, 6 // cycle.period)
    shown = _steadiest(throws, cycle, columns * min(_LAPS_SHOWN, len(throws) // columns or 1))
    y = _paragraph(pen, _MARGIN, phrase("Your throws come round again"), 46, _INK) + 22
    cell = min(110, (_RIGHT - _MARGIN) // columns)
    for place, letter in enumerate(shown):
        row, column = divmod(place, columns)
        _draw_tile(pen, BY_LETTER[letter], _MARGIN + column * cell, y + row * cell, cell - 8)
    y += -(-len(shown) // columns) * cell + 14
    x = _MARGIN
    for throw, name in zip(THROWS, _translated(_THROW_NAMES), strict=True):
        width = 54 + int(pen.textlength(name, _font(32)))
        if x > _MARGIN and x + width > _RIGHT:
            x, y = _MARGIN, y + 54
        _draw_tile(pen, throw, x, y, 44)
        _write(pen, x + 54, y + 22, name, 32, "lm", _INK)
        x += width + 36
    return _paragraph(pen, y + 62, phrase("A run of your throws, row by row."), 30)


def _steadiest(throws: str, cycle: Situation, length: int) -> str:
    """The run that shows it best, since the player may have dropped the habit since."""
    loop = "".join(throw.letter for throw in cycle.throws)
    again = [old == new for old, new in zip(throws, throws[cycle.period :], strict=False)]

    def fit(start: int) -> tuple[int, bool, int]:
        matches = sum(again[start : start + length - cycle.period])
        return matches, throws.startswith(loop, start), start

    start = max(range(len(throws) - length + 1), key=fit, default=0)
    return throws[start : start + length]


def _draw_tile(pen: ImageDraw.ImageDraw, throw: Throw, x: int, y: int, size: int) -> None:
    def at(*hundredths: int) -> list[float]:
        return [(y if n % 2 else x) + size * part / 100 for n, part in enumerate(hundredths)]

    pen.rounded_rectangle(at(0, 0, 100, 100), size // 7, _THROW_COLOURS[throw])
    if throw is Throw.ROCK:
        pen.polygon(at(16, 58, 28, 30, 56, 22, 78, 36, 85, 62, 68, 78, 32, 78), _PAPER)
    elif throw is Throw.PAPER:
        pen.polygon(at(26, 16, 58, 16, 74, 32, 74, 84, 26, 84), _PAPER)
        for line in (44, 57, 70):
            pen.line(at(35, line, 65, line), _THROW_COLOURS[throw], size // 22)
    else:
        for tip, handle in (28, 66), (72, 34):
            pen.line(at(tip, 14, (handle + 4 if tip > 50 else handle - 4), 62), _PAPER, size // 11)
            pen.ellipse(at(handle - 13, 60, handle + 13, 86), outline=_PAPER, width=size // 14)


def _paragraph(
    pen: ImageDraw.ImageDraw,
    y: int,
    text: str,
    size: int,
    colour: str = _MUTED,
    width: float = _RIGHT - _MARGIN,
) -> int:
    """Wraps between words, and returns where it ends."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and pen.textlength(f"{lines[-1]} {word}", _font(size)) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    for line in lines:
        _write(pen, _MARGIN, y, line, size, "la", colour)
        y += _line_height(size)
    return y


def _line_height(size: int) -> int:
    return size * 5 // 4


def _write(
    pen: ImageDraw.ImageDraw,
    x: float,
    y: float,
    text: str,
    size: int,
    anchor: str,
    colour: str = _MUTED,
) -> None:
    text = text.replace("\u202f", "\xa0")  # French sets a narrow space, which the font lacks
    if _glyph(_NO_CHARACTER) in map(_glyph, text):
        raise _MissingLetterError(text)
    pen.text((x, y), text, colour, _font(size), anchor)
    time.sleep(0.001)  # Pillow keeps the interpreter while it sets type: let the throws have it


@cache
def _glyph(character: str) -> bytes:
    """The character's pixels. Pillow has no other way to ask what a font holds."""
    image = Image.new("L", (32, 32))
    ImageDraw.Draw(image).text((0, 0), character, "white", _font(20))
    return image.tobytes()


@cache
def _font(size: int) -> ImageFont.FreeTypeFont:
    # Pillow 10.1 takes no Path.
    return ImageFont.truetype(str(_FONT), size, layout_engine=ImageFont.Layout.BASIC)
