"""The read in words and as a picture."""

import io
from dataclasses import replace

import pytest
from PIL import Image, ImageColor

from bot.chat.ui import chart
from bot.text import language, read_words
from rps import Throw
from rps.rules.read.patterns import SITUATIONS, Cue, Pattern, Situation
from rps.rules.read.reads import Band, Read
from rps.rules.read.tells import _AVOIDABLE
from tests.rps.scripts import loop, played, stored, up_after_a_loss
from tests.support import new_game

NOTHING = Read(0, 1, "", readable=False, tells=(), habit=None, band=None)
HABITS = [
    *(Pattern(s, (5, 6, 7), choice) for s in SITUATIONS for choice in range(3)),
    *(Pattern(s, (0, 0, 9), n, True) for s in SITUATIONS for n in _AVOIDABLE.get(s.cue, ())),
    Pattern(Situation(Cue.CYCLE, (Throw.ROCK, Throw.PAPER), 2), (9, 0, 0), 0),
    Pattern(Situation(Cue.CYCLE, (), 12), (3, 0, 0), 0),
]


def read_with(habit, **changes):
    return replace(NOTHING, rounds=30, throws="RPS" * 5, habit=habit, **changes)


def picture(read):
    return Image.open(io.BytesIO(chart.draw_read(read)))


def test_a_new_player_is_told_to_play():
    assert read_words.headline(NOTHING) == "Not readable yet"
    assert "Play 20 more rounds" in read_words.verdict(NOTHING)
    for say in (read_words.habit, read_words.advice, read_words.band, read_words.stretch):
        assert say(NOTHING) is None


def test_every_habit_has_words_and_advice_without_markdown():
    for habit in HABITS:
        for text in (read_words.habit(read_with(habit)), read_words.advice(read_with(habit))):
            assert text.endswith(".")
            assert not set(text) & set("{}*_`#")


def test_a_habit_is_called_a_tell_only_beyond_chance():
    habit = HABITS[0]
    assert "tell" not in read_words.habit(read_with(habit))
    assert "a tell" in read_words.habit(read_with(habit, tells=(habit,)))
    assert read_words.other_tells(read_with(habit, tells=tuple(HABITS[:2]))) == [str(HABITS[1])]


def test_the_verdict_never_contradicts_the_tells():
    told = read_with(HABITS[0], tells=(HABITS[0],))
    assert read_words.headline(told) == "Almost readable"
    assert "A habit is showing" in read_words.verdict(told)
    assert "no single habit" in read_words.verdict(read_with(HABITS[0], readable=True))
    assert "no single habit" not in read_words.verdict(replace(told, readable=True))


def test_each_band_and_the_stretch_are_said():
    assert len({read_words.band(replace(NOTHING, band=band)) for band in Band} - {None}) == 3
    assert "1,001 to 1,234" in read_words.stretch(replace(NOTHING, rounds=1234, first_round=1001))


@pytest.mark.parametrize("opponent", ["random", "adaptive"])
async def test_moving_up_after_a_loss_is_what_the_picture_shows(tinydb, monkeypatch, opponent):
    await stored(tinydb, played(up_after_a_loss, 60, opponent))
    read, written = await new_game(tinydb).read(1), {}
    monkeypatch.setattr(chart, "_write", lambda pen, x, y, text, *_: written.setdefault(text, y))
    image = picture(read)
    assert next(iter(written)) == "What you do after a loss"
    labels = "Repeat your throw", "Switch to what beats it", "Switch to what loses to it"
    mark = ImageColor.getrgb(chart._MARK)
    full = [
        image.convert("RGB").getpixel((image.width - 50, written[label] + 80)) == mark
        for label in labels
    ]
    assert full == [False, True, False]


async def test_a_loop_is_drawn_as_columns_that_match(tinydb, monkeypatch):
    await stored(tinydb, played(loop("RRPPSS"), 40))
    rows = {}
    monkeypatch.setattr(
        chart, "_draw_tile", lambda pen, throw, x, y, _: rows.setdefault(y, []).append(throw.letter)
    )
    picture(await new_game(tinydb).read(1))
    assert ["".join(row) for row in rows.values()] == ["RRPPSS"] * 4 + ["RPS"]


@pytest.mark.parametrize(("code", "word", "drawn"), [("ja", "グー", False), ("uk", "Камінь", True)])
def test_a_picture_is_in_english_if_the_font_lacks_a_letter(
    tmp_path, monkeypatch, code, word, drawn
):
    entries = f'msgid "Rock"\nmsgstr "{word}"\n\nmsgid "Paper"\nmsgstr "Papir"\n'
    (tmp_path / f"{code}.po").write_text(entries, encoding="utf-8")
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    read = read_with(HABITS[0])
    english = chart.draw_read(read)
    with language.speaking(code):
        assert (chart.draw_read(read) != english) == drawn
        assert language.phrase("Rock") == word


@pytest.mark.parametrize("code", [path.stem for path in sorted(language.LOCALES.glob("*.po"))])
def test_no_shipped_language_falls_back_to_an_english_picture(monkeypatch, code):
    monkeypatch.setattr(chart.time, "sleep", lambda _: None)
    monkeypatch.setattr(chart, "speaking", pytest.fail)
    with language.speaking(code):
        for habit in {habit.situation.cue: habit for habit in HABITS}.values():
            assert picture(read_with(replace(habit, counts=(1234, 5, 6)))).format == "PNG"


def test_a_wordier_language_makes_each_picture_taller_and_spills_nowhere(monkeypatch):
    class Wordy:
        def translate(self, sentence):
            return sentence if "{hits}" in sentence.wording.template else f"{sentence} {sentence}"

    monkeypatch.setattr(chart.time, "sleep", lambda _: None)
    one_of_each = {habit.situation.cue: habit for habit in HABITS}
    for read in map(read_with, one_of_each.values()):
        english = picture(read)
        with monkeypatch.context() as patch:
            patch.setattr(language, "_find", lambda *_: Wordy())
            with language.speaking("de"):
                wordy = picture(read)
        assert wordy.height > english.height
        margin = wordy.crop((wordy.width - 24, 4, wordy.width - 4, wordy.height - 4))
        assert len(margin.getcolors()) == 1
