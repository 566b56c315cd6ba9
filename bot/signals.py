"""Catches the signals that end a process, so that work in hand can finish or be undone."""

import asyncio
import signal
from collections.abc import Awaitable

from .errors import Failure


class StoppedBySignal(Failure):
    def __init__(self, by: signal.Signals) -> None:
        super().__init__(f"stopped by {by.name} before the end; run it again to finish")
        self.status = 128 + by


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
    task, received = asyncio.ensure_future(work), []

    def cancel(number: int, frame: object) -> None:
        received.append(number)
        task.get_loop().call_soon_threadsafe(task.cancel)

    # One that is ignored, as under `nohup`, stays so.
    earlier = {
        number: signal.signal(number, cancel)
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL
    }
    try:
        await task
    except asyncio.CancelledError:
        if not received:
            raise
        raise StoppedBySignal(signal.Signals(received[0])) from None
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
