"""Finds psycopg an event loop. It refuses Windows' default one, which an extension cannot avoid."""

import asyncio
import sys
import threading
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def needs_its_own() -> bool:
    loop = asyncio.get_running_loop()
    return sys.platform == "win32" and not isinstance(loop, asyncio.SelectorEventLoop)


class SelectorLoop:
    """The running loop, or if that will not do, a selector loop on a thread.

    Always using the thread would make each throw cost a sixth more processor time.
    """

    def __init__(self) -> None:
        self._own = asyncio.SelectorEventLoop() if needs_its_own() else None
        self._closed = asyncio.Event()
        if self._own:
            threading.Thread(target=self._serve, args=[self._own], daemon=True).start()

    def run(self, work: Coroutine[Any, Any, T]) -> Awaitable[T]:
        if self._own is None:
            return work
        return asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._own))

    def close(self) -> None:
        if self._own:
            self._own.call_soon_threadsafe(self._closed.set)

    def _serve(self, loop: asyncio.AbstractEventLoop) -> None:
        with asyncio.Runner(loop_factory=lambda: loop) as runner:
            runner.run(self._closed.wait())
