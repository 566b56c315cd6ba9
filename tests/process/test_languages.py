"""Each shipped language on the real bot, and which of them a message is in."""

import re
from copy import deepcopy

from bot.text import language
from bot.text.locale_codes import discord_locale
from bot.text.translations import read_catalog, texts
from tests.loopback.model import walk

FILES = sorted(language.LOCALES.glob("*.po"))
PLACEHOLDER = re.compile(r"\{\w+\}")
# What is typed, or a name, in every language.
VERBATIM = re.compile(
    r"`[^`]*`|<t:\d+:\w>|[0-9a-f]{64}|\w+:\w+=\S+|adaptive|Discord|Windows PowerShell|Linux|"
    r"SHA-256|UTC|ID|Sam|user\d+"
)


def english_lines(path):
    """Matches any sentence that this language words differently."""
    own = [(texts(entry.id), texts(entry.string)) for entry in read_catalog(path) if entry.id]
    patterns = [
        re.escape(PLACEHOLDER.sub("\0", english)).replace("\0", r"\S+")
        for forms, translated in own
        for english in forms
        if english not in translated
        and len(re.findall("[A-Za-z]+", PLACEHOLDER.sub("", english))) > 1
    ]
    return re.compile(rf"(?<!\w)(?:{'|'.join(patterns)})(?!\w)")


def all_text(reply):
    options = [o for part in walk(reply.components) for o in part.get("options", ())]
    return "\n".join([reply.text, *(f"{o['label']}\n{o.get('description', '')}" for o in options)])


def button(reply, part):
    return next((b["custom_id"] for b in reply.buttons if part in b.get("custom_id", "")), None)


async def tour(discord, bot, user):
    """The text of every page, and of a match, a daily, a rung and a duel to their ends."""
    seen = []

    async def note(action):
        reply = await action
        seen.append(all_text(reply))
        return reply

    def slash(line, **options):
        return note(discord.slash(line, user=user, name="Sam", **options))

    def press(reply, target, who=user, **options):
        return note(discord.click(reply, target, user=who, name="Sam", **options))

    for line in "rps play 7", "rps daily", "rps ladder":
        board = await slash(line)
        if hint := button(board, "hint"):
            await press(board, hint)
        while throw := button(board, ":rock"):
            await press(board, throw)
        if share := button(board, "share"):
            await press(board, share)
    duel = await slash(f"rps duel {user + 1}")
    await press(duel, button(duel, ":rock"), user + 2)
    await press(duel, button(duel, ":rock"))
    await press(duel, button(duel, ":paper"), user + 1)
    assert button(duel, "rematch")
    board = await slash("rps paper")
    for _ in range(12):
        await press(board, button(board, ":rock"))
    visited = set()

    async def visit_each_page(message):
        drawn = deepcopy(message)  # a press may turn it into the next page
        for target in [part.get("custom_id", "") for part in drawn.buttons]:
            if target.startswith("rps:go:") and (page := target.rpartition(":")[2]) not in visited:
                visited.add(page)
                await visit_each_page((await press(message, target, as_seen=drawn)).message)

    await visit_each_page(board.message)
    assert {"details", "more-proof", "commands", "data", "leaderboard", "share-read"} <= visited
    await discord.join_guild(user)  # a channel has one party at a time
    party = await slash("rps party", guild=user)
    for guest, target in (user, ":rock"), (user + 1, ":rock"), (user, ":start"):
        # A party's press is only acknowledged, and its message is edited later.
        await discord.click(party, button(party, target), user=guest, name="Sam", timeout=0.05)
    await bot.until(lambda: not button(party, ":start"))
    seen.append(all_text(party))
    for line in "rps export", "rps forget", "rps play":
        await slash(line)
    typing = await discord.slash("rps opponent", options={"name": ""}, focused="name")
    return "\n".join(seen + [choice["name"] for choice in typing.choices])


async def test_no_language_shows_an_english_line(discord, start):
    bot = await start()
    for number, path in enumerate(FILES, 1):
        discord.locale = discord.guild_locale = discord_locale(path.stem).value
        text = await tour(discord, bot, 10 * number)
        assert english_lines(path).findall(text) == [], path.name
        if path.stem == "ru":  # its alphabet also gives away what never reached a catalog
            assert re.findall("[A-Za-z]{2,}", VERBATIM.sub("", text)) == []
    assert "WARNING" not in bot.output
    assert "ERROR" not in bot.output
    discord.locale = discord.guild_locale = "ja"
    assert english_lines(FILES[0]).search(all_text(await discord.slash("rps help")))


async def test_what_is_for_everyone_is_in_the_servers_language(discord, start):
    await start()
    discord.locale, discord.guild_locale = "ru", "de"
    board, daily = await discord.slash("rps rock"), await discord.slash("rps daily")
    assert "Камень" in board.text
    while throw := button(daily, ":rock"):
        await discord.click(daily, throw)
    assert "Tagesrätsel" in (await discord.click(daily, "Поделиться")).text
    read = await discord.click(board, "Главная")
    await discord.click(read, "Твой разбор")
    assert "Analyse" in (await discord.click(read, "Показать всем")).text
    private = await discord.slash("rps play", options={"private": True})
    await discord.click(await discord.slash("rps forget"), "Удалить мои данные")
    assert "Dieses Spiel wurde gelöscht." in (await discord.click(board, "Камень", user=5)).text
    assert "Эта игра удалена." in (await discord.click(private, "Камень")).text
