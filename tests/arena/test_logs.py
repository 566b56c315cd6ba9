"""Logs as people keep them."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.cli import main
from arena.errors import ArenaError
from arena.logs.recordings import read_recordings
from arena.logs.rows import LogFormat
from tests.support import doc_blocks

HEAD = "player,human,opponent\n"
TWO = [("p1", "RS", "PS"), ("p2", "P", "P")]


def read(text, **flags):
    Path("log.csv").write_text(text, encoding="utf-8")
    notices = []
    people = read_recordings(["log.csv"], notices.append, LogFormat(**flags))
    return [(one.name, one.human, one.opponent) for one in people], "\n".join(notices)


@pytest.mark.parametrize(
    ("text", "flags"),
    [
        (HEAD + "p1,R,P\np1,S,S\np2,P,P\n", {}),
        (HEAD + "p1,Rock,PAPER\np2, paper ,p\np1,scissor,Scissors\n", {}),
        (HEAD + "p1,✊🏽,✋\np1,✌️,✂️\np2,📄,✋\n", {}),
        (HEAD + "p1,1,2.0\np1,3,3\np2,0,1\np2,2,2", {"throws": ("1", "2", "3"), "missed": ("0",)}),
        (HEAD + "p1,-1,0\np1,1,1\np2,0,0", {"throws": ("-1", "0", "1")}),
        (HEAD + "p1,S,P\np1,X,X\np2,P,P", {"throws": ("S", "P", "X")}),
        (HEAD + "p1,Stein,Papier\np1,schere,s\np2,P,P", {"throws": ("stein", "papier", "schere")}),
        (
            "Id;Player;Bot Move\np1;r;p\np1;s;s\nId;Player;Bot Move\np2;p;p",
            {"player": "ID", "human": "player", "opponent": "bot move"},
        ),
    ],
)
def test_one_round_a_row_is_grouped_by_player(text, flags):
    people, notices = read(text, **flags)
    assert people == TWO
    assert "read one round a row, grouped by the column" in notices


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ("p1,RS,PS\np2,P,P", {}),
        ("p1,rock scissors,\"['paper', 'scissors']\"\np2,paper,paper", {}),
        ("p1,02,12\np2,1,1", {"throws": ("0", "1", "2")}),
    ],
)
def test_one_person_a_row_needs_no_notice(rows, flags):
    assert read(HEAD + rows, **flags) == (TWO, "")


BATCHES = "batch,game,n,human,opponent\n1,1,1,R,P\n1,11,1,P,P\n11,1,1,S,S\n1,1,2,S,S\n"


@pytest.mark.parametrize("player", ["batch,game", " Batch , game,"])
def test_several_columns_can_name_a_person(player):
    people, notices = read(BATCHES, player=player)
    assert people == [("1 / 1", "RS", "PS"), ("1 / 11", "P", "P"), ("11 / 1", "S", "S")]
    assert "grouped by the columns batch and game" in notices


@pytest.mark.parametrize("flags", ["--player batch,game", "--player batch --player game"])
def test_the_flag_takes_several_columns(capsys, flags):
    Path("log.csv").write_text(BATCHES)
    assert main(f"replay log.csv -s random {flags} --workers 1 --json".split()) == 0
    assert json.loads(capsys.readouterr().out)["people"] == 3


def test_a_column_may_have_a_comma_in_its_name():
    assert read('"a, b",human,opponent\np1,RS,PS\np2,P,P', player="a, b")[0] == TWO


def test_cells_that_hold_the_separator_do_not_merge_people():
    people, _ = read("a,b,human,opponent\nx / y,z,R,P\nx,y / z,S,S", player="a,b", layout="rounds")
    assert len(people) == 2


def test_the_two_layouts_in_the_manual_hold_the_same_people():
    by_person, by_round = doc_blocks("arena.md", "csv")
    assert read(by_person)[0] == read(by_round)[0] == [("ann", "RRP", "PSS"), ("bo", "SP", "RR")]


@pytest.mark.parametrize(
    ("text", "flags", "games", "notice"),
    [
        ("id,human,opponent\n1,R,P\n2,S,S", {}, ["RS"], "name it with --player: id"),
        ("player,opponent\nR,P\nS,S", {"human": "player"}, ["RS"], "all as one person"),
        (HEAD + "1,R,P\n2,S,S", {}, ["R", "S"], "2 people with one throw each"),
        (HEAD + "1,R,P\n2,S,S\n,P,P", {}, ["R", "S", "P"], "3 people with one throw each"),
        (HEAD + "1,R,P\n2,S,S", {"player": ""}, ["RS"], "all as one person"),
        (HEAD + "a,R,P\na,S,S\nb,RR,PP\nb,SS,PP", {}, ["R", "S", "RR", "SS"], "lines 2 and 3"),
        (HEAD + "a,R,P\na,,S\na,NA,none\na,S,S\nb,P", {}, ["RS"], "3 rounds in which a throw"),
        (HEAD + "Al,R,P\nAl,S,S\nal,P,P", {}, ["RS", "P"], "line 4: 'al' and 'Al'"),
        ("round,human,opponent\n3,R,P\n2,S,S\n1,P,P", {}, ["RSP"], "line 3: round 2 comes after"),
    ],
)
def test_a_doubtful_reading_is_told(text, flags, games, notice):
    people, notices = read(text, **flags)
    assert [human for _, human, _ in people] == games
    assert notice in notices


@pytest.mark.parametrize(("layout", "people"), [("games", 3), ("rounds", 1)])
def test_the_layout_can_be_stated(layout, people):
    found, notices = read(HEAD + "a,R,P\na,S,S\na,RR,PP", layout=layout)
    assert (len(found), notices) == (people, "")


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (HEAD + "a,R,P\na,S,S\nb,RR,PP", {}, "line 4: this row has 2 rounds.*--layout"),
        (HEAD + "a,R,P\n,S,S\n,P,P", {}, "line 3: player is empty"),
        (HEAD + "a,0,1", {}, "line 2: throw 1 of human is '0'.*--throws 1,2,3"),
        (HEAD + "a,rock,paper\na,rock,papr", {}, "line 3: throw 1 of opponent is 'papr'"),
        (HEAD + "a,R,S", {"throws": ("S", "P", "X")}, "throw 1 of human is 'R'"),
        (HEAD + '"a,rock,paper\na,rock,rock\n', {}, "line 2: a quote is not closed"),
        ("Log\nid,me,cpu\n1,r,p", {}, "line 2 has id, me, cpu. Name the person's throws"),
        ("rock,paper\nrock,rock", {}, "start it with the line"),
        (HEAD + "a,R,P", {"player": "name"}, "no column is called name; give --player one of"),
        (BATCHES, {"player": "batch,gme"}, "no column is called gme; give --player one of"),
        (BATCHES, {"player": "batch,human"}, "must name different columns"),
        (BATCHES + ",1,3,R,R", {"player": "batch,game"}, "line 6: batch or game is empty"),
        (HEAD + "a,R,P", {"human": "opponent"}, "must name different columns"),
    ],
)
def test_what_is_unclear_is_refused_with_the_fix(text, flags, message):
    with pytest.raises(ArenaError, match=message):
        read(text, **flags)


@pytest.mark.parametrize(
    ("command", "key", "value"),
    [
        ("replay -s random", "people", 2),
        ("sweep --lengths 2", "opponents", "2 recorded people"),
        ("train --folds 1 --no-bots", "people", 2),
    ],
)
def test_every_command_that_reads_logs_takes_the_flags(capsys, monkeypatch, command, key, value):
    unfitted = SimpleNamespace(save=lambda file: None), []
    monkeypatch.setattr("arena.training.command.train", lambda *arguments: unfitted)
    Path("log.csv").write_text("who,me,cpu\na,1,2\nb,2,2\na,3,3\nb,0,1\n")
    flags = "--player who --human me --opponent cpu --throws 1,2,3 --missed 0 --workers 1 --json"
    assert main(f"{command} log.csv {flags}".split()) == 0
    assert json.loads(capsys.readouterr().out)[key] == value
