"""Runs a call that may never return, without holding up the event loop or the exit."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")


def in_own_thread(call: Callable[[], T]) -> asyncio.Future[T]:
    """Runs the call on a daemon thread, since a pool would wait for a hung plug-in at exit."""
    future: Future[T] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, name="strategy", daemon=True).start()
    return asyncio.wrap_future(future)


async def pause(seconds: float = 0.001) -> None:
    """Lets other players' throws in between two slices of long work.

    Not the loop's timer: on the demo's simulated clock, each of those takes many times as long.
    """
    await asyncio.to_thread(time.sleep, seconds)
