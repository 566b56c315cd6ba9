import gzip
import json
from pathlib import Path
from random import Random

import msgspec
import pytest

from arena.errors import ArenaError
from arena.logs import recordings
from arena.logs.recordings import Recording, read_recordings
from rps import Round, Throw
from tests.support import new_game, throw_all

CLEAN = "player,human,opponent,opponent_rule\n1,RPS,PPR,counts\n2,SS,RP,fixed\n"
PEOPLE = [Recording("1", "RPS", "PPR", "counts"), Recording("2", "SS", "RP", "fixed")]


def written(content, name="people.csv"):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def export(player, bot):
    pairs = zip(map(Throw.parse, player), map(Throw.parse, bot), strict=True)
    rounds = [{"player": one, "bot": other, "strategy": "random"} for one, other in pairs]
    return json.dumps({"user_id": "7", "rounds": rounds}).encode()


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "code page": ("Données\n" + CLEAN).encode("cp1252"),
    "utf-32": CLEAN.encode("utf-32"),
    "a byte that Windows-1252 lacks": b"\x81\n" + CLEAN.encode(),
    "a title in another code page": ("じゃんけん、結果。" * 5 + "\n" + CLEAN).encode("shift_jis"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "titles": 'People, 2024\n"human" data,,\n,,,\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n,,,\n\n"),
    "joined files": CLEAN.replace("\n2", "\n\ufeffplayer,human,opponent,opponent_rule\n2"),
    "order, case, spaces and quotes": (
        ' Opponent ,Opponent Rule, HUMAN,Player,note\n"ppr",counts, r p s ,1,"two\nlines"\n'
        'RP\u00a0,fixed, "Ss",2'
    ),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_saved_csv_reads_as_the_clean_one(content):
    assert read_recordings([written(content)]) == PEOPLE


@pytest.mark.parametrize("rounds", [1, 5000])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        *((name, "cp1252") for name in ("Zoë", "€")),
        *((name, code) for name in ("ÄÖÜ", "я", "石", "🎲") for code in ("utf-8", "utf-16")),
    ],
)
def test_a_name_keeps_its_spelling_among_few_throws_or_many(name, encoding, rounds):
    throws = "".join(Random(0).choices("RPS", k=rounds))
    for end in ("", "\n"):
        content = f"player,human,opponent\n{name},{throws},{throws}{end}".encode(encoding)
        assert read_recordings([written(content)]) == [Recording(name, throws, throws)]


def test_a_cell_may_be_very_long():
    [person] = read_recordings([written(f"human,opponent\n{'R' * 200_000},{'P' * 200_000}")])
    assert len(person) == 200_000


def test_a_strategy_sees_the_person_as_its_opponent():
    assert PEOPLE[0].rounds()[0] == Round(own=Throw.PAPER, opponent=Throw.ROCK)


REFUSED = {
    "line 6: throw 2 of human is 'X'": "title\n" + CLEAN + "\n3,RX,PP,\n",
    "line 4: human has 2 throws and opponent has 0": CLEAN + "3,RR\n",
    "line 6: throw 1 of opponent": CLEAN + '3,R,R,"two\nlines"\n4,R,?\n',
    "line 2: a quote is not closed": CLEAN.replace("counts", '"counts'),
    "line 1: two columns are called human": "human,human,opponent\nR,P,S",
    "no header with the columns human and opponent": "1,RPS,PPR",
    "holds no rounds": "human,opponent\n",
    "save it as CSV": b"PK\x03\x04",
    "does not read as text": CLEAN.encode("utf-16")[:-1],
    "save it again as UTF-8": CLEAN.encode("utf-16-be"),
    "start it with the line": b"",
    "damaged or cut short": gzip.compress(CLEAN.encode())[:-12],
    "not a whole export": export("RP", "SS")[:-9],
    "missing required field `rounds`": "{}",
    r"'lizard' - at `\$.rounds\[1\]": export("RP", "SS").replace(
        b'"paper", "bot"', b'"lizard", "bot"'
    ),
}


@pytest.mark.parametrize("message", REFUSED)
def test_bad_input_is_named(message):
    with pytest.raises(ArenaError, match=rf"^people\.csv.*{message}"):
        read_recordings([written(REFUSED[message])])


def test_exports_are_read_packed_or_not_and_an_empty_one_is_reported():
    files = [
        written(export("RP", "SS"), "a.json"),
        written(gzip.compress(export("S", "R")), "b.json.gz"),
        written(export("", ""), "c.json"),
    ]
    notices = []
    assert read_recordings([*files, "./a.json"], notices.append) == [
        Recording("a.json", "RP", "SS"),
        Recording("b.json.gz", "S", "R"),
    ]
    assert notices == ["Left out for having no rounds: c.json."]


async def test_what_the_game_exports_can_be_read(store):
    game = new_game(store, "fixed:throws=SP")
    await throw_all(game, "RRP")
    path = written(msgspec.json.encode(await game.export(1)), "mine.json")
    assert read_recordings([path]) == [Recording("mine.json", "RRP", "SPS")]


def test_the_size_limit_holds_for_what_a_file_unpacks_to(monkeypatch):
    monkeypatch.setattr(recordings, "MAX_BYTES", 2**20)
    with pytest.raises(ArenaError, match="over 1 MB"):
        read_recordings([written(gzip.compress(b" " * 2**21))])


def test_the_limit_on_rounds_holds_for_an_export(monkeypatch):
    monkeypatch.setattr(recordings, "MAX_ROUNDS", 2)
    with pytest.raises(ArenaError, match="over 2 rounds"):
        read_recordings([written(export("RPS", "SSS"))])


def test_the_limit_on_rounds_holds_across_files(monkeypatch):
    monkeypatch.setattr(recordings, "MAX_ROUNDS", 5)
    assert read_recordings([written(CLEAN)]) == PEOPLE
    with pytest.raises(ArenaError, match=r"more\.csv, line 2: over 5 rounds"):
        read_recordings([written(CLEAN), written(CLEAN, "more.csv")])
