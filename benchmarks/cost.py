"""`make bench`: what a throw costs, with `adaptive`, seals and durable writes, on real processes.

Each ratio is the median over short passes that take turns, so both sides meet the same machine.
"""

import argparse
import asyncio
import os
import tempfile
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from statistics import median

from benchmarks import rebuilds
from benchmarks.index import index
from benchmarks.leaderboards import leaderboards, until_idle
from benchmarks.limits import fair_share, overload
from benchmarks.load import Load, load
from benchmarks.morning import morning
from benchmarks.party import party
from benchmarks.population import SPEC, add_player, fill_folder
from benchmarks.rig import FIRST, NULL_BOT, PASSES, RNG, Rig, compare, cpu_of, report, running
from rps import THROWS, Round
from storage.tinydb_store import TinyDBStore
from strategies import create
from tests.loopback.model import DEFAULT_GUILD
from tests.postgres import Postgres, find_binaries
from tests.process.observe import shown


async def few_players(home: Path) -> Path:
    if not (folder := home / "few").exists():
        await fill_folder(folder, [(range(FIRST, FIRST + 100), 500, DEFAULT_GUILD, True)])
    return folder


async def throws(home: Path) -> None:
    async with running(await few_players(home)) as ours, running(home / "-", NULL_BOT) as null:
        floor = await compare("CPU per typed throw / null bot", cpu_of(ours), cpu_of(null), 3.5)
        presses = [cpu_of(rig, await rig.pressing(50)) for rig in (ours, null)]
        await compare("CPU per press / null bot", presses[0], presses[1], 3.5)
        await steady_load(ours, "")
    strategy, rounds = create(SPEC), 0
    for until in (1000, 100_000):
        for _ in range(until - 1000 - rounds):
            strategy.learn(Round(RNG.choice(THROWS), RNG.choice(THROWS)))
        started = time.process_time()
        for _ in range(1000):
            strategy.learn(Round(strategy.choose(RNG).throw, RNG.choice(THROWS)))
        rounds, cost = until, time.process_time() - started  # seconds for 1,000 are ms for one
        figure = f"{cost / floor:.2f}x ({cost:.3f} ms)"
        report(
            f"choose + learn by round {until:,} / null bot",
            figure,
            "at most 0.5",
            cost <= floor / 2,
        )


async def steady_load(rig: Rig, where: str) -> None:
    result = await load(rig.bot, rig.typing(50), 3000, rate=100)
    p99 = result.percentile(0.99)
    figure = f"{p99:.1f} ms, {result.failed} of 3,000 failed"
    met = p99 <= 100 and not result.failed
    report(f"p99 at 100 throws a second{where}", figure, "at most 100 ms, none failed", met)


async def crowd(home: Path) -> None:
    crowds = [
        (range(FIRST, FIRST + 10_000), 500, DEFAULT_GUILD, True),
        (range(FIRST + 10_000, FIRST + 100_000), 50, DEFAULT_GUILD + 2, False),
    ]
    await fill_folder(home / "many", crowds)
    os.sync()  # or the first throws would wait for the disk to take all those files
    async with running(home / "many") as many, running(await few_players(home)) as few:

        def start_up(rig: Rig) -> Callable[[], Awaitable[float]]:
            async def measure() -> float:
                await rig.bot.terminate()
                await rig.bot.start()
                return 1000 * rig.bot.ready_s

            return measure

        await compare("Start-up with 100,000 players / 100", start_up(many), start_up(few), 1.1)
        await until_idle(many)
        await compare("CPU per throw with 100,000 players / 100", cpu_of(many), cpu_of(few), 1.5)

        sizes = []
        for step in range(4):
            cold = await many.busy(many.typing(2500, FIRST + 2500 * step), 2500)
            sizes.append(many.bot.usage.memory_info().rss / 1e6)
        figure = ", ".join(f"{size:.0f}" for size in sizes) + " MB"
        met = sizes[-1] <= min(300, 1.05 * sizes[1])
        report("Memory after each 2,500 of 10,000 players", figure, "at most 300 MB, level", met)
        report("CPU per throw of a player who is not in memory", f"{cold.cpu_ms:.2f} ms")


async def veteran(home: Path) -> None:
    await rebuilds.waits(home)
    old, other = FIRST, FIRST + 1
    async with TinyDBStore(home / "veteran") as store:
        await add_player(store, old, 100_000, DEFAULT_GUILD, learnt=False)
        for new in range(other, other + PASSES + 2):
            await add_player(store, new, 100, DEFAULT_GUILD)
    async with running(home / "veteran") as rig:
        rebuilding, waits = asyncio.ensure_future(rig.throw(old)), []
        for _ in range(6000):
            if rebuilding.done():
                break
            waits += (await load(rig.bot, rig.typing(1, other), 1)).times_ms or [3000.0]
            await asyncio.sleep(0.02)
        reply, p99 = await rebuilding, Load(0, 0, waits).percentile(0.99)
        figure = f"acknowledged in {reply.ack_s:.1f} s, answered in {reply.final_s:.1f} s"
        met = bool(shown(reply)) and p99 <= 100
        figure += f"; another player's p99 {p99:.0f} ms"
        report("Rebuild from 100,000 rounds", figure, "in time, and others go on", met)

        charts, others = await asyncio.gather(
            load(rig.bot, lambda _: rig.discord.slash("rps stats", user=old), 40, at_once=4),
            load(rig.bot, rig.typing(1, other), 100, rate=50),
        )
        p99, failed = others.percentile(0.99), charts.failed + others.failed
        met = p99 <= 100 and not failed
        report("p99 of a throw while charts are drawn", f"{p99:.0f} ms", "at most 100 ms", met)

        novices = iter(range(other + 1, other + PASSES + 2))

        async def mean_time(player: int) -> float:
            await rig.throw(player)
            times = (await load(rig.bot, rig.typing(1, player), 64)).times_ms
            return sum(times) / len(times)

        await compare(
            "Time per throw with 100,000 rounds / 100",
            lambda: mean_time(old),
            lambda: mean_time(next(novices)),
            2,
        )
        firsts = []
        for _ in range(PASSES):
            await load(rig.bot, rig.typing(1, old), 30)  # nearly the most rounds to replay
            await rig.bot.restart()
            firsts += (await load(rig.bot, rig.typing(1, old), 1)).times_ms
        figure = f"{median(firsts):.0f} ms, worst of {PASSES} {max(firsts):.0f} ms"
        met = len(firsts) == PASSES and max(firsts) <= 50
        report("Their first throw after kill -9", figure, "at most 50 ms", met)


async def postgresql(home: Path) -> None:
    if (binaries := find_binaries()) is None:
        report("PostgreSQL", "not installed, so not measured")
        return
    with Postgres(binaries, durable=True) as server:
        url = await server.empty_database()
        async with (
            running(home / "-", RPS_DATABASE_URL=url) as ours,
            running(home / "-", NULL_BOT) as null,
        ):
            measure = "CPU per throw on PostgreSQL, server aside / null bot"
            await compare(measure, cpu_of(ours), cpu_of(null), None)
            await steady_load(ours, " on PostgreSQL")


PARTS = {
    part.__name__: part
    for part in (
        throws,
        overload,
        fair_share,
        veteran,
        postgresql,
        leaderboards,
        index,
        party,
        morning,
        crowd,
    )
}


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", action="append", choices=list(PARTS), help="repeatable")
    with tempfile.TemporaryDirectory(prefix="rps-bench-") as home:
        for name in parser.parse_args().only or PARTS:
            await PARTS[name](Path(home))


if __name__ == "__main__":
    asyncio.run(main())
