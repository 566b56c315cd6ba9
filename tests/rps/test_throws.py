import ast
import sys

import pytest

from rps import THROWS, Outcome, Round, Strategy, Throw
from tests.support import ROOT

WINS = {("rock", "scissors"), ("scissors", "paper"), ("paper", "rock")}


@pytest.mark.parametrize("own", THROWS)
@pytest.mark.parametrize("other", THROWS)
def test_who_wins(own, other):
    expected = "draw" if own is other else "win" if (own, other) in WINS else "loss"
    assert Round(own=own, opponent=other).outcome is Outcome(expected)
    assert (own.counter, own) in WINS


@pytest.mark.parametrize("text", ["rock", "R", " Rock\r\n", "ROCK"])
def test_spellings(text):
    assert Throw.parse(text) is Throw.ROCK


def test_choose_and_learn_are_all_that_is_abstract():
    assert Strategy.__abstractmethods__ == {"choose", "learn"}


def test_all_but_the_services_need_only_the_standard_library():
    imported = set()
    for path in {*ROOT.glob("rps/**/*.py")} - {*ROOT.glob("rps/services/**/*.py")}:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    assert imported - sys.stdlib_module_names == {"rps"}
