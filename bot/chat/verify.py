"""`/rps verify`."""

import discord

from bot import words
from bot.chat.screen import NEUTRAL, Screen
from rps.record import PlayerRecord


def verify_screen(record: PlayerRecord) -> Screen:
    if not record.reveals:
        return Screen("No rounds to check yet. `/rps play` shows a seal before you throw.")
    latest = record.reveals[-1]
    embed = discord.Embed(
        title="Check my throws",
        colour=NEUTRAL,
        description="A seal is the SHA-256 of `throw:nonce`. If it matches the one that your "
        f"board showed, I had chosen before you. Check round {latest.number:,} without me:\n"
        f"```\n{words.check_command(latest.seal)}\n```",
    )
    for reveal in reversed(record.reveals):
        seal = reveal.seal
        embed.add_field(
            name=f"Round {reveal.number:,}: your {reveal.player}, my {seal.throw}",
            value=f"{words.proof(reveal)}\n`{seal.throw}:{seal.nonce}`\nSeal: `{seal.digest}`",
            inline=False,
        )
    return Screen(embed=embed)
