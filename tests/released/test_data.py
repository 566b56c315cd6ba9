"""A release's data folder, database and backup each open, whole, and show the same."""

import asyncio
import json
import shutil
import time
from contextlib import asynccontextmanager
from dataclasses import asdict

import psycopg
import pytest

from bot.cli import main
from rps import Throw
from rps.services.game import Visit
from storage.postgres_store import PostgresStore
from storage.tinydb_store import TinyDBStore
from tests.released.fixtures import (
    EVERY_KIND,
    FORMATS,
    a_minute_after,
    expected,
    exported_by,
    name_of,
)
from tests.support import new_game, pick

SERVER = 456
NOT_STORED = {"tells"}  # they are read anew from the latest rounds


def assert_holds(new, old, path=""):
    """`new` has all of `old`. It may have more keys, at any depth."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, path
            assert_holds(new[key], value, f"{path}.{key}")
    elif isinstance(old, list):
        assert len(new) == len(old), path
        for index, value in enumerate(old):
            assert_holds(new[index], value, f"{path}[{index}]")
    else:
        assert new == old, path


def without(value, keys):
    if isinstance(value, dict):
        return {key: without(item, keys) for key, item in value.items() if key not in keys}
    return [without(item, keys) for item in value] if isinstance(value, list) else value


def as_restored(export):
    """A restore starts sealed throws and hidden picks afresh."""
    return without(export, {"next_seal", "own_pick", "own_pick_at"})


@pytest.fixture(autouse=True)
def _on_the_day_of_the_release(release, monkeypatch):
    now = time.time
    offset = a_minute_after(release) - now()
    monkeypatch.setattr(time, "time", lambda: now() + offset)


@pytest.fixture
def url(store_env, monkeypatch):
    """The database's address, or None for the data folder. Commands use the same store."""
    for name, value in store_env.items():
        monkeypatch.setenv(name, value)
    return store_env.get("RPS_DATABASE_URL")


@asynccontextmanager
async def game_on(folder, url=None):
    async with await PostgresStore.connect(url) if url else TinyDBStore(folder) as store:
        yield new_game(store)


async def leaderboards(game):
    """The rows of each, as place, player, name and the two figures."""
    views = {
        b: await game.rankings.leaderboard(SERVER, b, None) for b in ("week", "ladder", "duels")
    }
    for name in ("adaptive", "sequence", "random"):
        views[name] = await game.rankings.against(SERVER, name, None)
    return {
        board: [(r.place, r.player, v.names[r.player], r.figure, r.beside) for r in v.ranking.top]
        for board, v in views.items()
    }


@pytest.fixture
async def folders_leaderboards(release, tmp_path, _on_the_day_of_the_release):
    async with game_on(shutil.copytree(release / "data", tmp_path / "original")) as game:
        return await leaderboards(game)


async def assert_whole(game, release, comparable=lambda export: export):
    known = expected(release)
    for player, export in known["exports"].items():
        old = comparable(without(export, NOT_STORED))
        assert_holds(await exported_by(game, player), old, player)
    rows = (await leaderboards(game))["adaptive"]
    assert [(player, wins, rounds) for _, player, _, wins, rounds in rows] == [
        (player, results[0], sum(results)) for player, *results in known["standings"]
    ]
    assert await game.servers.default(SERVER) == "markov:n=3"
    for server, settings in without(known.get("servers", {}), {"announced_day"}).items():
        assert_holds(asdict(await game.servers.load(int(server))), settings)
    for player in known.get("forgotten", []):
        assert await game.deletion_of(player)
    for server, channel in known.get("channels", {}).items():
        kept = asdict((await game.servers.load(int(server))).channel)
        # Format 3 had `stopped` for `problem`, and a `chosen_at` that `posted_day` makes needless.
        assert_holds(kept | {"stopped": kept["problem"]}, without(channel, {"chosen_at"}))


async def assert_plays_on(game, release):
    """The open match keeps the throw that was sealed, and the open duel its hidden pick."""
    seal = expected(release)["exports"]["1002"]["next_seal"]["seal"]
    await game.press(Visit(1002, SERVER), Throw.ROCK, seal, "77")
    export = await exported_by(game, 1002)
    assert export["opened_seals"][-1]["seal"] == seal
    assert sum(export["matches"]["77"]["score"].values()) == 2
    await pick(game.duels, 90, 1002, 2, Throw.ROCK)
    assert (await exported_by(game, 1001))["duels"][0]["result"] == "win"


@pytest.mark.parametrize("release", FORMATS, ids=name_of)
def test_a_store_opens_whole_and_plays_on(release, folder, url, folders_leaderboards):
    async def read():
        async with game_on(folder, url) as game:
            await assert_whole(game, release)
            assert await leaderboards(game) == folders_leaderboards
            await assert_plays_on(game, release)

    if url:
        with psycopg.connect(url) as connection:
            connection.execute((release / "database.sql").read_text())
    else:
        shutil.copytree(release / "data", folder)
    asyncio.run(read())
    assert main(["check"]) == 0


@pytest.mark.parametrize("release", FORMATS, ids=name_of)
def test_a_backup_restores_whole(release, folder, url, folders_leaderboards):
    async def read():
        async with game_on(folder, url) as game:
            await assert_whole(game, release, as_restored)
            assert await leaderboards(game) == folders_leaderboards

    assert main(["restore", str(release / "backup.jsonl.gz")]) == 0
    asyncio.run(read())


@pytest.mark.parametrize("release", EVERY_KIND, ids=name_of)
def test_a_backup_restores_every_kind_of_play(release, folder, url, folders_leaderboards):
    async def read():
        async with game_on(folder, url) as game:
            for player, old in without(expected(release), {"recorded_at"}).items():
                new = json.loads(json.dumps(await game.export(int(player))))
                assert_holds(new, as_restored(old), player)
            assert await leaderboards(game) == folders_leaderboards

    assert all(folders_leaderboards[board] for board in ("week", "ladder", "duels", "adaptive"))
    assert main(["restore", str(release / "backup.jsonl.gz")]) == 0
    asyncio.run(read())
