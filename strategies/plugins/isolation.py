"""A registry for live play: each plug-in runs in its own process, the built-in ones in this one."""

import json
import pickle
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Collection, Iterable
from concurrent.futures import Future
from contextlib import suppress
from importlib.metadata import entry_points
from itertools import count
from queue import SimpleQueue
from random import Random
from typing import Any

from rps import Crowd, Decision, Round, Strategy
from rps.services.learning.strategy_runner import teach
from rps.services.opponents import Stopped, normal_name
from strategies.plugins import processes
from strategies.plugins.files import StrategyFile
from strategies.registry import BUILT_IN, GROUP, PlugIn, Registry
from strategies.spec import SpecError

PATIENCE_S, IMPORT_PATIENCE_S = 5.0, 15.0

_AS_WRITTEN = {"canonical": "its constructor", "create": "its constructor", "teach": "learn"}
"""What the plug-in's author calls each method, for the log."""
_keys = count()


class PlugInStopped(SpecError, Stopped):
    """The plug-in's process hung or ended. The text says which."""


class PlugInProcess:
    """Runs one plug-in in a process of its own, which can be stopped as a thread cannot.

    Any thread may call it, and several at once.
    """

    def __init__(self, name: str, entry: PlugIn) -> None:
        self.dropped: deque[int] = deque()
        """The keys of instances that are no longer needed. They go with the next call."""
        self._name = name
        self._numbers = count()
        self._requests: SimpleQueue[bytes] = SimpleQueue()
        self._replies: dict[int, Future[Any]] = {}
        self._lock = threading.RLock()  # `stop` is also a finalizer, which can run anywhere
        self._loaded = False
        self._why_stopped: str | None = None
        kind = "file" if isinstance(entry, StrategyFile) else "installed"
        command = processes.command("strategies.plugins.child", name, entry.value, kind)
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=processes.environment()
        )
        self._watchdog = processes.Watchdog(self.stop)
        for work in (self._write, self._read):
            threading.Thread(target=work, name=f"plug-in {name}", daemon=True).start()

    def call(self, method: str, *arguments: object) -> Any:
        """Runs a method of `child._Calls`. Raises what that does, or PlugInStopped."""
        if not self._loaded:
            with suppress(SpecError):  # the call below meets the same fault
                self._ask("summary", (self._name,), "its import", IMPORT_PATIENCE_S)
            self._loaded = True
        return self._ask(method, arguments, _AS_WRITTEN.get(method, method), PATIENCE_S)

    def stop(self, why: str = "the bot is stopping") -> None:
        with self._lock:
            self._why_stopped = self._why_stopped or why
            unanswered, self._replies = self._replies, {}
        self._watchdog.close()
        self._child.kill()
        self._requests.put(b"")
        for reply in unanswered.values():
            reply.set_exception(PlugInStopped(self._why_stopped))

    def _ask(self, method: str, arguments: object, doing: str, patience: float) -> Any:
        reply: Future[Any] = Future()
        with self._lock:
            if self._why_stopped:
                raise PlugInStopped(self._why_stopped)
            number = next(self._numbers)
            dropped = [self.dropped.popleft() for _ in range(len(self.dropped))]
            self._requests.put(pickle.dumps((number, method, arguments, dropped)))
            self._replies[number] = reply
        self._watchdog.expect(number, patience, f"{doing} gave no answer within {patience:g} s")
        try:
            return reply.result()
        finally:
            self._watchdog.cancel(number)

    def _write(self) -> None:
        """Sends the requests. It has a thread, since the pipe to a hung process fills up."""
        assert self._child.stdin
        with suppress(OSError), self._child.stdin as pipe:
            while request := self._requests.get():
                pipe.write(request)
                pipe.flush()

    def _read(self) -> None:
        assert self._child.stdout
        with suppress(Exception), self._child.stdout as pipe:
            while True:
                number, value, error = pickle.load(pipe)
                with self._lock:
                    reply = self._replies.pop(number)
                if error:
                    reply.set_exception(error)
                else:
                    reply.set_result(value)
        self.stop("its process ended")
        self._child.wait()


class _RemoteStrategy(Strategy):
    """Stands in for an instance in a plug-in's process. Whatever that says, it is not quick."""

    def __init__(self, registry: Registry, process: PlugInProcess, spec: str) -> None:
        self._registry = registry  # the process lives as long as this does
        self._process, self._key = process, next(_keys)
        weakref.finalize(self, process.dropped.append, self._key)
        self.version, self.history_needed = self.call("create", spec)  # type: ignore[misc]

    def call(self, method: str, *arguments: object) -> Any:
        return self._process.call(method, self._key, *arguments)

    def choose(self, rng: Random) -> Decision:
        return self.choose_with_crowd(rng, None)

    def choose_with_crowd(self, rng: Random, crowd: Crowd | None) -> Decision:
        decision: Decision = self.call("choose", rng.getrandbits(128), crowd)
        return decision

    def learn(self, played: Round, /, inherited: bool = False) -> None:
        if failure := teach(self, [played], int(inherited))[1]:
            raise RuntimeError(failure)

    def learn_inherited(self, played: Round, /) -> None:
        self.learn(played, inherited=True)

    def snapshot(self) -> Any:
        return json.loads(self.call("snapshot"))

    def restore(self, state: Any) -> None:
        self.call("restore", state)


@teach.register
def _teach_in_one_call(
    strategy: _RemoteStrategy, rounds: list[Round], inherited: int
) -> tuple[int, str | None]:
    taken, failure = strategy.call("teach", rounds, inherited)
    return taken, failure


class IsolatedRegistry(Registry):
    """Gives each plug-in a process, from when it is first needed until this registry is gone."""

    def __init__(self, plug_ins: Iterable[PlugIn] = ()) -> None:
        super().__init__(plug_ins)
        self._processes: dict[str, PlugInProcess] = {}
        self._starting = threading.Lock()

    def create(self, spec: str) -> Strategy:
        process = self._process(spec)
        return _RemoteStrategy(self, process, spec) if process else super().create(spec)

    def canonical(self, spec: str) -> str:
        process = self._process(spec)
        return process.call("canonical", spec) if process else super().canonical(spec)

    def parameters(self, name: str) -> dict[str, str | None]:
        process = self._process(name)
        return process.call("parameters", name) if process else super().parameters(name)

    def summary(self, name: str) -> str:
        process = self._process(name)
        try:
            return process.call("summary", name) if process else super().summary(name)
        except PlugInStopped:  # still listed, so that whoever asks for it learns why it is off
            return "A plug-in that was stopped."

    def summaries(self) -> dict[str, str]:
        if self._summaries is None:
            # All at once, so that several slow plug-ins take no longer than one.
            threads = [
                threading.Thread(target=self._try_out, args=(name,), daemon=True)
                for name in self.names()
                if name not in BUILT_IN
            ]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        return super().summaries()

    def _try_out(self, name: str) -> None:
        with suppress(SpecError):
            self.canonical(name)

    def _process(self, spec: str) -> PlugInProcess | None:
        """Finds or starts the process of the plug-in that the spec names, if it names one."""
        name = normal_name(spec.partition(":")[0])
        if name in BUILT_IN or name not in self._entries:
            return None
        with self._starting:
            if name not in self._processes:
                self._processes[name] = PlugInProcess(name, self._entries[name])
                weakref.finalize(self, self._processes[name].stop)
            return self._processes[name]


def isolated(only: Collection[str] | None = None, files: Iterable[PlugIn] = ()) -> IsolatedRegistry:
    """Makes a registry of the installed plug-ins, or `only` those of these names, and `files`."""
    found = [e for e in entry_points(group=GROUP) if only is None or normal_name(e.name) in only]
    return IsolatedRegistry([*found, *files])
