"""The wheel holds the whole product, and works with no source tree in reach."""

import json
import os
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support import ROOT

CONSOLE_SCRIPT = """
from importlib.metadata import distribution
[script] = distribution("rps-bot").entry_points.select(group="console_scripts", name="rps-bot")
raise SystemExit(script.load()())
"""
# Read from the tree: the wheel's own list in pyproject.toml is what is being checked.
PACKAGES = {path.parent.name for path in ROOT.glob("*/__init__.py")} - {"tests", "benchmarks"}


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The folder into which the wheel is unpacked."""
    folder = tmp_path_factory.mktemp("wheel").resolve()
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, cwd=folder, timeout=120)
    [wheel] = folder.glob("*.whl")
    with ZipFile(wheel) as archive:
        archive.extractall(folder / "installed")
    return folder / "installed"


def python(code, *arguments, first=None, stdin=""):
    """Runs with the folder `first`, the dependencies and nothing else.

    -S skips the `.pth` file by which an editable install leads back to the source.
    """
    dependencies = [path for path in sys.path if path.endswith(("site-packages", "dist-packages"))]
    folders = [str(first), *dependencies] if first else dependencies
    result = subprocess.run(
        [sys.executable, "-S", "-P", "-B", "-c", code, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=120,
    )
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def files_of(root):
    paths = (path for package in PACKAGES for path in (root / package).rglob("*"))
    return {
        path.relative_to(root)
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts and not path.name.startswith(".")
    }


def test_it_holds_every_module_and_data_file_and_nothing_else(installed):
    assert files_of(installed) == files_of(ROOT)
    assert {path.name for path in installed.iterdir() if path.suffix != ".dist-info"} == PACKAGES


def test_these_runs_cannot_reach_the_source_tree():
    code = (
        "import sys; from importlib.util import find_spec\n"
        "for spec in filter(None, map(find_spec, sys.argv[1:])): print(spec.origin)"
    )
    found = {Path(origin).resolve() for origin in python(code, *PACKAGES).splitlines()}
    assert not found & {(ROOT / package / "__init__.py").resolve() for package in PACKAGES}


def test_its_command_plays_a_round_against_adaptive(installed):
    printed = python(CONSOLE_SCRIPT, "play", "--strategy", "adaptive", first=installed, stdin="r")
    assert "Opponent: adaptive" in printed
    assert "Round 1: your rock, my " in printed


def test_it_has_the_version_of_the_project(installed):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    printed = python(CONSOLE_SCRIPT, "--version", first=installed)
    assert printed == f"rps-bot {project['version']}\n"


def test_migrations_and_the_extension_are_its_own(installed):
    code = """
import json, rps.services.game, rps_bot.settings
from importlib.resources import files
migrations = sorted(map(str, (files("storage.postgres") / "migrations").iterdir()))
ours = [rps.services.game.__file__, *rps_bot.__path__, rps_bot.settings.__file__]
print(json.dumps([*ours, *migrations]))
"""
    migrations = sorted(
        path.relative_to(ROOT) for path in ROOT.glob("storage/postgres/migrations/*.sql")
    )
    assert migrations
    assert json.loads(python(code, first=installed)) == [
        str(installed / path)
        for path in ("rps/services/game.py", "bot", "bot/settings.py", *migrations)
    ]
