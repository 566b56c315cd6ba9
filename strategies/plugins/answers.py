"""Asks somebody else's class or function `move` for its answer, and checks it."""

import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from random import Random

from rps import Crowd, Decision, Round, Strategy, Throw
from rps.checks import FORECAST_FORM, CheckFailed, briefly, chances_in, check_decision

Move = Callable[[str, str], object]

FIRST_LINE = "`def move(mine, theirs):`"
LONGEST_HISTORY = 10_000
"""A function reads its history anew for each throw, so a veteran's throws would get ever slower."""
_DROPPED = 2520
"""The oldest rounds go this many at a time, so that `len(mine) % n` keeps its step up to n = 10."""


class FunctionStrategy(Strategy):
    """Keeps both histories as letters, and asks `move` for each throw."""

    history_needed = LONGEST_HISTORY

    def __init__(self, move: Move) -> None:
        self.move = move
        self._mine = self._theirs = ""

    def choose(self, rng: Random) -> Decision:
        try:
            answer = self.move(self._mine, self._theirs)
        except IndexError as error:
            if not self._theirs:
                error.add_note('both strings are empty at first, so check `if theirs == "":`')
            raise
        if isinstance(answer, str):
            with suppress(ValueError):
                return Decision(Throw.parse(answer))
        fix = 'write `return "r"`, `return "p"` or `return "s"`'
        if answer is None:
            fix += " in every branch"
            if "print" in getattr(getattr(self.move, "__code__", None), "co_names", ()):
                fix += ", since print() returns nothing"
        raise CheckFailed(f"move() returned {briefly(answer)}, which is not a throw; {fix}")

    def learn(self, played: Round, /) -> None:
        if len(self._mine) == LONGEST_HISTORY:
            self._mine, self._theirs = self._mine[_DROPPED:], self._theirs[_DROPPED:]
        self._mine += played.own.letter.lower()
        self._theirs += played.opponent.letter.lower()


def class_for(move: Move, load_again: Callable[[], Move]) -> type[Strategy]:
    """Gives a Strategy that takes no parameters. Raises CheckFailed if `move` cannot be called.

    A function can keep state only in globals, so each instance but the first runs the file again.
    Otherwise all of the bot's players would share that state.
    """
    try:
        inspect.signature(move).bind("", "")
    except TypeError:
        raise CheckFailed(f"move() must take two arguments; write {FIRST_LINE}") from None
    unused = [move]

    class Entry(FunctionStrategy):
        __doc__ = move.__doc__

        def __init__(self) -> None:
            try:
                own = unused.pop()
            except IndexError:
                own = None
            super().__init__(own or load_again())

    return Entry


def choice(strategy: Strategy, rng: Random, crowd: Crowd | None) -> Decision:
    return strategy.choose(rng) if crowd is None else strategy.choose_with_crowd(rng, crowd)


@cache
def warn_once(warning: str) -> None:
    print(warning, file=sys.stderr)


def ask(strategy: Strategy, rng: Random, crowd: Crowd | None) -> tuple[Decision, str]:
    """Gives the next decision, and a warning for its author or "". Raises CheckFailed.

    No game needs a forecast, so one that cannot be read is dropped and costs no round.
    """
    try:
        decision = check_decision(choice(strategy, rng, crowd))
    except CheckFailed as error:
        raise CheckFailed(f"{error}{place_of_choice(strategy)}") from None
    if decision.forecast is None:
        return decision, ""
    forecast = chances_in(decision)
    warning = "" if forecast else f"Ignored a forecast{place_of_choice(strategy)}: {FORECAST_FORM}."
    return Decision(decision.throw, decision.predicted, decision.reason, forecast), warning


def place_of_choice(strategy: Strategy) -> str:
    """`, at ada.py:8` for the line where its `move` or `choose` begins."""
    function = strategy.move if isinstance(strategy, FunctionStrategy) else strategy.choose
    code = getattr(inspect.unwrap(function), "__code__", None)
    return f", at {Path(code.co_filename).name}:{code.co_firstlineno}" if code else ""
