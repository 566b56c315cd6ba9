"""The daily and the ladder, inside `rps-bot play`."""

import time

from rps import Throw
from rps.errors import Refused
from rps.rules.puzzles import daily
from rps.services.puzzles.puzzle_board import PuzzleBoard
from rps.services.puzzles.puzzle_service import PuzzleService
from rps.services.visit import Visit

from ..text import puzzle_words, words

_COLUMNS = 20


class TerminalPuzzles:
    def __init__(self, puzzles: PuzzleService, player: int) -> None:
        self._puzzles = puzzles
        self._player = player
        self._board: PuzzleBoard | None = None
        """The puzzle that takes the throws, if any."""

    async def takes(self, command: str) -> bool:
        """Carries it out, if it is about puzzles."""
        try:
            if command in ("daily", "ladder"):
                await self._open(command)
            elif command not in ("hint", "give-up"):
                return False
            elif self._board is None:
                print("That is for a puzzle. Type `daily` or `ladder` first.")
            elif command == "hint":
                await self._hint(self._board)
            else:
                self._show(await self._puzzles.give_up(self._player, self._board.key))
        except Refused as error:
            print(error)
        return True

    def leave(self) -> None:
        """The puzzle waits, and throws go to the ordinary game."""
        self._board = None

    async def _open(self, mode: str) -> None:
        opening = self._puzzles.daily if mode == "daily" else self._puzzles.ladder
        board = await opening(self._player)
        print(puzzle_words.title(board))
        if not board.over:
            print(*filter(None, [puzzle_words.introduction(board), puzzle_words.task(board)]))
            if board.rung:
                print("Also: hint, give-up, back.")
            else:
                print(puzzle_words.deadline(board, _local_time))
                print(f"Also: hint (costs {daily.HINT_COST} points), back.")
            for hint in board.hints:
                print(f"Hint: {hint}")
        self._show(board)

    async def takes_throw(self, throw: Throw) -> bool:
        """Plays it, if a puzzle is on show."""
        if (board := self._board) is None:
            return False
        board = await self._puzzles.throw(
            Visit(self._player), board.key, board.next_seal or "", throw
        )
        if board.last and not board.missed:
            last = board.last
            throws = f"Round {last.number}: your {last.player}, my {last.seal.throw}."
            print(throws, f"{words.RESULTS[last.outcome]}.")
            if board.rung and board.rung.learner:
                print(f"  {last.seal.reason}")
        self._show(board)
        return True

    async def _hint(self, board: PuzzleBoard) -> None:
        taken = board.hints_taken
        board = await self._puzzles.hint(self._player, board.key, board.next_hint or 0)
        print(f"Hint: {board.hints[-1]}" if board.hints_taken > taken else "No more hints.")
        if board.over:
            self._show(board)
        else:
            self._board = board

    def _show(self, board: PuzzleBoard) -> None:
        self._board = None if board.over else board
        if board.history:
            for side, throws in ("Bot", board.history.bot), ("You", board.history.player):
                print(f"  {side}", *puzzle_words.with_changes(board, throws, "|")[-_COLUMNS:])
        if not board.over:
            if cracked := puzzle_words.cracked(board):
                print(*cracked)
            figures = f"\n{puzzle_words.progress(board)}. {puzzle_words.standing(board)}."
            notes = puzzle_words.points_sum(board), puzzle_words.next_change(board)
            print(figures, *filter(None, notes))
            print(f"Seal {board.next_round}: {board.next_seal}", flush=True)
            return
        ending = f"{puzzle_words.verdict(board)}. {', '.join(puzzle_words.figures(board))}."
        notes = puzzle_words.why_it_ended(board), puzzle_words.points_sum(board)
        print(ending, *filter(None, notes))
        for heading, rule in puzzle_words.rules(board).items():
            print(f"{heading}:", *rule)
        print("Type `ladder` for your next rung, or throw to go on with the ordinary game.")


def _local_time(seconds: int) -> str:
    return time.strftime("%A %H:%M %Z", time.localtime(seconds))
