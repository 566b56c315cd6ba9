"""A file that holds just a function `move(mine, theirs)`."""

import json
import re
import shutil
import sys
from pathlib import Path
from random import Random

import pytest

import strategies
from arena.cli import main
from bot.settings import Settings
from rps import THROWS, Round, Throw
from rps.checks import CheckFailed, check_strategy
from rps.services.game import Game
from strategies.plugins.answers import LONGEST_HISTORY
from tests.support import rps_bot, throw_all

ALONE = "--no-scripted --no-bots --games 2 --rounds 20 --json"
BEATS_ROCK = 'return "p" if theirs.endswith("r") else "r"'
A_CLASS = """from rps import *
class Mine(Strategy):
    def choose(self, rng): return Decision(Throw.SCISSORS)
    def learn(self, round): pass
"""


def entry(body=BEATS_ROCK, top="", name="ada.py"):
    """`top` is line 1, `move` begins on line 2, and `body` is line 3."""
    return write(name, f"{top}\ndef move(mine, theirs):\n    {body}\n")


def write(name, text):
    Path("class").mkdir(exist_ok=True)
    Path("class", name).write_text(text)
    return f"class/{name}"


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def arena(capfd):
    def run(line):
        assert main(line.split()) == 0
        return json.loads(capfd.readouterr().out)

    return run


@pytest.mark.parametrize("answer", ["'p'", "'P'", "'Paper'", r"' paper\n'", "Throw.PAPER"])
def test_it_returns_a_letter_a_word_or_a_throw(answer):
    path = entry(f"return {answer}", "from rps import Throw")
    assert strategies.create(path).choose(Random()).throw is Throw.PAPER


def test_it_gets_both_histories_oldest_first():
    strategy = strategies.create(entry("return {('rp', 'ss'): 'p'}[mine, theirs]"))
    strategy.learn(Round(Throw.ROCK, Throw.SCISSORS))
    strategy.learn(Round(Throw.PAPER, Throw.SCISSORS))
    assert strategy.choose(Random()).throw is Throw.PAPER


def test_it_meets_the_contract_of_a_strategy():
    path = entry()
    check_strategy(lambda: strategies.create(path))


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ("print('r')", 'None, which is not a throw; write `return "r"`.* in every branch'),
        ("return 1", '1, which is not a throw; write `return "r"`'),
        ("return ['r']", r"\['r'\], which is not"),
        ("return 'rp'", "'rp', which is not"),
        ("yield 'r'", "a generator, which is not"),
    ],
)
def test_any_other_answer_is_told_what_to_write(answer, words):
    with pytest.raises(CheckFailed, match=rf"move\(\) returned {words}"):
        strategies.create(entry(answer)).choose(Random())


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("\ndef move(theirs): pass", r"take two arguments; write `def move\(mine, .*at ada.py:2"),
        ("def move(self, mine, theirs): pass", "take two arguments.*at ada.py:1"),
        ("\nfrom shutil import move", r"file's own; write `def move\(mine, .*at ada.py:2"),
        ("def move(a, b): pass\nfrom shutil import *", "file's own.*at ada.py:2"),
        ("def move(a, b): return 'r'\nmove = move('', '')", "file's own.*at ada.py:2"),
        ("output = 'R'", r"ada.py has no .*`def move\(mine, theirs\):`.*`class Mine\(Strategy\):`"),
    ],
)
def test_a_file_without_a_usable_move_is_told_what_to_write(text, words):
    with pytest.raises(strategies.SpecError, match=words):
        strategies.create(write("ada.py", text))


def test_a_file_with_both_uses_the_class():
    assert strategies.create(entry(top=A_CLASS)).choose(Random()).throw is Throw.SCISSORS


def test_a_long_history_is_cut_without_breaking_a_cycle():
    strategy = strategies.create(
        entry(f"assert len(theirs) <= {LONGEST_HISTORY}; return 'rps'[len(mine) % 3]")
    )
    assert strategy.history_needed == LONGEST_HISTORY
    for number in range(2 * LONGEST_HISTORY):
        throw = strategy.choose(None).throw
        assert throw is THROWS[number % 3]
        strategy.learn(Round(throw, Throw.ROCK))


def test_functions_play_beside_classes_and_forfeit_alike(arena):
    entry("print('thinking'); return 'r'")
    write("bo.py", A_CLASS)
    entry("return theirs[-1]", name="first.py")
    entry("return 'r' if len(mine) < 5 else None", name="none.py")
    result = arena(f"tournament class {ALONE} --workers 1")
    assert [(row["player"], row["mean_return"]["mean"]) for row in result["standings"]] == [
        ("ada", 1000),
        ("bo", -1000),
    ]
    first, none = (forfeit["reason"] for forfeit in result["forfeits"])
    assert "failed in move() in round 1 (IndexError" in first
    assert 'check `if theirs == "":`, at first.py:3' in first
    assert "failed in move() in round 6 (move() returned None" in none
    assert "in every branch, at none.py:2" in none


def test_a_forfeit_is_printed_with_its_game_first_and_blames_print_only_if_used(arena):
    entry("print('r')")
    printed = rps_bot("arena", "tournament", "class", "always-rock", "--no-scripted", "--no-bots")
    assert "ada, in game 1 against always-rock: failed in move() in round 1" in printed.stdout
    assert "since print() returns nothing" in printed.stdout


def test_the_seed_fixes_the_random_module_and_globals_on_any_number_of_workers(arena):
    body = "seen.append(1); assert len(seen) == len(mine) + 1; return random.choice('rps')"
    for name in ("ada.py", "random.py"):
        entry(body, "import random; seen = []", name)
    line = f"tournament class biased {ALONE}"
    one, two, other = (
        arena(f"{line} {flags}")["standings"]
        for flags in ("--workers 1", "--workers 2", "--workers 1 --seed 1")
    )
    assert len(one) == 3
    assert one == two != other


def test_the_seed_of_play_fixes_the_random_module():
    path = entry("return random.choice('rps')", "import random")
    games = []
    for _ in range(2):
        games.append(rps_bot("play", "--strategy", path, "--seed", "1", stdin="r " * 12).stdout)
        shutil.rmtree("data")
    first, second = (re.findall(r"your rock, my (\w+)", game) for game in games)
    assert first == second
    assert len(set(first)) > 1


async def test_the_bots_players_do_not_share_its_globals(tinydb):
    path = entry("seen.append(1); return 'p' if len(seen) == 1 else 's'", "seen = []")
    game = Game(tinydb, Settings({"RPS_STRATEGY": path}).opponents())
    for player in (1, 2):
        await throw_all(game, "RR", player=player)
        rounds = (await game.export(player))["rounds"]
        assert [(one["strategy"], one["bot"]) for one in rounds] == [
            ("ada", "paper"),
            ("ada", "scissors"),
        ]
