"""What the cog and the buttons take from an interaction."""

from typing import Protocol, cast

import discord

from bot.chat.answers import Answers
from rps.game import Game, Visit


class Services(Protocol):
    """The part of the client that a button needs; discord.py builds buttons with no arguments."""

    game: Game
    answers: Answers


def services(interaction: discord.Interaction) -> Services:
    return cast(Services, interaction.client)


def visit(interaction: discord.Interaction) -> Visit:
    return Visit(interaction.user.id, interaction.guild_id, str(interaction.id))
