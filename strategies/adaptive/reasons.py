"""Says what the model expected and why, in one sentence that the player can check.

It gives the first of these that applies:

1. A clear habit, whose count is 2.1 standard deviations above chance.
2. What people in general do, if that was the main cause of the forecast.
3. A repeated run of throws, if that was the main cause.
4. A fainter habit, at 1.25 standard deviations.
5. What people in general do, if that was a lesser cause.
6. A hunch, which claims nothing about the player.
"""

from rps import THROWS
from rps.rules.sentences import Sentence, Template
from strategies.adaptive.causes import Hunch, Run, causes
from strategies.adaptive.evidence import RUNS, Evidence
from strategies.adaptive.habits import simplest_habit, surprise
from strategies.adaptive.model import Model
from strategies.adaptive.people import tendency
from strategies.citing import CLOSE_CALL, naming

_CLEAR = 2.1
"""In `surprise`: 3 out of 3 and 4 out of 5 are clear, and 2 out of 2 is not yet."""
_NO_FAVOURITE = 0.38
"""With no chance above this, the forecast is nearly even."""
_SHORTEST_RUN = 4
"""Shorter runs come up again by chance all the time."""

_RUNS = {
    0: Template(
        "I expected {expected}: your last {length} throws had come up before, "
        "and last time you threw {expected} next."
    ),
    2: Template(
        "I expected {expected}: our last {length} rounds had come up before, "
        "and last time you threw {expected} next."
    ),
}
"""By tape. A run of the bot's throws alone says too little about the player."""

# A hunch says what the bot went by, and nothing about what the player did.
_PLAIN_HUNCH = Template("I expected {expected}. Just a hunch: I had nothing solid to go on.")
_HUNCHES = {
    Hunch.PEOPLE: Template("I expected {expected} on a hunch, from games I studied before ours."),
    Hunch.MY_PATTERN: Template(
        "I expected {expected} on a hunch: I tried to think one step ahead."
    ),
    Hunch.CHANGE: Template("I expected {expected} on a hunch: I was betting on a surprise."),
    Hunch.RHYTHM: _PLAIN_HUNCH,
    Hunch.MIXED: _PLAIN_HUNCH,
}
_UNPROVEN = Template("I expected {expected} on a hunch: I had a theory, but no proof yet.")
"""For a habit or a run that the model went by, and that the rounds do not bear out."""


def explain(model: Model) -> Sentence:
    """A clear habit of the player's comes first. Without one, it asks what drove the forecast."""
    evidence, expected = model.evidence, THROWS[model.expected]
    habit = simplest_habit(evidence, model.expected)
    if habit and surprise(habit.hits, habit.seen) >= _CLEAR:
        return habit.cite(expected)
    of_people = tendency(bytes(evidence.tapes[2][-2:]), expected)
    runs = [tape for tape in _RUNS if _run_points_at(evidence, tape, model.expected)]
    is_close = max(model.chances) < _NO_FAVOURITE
    # Finding the causes is the slow part, and with only one thing to say they decide nothing.
    found = causes(model) if of_people or runs or not (habit or is_close) else iter(())
    main = next(found, Hunch.MIXED) if evidence.rounds else Hunch.PEOPLE
    if of_people and main is Hunch.PEOPLE:
        return of_people
    if isinstance(main, Run) and main.tape in runs:
        return _RUNS[main.tape](expected=expected, length=evidence.run_lengths[main.tape])
    if habit:
        return habit.cite(expected)
    if of_people and Hunch.PEOPLE in found:
        return of_people
    if is_close:
        return naming(CLOSE_CALL, expected)
    return naming(_HUNCHES[main] if isinstance(main, Hunch) else _UNPROVEN, expected)


def _run_points_at(evidence: Evidence, tape: int, expected: int) -> bool:
    is_long = evidence.run_lengths[tape] >= _SHORTEST_RUN
    return is_long and bool(evidence.votes[expected, RUNS[0, tape]] >= 1)
