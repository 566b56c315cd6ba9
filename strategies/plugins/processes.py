"""Starts a process for somebody else's strategy, and ends it if it hangs.

The bot's plug-ins and the arena's entries share this. Each has its own protocol on the pipes, since
the bot trusts a plug-in's pickles and the arena must not trust an entry's.
"""

import faulthandler
import os
import sys
import threading
import time
from collections.abc import Callable
from functools import cache
from typing import IO

# Not multiprocessing, which would run the main script of a host's own bot again in the child.
_START = (
    "import sys; sys.path[:] = sys.argv[{0}:]; given = sys.argv[1:{0}]; del sys.argv[1:]; "
    "from {1} import main; main(*given)"
)
_TICK_S = 0.1
_SECRETS = ("DISCORD_TOKEN", "RPS_DATABASE_URL", "DATABASE_URL", "PGPASS")


def command(module: str, *arguments: str) -> list[str]:
    """The command that runs the module's `main(*arguments)`, with this Python's import path."""
    start = _START.format(len(arguments) + 1, module)
    return [sys.executable, "-c", start, *arguments, *map(str, sys.path)]


def environment() -> dict[str, str]:
    """This process's variables, without the bot's secrets or a proxy's password."""
    return {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(_SECRETS) or (name.upper().endswith("_PROXY") and "@" in value))
    }


class Watchdog:
    """Calls `on_timeout(reason)` once, on its own thread, if a reply is not there in time.

    It counts its own ticks and not the clock, so a laptop's sleep or a pause of the whole program
    makes nobody late. Any thread may use it, and several at once.
    """

    def __init__(self, on_timeout: Callable[[str], None]) -> None:
        self._on_timeout = on_timeout
        self._ticks, self._closed = 0, False
        self._awaited: dict[int, tuple[float, str]] = {}
        """For each request, the tick from which its reply is late, and the reason."""
        threading.Thread(target=self._watch, name="watchdog", daemon=True).start()

    def expect(self, request: int, seconds: float, reason: str) -> None:
        """Starts the time limit for the reply to the request of this number."""
        # The tick that is under way does not count, so that no limit ends early.
        self._awaited[request] = self._ticks + 1 + seconds / _TICK_S, reason

    def cancel(self, request: int) -> None:
        del self._awaited[request]

    def close(self) -> None:
        """Ends the thread. It takes no lock, so a finalizer may call it."""
        self._closed = True

    def _watch(self) -> None:
        while not self._closed:
            self._ticks += 1
            for deadline, reason in self._awaited.copy().values():
                if self._ticks >= deadline:
                    self._on_timeout(reason)
                    return
            time.sleep(_TICK_S)


def exit_after(seconds: float | None) -> None:
    """Sets the timer that ends this process, or with None cancels it.

    It is for a child whose parent was killed, watchdog and all. C code can keep every Python thread
    from running, but not this timer.
    """
    if seconds is None:
        faulthandler.cancel_dump_traceback_later()
    else:
        faulthandler.dump_traceback_later(seconds, file=_null_device(), exit=True)


@cache
def _null_device() -> int:
    return os.open(os.devnull, os.O_WRONLY)


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Gives a child its requests and replies, moved out of the way of whatever prints or reads."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies
