import os

import pytest
from hypothesis import settings

from storage.tinydb_store import TinyDBStore

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    """No test sees the developer's token, `.env` or data."""
    for name in list(os.environ):
        if name == "DISCORD_TOKEN" or name.startswith("RPS_"):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
async def tinydb(folder):
    async with TinyDBStore(folder) as store:
        yield store


@pytest.fixture
def store(tinydb):
    return tinydb
