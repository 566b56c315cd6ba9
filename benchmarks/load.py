"""Sends a bounded number of interactions to a bot on the loopback Discord, and times them."""

import asyncio
import gc
import math
import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from tests.loopback.model import Reply
from tests.loopback.process import BotProcess

Action = Callable[[int], Awaitable[Reply]]


@dataclass(frozen=True)
class Load:
    cpu_ms: float
    """The bot's, in all its threads, per interaction."""
    failed: int
    times_ms: list[float]

    def percentile(self, share: float) -> float:
        return sorted(self.times_ms)[math.ceil(share * len(self.times_ms)) - 1]


async def load(
    bot: BotProcess, action: Action, count: int, *, at_once: int = 1, rate: float | None = None
) -> Load:
    """With `rate` (a second) they go out on schedule, whether or not the bot keeps up."""
    replies: list[Reply] = []
    numbers = iter(range(count))

    async def one(number: int) -> None:
        replies.append(await action(number))

    async def worker() -> None:
        for number in numbers:
            await one(number)

    gc.disable()  # a collection here would read as the bot's delay
    try:
        cpu, started = _cpu_s(bot), time.perf_counter()
        async with asyncio.TaskGroup() as group:
            if rate is None:
                for _ in range(at_once):
                    group.create_task(worker())
            else:
                for number in numbers:
                    await asyncio.sleep(started + number / rate - time.perf_counter())
                    group.create_task(one(number))
        cpu = _cpu_s(bot) - cpu
    finally:
        gc.enable()
    # An error is an answer too, but a private one.
    times = [1000 * r.final_s for r in replies if r.final_s is not None and not r.ephemeral]
    return Load(1000 * cpu / count, count - len(times), times)


def _cpu_s(bot: BotProcess) -> float:
    times = bot.usage.cpu_times()
    return times.user + times.system
