"""Duels on a real process: pings, user installs, languages, repeated events and kill -9."""

import asyncio
import re
import sys
from copy import deepcopy
from random import Random

import discord as discord_py
import pytest

from rps import THROWS
from tests.loopback.model import MEMBER
from tests.process.observe import exported

pytestmark = pytest.mark.fault

EXTERNAL_APPS = discord_py.Permissions(use_external_apps=True).value


def pinged(reply):
    """Whom its messages notify. Only one with plain content may."""
    users = []
    for message in reply.messages:
        assert message.allowed_mentions["parse"] == []
        for user in message.allowed_mentions.get("users", ()):
            assert f"<@{user}>" in message.content
            assert [button["custom_id"] for button in message.buttons] == ["rps:pings:off"]
            users.append(int(user))
    return users


def bot_after(setup):
    return [sys.executable, "-c", f"{setup}; import bot.cli; bot.cli.main()", "run"]


@pytest.mark.costly
async def test_a_rival_is_pinged_once_and_repeated_events_count_once(discord, start, store_env):
    bot = await start(env=store_env)
    duel = await discord.slash("rps duel 124", duplicate=True)
    await bot.until(lambda: pinged(duel))
    challenge, ping = duel.messages
    assert "challenges you to a duel" in ping.content
    assert ping.content.endswith(f"/channels/456/{challenge.channel}/{challenge.id}")
    first = await discord.click(duel, "Rock", duplicate=True)
    assert (pinged(duel), "<@" in challenge.text) == ([124], False)
    last = await discord.click(duel, "Paper", user=124, duplicate=True)
    rematch = await discord.click(duel, "Rematch", user=124, duplicate=True)
    await bot.until(lambda: pinged(rematch))
    assert pinged(rematch) == [123]
    assert rematch.messages[1].content.endswith(f"/{rematch.message.id}")

    await bot.restart()
    for reply in (duel, first, last, rematch):
        reply.errors.clear()
        await discord.redeliver(reply)
        await bot.until(lambda reply=reply: reply.errors)
        assert len(reply.messages) == (2 if reply in (duel, rematch) else 1)
    assert [duel["result"] for duel in (await exported(discord))["duels"]] == ["loss", None]
    again = await discord.slash("rps duel 124", linger=0.2)
    assert (pinged(again), "did not ping" in again.text) == ([], True)


async def test_a_deferred_challenge_pings_too(discord, tmp_path):
    at_once = "import bot.chat.sending.delivery as d; d.DEFER_AFTER_S = 0"
    bot = await discord.start_bot(bot_after(at_once), cwd=tmp_path)
    duel = await discord.slash("rps duel 124", name="Sam")
    await bot.until(lambda: pinged(duel))
    assert duel.deferred
    assert duel.messages[1].content.startswith("<@124>, Sam challenges you to a duel! https://")


async def test_a_duel_stands_when_its_ping_fails(discord, start):
    bot = await start()
    discord.inject(403, path="POST .*/webhooks/")
    duel = await discord.slash("rps duel 124")
    await bot.until(lambda: "Could not follow up" in bot.output)
    assert (len(duel.messages), "ping" in duel.text) == (1, False)
    await discord.click(duel, "Rock")
    assert "wins the duel" in (await discord.click(duel, "Paper", user=124)).text
    assert "Traceback" not in bot.output


async def test_repeated_events_and_double_taps_announce_a_duel_once(discord, tmp_path):
    listener = (
        "from bot.chat.client import RpsBot\n"
        "async def listen(self, result): print('heard', result.winners, flush=True)\n"
        "RpsBot.on_rps_result = listen\npass"
    )
    bot = await discord.start_bot(bot_after(listener), cwd=tmp_path)
    duel = await discord.slash("rps duel 124")
    await discord.click(duel, "Rock")
    seen = deepcopy(duel.message)
    for _ in range(2):
        await discord.click(duel, "Paper", user=124, as_seen=seen, duplicate=True, linger=0.1)
    await bot.until(lambda: "heard" in bot.output)
    assert re.findall(r"heard .*\)", bot.output) == ["heard (124,)"]


async def test_a_second_tap_on_decline_or_cancel_leaves_the_message(discord, start):
    bot, taps = await start(), []
    for label, user, said in ("Decline", 124, "declined"), ("Cancel", 123, "cancelled"):
        duel = (await discord.slash("rps duel 124")).message

        def tap(duel=duel, label=label, user=user, seen=deepcopy(duel)):  # noqa: B008
            return discord.click(duel, label, user=user, as_seen=seen, timeout=0.5)

        await asyncio.gather(tap(), tap())
        assert f"{said} the duel" in duel.text
        taps.append((tap, duel, duel.text))
    await bot.restart()
    await discord.slash("rps help")
    for tap, duel, text in taps:
        assert ((await tap()).ack_s is not None, duel.text) == (True, text)


async def test_who_can_be_reached_and_who_joins(discord, start, monkeypatch):
    await start()
    guest = {"guild": 999, "user_install": True}
    board = await discord.slash("rps play", **guest)
    for reply in (
        await discord.slash("rps duel 124", **guest),
        await discord.slash("rps duel", **guest),
        await discord.click(await discord.click(board, "Home"), "Duel"),
    ):
        assert (reply.ephemeral, "Use External Apps" in reply.text) == (True, True)

    def in_chat(kind, *people):
        recipients = [discord._user_json(person) for person in people]
        channel = {"id": "7", "type": kind, "recipients": recipients}
        monkeypatch.setattr(discord, "_channel_json", lambda *_: channel)
        return discord.slash("rps duel 124", guild=None, user_install=True)

    member = discord._member_json
    monkeypatch.setattr(discord, "_member_json", lambda user, held=0: member(user, held))
    reply = await discord.slash("rps duel 124")
    assert (reply.ephemeral, "cannot see this channel" in reply.text) == (True, True)
    resolve = discord._resolve
    monkeypatch.setattr(discord, "_resolve", lambda data, option, _: resolve(data, option, None))
    reply = await discord.slash("rps duel 124")
    assert (reply.ephemeral, "not in this server" in reply.text) == (True, True)

    for kind, people in (1, [125]), (3, [123, 125, 126]):
        reply = await in_chat(kind, *people)
        assert (reply.ephemeral, "not in this chat" in reply.text) == (True, True)
    assert (await exported(discord))["duels"] == []
    for kind, people in (1, [124]), (1, []), (3, [124, 125]):
        assert not (await in_chat(kind, *people)).ephemeral
    monkeypatch.undo()

    duel = await discord.slash("rps duel", permissions=MEMBER | EXTERNAL_APPS, **guest)
    assert (duel.ephemeral, pinged(duel)) == (False, [])
    presses = await asyncio.gather(*(discord.click(duel, "Rock", user=n) for n in (124, 125)))
    [late] = [press for press in presses if press.ephemeral]
    assert "two other people" in late.text


async def test_the_message_keeps_one_language_and_refusals_follow_the_presser(discord, tmp_path):
    (tmp_path / "de.po").write_text(
        'msgctxt "call off a duel"\nmsgid "Cancel"\nmsgstr "Abbrechen"\n\n'
        'msgid "This duel is between two other people."\nmsgstr "Nicht dein Duell."\n'
    )
    here = "import bot.text.language, pathlib; bot.text.language.LOCALES = pathlib.Path.cwd()"
    await discord.start_bot(bot_after(here), cwd=tmp_path)
    for server, challenger, place, label in (
        ("de", "en-US", {}, "Abbrechen"),
        ("en-US", "de", {}, "Abbrechen"),
        ("en-US", "en-US", {}, "Cancel"),
        ("en-US", "de", {"guild": None, "user_install": True}, "Abbrechen"),
    ):
        discord.guild_locale, discord.locale = server, challenger
        duel = await discord.slash("rps duel 124", **place)
        for discord.locale in ("de", "en-US"):
            await discord.click(duel, "Rock")
            assert label in duel.text
            refusal = await discord.click(duel, "Rock", user=125)
            assert ("Nicht dein" in refusal.text) == (discord.locale == "de")


@pytest.mark.costly
async def test_kill_9_loses_no_pick_that_was_shown(discord, start, store_env, length):
    bot, rng = await start(env=store_env), Random(0)
    pairs = [(player, player + 10) for player in range(1, 5)]
    messages, confirmed = {}, {}

    async def keep_picking(pair):
        message = messages[pair]
        while True:
            for side, player in enumerate(pair):
                throw, number = (
                    rng.choice(THROWS),
                    int(message.buttons[0]["custom_id"].split(":")[3]),
                )
                reply = await discord.click(message, throw.title(), user=player)
                if reply.ok and reply.message is message:
                    confirmed[pair, number, side] = throw

    for _ in range(length(2, 30)):
        confirmed.clear()
        for pair in pairs:
            messages[pair] = (await discord.slash(f"rps duel {pair[1]} 100", user=pair[0])).message
        load, goal = [asyncio.create_task(keep_picking(p)) for p in pairs], rng.randrange(20, 60)
        await bot.until(lambda goal=goal: len(confirmed) > goal)
        await bot.kill()
        for task in load:
            task.cancel()
        await bot.start()
        for pair in pairs:
            for side, player in enumerate(pair):
                [duel] = (await exported(discord, user=player))["duels"]
                stored = [*(throws["player"] for throws in duel["throws"]), duel["own_pick"]]
                for (whose, number, by), throw in confirmed.items():
                    assert (whose, by) != (pair, side) or stored[number - 1] == throw
            # The message may be a round behind, and then the first press only redraws it.
            for player in (*pair, *pair):
                await discord.click(messages[pair], "Rock", user=player)
            assert int(re.search(r"\*\*Round (\d+)", messages[pair].text)[1]) > len(stored)
            await discord.click(
                await discord.slash("rps forget", user=pair[0]), "Delete my data", user=pair[0]
            )
    assert "Traceback" not in bot.output
