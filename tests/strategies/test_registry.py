from importlib.metadata import EntryPoint
from random import SystemRandom

import pytest

import strategies
from rps import THROWS, Decision
from rps.checks import CheckFailed, check_strategy
from strategies.markov import Markov
from tests.support import Fixed, registry


@pytest.mark.parametrize(
    "spec", [*strategies.names(), "sequence:n=2", "sequence:n=12", "markov:n=2,outcome=true"]
)
def test_every_strategy_passes_the_public_checks(spec):
    check_strategy(lambda: strategies.create(spec))


class LearnsWhileChoosing(Fixed):
    def choose(self, rng):
        self.seen += 1
        return Decision(THROWS[self.seen % 3])


class HasItsOwnDice(Fixed):
    def choose(self, rng):
        return Decision(SystemRandom().choice(THROWS))


class ForgetsItsTape(Markov):
    def restore(self, state):
        self.counts = state["counts"]


class AnswersInWords(Fixed):
    def choose(self, rng):
        return Decision("rock")


@pytest.mark.parametrize(
    ("strategy", "complaint"),
    [
        (LearnsWhileChoosing, "choose.. changed"),
        (HasItsOwnDice, "randomness"),
        (ForgetsItsTape, "restored"),
        (AnswersInWords, "is a Throw"),
    ],
)
def test_the_checks_catch_faults(strategy, complaint):
    with pytest.raises(CheckFailed, match=complaint):
        check_strategy(strategy)


@pytest.mark.parametrize(
    ("spec", "canonical"),
    [
        ("Random", "random"),
        (" SEQUENCE ", "sequence:n=5"),
        ("Multi_Sequence", "multi-sequence"),
        ("markov:outcome=false", "markov:n=3"),
        ("markov: Outcome = Yes , N=4,", "markov:n=4,outcome=true"),
        ("fixed:throws=RP", "fixed:throws=RP"),
    ],
)
def test_one_spelling_per_strategy(spec, canonical):
    assert registry().canonical(spec) == canonical


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("markof", "use one of: markov, "),
        ("markov:n=1", "from 2 to 12"),
        ("sequence:n=13", "from 2 to 12"),
        ("markov:n=three", "whole number"),
        ("markov:outcome=maybe", "true or false"),
        ("markov:m=3", "it takes n, outcome|it takes outcome, n"),
        ("markov:3", "key=value"),
        ("markov:n=3,n=4", "twice"),
        ("random:n=3", "takes none"),
        ("missing", "cannot start"),
        ("x" * 1000, "at most 200"),
    ],
)
def test_a_wrong_spec_names_the_fix(spec, message):
    with pytest.raises(ValueError, match=message):
        registry().create(spec)


def test_a_plug_in_cannot_replace_a_built_in():
    shadow = EntryPoint("markov", "tests.support:Fixed", "rps.strategies")
    assert isinstance(strategies.Registry([shadow]).create("markov"), Markov)


class OddDefaults(Fixed):
    def __init__(self, label="", throws="R,P"):
        super().__init__(throws)


def test_a_canonical_spec_builds_whatever_the_defaults(monkeypatch):
    monkeypatch.setattr("tests.support.Fixed", OddDefaults)
    found = registry()
    assert found.create(found.canonical("fixed")).throws == "R,P"
