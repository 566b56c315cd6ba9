"""The names on a leaderboard."""

import pytest

from bot.chat.ui.names import fitted, width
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
