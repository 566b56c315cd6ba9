"""The names on a leaderboard."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.chat.ui.names import fitted, width
from bot.text.language import phrase, speaking
from rps.rules.scores import DUEL_WINS
from tests.bot.chat.leaderboard.conftest import earn, rows_of, shown


async def test_only_the_last_name_is_kept(tinydb_chat):
    chat = tinydb_chat
    await earn(chat, chat.a.id, "Old name", (DUEL_WINS, 1, 0, 7))
    await chat.rps(chat.a, "rock")
    assert rows_of(await shown(chat)) == ["1. a · 1 beaten, 1 win"]
    export = await chat.export(chat.a)
    assert (export["names"], export["profiles"]) == ({str(chat.server.id): "a"}, [])


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("**a** `b`", r"\*\*a\*\* \`b\`"),
        ("@everyone <@1>", "@\u200beveryone \\<@\u200b1\\>"),
        ("[a](http://b)", "\\[a\\](http:\u200b//b)"),
        ("discord.gg/a :x:", "discord.\u200bgg/a :\u200bx:"),
        ("a\n# b", r"a \# b"),
        ("\u202eabc\u200f\u2066", "abc"),
        ("\u05d0\u05d1", "\u2068\u05d0\u05d1\u2069"),
        ("\u3164 \u2800\u200b\u200d\u0301", ""),
        ("a" + "\u0301" * 30, "a\u0301\u0301"),
        ("\ufdfd", "\ufffd"),
        ("\u3042" * 32, "\u3042" * 11 + "…"),
    ],
)
def test_a_name_is_plain_text_of_a_bounded_width(name, text):
    assert fitted(name, 12) == text


async def test_the_widest_and_the_blank_names_keep_their_rows_to_one_line(tinydb_chat):
    for player, name in enumerate(["W" * 32, "\U0001f600" * 32, "\u3164"]):
        await earn(tinydb_chat, player, name, (DUEL_WINS, 100 - player, 0, 7))
    rows = rows_of(await shown(tinydb_chat))
    assert rows[2].startswith("3. Player 2 ")
    assert max(map(width, rows)) <= 16.5


SLAYERS = ["xX_DarkSlayer_2009_Xx", "xX_DarkSlayer_2010_Xx"]


@pytest.mark.parametrize(
    ("names", "room", "texts"),
    [
        (SLAYERS, 7.3, ["xX_Dar…200…", "xX_Dar…201…"]),
        (SLAYERS, 4, ["x…00…", "x…01…"]),
        (["Maximiliane Meier", "Maximiliane Meyer"], 7, ["Maxi…Meier", "Maxi…Meyer"]),
        (["Maximiliane", "Maximiliane II"], 5, ["Maxi…ne", "Ma…e II"]),
        (["Maximiliane", "Marguerite Duras", "Maximiliane"], 5, ["Maximi…", "Margue…", "Maximi…"]),
    ],
)
def test_a_shortened_name_keeps_what_tells_it_from_the_others(names, room, texts):
    assert [fitted(name, room, names).replace("\\", "") for name in names] == texts


@settings(max_examples=200, derandomize=True, deadline=None)
@given(*[st.text("aiW0\u3042", max_size=15)] * 2, st.floats(4, 12), st.sampled_from([14, 100]))
def test_two_names_that_differ_in_one_place_are_told_apart_in_any_room(start, end, room, letters):
    names = [f"{start}{letter}{end}" for letter in "12"]
    first, second = (fitted(name, room, names, letters) for name in names)
    assert first != second
    assert width(first) <= room
    assert len(first) <= letters


@pytest.mark.parametrize("code", ["en-US", "de", "es-ES", "fr", "pt-BR", "ru"])
@pytest.mark.parametrize("name", ["W" * 32, "\u05d0" * 32])
def test_a_shortened_name_ends_a_sentence_with_three_dots(code, name):
    name = fitted(name, 12)
    with speaking(code):
        lines = [
            phrase("\u23f3 Waiting for {name}.", name=name),
            phrase("Round {number} was won by {name}.", number=1, name=f"**{name}**"),
            phrase("**{name} wins the party.**", name=name),
        ]
    for line in lines:
        assert name in line
        assert "…." not in line.replace("*", "").replace("\u2069", "")


async def test_two_leaders_whose_names_differ_late_are_told_apart(tinydb_chat):
    for player, name in enumerate(SLAYERS):
        await earn(tinydb_chat, player, name, (DUEL_WINS, 100 - player, 0, 7))
    first, second = rows_of(await shown(tinydb_chat))
    assert "200" in first
    assert "201" in second
