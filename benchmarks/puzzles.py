"""Whether puzzles can be solved from the screen: `python -m benchmarks.puzzles`."""

import asyncio
import re
from collections.abc import Callable
from functools import cache
from random import Random
from statistics import mean

import strategies
from bot.chat.puzzle.screens import board_screen
from bot.chat.ui.screen import SIGNS
from rps import THROWS, Throw
from rps.records.puzzles import PuzzleRecord
from rps.rules.calendar import UTC_CALENDAR
from rps.rules.puzzles.daily import RULES_BY_WEEKDAY
from rps.rules.puzzles.ladder import RUNGS, STREAK_TO_PASS, Rung
from rps.rules.puzzles.puzzle import STARTS, Puzzle
from rps.services.puzzles.puzzle_board import PuzzleBoard
from rps.services.puzzles.puzzle_service import sealed

Past = list[tuple[int, int]]
"""The solver's throw and the bot's, for each round."""
Idea = Callable[[Past], tuple[object, int]]
"""The situation, and a throw from which the bot always takes the same step in that situation."""

_NUMBERS = {sign[0]: throw.number for throw, sign in SIGNS.items()}
_IDEAS: list[Idea] = [
    *(lambda past, period=period: (len(past) % period, 0) for period in range(1, 7)),
    *(lambda past, ago=ago: (None, past[-ago][0]) for ago in (1, 2)),
    *(lambda past, ago=ago: (past[-ago][0], 0) for ago in (1, 2)),
    lambda past: (None, past[-1][1]),
    lambda past: ((past[-1][0] - past[-1][1]) % 3, past[-1][1]),
    *(
        lambda past, turn=turn: (len(past) % 2, past[-1][0] if len(past) % 2 == turn else 0)
        for turn in (0, 1)
    ),
]


def _row(screen: str, side: str) -> list[int]:
    [marks] = re.findall(rf"(?m)^(\S+) {side}$", screen)
    return [_NUMBERS[mark] for mark in marks if mark in _NUMBERS]


class Solver:
    """Reads the two rows of throws, drops each idea that they contradict, and follows the rest.

    It knows what kinds of thing a throw may depend on, but no list of rules. It takes no hint.
    """

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._past: Past = []
        self._steps: dict[Idea, dict[object, int]] = {idea: {} for idea in _IDEAS}
        self._weights = dict.fromkeys(_IDEAS, 1.0)

    def throw(self, screen: str) -> Throw:
        yours, mine = _row(screen, "You"), _row(screen, "Bot")
        if mine:
            self._learn(yours[-1], mine[-1])
        votes = [0.0, 0.0, 0.0]
        for idea, weight in self._weights.items():
            situation, base = self._apply(idea)
            if situation in self._steps[idea]:
                votes[(base + self._steps[idea][situation]) % 3] += weight
        return self._rng.choice([t for t in THROWS if votes[t.number] == max(votes)]).counter

    def _learn(self, yours: int, mine: int) -> None:
        for idea in list(self._weights):
            situation, base = self._apply(idea)
            if situation not in self._steps[idea]:
                self._steps[idea][situation] = (mine - base) % 3
            elif self._steps[idea][situation] == (mine - base) % 3:
                self._weights[idea] *= 3
            else:
                del self._weights[idea]
        self._past.append((yours, mine))

    def _apply(self, idea: Idea) -> tuple[object, int]:
        try:
            return idea(self._past)
        except IndexError:  # too early for this idea, so the situation never comes again
            return object(), 0


async def solved(rule: str, rung: int | None, games: int) -> list[Puzzle]:
    """With the real seals and screens, and no store. Without a `rung` it is a daily."""
    rng, day, finished = Random(f"{rule} {rung}"), 0 if rung is None else None, []
    for _ in range(games):
        puzzle, solver = Puzzle("0", day, rung, rule, rng.randrange(STARTS)), Solver(rng)
        while not puzzle.over:
            puzzle = await sealed(puzzle, strategies.installed(), rng, 0)
            board = PuzzleBoard.of(1, PuzzleRecord(0), puzzle, 0, UTC_CALENDAR)
            screen = board_screen(board, board.next_seal)
            puzzle = puzzle.play(solver.throw(screen.content), puzzle.pending.throw)
        finished.append(puzzle)
    return finished


async def mean_wins(rule: str, games: int) -> float:
    return mean(puzzle.score.wins for puzzle in await solved(rule, None, games))


async def pass_rate(rung: int, games_per_rule: int) -> float:
    """On the rung's hardest rule."""
    attempts = [await solved(rule, rung, games_per_rule) for rule in RUNGS[rung].rules]
    return min(mean(puzzle.passed for puzzle in games) for games in attempts)


def chance_of_passing(rung: Rung) -> float:
    """Exact, for random throws: each wins one time in three, whatever the bot's rule."""

    @cache
    def chance(left: int, wins: int, losses: int, streak: int) -> float:
        if wins == rung.pass_mark or (streak == STREAK_TO_PASS and not rung.learner):
            return 1
        if wins + left < rung.pass_mark or (losses == rung.pass_mark and rung.learner):
            return 0
        win, loss, draw = (wins + 1, losses, streak + 1), (wins, losses + 1, 0), (wins, losses, 0)
        return sum(chance(left - 1, *after) for after in (win, loss, draw)) / 3

    return chance(rung.rounds, 0, 0, 0)


async def main(games: int = 30) -> None:
    print(f"The solver's mean wins of 30, over {games} games a rule")
    days = "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"
    for day, rules in zip(days, RULES_BY_WEEKDAY, strict=True):
        wins = [await mean_wins(rule, games) for rule in rules]
        print(f"{day}: {len(rules)} rules, mean {mean(wins):.1f}, worst rule {min(wins):.1f}")
    for number, rung in enumerate(RUNGS):
        if rung.rules:
            solver, dice = await pass_rate(number, games), chance_of_passing(rung)
            print(f"Rung {number + 1}: the solver passes {solver:.0%}, random throws {dice:.2%}")
        else:
            print(f"Rung {number + 1}: random throws pass {chance_of_passing(rung):.2%}")


if __name__ == "__main__":
    asyncio.run(main())
