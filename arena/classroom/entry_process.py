"""Starts an entry's process, and asks it for its throws.

The bot's plug-in processes serve many players at once, with a thread and a pickle for each call. A
tournament makes a million calls, one at a time, and should unpickle nothing that an entry wrote.
"""

import atexit
import os
import signal
import subprocess
import sys
import weakref
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any

import msgspec
import psutil

from arena.classroom.entries import Entry, printable
from arena.classroom.entry_child import CHOOSE, NEW_GAME, ROUND_CODES
from arena.errors import ArenaError
from rps import THROWS, Crowd, Decision, Round, Strategy, Throw
from strategies.plugins.answers import warn_once
from strategies.plugins.processes import Watchdog, command, environment

GRACE_S = 2.0
"""The watchdog waits this much longer than the limit: a child that ends itself names the line."""
_START_S = 30.0
_MAX_REPLY = 65_536
_MAX_IDLE = 16

_REPLY = msgspec.json.Decoder(
    str | None | tuple[Throw, Throw | None, str, tuple[float, float, float] | None, str]
)


class EntryFault(ArenaError):
    """An entry failed or ran out of time. In a tournament it forfeits; elsewhere the run ends."""

    def __init__(self, player: str, reason: str) -> None:
        super().__init__(player, reason)
        self.player, self.reason = player, reason

    def __str__(self) -> str:
        return f"{self.player} {self.reason}; mend it or leave it out"


class Child:
    """An entry's process, in a process group of its own."""

    def __init__(self, entry: Entry, arguments: list[str], folder: str | None = None) -> None:
        self.entry = entry
        self._limit = entry.time_limit
        self._asked = 0
        self._timed_out = ""
        self._child = subprocess.Popen(
            arguments,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if entry.may_print else subprocess.DEVNULL,
            cwd=folder,
            # A fixed hash seed fixes the order of a set of throws, and so the result.
            env=environment() | {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        _running.add(self)
        self._watchdog = Watchdog(self._time_out)

    def _exchange(self, request: bytes, seconds: float) -> bytes:
        """Gives the line that comes back, or as much of it as there was in time."""
        assert self._child.stdin
        assert self._child.stdout
        self._asked += 1
        self._watchdog.expect(self._asked, seconds, "ran out of time")
        # If it has ended, it may have left word of why.
        with suppress(OSError):
            self._child.stdin.write(request)
            self._child.stdin.flush()
        line = self._child.stdout.readline(_MAX_REPLY)
        self._watchdog.cancel(self._asked)
        return line

    def stop(self) -> None:
        if self in _running:
            _running.discard(self)
            self._watchdog.close()
            self._kill()
            self._child.wait()
            self._close_pipes()

    def _close_pipes(self) -> None:
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()

    def _exit_status(self, patience: float) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(patience)
        return self._child.returncode

    def _time_out(self, reason: str) -> None:
        self._timed_out = reason
        self._kill()

    def _kill(self) -> None:
        if self._child.returncode is None:
            kill_descendants(self._child.pid)
            self._child.kill()
        if sys.platform != "win32":  # what it started is no longer its child once it has ended
            with suppress(OSError):
                os.killpg(self._child.pid, signal.SIGKILL)


class _Process(Child):
    """Runs `entry_child` for a Python file."""

    def __init__(self, entry: Entry) -> None:
        arguments = str(entry.path), entry.parameters, str(entry.time_limit)
        super().__init__(entry, command("arena.classroom.entry_child", *arguments))

    def ask(self, request: bytes, played: int | None) -> Any:
        """Gets the decision after `played` rounds, or with None only word that it has loaded."""
        line = self._exchange(request, self._limit + (GRACE_S if self._asked else _START_S))
        try:
            reply = _decoded(line)
        except (msgspec.DecodeError, ValueError):
            reply = ""
        if reply is None if played is None else isinstance(reply, Decision):
            return reply
        told = isinstance(reply, str) and printable(reply)
        reason = told or self._why_silent(bool(line), played)
        self.stop()
        raise EntryFault(str(self.entry), reason)

    def _why_silent(self, garbled: bool, played: int | None) -> str:
        when = "while loading" if played is None else f"in round {played + 1}"
        name = printable(self.entry.path.name)
        if self._timed_out:
            return f"{self._timed_out} {when} (the time limit is {self._limit:g} s, in {name})"
        if garbled:
            return f"answered nonsense {when} (in {name})"
        return f"ended its process {when} (exit status {self._exit_status(GRACE_S)}, in {name})"


_running: set[Child] = set()
_idle: list[_Process] = []
"""Kept for the same entry's next game, since a start costs more than a short game."""


class RemoteEntry(Strategy):
    """Plays one game of an entry. The first `choose` sends a seed, so `rng` itself stays here."""

    def __init__(self, entry: Entry) -> None:
        self._entry = entry
        self._process: _Process | None = None
        self._unsent, self._played = b"", 0

    def begin(self, seed: int) -> _Process:
        """Loads the file. Raises EntryFault, as `choose` does."""
        process = self._process = _process_for(self._entry)
        process.ask(b"%b%d\n" % (NEW_GAME, seed), None)
        weakref.finalize(self, _release, process)
        return process

    def choose(self, rng: Random) -> Decision:
        return self.choose_with_crowd(rng, None)

    def choose_with_crowd(self, rng: Random, crowd: Crowd | None) -> Decision:
        counts = b"" if crowd is None else msgspec.json.encode(crowd.counts)
        process = self._process or self.begin(rng.getrandbits(128))
        request, self._unsent = self._unsent + CHOOSE + counts + b"\n", b""
        decision: Decision = process.ask(request, self._played)
        return decision

    def learn(self, played: Round, /) -> None:
        # It goes with the next question, which halves the trips.
        self._unsent += ROUND_CODES[played]
        self._played += 1


@lru_cache(256)
def _decoded(line: bytes) -> Decision | str | None:
    reply: Any = _REPLY.decode(line)
    if not isinstance(reply, tuple):
        return None if reply is None else str(reply)
    throw, predicted, reason, chances, warning = reply
    if warning:
        warn_once(printable(warning))
    return Decision(throw, predicted, reason, chances and dict(zip(THROWS, chances, strict=True)))


def _process_for(entry: Entry) -> _Process:
    for process in _idle:
        if process.entry == entry and vars(process.entry) == vars(entry):
            _idle.remove(process)
            return process
    return _Process(entry)


def _release(process: _Process) -> None:
    if process in _running and len(_idle) < _MAX_IDLE:
        _idle.append(process)
    else:
        process.stop()


@atexit.register
def stop_entries() -> None:
    """Ends every entry's process that this one started."""
    _idle.clear()
    for process in list(_running):
        process.stop()


def kill_descendants(pid: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
