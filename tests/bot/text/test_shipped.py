"""Every sentence of every language that is shipped, with awkward values."""

import re
from functools import cache
from itertools import product

import pytest

from bot.chat.translator import CommandTranslator, described
from bot.chat.ui.names import width
from bot.text import extract, language
from bot.text.locale_codes import discord_locale
from bot.text.placeholders import KINDS, ValueKind, fields, samples
from bot.text.translations import COMMAND, Language, read_catalog, texts
from rps import THROWS, Throw
from rps.rules.sentences import Plural, Template

NUMBERS = 0, 1, 2, 5, 21, 1_000_000
LONGEST_NAME = "W" * 32
LIST_OR_HEADING = re.compile(r"\d+\. |[-*>#]+ ")

template = cache(extract.template)
catalog_of = cache(read_catalog)
language_of = cache(Language)


@pytest.fixture(params=sorted(language.LOCALES.glob("*.po")), ids=lambda path: path.stem)
def path(request):
    return request.param


def entries(catalog):
    return {(entry.context, texts(entry.id)[0]): entry for entry in catalog if entry.id}


def sentences():
    return [e for e in entries(template()).values() if e.context != COMMAND and e.id not in THROWS]


def said(entry, number, throw, name="Sam"):
    values = samples(texts(entry.id)[-1], number, throw, name)
    if entry.pluralizable:
        return Plural(*entry.id)(**values | {"count": number})
    return Template(entry.id, entry.context or "")(**values)


def test_the_extractor_sees_into_f_strings_and_the_command_picker():
    found = entries(template())
    assert {(None, "How I read you"), (COMMAND, "Throw rock"), ("button", "Rock")} <= found.keys()
    assert "{throw}: a throw." in found[None, "I always throw {throw}."].auto_comments


def test_every_entry_is_translated_and_sound(path):
    catalog = catalog_of(path)
    found = entries(catalog)
    assert found.keys() == entries(template()).keys(), "run `make sentences`"
    assert [key for key, e in found.items() if e.fuzzy or not all(texts(e.string))] == []
    assert {len(e.string) for e in found.values() if e.pluralizable} == {catalog.num_plurals}
    assert language_of(path).problems == {}


def test_every_sentence_renders_with_awkward_values(path):
    """A translation that does not fit its place comes back as the very sentence given."""
    speaker = language_of(path)
    cases = [*zip(NUMBERS, THROWS * 2, ["W", LONGEST_NAME] * 3, strict=True)]
    for entry, (number, throw, name) in product(sentences(), cases):
        sentence = said(entry, number, throw, name)
        text = speaker.translate(sentence)
        assert text is not sentence, f"too long, or missing: {sentence}"
        assert text == text.strip()
        assert LIST_OR_HEADING.match(sentence) or not LIST_OR_HEADING.match(text), text
        if "count" in sentence.wording.values and number in (0, 2, 5, 21):
            assert str(number) in text


def test_a_reason_keeps_to_120_characters(path):
    reasons = [e for e in sentences() if any(f.startswith("strategies/") for f, _ in e.locations)]
    assert len(reasons) > 60
    shown = [language_of(path).translate(said(e, 100, t)) for e, t in product(reasons, THROWS)]
    assert [text for text in shown if len(text) > extract.LONGEST_REASON] == []


def test_no_throw_is_left_in_english(path):
    for entry in sentences():
        if any(KINDS[name] is ValueKind.THROW for name, _ in fields(texts(entry.id)[0])):
            assert "scissors" not in language_of(path).translate(said(entry, 2, Throw.SCISSORS))


def test_the_three_throw_buttons_are_short_enough_for_one_row(path):
    found = entries(catalog_of(path))
    # Russian's come to 13.1, and leave about one letter's room at 390 px.
    assert sum(width(found["button", throw.title()].string) for throw in THROWS) <= 13.5


async def test_the_command_picker_gets_every_description(path):
    locale = discord_locale(path.stem)
    for (role, english), entry in entries(catalog_of(path)).items():
        if role == COMMAND:
            text = await CommandTranslator().translate(described(english), locale, None)
            assert text == entry.string
