import gc
import os

import pytest
from hypothesis import settings

from storage.postgres_store import PostgresStore
from storage.tinydb_store import TinyDBStore
from tests.postgres import INSTALL, PgBouncer, Postgres, find_binaries, find_pgbouncer

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=50)
settings.load_profile("seeded")


# The tests start hundreds of processes. Each would spin up numpy's threads, and read the system's
# certificates for aiohttp, twice.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "SSL_CERT_FILE": os.devnull}


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk through every imported module


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run every variant, at full length")
    parser.addoption("--require-postgres", action="store_true", help="fail where it would skip")


def pytest_collection_modifyitems(config, items):
    """Without --long, no `fault` test runs, and a `costly` one only with its first parameters."""
    if not config.getoption("--long"):
        seen, later = set(), []
        for item in items:
            if item.get_closest_marker("fault"):
                later.append(item)
            elif item.get_closest_marker("costly"):
                if item.function in seen:
                    later.append(item)
                seen.add(item.function)
        config.hook.pytest_deselected(items=later)
        items[:] = [item for item in items if item not in later]


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch, tmp_path):
    """No test sees the developer's token, `.env` or data."""
    for name in list(os.environ):
        if name.startswith(("DISCORD_TOKEN", "RPS_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "data"


@pytest.fixture
async def tinydb(folder):
    async with TinyDBStore(folder) as store:
        yield store


@pytest.fixture(scope="session")
def postgres(request):
    binaries = find_binaries()
    if binaries is None:
        give_up = pytest.fail if request.config.getoption("--require-postgres") else pytest.skip
        give_up(f"the PostgreSQL tests need its binaries: {INSTALL}")
    with Postgres(binaries) as server:
        yield server


@pytest.fixture
async def database_url(postgres):
    return await postgres.empty_database()


@pytest.fixture
def pooler(database_url, request):
    program = find_pgbouncer()
    if program is None:
        give_up = pytest.fail if request.config.getoption("--require-postgres") else pytest.skip
        give_up("this test needs PgBouncer (Debian: apt install pgbouncer)")
    with PgBouncer(program, database_url) as bouncer:
        yield bouncer


@pytest.fixture
async def database(database_url):
    async with await PostgresStore.connect(database_url) as store:
        yield store


@pytest.fixture(params=["tinydb", "database"], ids=["tinydb", "postgresql"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["tinydb", "postgresql"])
def store_env(request):
    """The settings that give a process each store in turn."""
    if request.param == "tinydb":
        return {}
    return {"RPS_DATABASE_URL": request.getfixturevalue("database_url")}


@pytest.fixture
def place(store, folder, request):
    """Where `store` keeps its data: the folder, or the database's address."""
    return folder if isinstance(store, TinyDBStore) else request.getfixturevalue("database_url")
