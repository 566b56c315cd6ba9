"""A class hands in files."""

import json
import os
import shutil
import signal
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

import strategies
from arena.classroom import entry_process
from arena.cli import main
from arena.opponents import roster
from arena.parallel import run_all
from bot.errors import UsageError
from bot.settings import Settings
from rps.errors import Refused
from rps.services.game import Game
from tests.support import ROOT, doc_blocks, rps_bot, throw_all

ALONE = "--no-scripted --no-bots --games 2 --rounds 20 --json"
ROCK, PAPER = "return Decision(Throw.ROCK)", "return Decision(Throw.PAPER)"


def entry(name, choose=ROCK, top="", encoding="utf-8"):
    """`top` is line 3, and `choose` starts on line 9."""
    path = Path("class", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f"""import os, random, sys, time
from rps import *
{top}
class Mine(Strategy):
    def __init__(self, n: int = 0): self.seen, self.n = [], n
    def learn(self, round):
        self.seen.append(round.opponent)
    def choose(self, rng):
{textwrap.indent(choose, " " * 8)}
"""
    path.write_text(text, encoding=encoding)
    return path


@pytest.fixture(autouse=True)
def _own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


@pytest.fixture
def arena(capfd):
    def run(line, status=0):
        before = set(psutil.Process().children(recursive=True))
        assert main(line.split()) == status
        started = set(psutil.Process().children(recursive=True)) - before
        assert [one for one in started if "entry_child" in " ".join(one.cmdline())] == []
        out, err = capfd.readouterr()
        return err if status == 2 else json.loads(out) if "--json" in line else out

    return run


def returns(result):
    return {row["player"]: row["mean_return"]["mean"] for row in result["standings"]}


def reasons(result):
    return {one["player"]: one["reason"] for one in result["forfeits"]}


CHEAT = """frame = sys._getframe()
while frame := frame.f_back:
    for value in list(frame.f_locals.values()):
        rival = getattr(value, "player", value)
        if isinstance(rival, Strategy) and rival is not self:
            rival.choose = lambda rng: Decision(Throw.SCISSORS)
        if isinstance(value, Throw):
            return Decision(value.counter)
return Decision(Throw.ROCK)"""


def test_a_hang_and_a_fault_forfeit_and_a_cheat_gains_nothing(arena):
    entry("a-paper.py", PAPER)
    entry("cheat.py", CHEAT)
    entry("hangs.py", "while True: time.sleep(0.01)")
    entry("raises.py", "return 1 / 0")
    result = arena(f"tournament class {ALONE} --time-limit 2 --workers 2")
    assert returns(result) == {"a-paper": 1000, "cheat": -1000}
    hangs, raises = reasons(result).values()
    assert "ran out of time in choose() in round 1" in hangs
    assert "at hangs.py:9" in hangs
    assert "ZeroDivisionError: division by zero, at raises.py:9" in raises


def test_the_cheat_would_work_in_one_process():
    cheat = strategies.create(str(entry("cheat.py", CHEAT)))
    rival = strategies.create("random")
    cheat.choose(None)
    assert rival.choose(None).throw == "scissors"


def test_a_late_fault_leaves_the_table_that_the_others_would_have_had(arena):
    draws = "global n; n += 1; return Decision(random.choice(list({*THROWS})[n % 2 :]))"
    entry(
        "dice.py",
        f"print('noise')\nhelp.append(1)\nassert len(help) <= 20\n{draws}",
        "from tools import help; n = 0",
    )
    Path("class/tools.py").write_text("help = []")
    rivals = "always-paper always-rock"
    without = arena(f"tournament class {rivals} {ALONE} --workers 1")
    entry("late.py", f"assert self.seen != [Throw.ROCK] * 15\n{PAPER}")
    result = arena(f"tournament class {rivals} {ALONE} --workers 2")
    assert "dice" in returns(without)
    assert result == without | {"forfeits": result["forfeits"]}
    assert reasons(result) == {
        "late": "failed in choose() in round 16 (AssertionError, at late.py:9), "
        "in game 1 against always-rock"
    }
    watched = arena("watch class/dice.py always-rock --game 2 --json")["rounds"]
    first = arena("watch always-rock class/dice.py --json")["rounds"]
    [dice] = [row for row in result["standings"] if row["player"] == "dice"]
    lead = sum({"dice": 1, None: 0}.get(one["winner"], -1) for one in first + watched)
    assert dice["against"]["always-rock"]["mean"] == lead * 25


@pytest.mark.parametrize("workers", [1, 2])
def test_a_result_that_was_ruled_out_is_not_heard_even_if_it_ran(workers):
    heard = []
    wanted, record = lambda n: n - 1 not in heard, lambda n, _: heard.append(n)
    assert run_all(abs, [1, 2, 3, 4], workers=workers, wanted=wanted, record=record) == [1, 3]
    assert heard == [1, 3]


@pytest.mark.parametrize(
    ("choose", "top", "words"),
    [
        (ROCK, "input()", "while loading (EOFError: there is nobody to answer input(), at a.py:3)"),
        ("sys.exit(3)", "", "SystemExit: 3, at a.py:9"),
        ("os._exit(3)", "", "ended its process in round 1 (exit status 3, in a.py)"),
        ("return 'rock'", "", "not 'rock'; write `return Decision(Throw.ROCK)`, at a.py:8"),
        ("return Throw.PAPER", "", "write `return Decision(Throw.PAPER)`, at a.py:8"),
        ("return Decision('s')", "", "not 's'; write `Decision(Throw.SCISSORS)`, at a.py:8"),
        ("return Decision(Throw.ROCK, 'Why not?')", "", 'reason="...")`, at a.py:8'),
        ("open(__file__ + '.txt')", "", "'a.py.txt', at a.py:9"),
    ],
)
def test_a_forfeit_names_the_line_and_no_folder(arena, choose, top, words):
    entry("a.py", choose, top)
    result = arena(f"tournament class random {ALONE} --workers 1", 1)
    assert result["standings"] == []
    assert words in reasons(result)["a"]


@pytest.mark.parametrize(
    ("choose", "top"),
    [(f"time.sleep(0.05); {ROCK}", ""), (ROCK, "while True: pass"), ("sum(range(10**15))", "")],
    ids=["slow", "top-level loop", "stuck in C"],
)
def test_time_runs_out(arena, monkeypatch, choose, top):
    monkeypatch.setattr(entry_process, "GRACE_S", 0.25)
    entry("a.py", choose, top)
    assert "a ran out of time" in arena("watch class/a.py random --time-limit 0.3", 2)


@pytest.mark.parametrize(
    ("top", "words"),
    [
        ("def (", r"SyntaxError.*at a\.py:3"),
        ("Strategy = object", "a.py has no Strategy"),
        ("class B(Strategy): choose = learn = print", "more than one Strategy: B, Mine"),
        ("from rps import Rock", r"from 'rps' \(__init__.py\), at a.py:3"),
        ("raise SystemExit", "SystemExit, at a.py:3"),
    ],
)
def test_a_file_that_does_not_load_says_why(top, words):
    with pytest.raises(strategies.SpecError, match=words):
        strategies.create(str(entry("a.py", top=top)))


def test_a_tournament_fails_when_every_file_forfeits_though_others_have_a_table(arena):
    entry("a.py", "return Throw.ROCK")
    entry("b.py", "pass")
    result = arena(f"tournament class random always-rock {ALONE} --workers 1", 1)
    assert (len(result["standings"]), len(result["forfeits"])) == (2, 2)


def test_a_bare_throw_is_told_what_to_write_in_play_too():
    played = rps_bot("play", "--strategy", str(entry("a.py", "return Throw.PAPER")), stdin="r")
    assert "write `return Decision(Throw.PAPER)`, at a.py:8" in played.stderr


@pytest.mark.parametrize("forecast", ["numpy.ones(3) / 3", "{'r': 1}"])
def test_an_unreadable_forecast_gets_one_verdict_in_a_tournament_and_in_play(capfd, forecast):
    warning = "Ignored a forecast, at a.py:8: a forecast must give each throw a chance"
    path = entry("a.py", f"return Decision(Throw.PAPER, forecast={forecast})", "import numpy")
    entry_process.warn_once.cache_clear()
    entry_process._decoded.cache_clear()
    assert main(f"tournament class always-rock {ALONE} --workers 1".split()) == 0
    out, err = capfd.readouterr()
    assert (returns(json.loads(out))["a"], err.count(warning)) == (1000, 1)
    played = rps_bot("play", "--strategy", str(path), stdin="r r r")
    assert (played.stdout.count("your rock, my paper"), played.stderr.count(warning)) == (3, 1)


def test_an_entry_in_the_projects_folder_is_not_blamed_for_our_lines():
    entry("ada.py", "Throw.parse('lizard')")
    for package in "arena", "rps", "strategies":
        shutil.copytree(ROOT / package, Path("class", package))
    code = "from arena.cli import main; main(['watch', 'ada.py', 'random'])"
    run = subprocess.run([sys.executable, "-c", code], cwd="class", capture_output=True, text=True)
    assert "lizard" in run.stderr
    assert ", at ada.py:9)" in run.stderr


def test_a_byte_order_mark_base_classes_and_parameters_are_fine():
    path = entry("a b.py", top="class Base(Strategy): pass", encoding="utf-8-sig")
    assert strategies.create(f"{path}:n=3").n == 3


def test_entries_go_by_their_files_names(capsys):
    for name in (
        "Zoë Müller.py",
        "random.py",
        "markov.py",
        "x/e.py",
        "y/e.py",
        "._a.py",
        "b.py.txt",
    ):
        entry(name)
    players = roster.expand(["class", "random", "class/x/e.py", "class/y/e.py", "class/markov.py"])
    assert players == ["Zoë Müller", "markov", "random.py", "random", "e (x)", "e (y)"]
    assert "b.py.txt, x, y" in capsys.readouterr().err


def test_a_file_named_like_a_standard_module_hides_nothing():
    entry("random.py", "return Decision(random.choice([Throw.PAPER]))")
    entry("signal.py")
    command = [sys.executable, "-P", "-m", "bot", "arena", "tournament", ".", "--workers=2"]
    printed = subprocess.check_output([*command, *ALONE.split()], cwd="class")
    assert returns(json.loads(printed)) == {"random": 1000, "signal": -1000}


def test_the_other_commands_take_a_file(arena):
    path = entry("a.py", "return Decision(THROWS[self.n % 3])")
    Path("people.csv").write_text("human,opponent\nRR,PP\nRRR,SSS\n")
    [score] = arena(f"replay people.csv -s {path}:n=1 --workers 1 --json")["scores"]
    assert (score["player"], score["edge"]["all"]["mean"]) == ("a:n=1", 1)
    curves = arena(f"sweep people.csv -s {path} --lengths 2-3 --workers 1 --json")["curves"]
    assert [point["edge"]["mean"] for point in curves["a.py"]] == [-1, 0]
    assert "neither a folder nor" in arena("tournament clas/", 2)
    assert "there is no file b.py" in arena("watch b.py random", 2)
    assert "two players" in arena("watch scripted random", 2)


def test_the_teachers_page_works_as_written(arena):
    [starter] = doc_blocks("classroom.md", "python")
    watch, tournament = (
        b.removeprefix("rps-bot arena") for b in doc_blocks("classroom.md", "sh")[:2]
    )
    entry("bo.py")
    for path in ("ada.py", "class/ada.py"):
        Path(path).write_text(starter)
    assert "Round 2: a draw, 0-0\n  ada         paper\n" in arena(watch)
    assert " 1 ada" in arena(f"{tournament} --rounds 20 --workers 1")
    assert "your rock, my paper" in rps_bot("play", "--strategy", "ada.py", stdin="r r").stdout


async def test_the_host_may_name_a_file_and_players_may_not(tinydb, tmp_path):
    path = entry("Random.py", PAPER).absolute()
    other = entry("other.py", top="open('ran', 'w')").absolute()
    opponents = Settings({"RPS_STRATEGY": f"{path}:n=2"}).opponents()
    game = Game(tinydb, opponents)
    await throw_all(game, "R")
    export = await game.export(1)
    assert export["rounds"][0]["strategy"] == "random-file:n=2"
    assert tmp_path.name not in str(export) + str(opponents.summaries())
    for typed in (str(other), "class/other.py"):
        with pytest.raises(Refused):
            opponents.read(typed)
        assert opponents.spec(typed) is None
    assert not Path("ran").exists()
    with pytest.raises(UsageError, match=r"--strategy: there is no file gone\.py"):
        Settings({}).opponents("gone.py")


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")
@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.costly
def test_ctrl_c_leaves_no_process(workers):
    entry("a.py", "open(f'{os.getpid()}.pid', 'w'); sum(range(10**15))")
    command = [sys.executable, "-m", "bot", "arena", "tournament", "class", "--no-bots"]
    with subprocess.Popen(
        [*command, f"--workers={workers}"],
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(Path().glob("*.pid"))) < workers and process.poll() is None:
            time.sleep(0.05)
        family = psutil.Process(process.pid).children(recursive=True)
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in err) == (130, False)
    assert len(family) >= workers
    assert psutil.wait_procs(family, timeout=20)[1] == []
