"""How long a data folder's index takes to fill at a start, and what players notice meanwhile.

There are 100,000 players on 1,000 servers. Each has 20 to 400 rounds, every fifth is on a second
server, and every third has played a second opponent. Every fifth has puzzles, with points on 1 to
14 days, and every third has won a duel. The 100 members of one server throw meanwhile. What
`adaptive` has learnt of them is saved, as it is after real play: `rebuilds` times the other case.
"""

import asyncio
import os
import time
from collections.abc import Awaitable, Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.leaderboards import write_folder
from benchmarks.load import Load, load
from benchmarks.population import SPEC
from benchmarks.rig import FIRST, RNG, report, running
from rps import THROWS, Throw
from rps.records.kinds import DUEL, PLAYER, PUZZLE, Kind
from rps.records.player import EVENTS_KEPT
from rps.records.puzzles import PuzzleRecord
from rps.rules.calendar import UTC_CALENDAR
from rps.rules.duels import Duel
from rps.rules.scores import DAY_S
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from tests.loopback.model import DEFAULT_GUILD, Reply
from tests.support import long_record, new_game

PLAYERS, SERVERS, THROWS_A_SECOND = 100_000, 1000, 20
THROWERS = range(FIRST, FIRST + PLAYERS, SERVERS)  # the members of the default server


async def played_puzzles(folder: Path) -> PuzzleRecord:
    """The record of five dailies, each played to its end."""
    async with TinyDBStore(folder) as store:
        puzzles, now = new_game(store).puzzles, time.time()
        for days_ago in range(5, 0, -1):
            puzzles.clock = partial(float, now - days_ago * DAY_S)
            board = await puzzles.daily(FIRST)
            while board.next_seal:
                board = await puzzles.throw(
                    Visit(FIRST), board.key, board.next_seal, RNG.choice(THROWS)
                )
        return (await store.documents_of(PUZZLE, FIRST))[FIRST]


def content(puzzles: PuzzleRecord) -> Iterator[tuple[Kind[Any], int, Any]]:
    records = [long_record(20 * n, SPEC, n, DEFAULT_GUILD)[0] for n in range(1, 21)]
    events = [(str(10**18 + n), n) for n in range(EVENTS_KEPT)]
    today = UTC_CALENDAR.day_at(time.time())
    for n in range(PLAYERS):
        player, record = FIRST + n, RNG.choice(records)
        places = [n] if n % 5 else [n, n + 1]
        servers = tuple(DEFAULT_GUILD + place % SERVERS for place in places)
        results = record.ranked.results | ({} if n % 3 else {"markov": record.totals})
        record = replace(
            record,
            ranked=replace(record.ranked, servers=servers, results=results),
            names={str(server): f"Script {n}" for server in servers},
            events=dict(events[: record.rounds]),
        )
        yield PLAYER, player, record
        if n % 5 == 0:
            days = range(today - RNG.randint(1, 14), today)
            points = tuple((day, RNG.randint(5, 30)) for day in days)
            yield PUZZLE, player, replace(puzzles, points=points, rungs_passed=RNG.randint(0, 9))
        if n % 3 == 0:
            duel = Duel.new(player, FIRST + (n + SERVERS) % PLAYERS, 1, 0)
            yield DUEL, 10**18 + n, replace(duel, rounds=((Throw.ROCK, Throw.SCISSORS),))


async def index(home: Path) -> None:
    write_folder(folder := home / "index", content(await played_puzzles(home / "puzzles")))
    async with TinyDBStore(folder, lazy_index=True) as store:
        game = new_game(store, SPEC)
        for player in THROWERS:
            await game.open(Visit(player, server=DEFAULT_GUILD))
        await game.save_learned()
    files = list(folder.rglob("*.json"))
    for path in files:  # some systems drop from their cache what is half a minute old
        path.read_bytes()
    await start(folder, "with its files in the system's cache")
    if hasattr(os, "posix_fadvise"):
        for path in files:
            with path.open("rb") as file:
                os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        await start(folder, "with none in the cache")


async def start(folder: Path, source: str) -> None:
    async with running(folder) as rig:
        throwers = cycle(THROWERS)

        def throw(_: int) -> Awaitable[Reply]:
            return rig.throw(next(throwers))

        started = time.perf_counter() - rig.bot.ready_s
        options = {"opponent": SPEC}
        asking = rig.discord.slash("rps leaderboard", options=options, user=FIRST, timeout=600)
        full = asyncio.ensure_future(asking)  # a leaderboard waits for the index
        times_ms, failed = [], 0
        while not full.done():
            second = await load(rig.bot, throw, THROWS_A_SECOND, rate=THROWS_A_SECOND)
            times_ms += second.times_ms
            failed += second.failed
        took, cpu = time.perf_counter() - started, sum(rig.bot.usage.cpu_times()[:2])
        assert f" of {PLAYERS // SERVERS}." in (await full).text, (await full).text
        figure = f"{took:.0f} s after the start; the bot's processor time {cpu:.1f} s"
        report(f"Index of {PLAYERS:,} players full, {source}", figure, "at most 30 s", took <= 30)
        size = rig.bot.usage.memory_info().rss / 1e6
        report("Memory then", f"{size:.0f} MB", "under 300 MB", size < 300)
        p99 = Load(0, failed, times_ms).percentile(0.99)
        figure = f"{p99:.0f} ms, {failed} of {len(times_ms) + failed} failed"
        measure = f"p99 at {THROWS_A_SECOND} throws a second meanwhile"
        report(measure, figure, "under 100 ms, none failed", p99 < 100 and not failed)
