"""The checks that every strategy must pass, for the built-in ones and for plug-in authors.

from rps.checks import check_strategy

def test_my_strategy():
    check_strategy(MyStrategy)
"""

import json
import math
from collections.abc import Callable, Iterable, Iterator
from random import Random

from rps.rules.crowds import FIRST_ROUNDS, Crowd, first_moves
from rps.rules.throws import THROWS, Decision, Round, Throw
from rps.strategy import Strategy

Factory = Callable[[], Strategy]

FORECAST_FORM = (
    "a forecast must give each throw a chance, and they must add up to 1, "
    "as in {Throw.ROCK: 0.5, Throw.PAPER: 0.3, Throw.SCISSORS: 0.2}"
)


class CheckFailed(AssertionError):
    """A strategy broke its contract."""


def check_strategy(factory: Factory) -> None:
    """Runs every check on the strategies that `factory` builds. Raises CheckFailed."""
    for check in CHECKS:
        check(factory)


def check_decision(decision: object) -> Decision:
    """Returns `decision` if a game can play it. Raises CheckFailed, which says what to write."""
    if not isinstance(decision, Decision):
        raise CheckFailed(
            f"choose() must return a Decision, not {briefly(decision)}; "
            f"write `return Decision({_as_code(decision)})`"
        )
    if not isinstance(decision.throw, Throw):
        raise CheckFailed(
            f"choose() must return a Decision whose throw is a Throw, not {briefly(decision.throw)}"
            f"; write `Decision({_as_code(decision.throw)})`"
        )
    if not isinstance(decision.predicted, Throw | None) or not isinstance(decision.reason, str):
        raise CheckFailed(
            "a Decision's predicted must be a Throw or None, and its reason a str; "
            'write `Decision(Throw.PAPER, predicted=Throw.ROCK, reason="...")`'
        )
    return decision


def chances_in(decision: Decision) -> dict[Throw, float] | None:
    """The forecast as plain floats from 0 to 1. None if it has no number for some throw."""
    if decision.forecast is None:
        return None
    try:
        return {throw: min(1.0, max(0.0, float(decision.forecast[throw]))) for throw in THROWS}
    except (LookupError, TypeError, ValueError, OverflowError):
        return None


def briefly(answer: object) -> str:
    """Quotes a wrong answer for a message, in the same words on every run."""
    text = _as_code(answer) if isinstance(answer, Throw) else repr(answer)
    return f"a {type(answer).__name__}" if " at 0x" in text else text[:80]


def _as_code(meant: object) -> str:
    """How to write the throw that was meant, or rock as an example."""
    try:
        return f"Throw.{Throw.parse(meant if isinstance(meant, str) else '').name}"
    except ValueError:
        return "Throw.ROCK"


def decisions_are_well_formed(factory: Factory) -> None:
    _check_forecasts(_play(factory(), _rounds()))


def _check_forecasts(decisions: Iterable[Decision]) -> None:
    for decision in decisions:
        forecast = check_decision(decision).forecast
        if forecast is not None and not (
            chances_in(decision)
            and set(forecast) == set(THROWS)
            and min(forecast.values()) >= 0
            and math.isclose(sum(forecast.values()), 1, abs_tol=1e-4)
        ):
            raise CheckFailed(FORECAST_FORM)


def same_seed_gives_same_game(factory: Factory) -> None:
    if list(_play(factory(), _rounds())) != list(_play(factory(), _rounds())):
        raise CheckFailed(
            "two instances played one game differently: take all randomness from choose()'s rng, "
            "and keep state on the instance"
        )


def choose_changes_nothing(factory: Factory) -> None:
    asked, rounds = factory(), _rounds()
    for seen, played in enumerate(rounds):
        decision = asked.choose(Random(seen))
        if seen % 10 == 0 and decision != _taught(factory, rounds[:seen]).choose(Random(seen)):
            raise CheckFailed("choose() changed the strategy: only learn() may do that")
        asked.learn(played)


def instances_share_nothing(factory: Factory) -> None:
    alone = list(_play(factory(), _rounds()))
    neighbour = factory()
    for expected, decision in zip(alone, _play(factory(), _rounds()), strict=True):
        if decision != expected:
            raise CheckFailed("one instance's rounds changed another: keep state on the instance")
        neighbour.learn(Round(Throw.PAPER, Throw.SCISSORS))


def restored_plays_as_one_that_never_stopped(factory: Factory) -> None:
    rounds = _rounds()
    for stop in (0, 1, 7, len(rounds) // 2):
        original = _taught(factory, rounds[:stop])
        state = original.snapshot()
        if state is None:
            continue
        try:
            text = json.dumps(state, allow_nan=False)
        except (TypeError, ValueError) as error:
            raise CheckFailed(f"snapshot() must return JSON values: {error}") from error
        restored = factory()
        restored.restore(json.loads(text))
        if list(_play(restored, rounds[stop:])) != list(_play(original, rounds[stop:])):
            raise CheckFailed(f"restored after {stop} rounds, the strategy played differently")


def history_needed_is_a_count(factory: Factory) -> None:
    needed = factory().history_needed
    if needed is not None and (type(needed) is not int or needed < 0):
        raise CheckFailed("history_needed must be None, or a whole number of rounds from 0 up")


def the_crowd_leaves_no_mark(factory: Factory) -> None:
    """One that has met other crowds decides as one that has met none, and changes no crowd."""
    if type(asked := factory()).choose_with_crowd is Strategy.choose_with_crowd:
        return
    rounds = _rounds()[: 2 * FIRST_ROUNDS]
    for seen, played in enumerate(rounds):
        for crowd, untouched in zip(_crowds(), _crowds(), strict=True):
            decision = asked.choose_with_crowd(Random(seen), crowd)
            _check_forecasts([decision])
            if crowd != untouched:
                raise CheckFailed("choose_with_crowd() changed the crowd: it may only read it")
            if decision != _taught(factory, rounds[:seen]).choose_with_crowd(Random(seen), crowd):
                raise CheckFailed(
                    "choose_with_crowd() changed the strategy, or used randomness other than rng"
                )
        asked.learn(played)
    never_asked = _taught(factory, rounds)
    if (asked.snapshot(), asked.choose(Random(0))) != (
        never_asked.snapshot(),
        never_asked.choose(Random(0)),
    ):
        raise CheckFailed("choose_with_crowd() changed the strategy: only learn() may do that")


CHECKS = (
    history_needed_is_a_count,
    decisions_are_well_formed,
    same_seed_gives_same_game,
    choose_changes_nothing,
    instances_share_nothing,
    restored_plays_as_one_that_never_stopped,
    the_crowd_leaves_no_mark,
)


def _rounds() -> list[Round]:
    """A habit, then noise, so that a learner takes both its confident and its unsure paths."""
    rng = Random(0)
    return [
        Round(rng.choice(THROWS), THROWS[n // 2 % 3] if n < 80 else rng.choice(THROWS))
        for n in range(160)
    ]


def _crowds() -> list[Crowd]:
    """Nobody, one player who left early, and many who share a habit."""
    habit = first_moves("SPR" * 7, "RRPPS" * 4)
    return [Crowd(), Crowd().add(first_moves("P", "R")), Crowd().add(habit * 50)]


def _taught(factory: Factory, rounds: list[Round]) -> Strategy:
    strategy = factory()
    for played in rounds:
        strategy.learn(played)
    return strategy


def _play(strategy: Strategy, rounds: list[Round]) -> Iterator[Decision]:
    rng = Random(1)
    for played in rounds:
        yield strategy.choose(rng)
        strategy.learn(played)
