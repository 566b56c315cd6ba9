"""Scripted members of a server on the loopback Discord."""

import re
from random import Random

from rps.rules.calendar import Calendar
from tests.rps.puzzles.playing import MONDAY

MONDAY_NOON = Calendar().time_on(MONDAY, 12)


async def play_daily(discord, user, rounds, **who):
    """Plays that many rounds at random, and returns the points that the board then shows."""
    rng = Random(user)
    board = await discord.slash("rps daily", user=user, **who)
    for _ in range(rounds):
        board = await discord.click(board, rng.choice(["Rock", "Paper", "Scissors"]), user=user)
    return int(re.search(r"(\d+) points?\b", board.text)[1])
