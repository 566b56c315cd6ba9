"""Writing a fixture overwrites neither what a release wrote nor anybody's data."""

import shutil

import pytest

from tests.released import record_messages, write_fixture
from tests.released.fixtures import FIXTURES


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_writing_over_a_releases_fixture_is_refused(tmp_path):
    copy = shutil.copytree(FIXTURES, tmp_path / "fixtures")
    before = contents(copy)
    for target in ("format-1", "format-2", "format-2/every-kind", "format-3"):
        for script in write_fixture, record_messages:
            with pytest.raises(SystemExit, match="name a new folder"):
                script.main(copy / target)
    assert contents(copy) == before


def test_a_later_format_may_be_written():
    assert not write_fixture.is_released(FIXTURES / "format-10")


def test_writing_into_a_folder_with_other_data_is_refused(folder, tmp_path):
    folder.mkdir()
    (folder / "123.json").write_text("{}")
    before = contents(tmp_path)
    with pytest.raises(SystemExit, match="name a new folder"):
        write_fixture.main(tmp_path)
    assert contents(tmp_path) == before
