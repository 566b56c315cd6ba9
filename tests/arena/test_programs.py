"""A class hands in programs."""

import json
import shutil
import subprocess
import sys
import tracemalloc
from pathlib import Path

import psutil
import pytest

import strategies
from arena.cli import main
from arena.opponents import roster
from bot.errors import UsageError
from bot.settings import Settings
from tests.support import ROOT, doc_blocks

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the programs are shell scripts")

ALONE = "--no-scripted --no-bots --games 2 --rounds 5 --workers 1 --json"
PAPER = "while read line; do echo p; done"


def program(name, body=PAPER, first_line="#!/bin/sh", mode=0o755):
    path = Path("class", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"{first_line}\n{body}\n")
    path.chmod(mode)
    return path


@pytest.fixture
def arena(capfd):
    def run(line, status=0):
        assert main(line.split()) == status
        out, run.err = capfd.readouterr()
        return json.loads(out) if "--json" in line else out

    return run


def returns(result):
    return {row["player"]: row["mean_return"]["mean"] for row in result["standings"]}


def test_a_program_hears_a_seed_each_round_and_the_end_in_an_empty_folder(arena):
    body = """echo "$# $1 [$(ls -A)] $PWD" >&2; touch left-over
for throw in ROCK P 'Scissors\\r'; do read line; echo "$line" >&2; printf "$throw\\n"; done
read line || echo closed >&2"""
    program("ada", body)
    seeds = []
    for game in 1, 2, 1:
        result = arena(f"watch class/ada always-paper --rounds 3 --game {game} --json")
        assert [one["winner"] for one in result["rounds"]] == ["always-paper", None, "ada"]
        count, seed, listing, folder, *heard = arena.err.split()
        assert (count, listing, heard) == ("1", "[]", ["-", "rp", "pp", "closed"])
        assert not Path(folder).exists()
        seeds.append(int(seed))
    assert seeds[0] == seeds[2] != seeds[1]
    assert all(0 <= seed < 2**31 for seed in seeds)


def test_a_folder_enters_its_programs_and_says_what_it_left_out(capsys):
    for name in "ada", "ada.py", "bo.exe", "random", "cy.sh", "Dev.java":
        program(name, "import random")
    for name in "ada.cpp", "eve", "Dev.class":
        program(name, mode=0o644)
    players = roster.expand(["class", "random", "class/cy.sh"])
    assert players == ["ada", "ada.py", "bo", "random (program)", "random", "cy"]
    sources, others = capsys.readouterr().err.splitlines()
    assert sources.endswith("compile them to enter them: Dev.java, ada.cpp.")
    assert others.startswith("Not entered: cy.sh, eve.")


@pytest.mark.parametrize(("name", "fix"), [("ada.cpp", "compile it"), ("ada", "chmod +x")])
def test_a_named_file_that_cannot_play_gets_the_fix(arena, name, fix):
    arena(f"watch {program(name, mode=0o644)} random", 2)
    assert fix in arena.err


@pytest.mark.parametrize(
    ("first_line", "body", "words"),
    [
        ("", PAPER, "could not start in round 1 (Exec format error"),
        ("#!/bin/sh\r", PAPER, "Unix line ends"),
        ("#!/bin/sh", "read a; echo r; exit 3", "ended early in round 2 (it printed nothing;"),
        ("#!/bin/sh", "kill -SEGV $$", "round 1 (it printed nothing; Segmentation fault"),
        ("#!/bin/sh", "echo 'Your move:'", "gave no throw in round 1 (it printed 'Your move:';"),
        ("#!/bin/sh", "printf '\\033[2J\\377\\n'", "it printed '\\x1b[2J\ufffd';"),
        ("#!/bin/sh", "echo", "gave no throw in round 1 (it printed '';"),
        ("#!/bin/sh", "echo r; printf p; sleep 60", "ran out of time in round 2 (it printed 'p';"),
        ("#!/bin/sh", "while read a; do sleep 0.3; echo r; done", "flush the output"),
    ],
)
def test_a_forfeit_says_why_and_the_others_play_on(arena, first_line, body, words):
    program("ada", body, first_line)
    program("bo")
    result = arena(f"tournament class always-rock {ALONE} --time-limit 0.8")
    assert returns(result) == {"bo": 1000, "always-rock": -1000}
    [forfeit] = result["forfeits"]
    assert words in forfeit["reason"]


def test_an_endless_line_and_a_flood_cost_no_memory(arena):
    program("endless", "yes r | tr -d '\\n'")
    program("flood", f"head -c 50000000 /dev/zero >&2; {PAPER}")
    tracemalloc.start()
    try:
        result = arena(f"tournament class always-rock {ALONE}")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
    assert returns(result)["flood"] == 1000
    assert f"it printed '{'r' * 60}';" in result["forfeits"][0]["reason"]


@pytest.mark.parametrize("ending", ["exit", "sleep 600"])
def test_what_a_program_started_ends_with_its_game(arena, tmp_path, ending):
    body = f"""for pid in $(cat {tmp_path}/pids); do
  grep -qs 'State:.S' /proc/$pid/status && exit 1
done
sleep 600 & echo $! $$ >> {tmp_path}/pids; {PAPER}; {ending}"""
    program("ada", body)
    assert arena(f"tournament class always-rock {ALONE}")["forfeits"] == []
    pids = list(map(int, Path("pids").read_text().split()))
    assert len(pids) == 4
    for process in psutil.process_iter(["status"]):
        assert process.pid not in pids or process.info["status"] == psutil.STATUS_ZOMBIE


def test_replay_and_stress_take_a_program(arena):
    program(
        "copy", 'while read line; do case $line in -) echo r;; *) echo "${line#?}";; esac; done'
    )
    Path("copy.py").write_text("def move(mine, theirs): return theirs[-1:] or 'r'")
    Path("people.csv").write_text("human,opponent\nSPRS,PPPP\n")
    [score] = arena("replay people.csv -s class/copy --crowd --workers 1 --json")["scores"]
    assert score["edge"]["all"]["mean"] == 1
    arena("sweep -s class/copy", 2)
    assert "class/copy takes no n" in arena.err
    stress = "stress --only copy-after-lead --games 1 --workers 1 --json -s"
    assert arena(f"{stress} class/copy") == arena(f"{stress} copy.py")


def test_no_entry_or_plug_in_gets_a_secret(arena, monkeypatch, capfd):
    for name in "DISCORD_TOKEN", "DISCORD_TOKEN_FILE", "RPS_DATABASE_URL", "PGPASSWORD":
        monkeypatch.setenv(name, "hidden-value")
    monkeypatch.setenv("https_proxy", "http://me:hidden-value@proxy.invalid")
    monkeypatch.setenv("COURSE", "shown-value")
    program("ada", f"env | grep -e -value >&2; {PAPER}")
    Path("bo.py").write_text(
        "import os\nprint([v for v in os.environ.values() if '-value' in v])\n"
        "def move(mine, theirs): return 'r'"
    )
    arena("watch class/ada bo.py --rounds 1")
    Settings({}).opponents("bo.py")
    printed = arena.err + capfd.readouterr().err
    assert (printed.count("shown-value"), printed.count("hidden-value")) == (3, 0)


def test_the_bot_says_that_programs_are_for_the_arena():
    with pytest.raises(UsageError, match="programs are for the arena"):
        Settings({}).opponents(str(program("ada")))
    shutil.copy("class/ada", "random")
    assert strategies.create("random").history_needed == 0


def page_block(word):
    [block] = [block for block in doc_blocks("classroom.md", "sh") if word in block]
    return block


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_the_starter_compiles_as_the_page_says_and_the_seed_fixes_the_table(arena):
    program("bo.py", "def move(mine, theirs): return 'r'")
    shutil.copy(ROOT / "examples/starter.cpp", "class/Ada L.cpp")
    subprocess.run(page_block("g++"), shell=True, check=True)
    line = f"tournament class {ALONE} --rounds 200"
    result = arena(line)
    assert (returns(result).keys(), result["forfeits"]) == ({"Ada L", "bo"}, [])
    assert arena(f"{line} --workers 2") == result
    assert returns(arena(f"{line} --seed 1")) != returns(result)
