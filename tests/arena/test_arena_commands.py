import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from joblib.externals.loky import get_reusable_executor
from PIL import Image

from arena import options
from arena.cli import main
from arena.opponents import roshambo
from arena.parallel import run_all
from strategies import installed
from tests.support import ROOT, rps_bot

SMALL = "--games 2 --rounds 30"
PLUG_INS = """[rps.strategies]
faulty = tests.support:Faulty
missing = tests.support:Missing
copy-last = tests.support:Fixed
unruly = tests.arena.plug_ins:Unruly
"""


@pytest.fixture
def arena(capsys):
    Path("people.csv").write_text("human,opponent\nRRRRRRRR,RPSRPSRP\nRPSRPS,SSSSSS\n")

    def run(line):
        status = main(line.split())
        out, err = capsys.readouterr()
        # The progress bar wipes itself with a carriage return.
        return status, out, err.rpartition("\r")[2]

    return run


@pytest.fixture
def plug_ins(monkeypatch, tmp_path):
    (info := tmp_path / "mine-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: mine\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(PLUG_INS)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(tmp_path), str(ROOT)]))
    installed.cache_clear()
    get_reusable_executor(reuse=True).shutdown()  # earlier tests' workers would not see them
    yield
    installed.cache_clear()


@pytest.mark.parametrize(
    "command",
    [
        f"tournament markov:n=2,outcome=true random --no-bots {SMALL}",
        "replay people.csv -s markov:n=2,outcome=true -s random",
        f"sweep --lengths 2-3 {SMALL}",
    ],
)
@pytest.mark.costly
def test_the_seed_alone_decides_the_result(arena, command):
    alone, shared, other = (
        json.loads(arena(f"{command} --json {flags}")[1]) | {"seed": None}
        for flags in ("--workers 1", "--workers 2", "--workers 1 --seed 5")
    )
    assert alone == shared != other


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (f"tournament markov --no-bots {SMALL}", "Cross-table"),
        ("tournament markov random --no-bots --no-scripted --games 1 --rounds 1", "1 game a pair"),
        ("replay people.csv -s markov", "not a live win rate"),
        ("sweep people.csv", "\n10  "),
    ],
)
def test_each_command_prints_a_table_and_draws_a_plot(arena, command, words):
    status, out, _ = arena(f"{command} --workers 1 --plot plot.png")
    assert status == 0
    assert words in out
    with Image.open("plot.png") as image:
        assert image.convert("L").getextrema() == (0, 255)


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("tournament markof", "the nearest are markov"),
        ("tournament markov:n=99", "from 2 to 12"),
        ("tournament biased:noise=2", "from 0 to 1"),
        ("tournament reactive:win=1", "needs loss, draw"),
        ("tournament random --no-bots --no-scripted", "needs two players"),
        ("tournament --games 0", "from 1 to 10000"),
        ("tournament --no-bots --games 10000", "lower --games"),
        ("tournament --plot a.txt", ".png"),
        ("tournament --plot nowhere/a.png", "no folder nowhere"),
        ("replay absent.csv", "cannot read absent.csv"),
        ("sweep -s random", "no parameter 'n'"),
        ("sweep -s markov:n=3", "--lengths"),
        ("sweep --lengths 5-2", "smaller length first"),
        ("sweep --games 10000 --rounds 100000", "too large"),
        ("sweep people.csv --against biased", "for live games"),
    ],
)
def test_bad_input_gets_one_line(arena, command, words):
    status, out, err = arena(command)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_a_missing_extra_is_named(arena, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    monkeypatch.setattr(options, "find_spec", lambda name: None)
    status, out, err = arena(f"tournament random {SMALL} --workers 1 --json")
    assert (status, json.loads(out)["population"]) == (0, [])
    assert "the extra `open_spiel`: run `" in err
    assert "the extra `open_spiel`: run `" in arena("replay people.csv -s greenberg")[2]
    assert "the extra `plot`: run `" in arena("sweep --plot a.png")[2]


@pytest.mark.skipif(not roshambo.bot_names(), reason="needs open_spiel")
def test_the_bots_join_when_they_are_installed(arena):
    [row] = json.loads(arena("tournament markov --no-scripted --games 1 --json")[1])["population"]
    assert len(row["against"]) == 43
    assert row["against"]["rockbot"]["mean"] > 990


@pytest.mark.parametrize(
    ("player", "workers", "words"),
    [
        ("faulty", 2, "faulty:fault=choose failed in choose() in round 1 (RuntimeError: a bug, at"),
        ("faulty:fault=learn", 1, "failed in learn()"),
        ("faulty:fault=exit", 1, "SystemExit"),
        ("faulty:fault=nonsense", 1, "must return a Decision"),
        ("unruly:how=die", 2, "a worker process died"),
    ],
)
def test_a_faulty_plug_in_gets_one_line(arena, plug_ins, player, workers, words):
    status, out, err = arena(f"tournament {player} --no-bots --workers {workers}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_a_plug_in_may_take_a_scripted_players_name(arena, plug_ins):
    _, out, _ = arena(f"tournament copy-last --no-bots {SMALL} --workers 1 --json")
    players = {row["player"] for row in json.loads(out)["standings"]}
    assert {"copy-last:throws=R", "arena/copy-last"} <= players


def test_a_plug_ins_prints_stay_out_of_the_json(arena, plug_ins):
    done = rps_bot("arena", "replay", "people.csv", "-s", "unruly", "--json", "--workers", 2)
    assert json.loads(done.stdout)["scores"][0]["edge"]["all"]["mean"] == 0.5
    assert "a plug-in's own output" in done.stderr
    assert "replay:   0%" in done.stderr


def test_workers_get_one_blas_thread_and_the_caller_keeps_its_own(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "8")
    assert run_all(os.getenv, ["OPENBLAS_NUM_THREADS"] * 2, workers=2) == ["1", "1"]
    assert os.environ["OPENBLAS_NUM_THREADS"] == "8"


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")
def test_ctrl_c_ends_the_workers_too(plug_ins):
    command = [sys.executable, "-m", "bot", "arena", "tournament", "unruly:how=wait", "--workers=2"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell's background job inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(pids := list(Path().glob("*.pid"))) < 2 and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        _, err = process.communicate(timeout=30)
    assert process.returncode == 130
    assert "Traceback" not in err
    assert "Warning" not in err
    assert not any(psutil.pid_exists(int(path.stem)) for path in pids)


@pytest.mark.skipif(sys.platform == "win32", reason="sends Ctrl-C to a process group")
def test_a_worker_that_is_still_starting_ignores_ctrl_c(monkeypatch, tmp_path):
    Path("sitecustomize.py").write_text(
        "import os, signal, sys\n"
        "if 'popen_loky' in str(sys.orig_argv):\n"
        "    open('interrupted', 'w').close()\n"
        "    os.kill(os.getpid(), signal.SIGINT)\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    flags = [
        "random",
        "easy",
        "--no-scripted",
        "--no-bots",
        "--games",
        "2",
        "--rounds",
        "2",
        "--workers",
        "2",
    ]
    run = subprocess.run(
        [sys.executable, "-m", "bot", "arena", "tournament", *flags],
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (run.returncode, "Traceback" in run.stderr) == (0, False)
    assert Path("interrupted").exists()
