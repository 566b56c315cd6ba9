"""Screens, buttons and phrases, as a program written for 0.1.0 uses them."""

import ast
import re

import discord
import simcord
from bot.chat.answers import Answers, Mode
from bot.chat.screen import Button, Screen
from discord.ext import commands
from rps.game import Visit
from rps.ranking import leaderboard, rating

from bot import words
from bot.chat import wire
from bot.chat.board import ThrowButton, board_screen
from bot.chat.buttons import GameButton
from bot.chat.client import RpsBot
from bot.chat.cog import RpsCog
from bot.chat.leaderboard import leaderboard_screen
from tests.support import ROOT, new_game, throw_all


async def test_a_bot_that_was_wired_by_hand_plays_each_press_once(tinydb):
    class Own(commands.Bot):
        async def setup_hook(self):
            await self.add_cog(RpsCog(game, Answers()))
            self.add_dynamic_items(ThrowButton)
            await self.tree.sync()

    game = new_game(tinydb)
    async with simcord.run(Own("!", intents=discord.Intents.default())) as env:
        server = env.create_guild()
        player = server.add_member(env.create_user("a"))
        board = (await player.slash(server.create_text_channel("x"), "rps play")).response
        await player.click(board, label="Rock")
    assert (await game.record(player.id)).rounds == 1


async def test_a_button_can_be_pressed_with_no_discord(tinydb):
    game = new_game(tinydb, "fixed")
    [_, (custom_id, _, _), _] = board_screen(game, await game.open(Visit(1))).buttons
    screen = await ThrowButton(discord.ui.Button(custom_id=custom_id)).pressed(game, Visit(1))
    assert "You win" in screen.content


async def test_a_leaderboard_by_rating(tinydb):
    game = new_game(tinydb, "fixed")
    for player, throws in enumerate(["P", "P" * 20 + "S" * 10, "P" * 120 + "S" * 80]):
        await throw_all(game, throws, player, 7)
    board = await game.servers.leaderboard(7, None, 0)
    assert board == leaderboard(board.spec, await tinydb.standings(7, board.spec), 0)
    assert board.top[0].rating == rating(120, 80, 0)
    assert leaderboard_screen(board).content.splitlines()[1:] == [
        "**1.** <@2> **+0.06** (120-80-0)",
        "**2.** <@1> **-0.03** (20-10-0)",
        "",
        "**Newcomers** (under 30 rounds)",
        "<@0> **-0.66** (1-0-0)",
        "",
        "**Your place:** not ranked yet, 29 rounds to go.",
    ]


async def test_an_embed_is_sent_as_text():
    embed = discord.Embed(title="Title", description="Text").add_field(name="Name", value="Value")
    [text] = wire.as_new(Screen(None, embed))["view"].children
    assert text.content == "### Title\nText\n**Name**\nValue"


async def test_phrases_that_no_screen_uses_any_more(tinydb):
    game = new_game(tinydb, "fixed")
    record = await throw_all(game, "R" * 40)
    assert "gave away 98%" in words.predictability(record)
    assert words.tells(record) == ["You favour rock: 40 times out of 40."]
    assert words.sequences(record) == "RRRRR (38)"
    assert words.opponent(await game.open(Visit(1))) == "fixed:throws=R"
    assert record.but(opponent="markov").noting("7").events == {"7": 40}


def test_only_the_aliases_name_the_legacy_package_in_a_string():
    """import-linter sees only import statements."""
    packages = ("arena", "bot", "rps", "rps_bot", "storage", "strategies")
    naming = {
        path.relative_to(ROOT).as_posix()
        for package in packages
        for path in (ROOT / package).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
        if isinstance(node, ast.Constant) and re.search(r"\.legacy\b", str(node.value))
    }
    assert naming == {"rps/aliases.py"}


async def test_a_programs_own_button_and_work_are_answered(tinydb):
    class Wave(GameButton, template="own:wave"):
        async def pressed(self, game, visit):
            return Screen(f"Hello, {visit.player}")

    class Own(RpsBot):
        async def setup_hook(self):
            self.add_dynamic_items(Wave)

            @self.tree.command()
            async def own(interaction: discord.Interaction):
                async def work():
                    return Screen("Press", buttons=[Button("own:wave", "Wave")])

                await self.answers.give(interaction, Mode.PUBLIC, work)

            await self.tree.sync()

    async with simcord.run(Own(new_game(tinydb))) as env:
        server = env.create_guild()
        player = server.add_member(env.create_user("a"))
        message = (await player.slash(server.create_text_channel("x"), "own")).response
        edited = (await player.click(message, label="Wave")).response
    assert edited.components[0]["content"] == f"Hello, {player.id}"
