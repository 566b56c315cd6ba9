"""`/rps stats`."""

import discord

from bot import words
from bot.chat.screen import NEUTRAL, Screen, lines, plain
from rps.record import PlayerRecord


def stats_screen(record: PlayerRecord) -> Screen:
    if not record.rounds:
        return Screen("No rounds yet. Start with `/rps rock`, `/rps paper` or `/rps scissors`.")
    embed = discord.Embed(
        title="Your stats", colour=NEUTRAL, description=lines(words.totals(record.totals))
    )
    for name, rows in (
        ("Streaks", words.streaks(record.streaks)),
        ("Throws", [words.mix(record)]),
        ("By opponent", [plain(row) for row in words.by_opponent(record)]),
        ("Most frequent sequences", [words.sequences(record), f"Read: {words.SEQUENCE_KEY}."]),
    ):
        embed.add_field(name=name, value=lines(rows), inline=False)
    return Screen(embed=embed)
