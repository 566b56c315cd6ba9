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
