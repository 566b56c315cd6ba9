"""How long each leaderboard of a server with 10,000 players takes, on both stores.

Every player has a record, a daily on each day of this week and the last, a place on the ladder, and
six finished duels, at least one of them won.

The documents are written without the store, which indexes them as it would an earlier release's.
"""

import asyncio
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import psycopg

from benchmarks.load import load
from benchmarks.population import SPEC
from benchmarks.rig import FIRST, RNG, Rig, report, running
from rps import THROWS, Throw
from rps.records.kinds import DUEL, PLAYER, PUZZLE, Kind
from rps.records.puzzles import PuzzleRecord
from rps.rules.calendar import UTC_CALENDAR
from rps.rules.duels import Duel
from rps.rules.scores import monday_of
from storage import documents
from storage.folder.layout import Layout
from storage.postgres_store import PostgresStore
from tests.loopback.model import DEFAULT_GUILD, Reply
from tests.postgres import Postgres, execute, find_binaries
from tests.support import long_record

PLAYERS, DUELS_STARTED = 10_000, 3
VIEWS: dict[str, dict[str, object]] = {
    **{board: {"board": board} for board in ("week", "ladder", "duels")},
    SPEC: {"opponent": SPEC},
    "bare": {},
    "private": {"private": True},  # its menu looks at every opponent's board too
}


def content() -> Iterator[tuple[Kind[Any], int, Any]]:
    records = [long_record(100 + 20 * n, SPEC, n, DEFAULT_GUILD)[0] for n in range(20)]
    today = UTC_CALENDAR.day_at(time.time())
    days = range(monday_of(today) - 7, today + 1)
    for n in range(PLAYERS):
        player, rungs = FIRST + n, RNG.randint(1, 9)
        name = f"Script {n}"
        yield (
            PLAYER,
            player,
            RNG.choice(records)
            .seen(DEFAULT_GUILD, name, today - 7)
            .seen(DEFAULT_GUILD, name, today),
        )
        points, tries = tuple((day, RNG.randint(5, 30)) for day in days), RNG.randint(rungs, 40)
        puzzles = PuzzleRecord(0, points=points, rungs_passed=rungs, attempts_at_last_pass=tries)
        yield PUZZLE, player, puzzles
        for step in range(1, DUELS_STARTED + 1):
            duel = Duel.new(player, FIRST + (n + step) % PLAYERS, 1, 0)
            throws = Throw.ROCK, Throw.SCISSORS if step == 1 else RNG.choice(THROWS[1:])
            yield DUEL, n * DUELS_STARTED + step, replace(duel, rounds=(throws,))


def write_folder(folder: Path, values: Iterable[tuple[Kind[Any], int, Any]]) -> None:
    layout = Layout(folder)
    for kind, key, value in values:
        path = layout.player(key) if kind is PLAYER else layout.document(kind, key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(documents.encode({"_default": {"1": documents.dump(kind, value)}}))
    os.sync()


async def fill_database(url: str) -> None:
    await (await PostgresStore.connect(url)).close()
    rows: dict[Kind[Any], list[tuple[object, ...]]] = {PLAYER: [], PUZZLE: [], DUEL: []}
    for kind, key, value in content():
        row = key, 1, documents.encode(documents.dump(kind, value)).decode()
        if kind is PLAYER:
            ranked = documents.encode(value.ranked.results).decode()
            attendance = documents.encode(value.attendance).decode()
            rows[kind].append((*row, list(value.ranked.servers), ranked, attendance))
        else:
            rows[kind].append((*row, list(kind.players(key, value)), None))
    with psycopg.connect(url) as connection:
        for kind, records in rows.items():
            with connection.cursor().copy(f"COPY {kind.plural} FROM STDIN") as copy:
                for record in records:
                    copy.write_row(record)
    started = time.perf_counter()
    await (await PostgresStore.connect(url)).close()
    report("Indexing their documents on PostgreSQL", f"{time.perf_counter() - started:.1f} s")
    await execute(url, "VACUUM ANALYZE")  # as autovacuum would have by now


async def until_idle(rig: Rig) -> None:
    """A bot first fills a data folder's index, and settles expired duels."""
    started, used, before = time.perf_counter(), 0.0, -1.0
    while used - before > 0.03:
        await asyncio.sleep(2)
        before, used = used, sum(rig.bot.usage.cpu_times()[:2])
    report("Waited for its work at start to end", f"{time.perf_counter() - started:.0f} s")


async def measure(rig: Rig, where: str) -> None:
    times_ms: list[float] = []  # `load` would take a private answer for a failure

    async def ask(options: dict[str, object], number: int) -> Reply:
        reply = await rig.discord.slash("rps leaderboard", options=options, user=FIRST + number)
        assert f" of {PLAYERS:,}." in reply.text, reply.text
        times_ms.append(1000 * (reply.final_s or 0))
        return reply

    await until_idle(rig)
    for name, options in VIEWS.items():
        times_ms.clear()
        boards = await load(rig.bot, partial(ask, options), 20)
        worst = max(times_ms)
        figure = f"{median(times_ms):.0f} ms, worst of 20 {worst:.0f} ms"
        figure += f"; the bot's processor time {boards.cpu_ms:.0f} ms"
        met = worst <= 100
        report(f"Leaderboard of {PLAYERS:,}{where}, {name}", figure, "at most 100 ms", met)


async def leaderboards(home: Path) -> None:
    write_folder(home / "boards", content())
    async with running(home / "boards") as rig:
        await measure(rig, "")
    if (binaries := find_binaries()) is None:
        report("PostgreSQL", "not installed, so not measured")
        return
    with Postgres(binaries, durable=True) as server:
        await fill_database(url := await server.empty_database())
        async with running(home / "-", RPS_DATABASE_URL=url) as rig:
            await measure(rig, " on PostgreSQL")
