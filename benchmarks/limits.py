"""What the bot does with more than it can take: too many throws, and heavy requests."""

import asyncio
import gc
import gzip
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

from benchmarks.load import Load, load
from benchmarks.population import SPEC, add_player, fill_folder
from benchmarks.rig import FIRST, RNG, Rig, report, running
from rps import THROWS, Decision, Outcome
from rps.records.player import NEW_PLAYER
from rps.records.store import Store
from rps.rules.history import History
from rps.rules.seals import Seal
from rps.rules.tallies import Tally
from storage.tinydb_store import TinyDBStore
from tests.loopback.model import DEFAULT_GUILD, Reply
from tests.process.observe import shown

_PLAYERS, _ROUNDS_EACH = 500, 500
_OVERLOAD_S, _MOST_THROWS = 10, 40_000


async def at_rate(rig: Rig, rate: float, seconds: float) -> list[asyncio.Future[Reply]]:
    """Returns when the last throw is sent, whether or not the bot keeps up."""
    throws: list[asyncio.Future[Reply]] = []
    count, started = min(int(rate * seconds), _MOST_THROWS), time.perf_counter()
    while len(throws) < count:
        due = min(count, int((time.perf_counter() - started) * rate))
        for number in range(len(throws), due):
            throws.append(asyncio.ensure_future(rig.throw(FIRST + number % _PLAYERS)))
        await asyncio.sleep(0.002)
    return throws


async def overload(home: Path) -> None:
    folder, players = home / "overload", range(FIRST, FIRST + _PLAYERS)
    await fill_folder(folder, [(players, _ROUNDS_EACH, DEFAULT_GUILD, True)])
    async with running(folder) as rig:
        everyone = rig.typing(_PLAYERS)
        await rig.busy(everyone, _PLAYERS)
        started = time.perf_counter()
        normal = await load(rig.bot, everyone, 3000, at_once=50)
        capacity = len(normal.times_ms) / (time.perf_counter() - started)
        report("Capacity, with 50 throws at a time", f"{capacity:.0f} a second")
        before = await load(rig.bot, everyone, 200, rate=100)

        gc.disable()  # a collection here would read as the bot's delay
        started = time.perf_counter()
        throws = await at_rate(rig, 3 * capacity, _OVERLOAD_S)
        seconds = time.perf_counter() - started
        await asyncio.sleep(3)
        after = await load(rig.bot, everyone, 200, rate=100)
        replies = await asyncio.gather(*throws)
        await rig.bot.terminate()

    async with TinyDBStore(folder) as store:
        records = [await store.load(player) for player in players]
    stored = sum(record.value.rounds - _ROUNDS_EACH for record in records if record)
    stored -= _PLAYERS + sum(len(part.times_ms) for part in (normal, before, after))
    seen = [reply for reply in replies if shown(reply)]
    in_time = sum(reply.sent_at + (reply.final_s or 0) < started + seconds for reply in seen)
    refusals = [1000 * (r.final_s or 0) for r in replies if "too busy" in r.text and r.ephemeral]

    times, share = len(replies) / seconds / capacity, in_time / seconds / capacity
    figure = f"{share:.2f}x ({in_time / seconds:.0f} a second, of {len(replies):,} sent)"
    met = share >= 0.5 and times >= 2.9
    report(f"Shown at {times:.1f} times capacity / capacity", figure, "at least 0.5 at 3", met)
    unseen = stored - len(seen)
    figure = f"{unseen / len(replies):.2%} ({stored:,} stored, {len(seen):,} shown)"
    report("Stored unseen / sent", figure, "at most 2%", 0 <= unseen <= 0.02 * len(replies))
    figure = f"{len(refusals):,} of the other {len(replies) - len(seen):,}"
    report("Told that it is busy", f"{figure}, in {median(refusals or [0]):.0f} ms")
    p99 = after.percentile(0.99)
    figure = f"{p99:.0f} ms, {after.failed} failed; {before.percentile(0.99):.0f} ms before"
    met = p99 <= 100 and not after.failed
    report("p99 from 3 s after the load", figure, "at most 100 ms, none failed", met)


async def while_busy(busy: Awaitable[object], request: Callable[[], Awaitable[Reply]]) -> Load:
    """Times one request after another for as long as `busy` lasts."""
    task, replies = asyncio.ensure_future(busy), []
    while not task.done():
        replies.append(await request())
        await asyncio.sleep(0.02)
    times = [1000 * r.final_s for r in replies if r.final_s is not None and not r.ephemeral]
    return Load(0, len(replies) - len(times), times)


async def add_million_rounds(store: Store, player: int) -> None:
    """Random ones. Only the last are played one by one, since all would take minutes."""
    played = 1000
    rounds = 1_000_000 - played
    own, bots = ("".join(RNG.choices("RPS", k=rounds)) for _ in range(2))
    history = History(own, bots, ((SPEC, rounds),))
    outcomes = Counter(history.outcomes(rounds))
    totals = Tally(outcomes[Outcome.WIN], outcomes[Outcome.LOSS], outcomes[Outcome.DRAW])
    record = replace(NEW_PLAYER, totals=totals, by_opponent={SPEC: totals}, recent=history)
    record, parts = replace(record, checksum=history.checksum()).for_saving()
    for _ in range(played):
        seal = Seal.of(Decision(RNG.choice(THROWS)), SPEC, 0, shown=False)
        record = record.play(RNG.choice(THROWS), seal)
    record, last_parts = record.for_saving()
    await store.save(player, record, None, parts | last_parts)


async def fair_share(home: Path) -> None:
    folder, greedy, other = home / "fair-share", FIRST, FIRST + 1
    exporters = range(FIRST + 2, FIRST + 5)
    async with TinyDBStore(folder) as store:
        for player in (greedy, other):
            await add_player(store, player, 1000, DEFAULT_GUILD)
        for player in exporters:
            await add_million_rounds(store, player)
    async with running(folder) as rig:

        def stats(player: int) -> Awaitable[Reply]:
            return rig.discord.slash("rps stats", user=player, timeout=120)

        await stats(other)
        alone = (await load(rig.bot, lambda _: stats(other), 15)).percentile(0.5)
        for how, at_once in ("all at once", 100), ("one after another", 1):
            flood = asyncio.ensure_future(
                load(rig.bot, lambda _: stats(greedy), 100, at_once=at_once)
            )
            beside = await while_busy(flood, lambda: stats(other))
            took, refused = beside.percentile(0.5), flood.result().failed
            figure = f"{took / alone:.1f}x ({took:.0f} ms against {alone:.0f} ms); "
            figure += f"{refused} of the 100 refused"
            met = took <= 3 * alone and not beside.failed and not (at_once == 1 and refused)
            target = "at most 3" + (", none refused" if at_once == 1 else "")
            report(f"Stats beside a player's 100, {how} / alone", figure, target, met)

        sizes, started = [], time.perf_counter()
        exports = asyncio.gather(
            *(rig.discord.slash("rps export", user=player, timeout=120) for player in exporters)
        )

        async def watch_memory() -> None:
            while not exports.done():
                sizes.append(rig.bot.usage.memory_info().rss / 1e6)
                await asyncio.sleep(0.005)

        throws, reads, _ = await asyncio.gather(
            while_busy(exports, lambda: rig.throw(greedy)),
            while_busy(exports, lambda: stats(other)),
            watch_memory(),
        )
        figure = f"{max(sizes):.0f} MB, from {sizes[0]:.0f}; {time.perf_counter() - started:.1f} s"
        files = [reply.files["rps-export.json.gz"] for reply in exports.result()]
        assert all(gzip.decompress(file).count(b'{"player": ') == 1_000_000 for file in files)
        report("Memory while three export a million rounds each", figure)
        p99, took = throws.percentile(0.99), reads.percentile(0.5)
        figure = f"a throw's p99 {p99:.0f} ms; stats {took / alone:.1f}x as long"
        met = p99 <= 100 and took <= 3 * alone and not throws.failed + reads.failed
        report("Others meanwhile", figure, "at most 100 ms and 3", met)
