"""The message that shows a round."""

import discord

from bot import words
from bot.chat.screen import COLOURS, HANDS, Screen, plain
from rps.record import PlayerRecord


def round_screen(record: PlayerRecord) -> Screen:
    last = record.reveals[-1]
    yours, mine = last.player, last.seal.throw
    rows = [
        f"You {HANDS[yours]} **{yours}** · Bot {HANDS[mine]} **{mine}**",
        words.score(record.totals),
        f"Opponent: {plain(last.seal.strategy)}",
    ]
    title, colour = words.RESULTS[last.outcome], COLOURS[last.outcome]
    return Screen(embed=discord.Embed(title=title, colour=colour, description="\n".join(rows)))
