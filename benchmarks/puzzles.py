"""Whether puzzles can be solved from the screen: `python -m benchmarks.puzzles [WEEKS]`.

Scripts play through the real seals and screens, with no store. They are not people.
The 200 weeks that it plays by default take about a minute.
"""

import asyncio
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import groupby
from random import Random
from statistics import mean, median, stdev

import strategies
from bot.chat.puzzle.screens import NEW_RULE, board_screen, end_screen
from bot.chat.ui.screen import SIGNS
from rps import THROWS, Outcome, Round, Throw
from rps.records.puzzles import PuzzleRecord, puzzle_scores
from rps.rules.calendar import UTC_CALENDAR
from rps.rules.puzzles.daily import GRADES_BY_WEEKDAY, draw_rules
from rps.rules.puzzles.ladder import RUNGS, STREAK_TO_PASS, Rung
from rps.rules.puzzles.puzzle import STARTS, Puzzle
from rps.rules.puzzles.scripts import Loop, Script, script_of
from rps.rules.scores import week_board
from rps.services.puzzles.puzzle_board import PuzzleBoard
from rps.services.puzzles.puzzle_service import sealed

Past = list[tuple[int, int]]
"""The solver's throw and the bot's, for each round."""
Idea = Callable[[Past], tuple[object, int]]
"""The situation, and a throw from which the bot always takes the same step in that situation."""

_MONDAY = 4  # 5 January 1970
_NUMBERS = {sign[0]: throw.number for throw, sign in SIGNS.items()}
_IDEAS: dict[str, list[Idea]] = {
    "short": [lambda past, period=period: (len(past) % period, 0) for period in (1, 2, 3)],
    "long loops": [lambda past, period=period: (len(past) % period, 0) for period in (4, 5, 6)],
    "last throw": [lambda past: (None, past[-1][0]), lambda past: (past[-1][0], 0)],
    "two rounds ago": [lambda past: (None, past[-2][0]), lambda past: (past[-2][0], 0)],
    "who won": [
        lambda past: (None, past[-1][1]),
        lambda past: ((past[-1][0] - past[-1][1]) % 3, past[-1][1]),
    ],
    "two habits": [
        lambda past, turn=turn: (len(past) % 2, past[-1][0] if len(past) % 2 == turn else 0)
        for turn in (0, 1)
    ],
}
"""By the words with which a board names that kind of rule."""


def _row(screen: str, side: str) -> list[int]:
    [marks] = re.findall(rf"(?m)^(\S+) {side}$", screen)
    return [_NUMBERS[mark] for mark in marks if mark in _NUMBERS]


class Solver:
    """Reads the two rows of throws, drops each idea that they contradict, and follows the rest.

    It knows what kinds of thing a throw may depend on, but no list of rules. It keeps to the kinds
    that the board names, starts afresh at the mark of a new rule, and takes no hint.
    It learns from only the share of rounds that it `notices`, and throws at random when it `slips`.
    """

    def __init__(self, rng: Random, notices: float = 1, slips: float = 0) -> None:
        self._rng, self._notices, self._slips = rng, notices, slips
        self._past: Past = []
        self._steps: dict[Idea, dict[object, int]] = {}
        self._weights: dict[Idea, float] = {}

    def throw(self, screen: str) -> Throw:
        yours, mine = _row(screen, "You"), _row(screen, "Bot")
        if mine:
            if self._rng.random() < self._notices:
                self._learn(yours[-1], mine[-1])
            self._past.append((yours[-1], mine[-1]))
        if not mine or f"{NEW_RULE} Bot" in screen:
            self._start_afresh(screen)
        if self._rng.random() < self._slips:
            return self._rng.choice(THROWS)
        votes = self._votes()
        return self._rng.choice([t for t in THROWS if votes[t.number] == max(votes)]).counter

    def _start_afresh(self, screen: str) -> None:
        day = "".join(re.findall("(?m)^An? .* day: .*", screen))
        ideas = [idea for kind, some in _IDEAS.items() if kind in day or not day for idea in some]
        self._steps, self._weights = {idea: {} for idea in ideas}, dict.fromkeys(ideas, 1.0)

    def _votes(self) -> list[float]:
        votes = [0.0, 0.0, 0.0]
        for idea, weight in self._weights.items():
            situation, base = self._apply(idea)
            if situation in self._steps[idea]:
                votes[(base + self._steps[idea][situation]) % 3] += weight
        return votes

    def _learn(self, yours: int, mine: int) -> None:
        for idea in list(self._weights):
            situation, base = self._apply(idea)
            if situation not in self._steps[idea]:
                self._steps[idea][situation] = (mine - base) % 3
            elif self._steps[idea][situation] == (mine - base) % 3:
                self._weights[idea] *= 3
            else:
                del self._weights[idea]

    def _apply(self, idea: Idea) -> tuple[object, int]:
        try:
            return idea(self._past)
        except IndexError:  # too early for this idea, so the situation never comes again
            return object(), 0


class Onlooker(Solver):
    """A solver that has read the rules on another attempt's end, and tries those first.

    It follows each, from every start, for as long as the rounds of the present rule bear it out.
    """

    def __init__(self, rng: Random, end: str) -> None:
        super().__init__(rng)
        codes = {code for grades in GRADES_BY_WEEKDAY for grade in grades for code in grade}
        scripts = map(script_of, sorted(codes))
        self._seen = [s for s in scripts if "\n".join(["**", *s.explain(), ""]) in end]
        assert self._seen

    def _start_afresh(self, screen: str) -> None:
        super()._start_afresh(screen)
        self._guesses = [(script, n) for script in self._seen for n in range(_starts(script))]

    def _learn(self, yours: int, mine: int) -> None:
        super()._learn(yours, mine)
        forecasts = zip(self._guesses, self._forecasts(), strict=True)
        self._guesses = [guess for guess, throw in forecasts if throw in (None, THROWS[mine])]

    def _forecasts(self) -> list[Throw | None]:
        past = [Round(THROWS[mine], THROWS[yours]) for yours, mine in self._past[-2:]]
        return [script.throw(start + len(self._past), past) for script, start in self._guesses]

    def _votes(self) -> list[float]:
        """What it has seen counts for as much as an idea that one round has borne out."""
        votes = super()._votes()
        chances = [1 / _starts(script) for script, _ in self._guesses]
        for throw, chance in zip(self._forecasts(), chances, strict=True):
            if throw:
                votes[throw.number] += 3 * chance / sum(chances)
        return votes


def _starts(script: Script) -> int:
    return len(script.throws) if isinstance(script, Loop) else 2


def board_of(puzzle: Puzzle) -> PuzzleBoard:
    return PuzzleBoard.of(1, PuzzleRecord(0), puzzle, 0, UTC_CALENDAR)


async def solved(puzzle: Puzzle, solver: Solver, rng: Random) -> Puzzle:
    while not puzzle.over:
        puzzle = await sealed(puzzle, strategies.installed(), rng, 0)
        screen = board_screen(board_of(puzzle), puzzle.pending.digest)
        puzzle = puzzle.play(solver.throw(screen.content), puzzle.pending.throw)
    return puzzle


def new_daily(weekday: int, rng: Random) -> Puzzle:
    rule, *later = draw_rules(_MONDAY + weekday, rng)
    puzzle = Puzzle("0", _MONDAY + weekday, None, rule, rng.randrange(STARTS))
    return replace(puzzle, later_rules=tuple(later))


def longest_run(puzzle: Puzzle) -> int:
    runs = groupby(puzzle.history.outcomes(len(puzzle.player)))
    return max((len(list(run)) for outcome, run in runs if outcome is Outcome.WIN), default=0)


def week_points(days: tuple[Puzzle, ...]) -> int:
    record = PuzzleRecord(0, points=tuple((puzzle.day, puzzle.points) for puzzle in days))
    return sum(row.first for row in puzzle_scores(1, record) if row.board == week_board(_MONDAY))


async def pass_rate(rung: int, games_per_rule: int) -> float:
    """On the rung's hardest rule."""
    rates = []
    for rule in RUNGS[rung].rules:
        rng = Random(f"{rule} {rung}")
        new = [Puzzle("0", None, rung, rule, rng.randrange(STARTS)) for _ in range(games_per_rule)]
        rates.append(mean([(await solved(puzzle, Solver(rng), rng)).passed for puzzle in new]))
    return min(rates)


def chance_of_passing(rung: Rung) -> float:
    """Exact, for random throws: each wins one time in three, whatever the bot's rule."""

    @cache
    def chance(left: int, wins: int, losses: int, streak: int) -> float:
        if wins == rung.pass_mark or (streak == STREAK_TO_PASS and not rung.learner):
            return 1
        if not left or (losses == rung.pass_mark and rung.learner):
            return 0
        win, loss, draw = (wins + 1, losses, streak + 1), (wins, losses + 1, 0), (wins, losses, 0)
        return sum(chance(left - 1, *after) for after in (win, loss, draw)) / 3

    return chance(rung.rounds, 0, 0, 0)


async def main(weeks: int = 200) -> None:
    print(f"Over {weeks} weeks: the solver's mean wins of 30 and median longest run of wins; what")
    print("it gains on the same rules by having seen another attempt's end, with the standard")
    print("error; and the mean wins of a copy that notices 70% of the rounds and slips in 5%")
    best, copies = [], []
    for weekday, name in enumerate(("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")):
        rng, games, gains, sloppy = Random(name), [], [], []
        for _ in range(weeks):
            other = await solved(new_daily(weekday, rng), Solver(rng, 0.7, 0.05), rng)
            puzzle, end = new_daily(weekday, rng), end_screen(board_of(other), None).content
            alone = await solved(puzzle, Solver(rng), rng)
            gains.append((await solved(puzzle, Onlooker(rng, end), rng)).points - alone.points)
            games.append(alone)
            sloppy.append(other)
        print(
            f"{name}: {mean(game.points for game in games):.1f} wins,",
            f"run {median(map(longest_run, games)):g};",
            f"gain {mean(gains):+.2f} ± {stdev(gains) / weeks**0.5:.2f};",
            f"the copy {mean(game.points for game in sloppy):.1f}",
        )
        best.append(games)
        copies.append(sloppy)
    totals = (map(week_points, zip(*days, strict=True)) for days in (best, copies))
    won = sum(ours > theirs for ours, theirs in zip(*totals, strict=True))
    print(f"By the best five days, the solver beats the copy in {won} weeks of {weeks}")
    for number, rung in enumerate(RUNGS):
        if rung.rules:
            solver, dice = await pass_rate(number, 10), chance_of_passing(rung)
            print(f"Rung {number + 1}: the solver passes {solver:.0%}, random throws {dice:.2%}")
        else:
            print(f"Rung {number + 1}: random throws pass {chance_of_passing(rung):.2%}")


if __name__ == "__main__":
    asyncio.run(main(*map(int, sys.argv[1:])))
