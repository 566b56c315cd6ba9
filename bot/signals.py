"""Catches the signals that end a process, so that work in hand can finish or be undone."""

import asyncio
import signal
import sys
from collections.abc import Awaitable

from .errors import Failure


def stop_requested() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        try:
            loop.add_signal_handler(number, stop.set)
        except NotImplementedError:  # Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def unwinding(work: Awaitable[None]) -> None:
    """Runs the work, and lets SIGTERM and SIGHUP cancel it as Ctrl-C does, so that it cleans up."""
    task = asyncio.ensure_future(work)
    if sys.platform != "win32":  # which sends neither
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under `nohup`
                task.get_loop().add_signal_handler(number, task.cancel, number)
    try:
        await task
    except asyncio.CancelledError as cancelled:
        if not cancelled.args:  # Ctrl-C
            raise
        [by] = cancelled.args
        failure = Failure(f"stopped by {by.name} before the end; run it again to finish")
        failure.status = 128 + by
        raise failure from None
