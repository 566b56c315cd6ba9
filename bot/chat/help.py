"""`/rps help`."""

import discord

from bot.chat.screen import NEUTRAL, Screen, lines, plain
from rps.opponents import Opponents

_HOW = """\
Throw with `/rps rock`, `/rps paper` or `/rps scissors`. Rock beats scissors, scissors beats \
paper, and paper beats rock. I choose without seeing your throw, and I learn your habits.
`/rps stats` shows how you are doing."""
_STORED = """\
Your Discord id, your rounds and what I learn from them, as one record for all servers and DMs. \
`/rps export` gives you a copy, and `/rps forget` deletes it."""


def help_screen(opponents: Opponents) -> Screen:
    embed = discord.Embed(title="Rock, paper, scissors", colour=NEUTRAL, description=_HOW)
    listed = [
        f"**{plain(name)}**: {plain(summary[:120])}"
        for name, summary in opponents.catalog.summaries().items()
    ]
    embed.add_field(name="Opponents", value=lines(listed), inline=False)
    embed.add_field(name="What I store", value=_STORED, inline=False)
    return Screen(embed=embed)
