"""`rps-bot play`: the same game in a terminal, typed or piped."""

import asyncio
import re
import sys
from collections.abc import Iterator
from random import Random

import strategies
from bot import words
from bot.reports import describe
from bot.settings import Settings
from bot.stores import open_folder
from rps import Throw
from rps.game import Game, Visit
from rps.opponents import Opponents

PLAYER = 0
HELP = "Type rock, paper or scissors (or r, p, s). Also: stats, help, quit."


def play(settings: Settings, strategy: str | None, seed: int | None) -> None:
    opponents = Opponents(strategies.installed(), settings.strategy(strategy))
    store = open_folder(settings.terminal_dir(), if_in_use="quit the other game first")
    game = Game(store, opponents, None if seed is None else Random(seed))
    # The loop runs only during a turn, so Ctrl-C at the prompt is an ordinary interrupt.
    with asyncio.Runner() as runner:
        try:
            print(f"Opponent: {opponents.default}. {HELP}")
            for word in _typed():
                if word in ("quit", "q", "exit"):
                    break
                runner.run(_turn(game, word))
        except KeyboardInterrupt:
            print()
        finally:
            runner.run(store.close())


async def _turn(game: Game, word: str) -> None:
    if word == "stats":
        print(describe(await game.record(PLAYER)))
    elif word in ("help", "h", "?"):
        print(HELP)
    else:
        try:
            throw = Throw.parse(word)
        except ValueError as error:
            print(f"{error}. {HELP}")
            return
        record = await game.throw(Visit(PLAYER), throw)
        last = record.reveals[-1]
        print(
            f"Round {last.number}: your {throw}, my {last.seal.throw}. "
            f"{words.RESULTS[last.outcome]}. {words.score(record.totals)}."
        )


def _typed() -> Iterator[str]:
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "")
        except EOFError:
            return
        # Windows' shells pipe text with a byte-order mark, or as UTF-16.
        yield from re.findall(r"[^\s,;]+", re.sub("[\ufeff\ufffd\0]", "", line).lower())
