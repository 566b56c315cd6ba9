"""The phrases and the chart of `/rps stats`, from before the read."""

import io
from typing import TYPE_CHECKING

from rps import THROWS, Outcome
from rps.records.player import PlayerRecord
from rps.rules.habits import Habits
from rps.rules.history import History
from rps.rules.tells import tells
from rps.rules.throws import BY_LETTER
from rps.services.board import Board

from ..text import words

if TYPE_CHECKING:
    from PIL.ImageDraw import ImageDraw


SEQUENCE_KEY = "your throw, mine, yours, mine, yours"
_ENOUGH_TO_JUDGE = 10


def tell_lines(record: PlayerRecord) -> list[str]:
    return [str(tell) for tell in tells(record.habits)] or ["None that chance cannot explain."]


def predictability(record: PlayerRecord) -> str:
    if (missing := _ENOUGH_TO_JUDGE - record.rounds) > 0:
        return f"Too early to say: play {words.count(missing, 'more round')}."
    share = record.habits.guessed / record.rounds
    # The range that holds 95% of random players, so that luck is not read as a habit.
    luck = 1.96 * (2 / 9 / record.rounds) ** 0.5
    random = f"{1 / 3 - luck:.0%} to {1 / 3 + luck:.0%}"
    return f"Your habits gave away {share:.0%} of your throws. For a random player: {random}."


def opponent_of(board: Board) -> str:
    played = board.last.seal.strategy if board.last else board.next_opponent
    return played if played == board.next_opponent else f"{played}, next {board.next_opponent}"


def sequences(record: PlayerRecord) -> str:
    return ", ".join(f"{run} ({n:,})" for run, n in record.habits.most_frequent(5)) or "-"


def throws_after(habits: Habits) -> dict[Outcome, list[int]]:
    """How often rock, paper and scissors followed each outcome."""
    counts = {outcome: [0, 0, 0] for outcome in Outcome}
    for run, count in habits.transitions.items():
        last, bot, then = (BY_LETTER[letter] for letter in run)
        counts[last.against(bot)][then.number] += count
    return counts


_WIDTH, _HEIGHT, _MARGIN = 720, 800, 28
_PAPER, _INK, _MUTED, _TRACK, _MARK = "#f7f7f9", "#17181c", "#4e525a", "#d9dbe1", "#3b47c4"
_POINTS = 300
_NUMBERS = bytes.maketrans(b"RPS", bytes([0, 1, 2]))


def draw_chart(habits: Habits, history: History) -> bytes:
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (_WIDTH, _HEIGHT), _PAPER)
    pen = ImageDraw.Draw(image)
    pen.rectangle((0, 0, _WIDTH - 1, _HEIGHT - 1), outline=_TRACK, width=3)
    _draw_lead(pen, history)
    _draw_reactions(pen, habits)
    png = io.BytesIO()
    image.save(png, "PNG", compress_level=2)
    return png.getvalue()


def _draw_lead(pen: "ImageDraw", history: History) -> None:
    import numpy as np

    from ..chat.ui.chart import _font, _write

    tape = np.frombuffer(history.tape().encode().translate(_NUMBERS), np.int8)
    payoffs = (tape[0::2] - tape[1::2] + 1) % 3 - 1
    lead = np.concatenate(([0], payoffs.cumsum()))
    rounds, low, high = len(history), int(lead.min()), int(lead.max())
    labels = {value: f"{value:+,}" if value else "0" for value in (0, low, high)}
    left = _MARGIN + 16 + max(pen.textlength(label, _font(30)) for label in labels.values())
    right, top, bottom = _WIDTH - _MARGIN - 8, 100, 330

    def y(value: int) -> float:
        return bottom - (bottom - top) * ((value - low) / (high - low) if high > low else 0.5)

    _write(pen, _MARGIN, 46, "Your wins minus losses", 38, "lm", _INK)
    _write(pen, right + 8, 46, f"{lead[-1]:+,}" if lead[-1] else "level", 38, "rm", _MARK)
    for value, label in labels.items():
        if value == 0 or abs(y(value) - y(0)) > 32:
            shade = _TRACK if value else _MUTED
            pen.line((left, y(value), right, y(value)), shade, 2)
            _write(pen, left - 14, y(value), label, 30, "rm")
    drawn = sorted({rounds * step // _POINTS for step in range(_POINTS + 1)})
    points = [(left + (right - left) * n / rounds, y(int(lead[n]))) for n in drawn]
    pen.line(points, _MARK, 6, joint="curve")
    _write(pen, left, bottom + 36, "start", 30, "lm")
    _write(pen, right + 8, bottom + 36, f"round {rounds:,}", 30, "rm")


def _draw_reactions(pen: "ImageDraw", habits: Habits) -> None:
    from ..chat.ui.chart import _write

    first, width, gap = 212, 148, 18
    _write(pen, _MARGIN, 440, "What you throw after a...", 38, "lm", _INK)
    for throw in THROWS:
        _write(pen, first + throw.number * (width + gap), 500, throw, 32, "lm")
    for row, (outcome, counts) in enumerate(throws_after(habits).items()):
        y, total = 548 + 86 * row, sum(counts)
        _write(pen, _MARGIN, y, outcome, 34, "lm", _INK)
        _write(pen, _MARGIN, y + 32, words.count(total, "time"), 26, "lm")
        for column, count in enumerate(counts):
            x = first + column * (width + gap)
            _write(pen, x, y, words.percent(count, total), 34, "lm", _INK)
            pen.rectangle((x, y + 22, x + width, y + 42), _TRACK)
            if count:
                pen.rectangle((x, y + 22, x + width * count / total, y + 42), _MARK)
