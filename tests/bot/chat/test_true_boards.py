"""A board says nothing that its player's own rounds contradict."""

import asyncio

import pytest

from tests.support import throw_all

HEBREW = "\u05d3\u05e0\u05d9"


@pytest.fixture
def chat(tinydb_chat):
    return tinydb_chat


@pytest.mark.parametrize("opponent", ["adaptive", "markov"])
async def test_a_reason_after_a_return_cites_no_throws_that_were_not_the_last(chat, opponent):
    await chat.restart(opponent)
    await throw_all(chat.env.bot.game, "R" * 5, chat.a.id)
    assert "leave out" not in chat.text(await chat.rps(chat.a, "rock"))
    await chat.rps(chat.a, "opponent", name="Rookie")
    await throw_all(chat.env.bot.game, "S" * 9, chat.a.id)
    await chat.rps(chat.a, "opponent", name=opponent)
    board = await chat.rps(chat.a, "rock")
    assert "I expected rock, from our earlier rounds." in chat.text(board)
    assert "My reasons leave out rounds" in chat.text(board)
    for _ in range(10):
        await chat.press(chat.a, board, "Rock")
    assert " times" in chat.text(board)
    assert "My reasons leave out rounds" in chat.text(board)


async def test_an_opponent_that_inherits_all_rounds_leaves_none_out(chat):
    await chat.restart("easy")
    await throw_all(chat.env.bot.game, "R" * 8, chat.a.id)
    await chat.rps(chat.a, "opponent", name="markov")
    board = await chat.press(chat.a, await chat.rps(chat.a, "rock"), "Rock")
    assert "7 times out of 7" in chat.text(board)
    assert "leave out" not in chat.text(board)


async def test_an_unknown_opponent_is_answered_with_the_labels_that_players_know(chat):
    for command, option in ("opponent", "name"), ("leaderboard", "opponent"):
        text = chat.text(await chat.rps(chat.a, command, **{option: "banana"}))
        assert all(label in text for label in ("Mind Reader", "Rookie", "The default opponent"))
        assert "adaptive" not in text
        assert "markov" not in text


@pytest.mark.parametrize(
    ("opponent", "promises"),
    [("adaptive", True), ("easy", False), ("random", False), ("fixed", False)],
)
async def test_only_an_opponent_that_gives_reasons_promises_them(chat, opponent, promises):
    await chat.restart(opponent)
    assert ("I will tell you" in chat.text(await chat.rps(chat.a, "play"))) is promises


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (HEBREW, f"\u2068{HEBREW}\u2069"),
        ("\u3164", "Player "),
        ("discord.gg/x", "discord.\u200bgg/x"),
    ],
)
async def test_a_name_is_cleaned_on_every_screen(chat, name, shown):
    who = chat.member("c", nick=name)
    board = await chat.rps(who, "rock")
    for screen in (
        board,
        await chat.rps(who, "stats"),
        await chat.rps(chat.a, "stats", user=who),
        await chat.via_home(who, board, "Your read"),
        await chat.rps(who, "duel", user=chat.a),
    ):
        assert shown in chat.text(screen)


@pytest.mark.parametrize(("label", "wins"), [("Paper", True), ("Scissors", False)])
async def test_a_finished_match_is_announced_once(chat, label, wins):
    await chat.restart("fixed")
    heard = []

    async def on_rps_result(result):
        heard.append(result)

    chat.env.bot.add_listener(on_rps_result)
    board = await chat.rps(chat.a, "play", first_to=2)
    for _ in range(2):
        assert heard == []
        await chat.press(chat.a, board, label)
    await asyncio.sleep(0)
    [result] = heard
    assert (result.kind, result.players, result.points) == ("match", (chat.a.id,), None)
    assert (result.winners, result.guild_id) == ((chat.a.id,) * wins, chat.server.id)
