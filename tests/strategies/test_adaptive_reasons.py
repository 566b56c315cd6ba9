"""Each reason is read as a player would read it, and checked against the rounds played."""

import re
from collections import Counter
from random import Random

import pytest

from arena.people import PEOPLE
from rps import THROWS, Round
from strategies import create
from strategies.adaptive.evidence import WINDOW

NAMES = [throw.value for throw in THROWS]
ENDS = {"a draw": 0, "a win": 1, "a loss": 2, "drawing": 0, "winning": 1, "losing": 2}
STEPS = {"a repeat": 0, "a move like rock to paper": 1, "a move like paper to rock": 2}
VERBS = {"repeated": 0, "threw what beats": 1, "threw what loses to": 2}
COUNTED = re.compile(
    r"(?:After (.+) you|You) (.+?) (\d+) (?:times out of (\d+)|of the last (\d+) times)\."
)
RUN = re.compile(r"(Your|My|Our) last (\d+) \w+ had come up before, .* went on to (\w+)\.")


def fits(words, past):
    """Whether the last round of `past`, a list of (yours, mine), is as `words` say."""
    if not past:
        return False
    yours, mine = past[-1]
    if " with " in words:
        return all(fits(part, past) for part in words.split(" with "))
    if words in ENDS:
        return (yours - mine) % 3 == ENDS[words]
    if (step := re.sub("^my ", "a ", words)) in STEPS:
        side = int(step != words)
        return len(past) > 1 and (past[-1][side] - past[-2][side]) % 3 == STEPS[step]
    return NAMES.index(words.removeprefix("my ")) == (mine if words.startswith("my ") else yours)


def meant(situation, deed, past):
    """The throw that `deed` means after `past`, or None if that is not the situation."""
    parts = situation.split(" then ") if situation else []
    for ago, words in enumerate(reversed(parts)):
        if not fits(words, past[: max(0, len(past) - ago)]):
            return None
    if not (step := re.fullmatch("(.+) (your|my) last throw( but one)?", deed)):
        return NAMES.index(deed.removeprefix("threw "))
    ago = 2 if step[3] else 1
    return (past[-ago][step[2] == "my"] + VERBS[step[1]]) % 3 if len(past) >= ago else None


def check_counts(match, past, predicted):
    situation, deed, hits, of_all, of_last = match.groups()
    assert meant(situation, deed, past) == predicted
    misses = [
        (past[n][0] - throw) % 3
        for n in range(len(past))
        if (throw := meant(situation, deed, past[max(0, n - 4) : n])) is not None
    ]
    counts = Counter(misses[-int(of_last) :] if of_last else misses)
    assert (counts[0], counts.total()) == (int(hits), int(of_all or of_last))
    assert counts[0] > max(counts[1], counts[2])


def check_run(match, past, predicted):
    whose, length = match[1], int(match[2])
    tape = [{"Your": pair[0], "My": pair[1], "Our": pair}[whose] for pair in past]
    end = max(n for n in range(length, len(tape)) if tape[n - length : n] == tape[-length:])
    assert past[end][0] == NAMES.index(match[3]) == predicted


def game(throw, rounds, first=0, seed=0):
    """Yields each decision from round `first` on, with the rounds before it."""
    strategy, rng, past = create("adaptive"), Random(seed), []
    for number in range(rounds):
        decision = strategy.choose(rng)
        if number >= first:
            yield decision, past
        yours = throw(past, rng)
        strategy.learn(Round(decision.throw, THROWS[yours]))
        past.append((yours, decision.throw.number))


def simulated(name):
    person = PEOPLE[name]()

    def throw(past, rng):
        if past:
            person.learn(Round(THROWS[past[-1][0]], THROWS[past[-1][1]]))
        return person.choose(rng).throw.number

    return throw


@pytest.mark.parametrize(("rounds", "first"), [(200, 0), (WINDOW + 25, WINDOW - 10)])
def test_every_reason_is_true_of_the_rounds_before_it(rounds, first):
    kinds = Counter()
    for name in PEOPLE:
        for decision, past in game(simulated(name), rounds, first):
            reason = decision.reason
            assert len(reason) <= 130
            assert reason.index(".") == len(reason) - 1
            assert ("at random" in reason) == (decision.predicted is None)
            if match := COUNTED.fullmatch(reason):
                check_counts(match, past, decision.predicted.number)
                kinds["all" if match[4] else "last"] += 1
            elif match := RUN.fullmatch(reason):
                check_run(match, past, decision.predicted.number)
            elif decision.predicted:
                assert not re.search(r"\d", reason)
                assert [name for name in NAMES if name in reason] == [decision.predicted]
    assert min(kinds["all"], kinds["last"]) >= 5


def test_a_repeated_run_is_cited_truly():
    tune = Random(1).choices(range(3), k=23)
    runs = 0
    for decision, past in game(lambda past, rng: tune[len(past) % len(tune)], 120):
        if match := RUN.fullmatch(decision.reason):
            check_run(match, past, decision.predicted.number)
            runs += 1
    assert runs >= 10


def test_a_stranger_is_told_of_people_in_general():
    for yours in THROWS:
        for mine in THROWS:
            strategy = create("adaptive")
            strategy.learn(Round(mine, yours))
            assert not re.search(r"\d|seemed", reason := strategy.choose(Random(0)).reason)
            assert "people in general" in reason


def test_a_plain_habit_is_the_reason_given():
    def beat_my_last(past, rng):
        return (past[-1][1] + 1) % 3 if past and rng.random() < 0.8 else rng.randrange(3)

    reasons = [decision.reason for decision, _ in game(beat_my_last, 200, first=100)]
    assert sum(bool(COUNTED.fullmatch(reason)) for reason in reasons) >= 80
    assert not any("people in general" in reason for reason in reasons)
