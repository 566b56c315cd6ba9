"""The slash commands. Each reads its input, calls the game and names a screen."""

import discord
from discord import app_commands
from discord.ext import commands

from bot.chat.answers import Answers, Mode
from bot.chat.board import round_screen
from bot.chat.context import visit
from bot.chat.help import help_screen
from bot.chat.privacy import export_screen, forget_screen
from bot.chat.screen import Screen
from bot.chat.stats import stats_screen
from rps import Throw
from rps.game import Game


class RpsCog(commands.Cog):
    rps = app_commands.Group(
        name="rps",
        description="Rock, paper, scissors against a bot that learns you",
        allowed_contexts=app_commands.AppCommandContext(
            guild=True, dm_channel=True, private_channel=True
        ),
        allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
    )

    def __init__(self, game: Game, answers: Answers) -> None:
        self._game = game
        self._answers = answers

    @rps.command(description="Throw rock")
    async def rock(self, interaction: discord.Interaction) -> None:
        await self._throw(interaction, Throw.ROCK)

    @rps.command(description="Throw paper")
    async def paper(self, interaction: discord.Interaction) -> None:
        await self._throw(interaction, Throw.PAPER)

    @rps.command(description="Throw scissors")
    async def scissors(self, interaction: discord.Interaction) -> None:
        await self._throw(interaction, Throw.SCISSORS)

    @rps.command(description="Your record and your habits")
    async def stats(self, interaction: discord.Interaction) -> None:
        async def work() -> Screen:
            return stats_screen(await self._game.record(interaction.user.id))

        await self._answers.give(interaction, Mode.PUBLIC, work)

    @rps.command(description="Get all that is stored about you, as a file")
    async def export(self, interaction: discord.Interaction) -> None:
        async def work() -> Screen:
            return await export_screen(self._game, interaction.user.id, interaction.filesize_limit)

        await self._answers.give(interaction, Mode.PRIVATE, work)

    @rps.command(description="Delete all that is stored about you")
    async def forget(self, interaction: discord.Interaction) -> None:
        async def work() -> Screen:
            return forget_screen(interaction.user.id)

        await self._answers.give(interaction, Mode.PRIVATE, work)

    @rps.command(description="How to play, the opponents, and what is stored")
    async def help(self, interaction: discord.Interaction) -> None:
        async def work() -> Screen:
            return help_screen(self._game.opponents)

        await self._answers.give(interaction, Mode.PRIVATE, work)

    async def _throw(self, interaction: discord.Interaction, throw: Throw) -> None:
        async def work() -> Screen:
            return round_screen(await self._game.throw(visit(interaction), throw))

        await self._answers.give(interaction, Mode.PUBLIC, work, is_throw=True)
