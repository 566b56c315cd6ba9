import discord
import pytest

from bot.text import language

CATALOG = """
msgid "This opponent gives no reasons."
msgstr "No reasons gives this one."

msgid "You already picked {throw}, and that stands. Wait for your rival."
msgstr "{throw} it is."

msgid "rock"
msgstr "stone"
"""


async def test_a_stored_reason_and_a_refusal_reach_the_reader_in_their_language(
    chat, tmp_path, monkeypatch
):
    await chat.restart("fixed")
    await chat.rps(chat.a, "play")
    await chat.restart("fixed")
    (tmp_path / "en.po").write_text(CATALOG)
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    assert "No reasons gives this one." in chat.text(await chat.rps(chat.a, "rock"))
    [opened] = (await chat.export(chat.a))["opened_seals"]
    assert opened["reason"] == "This opponent gives no reasons."
    duel = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, duel, "Rock")
    assert chat.text(await chat.press(chat.a, duel, "Paper")) == "stone it is."


@pytest.fixture
def speak(monkeypatch):
    """Sets the language of whoever acts next, or with `guild_locale`, the server's."""

    def set_to(code, attribute="locale"):
        fixed = property(lambda self: discord.Locale(code), lambda self, locale: None)
        monkeypatch.setattr(discord.Interaction, attribute, fixed)

    return set_to


async def test_a_duel_and_its_pings_keep_the_language_of_whoever_began_it(tinydb_chat, speak):
    chat = tinydb_chat
    speak("pt-BR")
    result = await chat.a.slash(chat.channel, "rps duel", user=chat.b)
    assert "desafia você" in result.followups[0].content
    duel = result.response
    await chat.press(chat.a, duel, "Pedra")
    speak("de")
    await chat.press(chat.b, duel, "Papel")
    assert "b venceu o duelo" in chat.text(duel)
    rematch = await chat.b.click(duel, label="Revanche")
    assert "Stein" in chat.buttons(rematch.response)
    assert "fordert dich" in rematch.followups[0].content


async def test_a_public_board_keeps_the_language_of_whoever_asked_for_it(tinydb_chat, speak):
    chat = tinydb_chat
    await chat.rps(chat.b, "rock")
    speak("pt-BR")
    board = await chat.rps(chat.a, "leaderboard")
    title = chat.title(board)
    assert title.startswith("Melhores contra")
    speak("en-US")
    assert chat.title(await chat.press(chat.b, board, "Semana")) == "This week's best"
    await chat.forget(chat.b)
    await chat.press(chat.b, board, "Início")
    assert (chat.title(board), " · " in chat.text(board)) == (title, False)


@pytest.mark.parametrize(("community", "label"), [(False, "Pedra"), (True, "Rock")])
async def test_american_english_is_a_servers_choice_only_on_a_community_server(
    tinydb_chat, speak, community, label
):
    chat = tinydb_chat
    chat.env.bot.get_guild(chat.server.id).features = ["COMMUNITY"] * community
    speak("pt-BR")
    assert label in chat.buttons(await chat.rps(chat.a, "duel"))
    assert ("Week" in chat.buttons(await chat.rps(chat.a, "leaderboard"))) == community
