"""What a bounded rebuild saves in waiting, and what it costs in edge against scripted people."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, stdev

from arena.opponents import people
from benchmarks.population import SPEC, add_history
from benchmarks.rig import compare, report
from rps import Round
from rps.records.store import Store
from rps.rules.crowds import NO_CROWD
from rps.services.learning.strategy_pool import StrategyPool
from rps.services.opponents import Opponents
from storage.tinydb_store import TinyDBStore
from strategies import Registry, create

HISTORIES = {
    "all its own": [(SPEC, 100_000)],
    "none its own": [("random", 100_000)],
    "its own far back": [(SPEC, 2000), ("random", 98_000)],
    "every other one its own": [(SPEC, 1), ("random", 1)] * 50_000,
    "one in fifty its own": [(SPEC, 1), ("random", 49)] * 2000,
}
_NOVICE, _SHORT, _FIRST_VETERAN = 1, 2, 3


async def wait_ms(store: Store, player: int, pool: StrategyPool, spec: str = SPEC) -> float:
    """Nothing that was learnt is kept, so each call is a rebuild."""
    stored = await store.load(player)
    assert stored is not None
    started = time.perf_counter()
    await pool.decide(player, stored.value, spec, NO_CROWD)
    pool.forget(player)
    return 1000 * (time.perf_counter() - started)


async def waits(home: Path) -> None:
    async with TinyDBStore(home / "rebuilds") as store:
        pool = StrategyPool(store, Opponents(Registry(), SPEC), Random(0))

        def wait(player: int, spec: str = SPEC) -> Callable[[], Awaitable[float]]:
            return partial(wait_ms, store, player, pool, spec)

        await add_history(store, _NOVICE, [(SPEC, 2000)])
        await add_history(store, _SHORT, [(SPEC, 200)])
        veterans = range(_FIRST_VETERAN, _FIRST_VETERAN + len(HISTORIES))
        for player, (shape, runs) in zip(veterans, HISTORIES.items(), strict=True):
            await add_history(store, player, runs)
            measure = f"Rebuild with 100,000 rounds, {shape} / 2,000"
            await compare(measure, wait(player), wait(_NOVICE), 1.1)

        async def beside_long_ones() -> float:
            long_ones = asyncio.gather(*(wait(player)() for player in veterans[:2]))
            await asyncio.sleep(0.05)
            waited = await wait(_SHORT)()
            await long_ones
            return waited

        measure = "Rebuild of 200 rounds beside two long ones / alone"
        await compare(measure, beside_long_ones, wait(_SHORT), None)
        for spec in ("markov", "sequence", "multi-sequence"):
            waited = await wait(_FIRST_VETERAN, spec)()
            report(f"Rebuild of {spec} from all of 100,000 rounds", f"{waited / 1000:.1f} s")


def edges(kind: type[people.Person], seed: int, before: int, after: int) -> tuple[float, float]:
    """Of a live `adaptive` and of one rebuilt after `before` rounds, over the same next throws."""
    rng, person, live, rebuilt = Random(seed), kind(), create(SPEC), create(SPEC)
    assert rebuilt.history_needed
    totals = [0, 0]
    for number in range(before + after):
        played = Round(live.choose(rng).throw, person.choose(rng).throw)
        if number >= before:
            for side, strategy in enumerate((live, rebuilt)):
                throw = strategy.choose(Random(number)).throw
                totals[side] += throw.against(played.opponent).payoff
        if number >= before - rebuilt.history_needed:
            rebuilt.learn(played)
        live.learn(played)
        person.learn(Round(played.opponent, played.own))
    return totals[0] / after, totals[1] / after


def cost_in_edge() -> None:
    kinds = people.Responder, people.Gambler, people.Outguesser, people.Spotter, people.Regretter
    pairs = [edges(kind, seed, 5000, 500) for kind in kinds for seed in range(3)]
    losses = [live - rebuilt for live, rebuilt in pairs]
    live, rebuilt = (mean(side) for side in zip(*pairs, strict=True))
    margin = 1.96 * stdev(losses) / len(losses) ** 0.5
    figure = f"{rebuilt:.3f} against {live:.3f}; it costs {mean(losses):+.4f} ± {margin:.4f}"
    report("Edge over the 500 rounds after a rebuild at round 5,000 / none", figure)


if __name__ == "__main__":
    cost_in_edge()
    with tempfile.TemporaryDirectory(prefix="rps-bench-") as folder:
        asyncio.run(waits(Path(folder)))
