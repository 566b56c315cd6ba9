"""Compiled entries against Python files: `python -m benchmarks.programs [TOURNAMENT FLAGS]`.

Twenty of each throw at random in the default tournament, on two cores. It needs g++.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

_ENTRIES = 20
_TARGET = 1.5
_STARTER = Path(__file__).parents[1] / "examples" / "starter.cpp"
_PYTHON = 'import random\n\n\ndef move(mine, theirs):\n    return random.choice("rps")\n'


def _seconds(entry: Path, flags: list[str]) -> float:
    folder = entry.with_name(f"class of {entry.name}")
    folder.mkdir()
    for number in range(_ENTRIES):
        shutil.copy(entry, folder / f"team-{number}{entry.suffix}")
    command = [sys.executable, "-m", "bot", "arena", "tournament", str(folder), "--workers=2"]
    start = time.perf_counter()
    result = json.loads(subprocess.check_output([*command, "--json", *flags]))
    seconds = time.perf_counter() - start
    if result["forfeits"] or len(result["standings"]) < _ENTRIES:
        sys.exit(f"Not every entry played: {result['forfeits']}")
    return seconds


def main(folder: Path, flags: list[str]) -> int:
    program, file = folder / "entry.exe", folder / "entry.py"
    subprocess.run(["g++", "-O2", "-o", program, _STARTER], check=True)
    file.write_text(_PYTHON)
    compiled, python = _seconds(program, flags), _seconds(file, flags)
    print(
        f"{_ENTRIES} compiled entries: {compiled:.1f} s; {_ENTRIES} Python files: {python:.1f} s; "
        f"ratio {compiled / python:.2f} (target: at most {_TARGET})"
    )
    return int(compiled > _TARGET * python)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch), sys.argv[1:]))
