"""Checks what somebody else's strategy answers, alike in the bot and in the arena."""

import inspect
from pathlib import Path
from random import Random

from rps import Crowd, Decision, Strategy
from rps.checks import FORECAST_FORM, CheckFailed, chances_in, check_decision
from strategies.plugins.functions import FunctionStrategy


def ask(strategy: Strategy, rng: Random, crowd: Crowd | None) -> tuple[Decision, str]:
    """Gives the next decision, and a warning for its author or "". Raises CheckFailed.

    No game needs a forecast, so one that cannot be read is dropped and costs no round.
    """
    try:
        decision = check_decision(
            strategy.choose(rng) if crowd is None else strategy.choose_with_crowd(rng, crowd)
        )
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
