import asyncio
import gzip
import json

import pytest

from bot.chat.privacy import export_screen
from bot.chat.ui.screen import COLOURS
from rps import THROWS, Outcome
from rps.services.game import Game
from tests.support import store_long_record, throw_all, traces

TITLES = {"win": "You win", "loss": "You lose", "draw": "Draw"}


async def test_all_nine_pairs_agree_everywhere(chat):
    await chat.restart("fixed:throws=RPS")
    outcomes = ["draw", "loss", "win", "win", "draw", "loss", "loss", "win", "draw"]
    pairs = [(player, bot) for player in THROWS for bot in THROWS]
    for n, ((player, bot), outcome) in enumerate(zip(pairs, outcomes, strict=True), 1):
        reply = await chat.rps(chat.a, player)
        [card], text = reply.components, chat.text(reply)
        assert (chat.title(reply), card["accent_color"]) == (
            TITLES[outcome],
            COLOURS[Outcome(outcome)].value,
        )
        assert text.index(f"**{player}**") <= text.rindex(f"**{bot}**")
        assert "You {}, bot {}, draws {}".format(*map(outcomes[:n].count, TITLES)) in text
        assert "**a** against fixed" in text
        assert not reply.ephemeral
    assert (await chat.export(chat.a))["rounds"] == [
        {"player": player, "bot": bot, "strategy": "fixed:throws=RPS"} for player, bot in pairs
    ]
    stats = await chat.all_stats(chat.a)
    for fact in (
        "9 rounds: 3 wins, 3 losses, 3 draws",
        "Win rate: 33%",
        "Longest: 2 wins, 2 losses",
        "rock 33%, paper 33%, scissors 33%",
        "fixed: 3 wins",
    ):
        assert fact in stats


async def test_stats_with_no_rounds_only_draws_or_just_deleted(chat):
    await chat.restart("fixed")
    assert "No rounds yet" in chat.text(await chat.rps(chat.a, "stats"))
    assert (await chat.export(chat.a))["rounds"] == []
    assert await chat.store.players() == []
    await chat.rps(chat.a, "rock")
    stats = await chat.all_stats(chat.a)
    assert "Win rate: 0%" in stats
    assert "Now: -" in stats
    await chat.forget(chat.a)
    assert "No rounds yet" in chat.text(await chat.rps(chat.a, "stats"))
    assert await chat.store.players() == []


async def test_one_record_across_servers_and_dms(chat):
    await chat.rps(chat.a, "rock")
    elsewhere = chat.env.create_guild("Elsewhere")
    await elsewhere.add_member(chat.a.user).slash(elsewhere.create_text_channel("x"), "rps paper")
    await chat.a.user.slash("rps scissors")
    assert (await chat.record(chat.a)).recent.player == "RPS"


async def test_forget_asks_first_and_leaves_no_trace(chat, place):
    await store_long_record(chat.store, chat.a.id, 1200)
    await chat.rps(chat.a, "rock")
    question = await chat.rps(chat.a, "forget")
    assert question.ephemeral
    assert chat.buttons(question)["Delete my data"]["style"] == 4
    await chat.press(chat.a, question, "Cancel")
    assert (await chat.record(chat.a)).rounds == 1201
    assert traces(place, chat.a.id)
    assert not chat.buttons(await chat.forget(chat.a))
    assert traces(place, chat.a.id) == []
    assert await chat.store.players() == []
    await chat.rps(chat.a, "rock")
    assert (await chat.record(chat.a)).rounds == 1


async def test_a_large_export_is_compressed(chat):
    await store_long_record(chat.store, 1, 1500)
    name, data = (await export_screen(chat.env.bot.game, 1, 20_000)).file
    assert name.endswith(".json.gz")
    assert len(json.loads(gzip.decompress(data))["rounds"]) == 1500


DAMAGE = {
    "empty": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "newer": lambda data: data.replace(b'"format_version": ', b'"format_version": 9'),
    "a list": lambda data: b"[1, 2]",
    "no tables": lambda data: b"{}",
    "no fields": lambda data: b'{"_default": {"1": {"format_version": 1}}}',
    "wrong type": lambda data: data.replace(b'"archived_parts": 0', b'"archived_parts": "0"'),
    "wrong rounds": lambda data: data.replace(b'"player": "R"', b'"player": "RR"'),
    "not text": lambda data: b"\xff\xfe\x00",
}


@pytest.mark.parametrize("damage", DAMAGE)
async def test_a_damaged_file_stops_only_its_player(tinydb_chat, folder, caplog, damage):
    chat = tinydb_chat
    await chat.rps(chat.a, "rock")
    [path] = folder.rglob(f"{chat.a.id}.json")
    path.write_bytes(damaged := DAMAGE[damage](path.read_bytes()))
    for command in ("rock", "stats", "export"):
        reply = await chat.rps(chat.a, command)
        assert reply.ephemeral
        assert ("newer version" if damage == "newer" else "damaged") in chat.text(reply)
    assert path.read_bytes() == damaged
    assert str(path) in caplog.text
    assert chat.seal(await chat.rps(chat.b, "rock"))
    await chat.forget(chat.a)
    assert traces(folder, chat.a.id) == []


async def test_an_unforeseen_error_is_answered_privately(chat, monkeypatch, caplog):
    monkeypatch.setattr(Game, "throw", lambda *args, **options: 1 / 0)
    reply = await chat.rps(chat.a, "rock")
    assert reply.ephemeral
    assert "went wrong" in chat.text(reply)
    assert "ZeroDivisionError" in caplog.text


async def test_help_lists_the_opponents_as_plain_text(chat):
    text = chat.text(await chat.press(chat.a, await chat.rps(chat.a, "help"), "More commands"))
    assert all(word in text for word in ("/rps rock", "**Habit Counter** (medium)", "**fixed**"))
    assert r"\*\*Fails\*\*" in text
    assert "@everyone" not in text
    assert "missing" not in text


async def test_a_long_history_carries_over_to_adaptive(chat):
    await store_long_record(chat.store, chat.a.id, 1200)
    await throw_all(chat.env.bot.game, "RPS" * 15, chat.a.id)
    await chat.rps(chat.a, "opponent", name="adaptive")
    boards = [await chat.rps(chat.a, throw) for throw in THROWS * 2]
    assert [chat.title(board) for board in boards] == ["You lose"] * 6
    assert (await chat.record(chat.a)).by_opponent["adaptive"].losses == 6


async def test_reads_at_the_same_time_finish_on_the_demos_clock(tinydb_chat, monkeypatch):
    throw = Game.throw

    async def after_two_reads(game, *arguments):
        await asyncio.gather(game.record(1), game.record(2))
        return await throw(game, *arguments)

    monkeypatch.setattr(Game, "throw", after_two_reads)
    assert tinydb_chat.seal(await tinydb_chat.rps(tinydb_chat.a, "rock"))
