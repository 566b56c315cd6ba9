"""One plug-in in a process of its own, which can be stopped as a thread cannot."""

import pickle
import subprocess
import threading
from collections import deque
from concurrent.futures import Future, wait
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import Any

from rps.services.learning import learner
from rps.services.opponents import Stopped
from rps.services.scheduling.threads import LOOKS
from strategies.plugins import children
from strategies.plugins.files import StrategyFile
from strategies.registry import PlugIn
from strategies.spec import SpecError

IMPORT_PATIENCE_S = 15.0

_AS_WRITTEN = {"canonical": "its constructor", "create": "its constructor", "teach": "learn"}


class PlugInStopped(SpecError, Stopped):
    pass


class PlugInProcess:
    """Any thread may call it, and several at once."""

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
        command = children.command("strategies.plugins.child", name, entry.value, kind)
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        for work in (self._write, self._read):
            threading.Thread(target=work, name=f"plug-in {name}", daemon=True).start()

    def call(self, method: str, *arguments: object) -> Any:
        """Runs a method of `plug_in_child._Calls`. Raises what that does, or PlugInStopped."""
        if not self._loaded:
            with suppress(SpecError):  # the call below meets the same fault
                self._ask("summary", (self._name,), "its import", IMPORT_PATIENCE_S)
            self._loaded = True
        return self._ask(method, arguments, _AS_WRITTEN.get(method, method), learner.PATIENCE_S)

    def stop(self, why: str = "the bot is stopping") -> None:
        with self._lock:
            self._why_stopped = self._why_stopped or why
            unanswered, self._replies = self._replies, {}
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
        if not any(wait([reply], patience / LOOKS).done for _ in range(LOOKS)):
            self.stop(f"{doing} gave no answer within {patience:g} s")
        return reply.result()

    def _write(self) -> None:
        """On a thread, since the pipe to a hung process fills up."""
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
