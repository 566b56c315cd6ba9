"""Sentences are whole, read as English anywhere, and can be translated where they are shown."""

import ast
import copy
import json
import pickle
from functools import cache

import pytest

from bot.text import extract, language
from bot.text.placeholders import fields
from rps import Decision, Throw
from rps.errors import Refused
from rps.rules.seals import Seal
from rps.rules.sentences import Plural, say

ROUNDS = Plural("{count} round with {throw}", "{count} rounds with {throw}")
RUSSIAN = """
msgid ""
msgstr "Content-Type: text/plain; charset=utf-8\\n"

msgid "rock"
msgstr "kamen"

msgid "{count} round with {throw}"
msgid_plural "{count} rounds with {throw}"
msgstr[0] "{throw}: {count} raund"
msgstr[1] "{throw}: {count} raunda"
msgstr[2] "{throw}: {count} raundov"

msgid "Broken {throw}."
msgstr "Slomano {thro}."
"""


@cache
def calls():
    return [(f"{call.file}:{call.node.lineno}", call.name, call.node) for call in extract.calls()]


def test_every_template_is_a_literal_that_names_its_values():
    found = [call for call in calls() if call[1] in extract.MAKERS]
    assert len(found) > 20
    for where, maker, call in found:
        texts = call.args[extract.MAKERS[maker]]
        assert all(isinstance(text, ast.Constant) for text in texts), where
        named = [field for text in texts for field in fields(text.value)]
        assert not any(form for _, form in named), where
        given = {keyword.arg for keyword in call.keywords}
        if maker.islower() and None not in given:
            given |= {"count"} if maker == "counted" else set()
            assert {name for name, _ in named} == given, where


def test_no_refusal_is_a_bare_string():
    found = [(where, call) for where, name, call in calls() if name in ("Refused", "NotYours")]
    assert len(found) > 10
    bare = (ast.Constant, ast.JoinedStr, ast.BinOp)
    assert [where for where, call in found if isinstance(call.args[0], bare)] == []


def test_a_sentence_is_a_plain_string_to_its_users():
    sentence = ROUNDS(1200, throw=Throw.ROCK)
    assert sentence == json.loads(json.dumps(sentence)) == "1,200 rounds with rock"
    assert str(Refused(sentence)) == sentence
    for twin in (copy.deepcopy(sentence), pickle.loads(pickle.dumps(sentence))):
        assert (twin, twin.wording) == (sentence, sentence.wording)


@pytest.fixture
def russian(tmp_path, monkeypatch):
    (tmp_path / "ru.po").write_text(RUSSIAN)
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    with language.speaking("ru"):
        yield


@pytest.mark.parametrize(
    ("count", "words"),
    [
        (1, "1 raund"),
        (2, "2 raunda"),
        (5, "5 raundov"),
        (21, "21 raund"),
        (1011, "1\xa0011 raundov"),
    ],
)
def test_a_language_brings_its_own_plurals_numbers_and_word_order(russian, count, words):
    assert language.translate(ROUNDS(count, throw=Throw.ROCK)) == f"kamen: {words}"


def test_what_has_no_sound_translation_stays_as_it_is(russian):
    for sentence in (say("Broken {throw}.", throw=Throw.ROCK), Plural("An egg", "Eggs")(1), "rock"):
        assert language.translate(sentence) == sentence
    with language.speaking("ja"):
        assert language.translate(ROUNDS(2, throw=Throw.ROCK)) == "2 rounds with rock"


def test_a_plug_ins_reason_is_never_taken_for_a_template(russian):
    seal = Seal.of(Decision(Throw.ROCK, reason="Broken {throw}."), "plug-in", 0, shown=True)
    assert language.translate(seal.sentence) == "Broken {throw}."
