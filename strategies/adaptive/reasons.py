"""Puts the cause of a forecast into one sentence, with counts taken afresh from the tape."""

from functools import cache
from itertools import groupby

import numpy as np

from rps import THROWS
from strategies.adaptive.causes import Habit, Hunch, Run, causes
from strategies.adaptive.contexts import CELLS, HABITS, Context, Fact, value
from strategies.adaptive.evidence import RUNS, WINDOW, Evidence
from strategies.adaptive.model import Model

_LATELY = 10
_HUNCHES = {
    Hunch.PEOPLE: "I went by people in general, who lean to {} in a spot like that.",
    Hunch.MY_PATTERN: "You seemed to be answering my own pattern, so I expected {}.",
    Hunch.CHANGE: "You seemed to be breaking your own pattern, so I expected {}.",
    Hunch.RHYTHM: "The rhythm of your last few throws pointed to {}.",
    Hunch.MIXED: "No one habit stood out, but small hints added up to {}.",
}
_TAPES = ("Your last {} throws", "My last {} throws", "Our last {} rounds")
_ENDS = ("a draw", "a win", "a loss")
_ENDINGS = ("drawing", "winning", "losing")
_STEPS = ("a repeat", "a move like rock to paper", "a move like paper to rock")
_ORIGINS = {
    (Fact.YOURS, 1): "your last throw",
    (Fact.MINE, 1): "my last throw",
    (Fact.YOURS, 2): "your last throw but one",
    (Fact.MINE, 2): "my last throw but one",
}
_MOVES = ("repeated {}", "threw what beats {}", "threw what loses to {}")
_OTHER_CELLS = [bytes(set(range(256)) - {first, first + 1, first + 2}) for first in range(256)]


def explain(model: Model) -> str:
    """Why it expects `model.expected`: the strongest cause that the record bears out."""
    evidence, expected = model.evidence, model.expected
    if not evidence.rounds:
        return f"I went by people in general, who lean to {THROWS[expected]} at the start."
    for cause in causes(model):
        if isinstance(cause, Habit):
            sentence = _habit(evidence, cause, expected)
        elif isinstance(cause, Run):
            sentence = _run(evidence, cause, expected)
        else:
            sentence = _HUNCHES[cause].format(THROWS[expected])
        if sentence:
            return sentence
    return _HUNCHES[Hunch.MIXED].format(THROWS[expected])


def _habit(evidence: Evidence, habit: Habit, expected: int) -> str | None:
    cells = CELLS[habit.index]
    options = cells[evidence.state].tolist()
    wanted = options[expected]
    if not wanted:
        return None
    # A restored tape lacks the states of its first three rounds.
    moves = np.frombuffer(evidence.moves, np.uint16)[3 - WINDOW :]
    times = cells.take(moves).tobytes().translate(None, _OTHER_CELLS[min(options)])
    whole = evidence.rounds == len(moves)
    lately = times[-_LATELY:]
    # A habit that is new, or far stronger than it was, is told by its last few times.
    if not _leads(times, wanted, options) or (
        lately.count(wanted) / len(lately) > times.count(wanted) / len(times) + 0.25
    ):
        times, whole = lately, False
        if not _leads(times, wanted, options):
            return None
    hits, seen = times.count(wanted), len(times)
    tally = f"{hits} times out of {seen}" if whole else f"{hits} of the last {seen} times"
    context = HABITS[habit.index]
    facts = tuple(value(term, evidence.state) for term in context.terms)
    return f"{_claim(habit.index, facts, (wanted - 1) % 3)} {tally}."


def _leads(times: bytes, wanted: int, options: list[int]) -> bool:
    return times.count(wanted) > max(1, *(times.count(o) for o in options if o != wanted))


def _run(evidence: Evidence, run: Run, expected: int) -> str | None:
    length = evidence.run_lengths[run.tape]
    if length < 2 or evidence.votes[expected, RUNS[0, run.tape]] < 1:
        return None
    start = _TAPES[run.tape].format(length)
    return f"{start} had come up before, and that time you went on to {THROWS[expected]}."


@cache
def _claim(index: int, facts: tuple[int, ...], move: int) -> str:
    """Such as "After losing with rock you went to paper"."""
    context = HABITS[index]
    if context.origin:
        did = _MOVES[move].format(_ORIGINS[context.origin])
    else:
        did = f"threw {THROWS[move]}"
    return f"After {_situation(context, facts)} you {did}" if facts else f"You {did}"


def _situation(context: Context, facts: tuple[int, ...]) -> str:
    by_round = groupby(zip(context.terms, facts, strict=True), key=lambda pair: pair[0][1])
    return " then ".join(_round({term[0]: v for term, v in known}) for _, known in by_round)


def _round(known: dict[Fact, int]) -> str:
    end = known.pop(Fact.OUTCOME, None)
    if not known:
        return _ENDS[end or 0]
    [(fact, number)] = known.items()
    if fact is Fact.MINE:
        return f"my {THROWS[number]}"
    if fact is Fact.MY_STEP:
        return "my" + _STEPS[number].removeprefix("a")
    what = THROWS[number] if fact is Fact.YOURS else _STEPS[number]
    return what if end is None else f"{_ENDINGS[end]} with {what}"
