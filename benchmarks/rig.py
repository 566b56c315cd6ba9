"""A bot on a loopback Discord of its own, and how two costs are compared."""

import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.load import Action, Load, load
from benchmarks.population import SPEC
from rps import THROWS
from tests.loopback import RPS_BOT_RUN, LoopbackDiscord
from tests.loopback.model import Reply
from tests.loopback.process import BotProcess

NULL_BOT = (sys.executable, str(Path(__file__).with_name("null_bot.py")))
FIRST, PASSES = 10**17, 15
RNG = Random(0)


@dataclass
class Rig:
    discord: LoopbackDiscord
    bot: BotProcess

    def throw(self, player: int) -> Awaitable[Reply]:
        return self.discord.slash(f"rps {RNG.choice(THROWS)}", user=player, timeout=120)

    def typing(self, players: int, first: int = FIRST) -> Action:
        return lambda n: self.throw(first + n % players)

    async def pressing(self, players: int) -> Action:
        boards = [await self.throw(FIRST + n) for n in range(players)]
        return lambda n: self.discord.click(
            boards[n % players], RNG.choice(THROWS).title(), user=FIRST + n % players
        )

    async def busy(self, action: Action | None = None, count: int = 500) -> Load:
        """50 players, 10 at a time."""
        result = await load(self.bot, action or self.typing(50), count, at_once=10)
        if result.failed:
            raise SystemExit(f"{result.failed} throws failed:\n{self.bot.output[-3000:]}")
        return result


@asynccontextmanager
async def running(
    folder: Path, command: tuple[str, ...] = RPS_BOT_RUN, **env: str
) -> AsyncIterator[Rig]:
    env |= {"RPS_DATA_DIR": str(folder), "RPS_STRATEGY": SPEC}
    async with LoopbackDiscord() as discord:
        yield Rig(discord, await discord.start_bot(command, cwd=folder.parent, env=env))


def report(measure: str, figure: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else f" [{'met' if met else 'MISSED'}: {target}]"
    print(f"{measure}: {figure}{verdict}", flush=True)


async def compare(
    measure: str,
    ours: Callable[[], Awaitable[float]],
    base: Callable[[], Awaitable[float]],
    most: float | None,
) -> float:
    """Reports the ratio of two costs in ms, and returns the second."""
    await ours(), await base()  # warm-up
    pairs = [(await ours(), await base()) for _ in range(PASSES)]
    ratios = [a / b for a, b in pairs]
    first, second = (median(side) for side in zip(*pairs, strict=True))
    spread = f"passes {min(ratios):.2f} to {max(ratios):.2f}"
    figure = f"{median(ratios):.2f}x ({first:.2f} ms against {second:.2f} ms; {spread})"
    report(measure, figure, f"at most {most}", None if most is None else median(ratios) <= most)
    return second


def cpu_of(rig: Rig, action: Action | None = None) -> Callable[[], Awaitable[float]]:
    async def measure() -> float:
        return (await rig.busy(action)).cpu_ms

    return measure
