"""What the in-process simulator cannot do: presses at once, and user installs."""

import asyncio
import copy
import sys

import pytest

from tests.process.observe import exported


@pytest.mark.parametrize("second", ["Rock", "Paper"])
async def test_two_presses_for_one_round_count_once(discord, start, second):
    await start()
    board = await discord.slash("rps play")
    for _ in range(5):
        presses = await asyncio.gather(discord.click(board, "Rock"), discord.click(board, second))
        assert all(press.ok and press.message is board.message for press in presses)
    export = await exported(discord)
    assert len(export["rounds"]) == len({seal["nonce"] for seal in export["opened_seals"]}) == 5
    assert export["next_seal"]["seal"] in board.text


async def test_both_sides_of_a_duel_pick_at_once(discord, start):
    await start()
    board = await discord.slash("rps duel 124 5")
    for _ in range(5):
        await asyncio.gather(discord.click(board, "Rock"), discord.click(board, "Paper", user=124))
    assert "**user124 wins the duel.**" in board.text


@pytest.mark.parametrize(
    "place",
    [{"guild": None}, {"guild": None, "user_install": True}, {"guild": 999, "user_install": True}],
)
@pytest.mark.costly
async def test_it_plays_in_dms_and_as_a_user_install(discord, start, place):
    bot = await start()
    board = await discord.slash("rps play", options={"private": True}, **place)
    await bot.restart()
    await discord.click(board, "Rock")
    assert board.ephemeral
    assert "Seal for round 2" in board.text
    for _ in range(10):
        await discord.click(board, "Rock")
    assert "stats.png" in (await discord.slash("rps stats", **place)).files
    assert not discord.errors


@pytest.mark.parametrize("first_to", [None, 1, 5])
async def test_a_second_tap_on_a_button_that_is_gone_shows_the_same_round(discord, start, first_to):
    await start()
    board = (await discord.slash(f"rps play {first_to or ''}")).message
    for played in range(1, 4):
        on_the_phone = copy.deepcopy(board)
        await discord.click(board, "Rock")
        after_one = board.text
        late = await discord.click(board, "Paper", as_seen=on_the_phone)
        assert (late.ok, late.message, board.text) == (True, board, after_one)
        assert len((await exported(discord))["rounds"]) == played
        if "Rematch" in board.text:
            break


async def test_a_deferred_file_arrives_even_if_components_v2_refuse_it(discord, tmp_path):
    at_once = "import bot.chat.sending.delivery as d, bot.cli; d.DEFER_AFTER_S = 0; bot.cli.main()"
    await discord.start_bot([sys.executable, "-c", at_once, "run"], cwd=tmp_path)
    for _ in range(12):
        await discord.slash("rps rock")
    for refused in (False, True):
        discord.takes_deferred_v2_files = not refused
        page = await discord.click(await discord.slash("rps help"), "What I store")
        replies = [await discord.slash(f"rps {command}") for command in ("stats", "export")]
        for reply in (*replies, await discord.click(page, "My data")):
            assert reply.deferred
            assert (len(reply.files), bool(reply.content)) == (1, refused)
            assert "12 rounds" in reply.text
