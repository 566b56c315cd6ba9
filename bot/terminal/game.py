"""`rps-bot play`: the same game in a terminal, typed or piped."""

import asyncio
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from random import Random

from rps import Throw
from rps.errors import Damaged, Refused
from rps.records.store import Store
from rps.rules.read.reads import OFFERED_AT
from rps.services.board import Board
from rps.services.game import Game, Visit

from ..errors import Failure, UsageError
from ..host.reports import describe, describe_read
from ..settings import Settings
from ..stores import open_folder
from ..text import words
from .puzzles import TerminalPuzzles

PLAYER = Visit(0)
HELP = (
    "Type rock, paper or scissors (or r, p, s). "
    "Also: match N, daily, ladder, read, stats, verify, help, quit."
)
_LONGEST_LINE = 1_000_000
# Control characters that no keyboard, shell or editor leaves in a line.
_NOT_TEXT = re.compile("[\x01-\x06\x0e-\x19]")


def play(settings: Settings, strategy: str | None, seed: int | None, first_to: int | None) -> None:
    if sys.stdin is None:
        raise UsageError("the input is closed; type your throws, or pipe them in")
    opponents, calendar = settings.opponents(strategy), settings.calendar()
    folder = settings.terminal_dir()
    store = open_folder(folder, "quit the other game first")
    game = Game(store, opponents, None if seed is None else Random(seed), calendar)
    terminal = Terminal(game)
    # The loop runs only during a turn, so Ctrl-C at the prompt is an ordinary interrupt.
    with asyncio.Runner() as runner:
        try:
            runner.run(terminal.start(first_to))
            for command in _typed():
                if command in ("quit", "q", "exit"):
                    break
                runner.run(terminal.turn(command))
        except KeyboardInterrupt:
            print()
        except Refused as error:
            raise UsageError(f"--first-to: {error}") from None
        except Damaged as error:
            raise Failure(f"{error}. To start afresh, move {folder} away.") from None
        finally:
            runner.run(_close(game, store))


async def _close(game: Game, store: Store) -> None:
    """Saves what was learnt, and closes the store.

    The terminal does without `Game.running`, since a lone player is no crowd to learn from.
    """
    async with store:
        await game.save_learned()


class Terminal:
    _board: Board

    def __init__(self, game: Game) -> None:
        self._game = game
        self._puzzles = TerminalPuzzles(game.puzzles, PLAYER.player)

    async def start(self, first_to: int | None) -> None:
        board, spec = await self._game.open(PLAYER, first_to), self._game.opponents.default
        print(f"Opponent: {spec}. I seal each throw before you make yours.\n{HELP}")
        self._show(board)

    async def turn(self, command: str) -> None:
        if await self._puzzles.takes(command):
            return
        if command == "back":
            self._puzzles.leave()
            self._show(replace(self._board, last=None))
        elif command == "stats":
            record = await self._game.record(PLAYER.player)
            print(describe(record, await self._game.read(PLAYER.player)))
        elif command == "read":
            print(describe_read(await self._game.read(PLAYER.player)))
        elif command == "verify":
            await self._verify()
        elif command in ("help", "h", "?"):
            print(HELP)
        elif asked := re.fullmatch(r"match\s*(-?[0-9]{1,9})?", command):
            try:
                self._show(await self._game.open(PLAYER, int(asked[1] or 3)))
                self._puzzles.leave()
            except Refused as error:
                print(error)
        else:
            await self._throw(command)

    async def _throw(self, typed: str) -> None:
        try:
            throw = Throw.parse(typed)
        except ValueError as error:
            print(f"{error}. {HELP}")
            return
        if await self._puzzles.takes_throw(throw):
            return
        board = self._board
        match = board.match_key if board.match and not board.match.result else None
        self._show(await self._game.press(PLAYER, throw, board.next_seal, match))

    def _show(self, board: Board) -> None:
        self._board, last, match = board, board.last, board.match
        if last:
            throws = f"Round {last.number}: your {last.player}, my {last.seal.throw}."
            score = f"{'Match: ' if match else ''}{words.score(board.score)}."
            print(throws, f"{words.RESULTS[last.outcome]}.", score)
            for line in filter(None, [words.reason(board), words.left_out(board)]):
                print(f"  {line}")
        elif match:
            print(f"Match: first to {match.first_to}.")
        if match and match.result:
            again = f"Type `match {match.first_to}` for a rematch, or play on."
            print(f"{words.MATCH_RESULTS[match.result]}. {again}")
            print(*(f"  {line}" for line in words.how_it_read(board)), sep="\n")
        if (match and match.result) or (last and last.number == OFFERED_AT):
            print("Type `read` to see what your throws give away.")
        print(f"\nSeal {board.next_round}: {board.next_seal}", flush=True)

    async def _verify(self) -> None:
        reveals = await self._game.latest_reveals(PLAYER.player)
        for reveal in reveals:
            print(f"  Round {reveal.number}: {words.proof(reveal)}")
            print(f"    {words.check_command(reveal.seal)}\n    {reveal.seal.digest}")
        if reveals:
            print(f"  In PowerShell: {words.powershell_command(reveals[-1].seal)}")
        else:
            print("  No rounds to check yet.")


def _next_line() -> str:
    """Empty at the end of the input."""
    if sys.stdin.isatty():
        print("> ", end="", flush=True)
        return sys.stdin.readline(_LONGEST_LINE)
    sys.stdout.flush()  # a program at the other end of the pipes waits for the answer
    line = sys.stdin.readline(_LONGEST_LINE + 1)
    if len(line) > _LONGEST_LINE:
        raise UsageError(
            f"the input has a line of over {_LONGEST_LINE:,} characters; put each throw on its own"
        )
    if _NOT_TEXT.search(line):
        raise UsageError("the input is not text; pipe in throws such as r, p and s")
    return line


def _typed() -> Iterator[str]:
    while line := _next_line():
        # Windows' shells pipe text with a byte-order mark, or as UTF-16.
        cleaned = re.sub("[\ufeff\ufffd\0]", "", line).lower()
        yield from re.findall(r"match\s+-?\d+|[^\s,;]+", cleaned)
