"""The examples on the page for strategy authors work as written."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

from tests.support import doc_blocks, rps_bot


def test_the_function_plays():
    Path("mine.py").write_text(doc_blocks("strategies.md", "python")[0])
    command = doc_blocks("strategies.md", "sh")[0].split()[1:]
    assert "your rock, my paper" in rps_bot(*command, stdin="r r").stdout
    command = doc_blocks("arena.md", "sh")[0].split()[1:]
    assert re.search(r"\d mine +-?\d", rps_bot(*command, "--games", 1, "--workers", 1).stdout)


def test_the_plug_in_registers_passes_the_checks_and_plays(monkeypatch, tmp_path):
    _, plug_in, checks = doc_blocks("strategies.md", "python")
    [project] = doc_blocks("strategies.md", "toml")
    [(group, entries)] = tomllib.loads(project)["project"]["entry-points"].items()
    Path("beat_last.py").write_text(plug_in)
    (info := Path("beat_last-1.0.dist-info")).mkdir()
    (info / "METADATA").write_text("Name: beat-last\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[{group}]\nbeat-last = {entries['beat-last']}\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    subprocess.run([sys.executable, "-c", checks], check=True)
    assert "beat-last:trust=1.0" in rps_bot("strategies").stdout
    assert "your rock, my paper" in rps_bot("play", "--strategy", "beat-last", stdin="r r").stdout
    assert (
        "beat-last-file:trust=0.9" in rps_bot("play", "--strategy", "beat_last.py:trust=0.9").stdout
    )
