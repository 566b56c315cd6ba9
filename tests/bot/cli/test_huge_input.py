"""Endless or huge input is refused in one line, by a process that may have 1 GB of memory."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import pytest

from storage.transfer import backup
from tests.support import store_long_record

BACKUP, CSV = b'{"backup_of": "rps-bot"}\n', b"player,human,opponent\n"
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit -v")


def refusal(arguments):
    command = ["sh", "-c", f'ulimit -v 1048576; exec "$0" -m bot {arguments}', sys.executable]
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # it reserves memory for each core
    result = subprocess.run(command, env=env, capture_output=True, text=True, timeout=120)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1), result.stderr[-2000:]
    assert len(result.stderr) < 300
    return result.stderr


@linux
@pytest.mark.parametrize(
    ("command", "start", "filler", "megabytes", "words"),
    [
        ("restore", BACKUP, b"a", 2000, "larger than any"),
        ("restore", BACKUP + b"[", b"{},", 60, "larger than any"),
        ("arena replay", CSV, b"R", 2000, "over 128 MB"),
    ],
    ids=["line", "values", "file"],
)
@pytest.mark.costly
def test_a_small_file_that_unpacks_to_a_huge_one(command, start, filler, megabytes, words):
    megabyte = gzip.compress(filler * (2**20 // len(filler)))
    Path("small.gz").write_bytes(gzip.compress(start) + megabyte * megabytes)
    assert words in refusal(f"{command} small.gz")


@linux
@pytest.mark.parametrize(
    ("source", "words"), [("< /dev/zero", "a line of over"), ("<&-", "closed"), ("< x", "not text")]
)
def test_play_refuses_what_is_not_typing(source, words):
    Path("x").write_bytes(b"\x7fELF\x02\x01\x01 r p s\n")
    assert words in refusal(f"play -r {source}")


async def test_a_backup_holds_nothing_that_restore_would_refuse(tinydb, monkeypatch):
    await store_long_record(tinydb, 1, 1)
    await store_long_record(tinydb, 2, 5000)
    monkeypatch.setattr(backup, "_LONGEST_LINE", 10_000)
    _, [left_out] = await backup.write_backup(tinydb, Path("backup"))
    assert "player 2 is too large" in str(left_out)
    assert [key.id for key, _ in backup.read_backup(Path("backup"))] == [1]
