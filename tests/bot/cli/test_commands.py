import hashlib
import os
import re
import subprocess
import sys
import urllib.request
from collections import Counter
from pathlib import Path

import pytest
from tinydb import TinyDB

from bot.settings import Settings
from bot.stores import open_to_write
from tests.support import new_game, rps_bot, store_long_record, throw_all


def rounds(result):
    assert (result.returncode, result.stderr) == (0, "")
    return re.findall(r"^Round (\d+): your (\w+), my (\w+)", result.stdout, re.MULTILINE)


def test_help_and_version():
    assert "strategies" in rps_bot("--help").stdout
    assert re.fullmatch(r"rps-bot \d+\.\d+\.\d+\n", rps_bot("--version").stdout)


def test_strategies_are_listed_with_their_parameters():
    listed = rps_bot("strategies").stdout
    assert listed.startswith("adaptive  (default)")
    assert "Also takes weights=" in listed
    assert "markov:n=3,outcome=false" in listed


def test_play_forgives_typing_and_names_what_it_cannot_read():
    result = rps_bot("play", "-r", stdin="\ufeffRock\r\n\r\n p, S \nlizard\nstats\nquit\nrock\n")
    assert [throw for _, throw, _ in rounds(result)] == ["rock", "paper", "scissors"]
    assert "'lizard' is not rock, paper or scissors" in result.stdout
    assert "3 rounds" in result.stdout


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_piped_throws_with_a_byte_order_mark_are_read_under_a_windows_code_page(encoding):
    Path("throws").write_text("rock\r\npaper\r\n", encoding=encoding)
    with Path("throws").open("rb") as throws:
        result = subprocess.run(
            [sys.executable, "-m", "bot", "play", "-r"],
            stdin=throws,
            capture_output=True,
            encoding="cp1252",
            env=os.environ | {"PYTHONIOENCODING": "cp1252"},
            timeout=120,
        )
    assert [throw for _, throw, _ in rounds(result)] == ["rock", "paper"]


@pytest.mark.skipif(sys.platform == "win32", reason="only Unix takes its local time from TZ")
def test_the_terminals_daily_closes_at_the_zones_midnight_in_local_time():
    # With no search path the zone comes from the tzdata package, as on Windows.
    env = {"RPS_TIMEZONE": "Asia/Tokyo", "TZ": "LOCAL-1", "PYTHONTZPATH": ""}
    printed = rps_bot("play", "-r", stdin="daily", env=os.environ | env).stdout
    assert re.search(r"Start by \w+day 15:59 LOCAL\.", printed)


def test_play_remembers_the_player():
    rps_bot("play", "-m", "--seed", 1, stdin="r\n" * 30)
    again = rps_bot("play", "-m", stdin="r r")
    assert rounds(again) == [(n, "rock", "paper") for n in ("31", "32")]


def test_a_seed_repeats_a_game(monkeypatch):
    games = []
    for n, seed in enumerate((1, 1, 2)):
        monkeypatch.setenv("RPS_DATA_DIR", f"game{n}")
        games.append(rounds(rps_bot("play", "-r", "--seed", seed, stdin="r " * 20)))
    assert games[0] == games[1] != games[2]


async def test_play_and_stats_work_while_the_bot_holds_the_folder(tinydb):
    await store_long_record(tinydb, 42, 7)
    assert len(rounds(rps_bot("play", stdin="r"))) == 1
    output = rps_bot("stats").stdout
    assert "Player 42\n  7 rounds" in output
    assert "Terminal player\n  1 round" in output


def frequency_rows(output):
    rows = re.findall(r"^ +([RPS]{4}) +(\d+) +(\d+) +(\d+)$", output, re.MULTILINE)
    return [(run, *map(int, counts)) for run, *counts in rows]


async def test_stats_of_one_player_says_where_they_are_stored_and_what_they_threw_next(store_env):
    async with await open_to_write(Settings(store_env), "") as store:
        await throw_all(new_game(store, "fixed:throws=S"), "RPRRPSRPR", 300)
    output = rps_bot("stats", 300, env=os.environ | store_env).stdout
    assert re.search("Run +Rock +Paper +Scissors", output)
    assert frequency_rows(output) == [
        ("RSPS", 2, 0, 1),
        ("PSRS", 1, 0, 0),
        ("PSSS", 1, 0, 0),
        ("RSRS", 0, 1, 0),
        ("SSRS", 0, 1, 0),
    ]
    assert "RSPS is rock against scissors, then paper against scissors" in output
    if url := store_env.get("RPS_DATABASE_URL"):
        assert re.search("PostgreSQL at .*, table players, id 300", output)
        assert "TinyDB" not in output
        assert url not in output
    else:
        with TinyDB(re.search("TinyDB file: (.*)", output)[1], access_mode="r") as file:
            assert file.all()[0]["habits"]["sequences"]["RSPSR"] == 2


async def test_stats_lists_the_ten_commonest_runs_of_a_long_record(tinydb):
    await store_long_record(tinydb, 42, 900)
    rounds = (await new_game(tinydb).export(42))["rounds"]
    tape = "".join(played["player"].letter + played["bot"].letter for played in rounds)
    runs = Counter(tape[start : start + 4] for start in range(0, len(tape) - 4, 2))
    output = rps_bot("stats", 42).stdout
    listed = {run: sum(counts) for run, *counts in frequency_rows(output)}
    assert listed.items() <= runs.items()
    assert list(listed.values()) == [times for _, times in runs.most_common(10)]
    assert f"the 10 commonest of {len(runs)} runs" in output


async def test_stats_names_the_file_of_a_player_who_has_no_frequencies_yet(tinydb):
    await store_long_record(tinydb, 42, 2)
    output = rps_bot("stats", 42).stdout
    assert "42.json" in output
    assert "No frequencies yet" in output


def test_stats_creates_nothing():
    assert "No rounds against the bot" in rps_bot("stats").stdout
    assert not Path("data").exists()


def test_the_demo_serves_a_page_and_keeps_nothing():
    command = [sys.executable, "-m", "bot", "demo", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo:
        try:
            url = re.search(r"http://(127\.0\.0\.1|localhost):\S+", demo.stdout.readline())[0]
            opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            assert b"<html" in opener.open(url, timeout=20).read()
        finally:
            demo.terminate()
    assert demo.returncode == 0 or sys.platform == "win32"
    assert not Path("data").exists()


def test_the_terminal_has_seals_reasons_and_matches():
    output = rps_bot(
        "play", "-r", "--first-to", 1, stdin="r " * 4 + "verify\nmatch 0\nmatch 2"
    ).stdout
    opened = re.findall(r"printf '(.*)'", output)
    shown = re.findall(r"Seal \d: (\w+)", output)
    assert [hashlib.sha256(text.encode()).hexdigest() for text in opened] == shown[:4]
    assert output.count("I threw at random") == 4
    assert "Match: first to 2." in output
    assert "up to first to 100" in output
    finished = rps_bot("play", "--first-to", 2, stdin="r " * 60 + "stats").stdout
    assert len(re.findall("You (win|lose) the match", finished)) == 1
    assert "Matches: " in finished
