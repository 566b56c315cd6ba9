"""A reason that a release sealed is stored with its English template, and still translates."""

from pathlib import Path

import pytest

from bot.text.language import LOCALES
from bot.text.placeholders import samples
from bot.text.translations import Language
from rps import Throw
from rps.rules.sentences import Sentence, Template

RELEASED = Path(__file__).with_name("reasons-0.2.txt").read_text(encoding="utf-8").splitlines()


@pytest.fixture(scope="module")
def german():
    return Language(LOCALES / "de.po")


def in_german(german, template):
    return german.translate(Template(template)(**samples(template, 3, Throw.ROCK)))


def test_every_released_reason_is_translated(german):
    shown = [in_german(german, template) for template in RELEASED]
    assert len(shown) == 75
    assert [text for text in shown if isinstance(text, Sentence)] == []  # as it was given


def test_a_reworded_reason_is_shown_in_todays_words(german):
    [old] = [t for t in RELEASED if "loss you had moved to what loses" in t and "out of" in t]
    assert "Nach Niederlagen kam 3 von 3 Mal, was gewonnen hätte." in in_german(german, old)
