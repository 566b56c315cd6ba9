"""The demo's morning post, which follows the choice of a channel at once."""

from dataclasses import replace
from random import Random

import discord
from discord.ext import commands

from rps import THROWS
from rps.records.store import Store
from rps.rules.scores import DAY_S
from rps.services.game import Game, Visit

from ...text.language import phrase, speaking
from . import channels
from .screens import post_screen

_SCRIPTS = 6


def add_sample_post(bot: commands.AutoShardedBot, game: Game, store: Store) -> None:
    """Makes `/rps-admin channel` bring the post that would have come this morning."""

    async def post_sample(interaction: discord.Interaction, command: object) -> None:
        server, typed = interaction.guild_id, interaction.namespace.channel
        if not (server and typed and (channel := await game.posts.channel(server))):
            return
        if channel.chosen_at != interaction.created_at.timestamp():  # the command was refused
            return
        await _play_yesterday(game, store, server)
        morning = await game.posts.morning(server, game.puzzles.today())
        assert morning is not None
        with speaking(channel.language):
            note = phrase("This is a sample for the demo, and its players are scripts.")
            screen = replace(post_screen(morning), small_print=note)
        await channels.send(bot, channel.id, screen, f"s{interaction.id}")

    bot.add_listener(post_sample, "on_app_command_completion")


async def _play_yesterday(game: Game, store: Store, server: int) -> None:
    """Scripts play yesterday's daily at random, in a game whose clock is a day behind."""
    past = Game(store, game.opponents, calendar=game.puzzles.calendar)
    past.puzzles.clock = lambda: game.puzzles.clock() - DAY_S
    for number in range(1, _SCRIPTS + 1):
        visit, rng = Visit(number, server, name=f"Script {number}"), Random(number)
        board = await past.open_daily(visit)
        while seal := board.next_seal:
            board = await past.press_in_puzzle(visit, rng.choice(THROWS), board.key, seal)
