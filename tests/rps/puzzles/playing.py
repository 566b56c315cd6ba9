"""Shortcuts for the puzzle tests. Some peek at the sealed throw, to win or lose at will."""

from rps import Throw
from rps.services.game import Visit

MONDAY = 20_815  # 28 December 2026
PLAYER = 123456789012345678


def set_time(game, day=MONDAY, hours=12.0):
    game.puzzles.clock = lambda: game.puzzles.calendar.time_on(day) + hours * 3600
    return game.puzzles


async def stored(puzzles, board):
    return (await puzzles.record(board.player)).find(board.key)


async def play(puzzles, board, results):
    """`results` has a letter for each round: W, L or D."""
    for result in results:
        bot = (await stored(puzzles, board)).pending.throw
        throw = {"D": bot, "W": bot.counter, "L": bot.counter.counter}[result]
        board = await puzzles.throw(Visit(board.player), board.key, board.next_seal, throw)
    return board


async def rock(puzzles, board, message=None):
    return await puzzles.throw(
        Visit(board.player, message=message), board.key, board.next_seal, Throw.ROCK
    )
