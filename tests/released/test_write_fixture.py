"""Writing a fixture overwrites neither what a release wrote nor anybody's data."""

import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("script", "target"),
    [
        ("write_fixture", "format-1"),
        ("write_fixture", "format-2"),
        ("write_fixture", "format-2/every-kind"),
        ("record_messages", "format-2/every-kind"),
    ],
)
def test_writing_over_a_releases_fixture_is_refused(script, target, tmp_path):
    copy = shutil.copytree(ROOT / "tests/fixtures", tmp_path / "fixtures")
    before = contents(copy)
    command = [sys.executable, "-m", f"tests.released.{script}", copy / target]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 1
    assert "name a new folder" in result.stderr
    assert contents(copy) == before


def test_writing_into_a_folder_with_other_data_is_refused(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "123.json").write_text("{}")
    before = contents(tmp_path)
    command = [sys.executable, "-m", "tests.released.write_fixture", tmp_path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (result.returncode, "name a new folder" in result.stderr) == (1, True)
    assert contents(tmp_path) == before
