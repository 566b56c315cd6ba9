"""What a translator's file may hold, and what becomes of a mistake in it."""

import re
import subprocess
import sys
import threading

import pytest
from discord import Client, Intents, Locale, app_commands

from bot.chat.board import steady
from bot.chat.cog import RpsCog
from bot.chat.sending.answers import Answers
from bot.chat.translator import CommandTranslator, described
from bot.chat.ui.names import width
from bot.text import extract, language
from bot.text import translations as catalog
from bot.text.language import counted, phrase, phrase_as, speaking
from bot.text.locale_codes import discord_locale
from rps import Throw
from tests.support import ROOT, new_game, rps_bot

FORMS = """
msgid "rock"
msgstr "pierre | your: ta pierre"

msgid "paper"
msgstr "feuille | your: ta feuille"

msgid "scissors"
msgstr "ciseaux | your: tes ciseaux | the: les ciseaux"

msgid "Yes"
msgstr "Oui"
"""


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    return lambda text, name="fr": (tmp_path / f"{name}.po").write_text(text, encoding="utf-8")


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_file_saved_with_a_byte_order_mark_reads(tmp_path, line_end):
    shipped, path = language.LOCALES / "de.po", tmp_path / "de.po"
    path.write_text(shipped.read_text("utf-8"), "utf-8-sig", newline=line_end)
    marked = catalog.Language(path)
    assert not marked.problems
    assert marked.descriptions == catalog.Language(shipped).descriptions != {}


def test_a_sentence_picks_a_form_of_a_throw_and_a_role_picks_a_meaning(write):
    write(
        f'{FORMS}\nmsgid "After your {{throw}}"\nmsgstr "Après {{throw:your}}"\n\n'
        'msgctxt "vote"\nmsgid "Yes"\nmsgstr "Pour"\n'
    )
    with speaking("fr"):
        assert phrase("After your {throw}", throw=Throw.SCISSORS) == "Après tes ciseaux"
        assert [phrase_as("vote", "Yes"), phrase("Yes")] == ["Pour", "Oui"]
        assert phrase_as("another", "Yes") == "Yes"


@pytest.mark.parametrize(
    "mistake",
    [
        "",
        " ",
        "**{throw}**",
        "**{throw}** {wins} {extra}",
        "**{throw}** {wins",
        "**{throw}** {wins} {}",
        "**{throw:the}** {wins}",
        "**{throw}** {wins:>9}",
        "**{throw!r}** {wins}",
        "**{throw.name}** {wins}",
        "**{throw} {wins}",
        "**{throw}**\\n{wins}",
        "**{throw}** {wins}" + " trop" * 20,
    ],
)
def test_an_unsound_entry_alone_stays_english(write, mistake):
    write(f'{FORMS}\nmsgid "**{{throw}}** won {{wins}}"\nmsgstr "{mistake}"\n')
    with speaking("fr"):
        assert phrase("**{throw}** won {wins}", throw=Throw.ROCK, wins=2) == "**rock** won 2"
        assert phrase("Yes") == "Oui"


@pytest.mark.parametrize(
    "text",
    [
        '#, fuzzy\nmsgid "A"\nmsgid_plural "As"\nmsgstr[0] "un"\nmsgstr[1] "des"\n',
        'msgid "A"\nmsgid_plural "As"\nmsgstr[0] "un"\nmsgstr[1] ""\n',
        'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=n%0;\\n"\n\n'
        'msgid "A"\nmsgid_plural "As"\nmsgstr[0] "un"\nmsgstr[1] "des"\n',
        "<<<<<<< no catalog",
    ],
)
def test_a_doubtful_plural_or_a_broken_file_gives_english(write, text):
    write(text)
    with speaking("fr"):
        assert [counted("A", "As", n) for n in (1, 2)] == ["A", "As"]


async def test_a_file_in_another_encoding_is_named_once_and_fails_nothing(write, tmp_path, caplog):
    (tmp_path / "fr.po").write_bytes(FORMS.encode("utf-16"))
    for _ in range(2):
        with speaking("fr"):
            assert phrase("Yes") == "Yes"
    assert caplog.text.count("fr.po is broken") == 1
    assert await CommandTranslator().translate(described("Yes"), Locale.french, None) is None


def test_one_file_serves_every_region_that_has_none_of_its_own(write):
    write('msgid "Yes"\nmsgstr "Vale"\n', "es")
    write('msgid "Yes"\nmsgstr "Sim"\n', "pt_BR")
    for code, word in ("es-ES", "Vale"), ("es-419", "Vale"), ("pt-BR", "Sim"), ("ja", "Yes"):
        with speaking(code):
            assert phrase("Yes") == word


@pytest.mark.parametrize("first", ["cog", "picker"])
async def test_a_language_is_read_once_and_off_the_event_loop(write, monkeypatch, first, tinydb):
    write(FORMS)
    readers, read = [], catalog.read_catalog
    monkeypatch.setattr(
        catalog, "read_catalog", lambda p: readers.append(threading.current_thread()) or read(p)
    )
    if first == "picker":
        await CommandTranslator().load()
    else:
        cog = RpsCog(new_game(tinydb), Answers(), Client(intents=Intents.none()))
        await cog.cog_load()
        await cog.cog_unload()
    with speaking("fr"):
        assert phrase("Yes") == "Oui"
    [reader] = readers
    assert reader is not threading.current_thread()


def test_a_sentence_in_english_needs_no_babel():
    code = """
import sys
import bot.chat.client
from bot.text.language import phrase, speaking
with speaking("en-GB"):
    phrase("Help")
assert "babel" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=ROOT)


async def test_the_picker_gets_only_sound_descriptions_of_our_own(write):
    entries = {"a": '""\n"Deux "\n"\\"lignes\\""', "b": f'"{"x" * 101}"', "c": '""', "d": '"{x}"'}
    entries |= {"f": '"a\\tb"', "g": '"{{"'}
    blocks = [f'msgctxt "command"\nmsgid "{key}"\nmsgstr {text}' for key, text in entries.items()]
    write("\n\n".join([*blocks, '#, fuzzy\nmsgctxt "command"\nmsgid "e"\nmsgstr "Non"']))
    strings = [*map(described, "abcdefg"), app_commands.locale_str("a")]
    found = [await CommandTranslator().translate(text, Locale.french, None) for text in strings]
    assert found == ['Deux "lignes"', *[None] * 7]


def test_the_command_starts_a_language_and_keeps_its_work(write, tmp_path, monkeypatch, capsys):
    sentences = extract.template()
    monkeypatch.setattr(extract, "template", lambda: sentences)
    monkeypatch.chdir(tmp_path)
    extract.main(["IT"])
    path = tmp_path / "it.po"
    done = path.read_text("utf-8").replace('"Help"\nmsgstr ""', '"Help"\nmsgstr "Aiuto"')
    write(done, "it")
    extract.main([])
    assert path.read_text("utf-8") == done
    assert f"{len(sentences) - 1} empty or fuzzy" in capsys.readouterr().out
    assert "How I read you" in (tmp_path / "sentences.pot").read_text("utf-8")
    with speaking("it"):
        assert phrase("Help") == "Aiuto"


def test_a_file_holds_no_date_and_stays_the_same_when_code_moves(tmp_path, monkeypatch):
    monkeypatch.setattr(extract, "ROOT", tmp_path)
    (tmp_path / "bot").mkdir()
    (tmp_path / "bot/a.py").write_text('say("One")')
    (tmp_path / "bot/b.py").write_text('say("Two")')
    extract.update(path := tmp_path / "it.po", extract.template())
    before = path.read_text("utf-8")
    (tmp_path / "bot/a.py").rename(tmp_path / "bot/c.py")
    extract.update(path, extract.template())
    assert path.read_text("utf-8") == before
    assert 'msgid "One"' in before
    assert not re.search(r"\d{4}-\d\d-\d\d", before)


def test_a_short_reason_is_padded_to_end_on_the_line_of_the_longest_in_its_language():
    with speaking("ru"):
        widest = max(map(width, language.sample_reasons()))
        padded = steady("Да.").replace("\xa0", " ")
    assert width(padded) // 17 == widest // 17


def test_a_code_is_read_forgivingly_and_the_demo_explains_an_unknown_one():
    typed = "DE", "pt_br", "pt", "ES_419", "de-AT"
    assert [discord_locale(code).value for code in typed] == [
        "de",
        "pt-BR",
        "pt-BR",
        "es-419",
        "de",
    ]
    result = rps_bot("demo", "--no-browser", "--language", "klingon")
    assert result.returncode
    assert "no translation for --language 'klingon'; choose from de, en-GB" in result.stderr
