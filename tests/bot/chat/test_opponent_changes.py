"""A change of opponent takes effect at once, whoever makes it."""

import discord
import pytest

from rps import Throw
from rps.services.game import Visit
from tests.support import Fixed, new_game, throw_all


async def change_to_rookie(chat, who):
    if who == "player":
        await chat.rps(chat.a, "opponent", name="Rookie")
    elif who == "server":
        role = chat.server.create_role("Host", permissions=discord.Permissions(manage_guild=True))
        await chat.member("admin", roles=[role]).slash(
            chat.channel, "rps-admin default", name="easy"
        )
    else:
        await chat.restart("easy")


@pytest.mark.parametrize("who", ["player", "server", "host"])
async def test_the_new_opponent_plays_a_match_from_its_first_round(chat, who):
    await chat.rps(chat.a, "rock")
    await change_to_rookie(chat, who)
    board = await chat.rps(chat.a, "play", first_to=3)
    assert chat.text(board).startswith("**a** against Rookie")
    await chat.press(chat.a, board, "Rock")
    export = await chat.export(chat.a)
    assert [played["strategy"] for played in export["rounds"]] == ["sequence:n=5", "easy"]
    assert export["opened_seals"][-1]["shown"]


@pytest.mark.parametrize("who", ["player", "server", "host"])
async def test_a_tap_on_the_old_seal_only_redraws_and_a_typed_throw_is_not_proven(tinydb_chat, who):
    chat = tinydb_chat
    boards = {player: await chat.rps(player, "play") for player in (chat.a, chat.b)}
    old_seal = chat.seal(boards[chat.a])
    await change_to_rookie(chat, who)
    await chat.press(chat.a, boards[chat.a], "Rock")
    assert chat.title(boards[chat.a]) == "That tap did not count"
    assert chat.text(boards[chat.a]).startswith("**a** against Rookie")
    export = await chat.export(chat.a)
    assert (export["rounds"], old_seal in str(export)) == ([], False)

    await chat.rps(chat.b, "opponent", name="Rookie")
    await chat.rps(chat.b, "rock")
    [opened] = (await chat.export(chat.b))["opened_seals"]
    assert (opened["strategy"], opened["shown"]) == ("easy", False)


async def test_a_move_between_servers_keeps_the_seal_until_that_server_changes(store):
    game = new_game(store)
    await game.servers.set_default(7, "easy")
    seal = (await game.open(Visit(1, 7))).next_seal
    assert (await game.open(Visit(1, 8))).next_seal == seal
    await game.servers.set_default(7, "random")
    assert (await game.open(Visit(1, 8))).next_seal == seal
    await game.servers.set_default(8, "markov")
    assert (await game.open(Visit(1, 8))).next_opponent == "markov:n=3"


async def test_a_stand_in_for_a_failing_plug_in_is_no_change(tinydb, monkeypatch):
    game = new_game(tinydb, "fixed")
    with monkeypatch.context() as patch:
        patch.setattr(Fixed, "choose", None)
        board = await game.open(Visit(1))
    assert board.next_opponent == "random"
    board = await game.press(Visit(1), Throw.ROCK, board.next_seal)
    assert (board.stale, board.next_opponent) == (False, "fixed:throws=R")
    game.opponents.disable("fixed", "it hung")
    board = await game.press(Visit(1), Throw.ROCK, board.next_seal)
    assert (board.stale, board.next_opponent) == (False, "adaptive")


async def test_choosing_the_same_opponent_keeps_the_seal(tinydb):
    game = new_game(tinydb)
    seal = (await throw_all(game, "R")).pending
    await game.choose_opponent(Visit(1), "sequence")
    assert not (await game.press(Visit(1), Throw.ROCK, seal.digest)).stale


@pytest.mark.parametrize("digits", [0, 1, 11])
async def test_too_little_of_a_seal_plays_no_round(tinydb, digits):
    game = new_game(tinydb)
    board = await game.open(Visit(1))
    assert (await game.press(Visit(1), Throw.ROCK, board.next_seal[:digits])).stale
    assert (await game.record(1)).rounds == 0
