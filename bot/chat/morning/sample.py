"""The demo's morning post, which follows the choice of a channel at once."""

from dataclasses import replace
from random import Random

import discord
from discord.ext import commands

from rps import THROWS
from rps.records.kinds import PUZZLE
from rps.records.player import NEW_PLAYER
from rps.records.store import ANY_REVISION, Store
from rps.rules.scores import DAY_S
from rps.services.game import Game
from rps.services.puzzles.puzzle_service import PuzzleService

from ...text.language import phrase, speaking
from . import channels
from .screens import post_screen

_SCRIPTS, _ROUNDS_APART = 6, 4


def add_sample_post(bot: commands.AutoShardedBot, game: Game, store: Store) -> None:
    """Makes `/rps-admin channel` bring the post that would have come this morning."""

    async def post_sample(interaction: discord.Interaction, command: object) -> None:
        server, typed = interaction.guild_id, interaction.namespace.channel
        if not (server and typed and (channel := (await game.servers.load(server)).channel)):
            return
        if channel.id != typed.id:  # the command was refused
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
    """Scripts play yesterday's daily: at random, and then as if they had worked out the rule."""
    past = PuzzleService(store, game.opponents.catalog, Random(), game.puzzles.calendar)
    past.clock = lambda: game.puzzles.clock() - DAY_S
    for script in range(1, _SCRIPTS + 1):
        await past.daily(script)
        record, rng = await past.record(script), Random(script)
        assert record and record.latest_daily
        puzzle = record.latest_daily
        while not puzzle.over:  # in memory, since a write for each round would take seconds
            mine = puzzle.scripted_throw() or rng.choice(THROWS)
            knows = len(puzzle.player) >= script * _ROUNDS_APART
            puzzle = puzzle.play(mine.counter if knows else rng.choice(THROWS), mine)
        await store.save_document(PUZZLE, script, record.with_puzzle(puzzle), ANY_REVISION)
        member = NEW_PLAYER.seen(server, f"Script {script}", past.today())
        await store.save(script, member, ANY_REVISION, {})
