"""Runs in a plug-in's own process, and answers the calls of `isolation.PlugInProcess`."""

import json
import os
import pickle
import random
import signal
import threading
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.metadata import EntryPoint
from typing import IO, Any

from rps import Crowd, Decision, Round, Strategy
from rps.checks import CheckFailed
from rps.rules.sentences import Sentence
from rps.services.learning.strategy_runner import teach
from rps.services.opponents import RaisedInItsProcess
from strategies.plugins.answers import ask, warn_once
from strategies.plugins.files import StrategyFile
from strategies.plugins.processes import exit_after, take_pipes
from strategies.registry import GROUP, Registry
from strategies.spec import SpecError

_ORPHAN_LIMIT_S = 30
_OUR_PACKAGES = ("rps.", "strategies.")


class _Calls:
    """What the bot may call. Each returns types that unpickle without importing the plug-in."""

    def __init__(self, registry: Registry) -> None:
        self.canonical = registry.canonical
        self.parameters = registry.parameters
        self.summary = registry.summary
        self._registry = registry
        self.instances: dict[int, Strategy] = {}

    def create(self, key: int, spec: str) -> tuple[int, int | None]:
        strategy = self.instances[key] = self._registry.create(spec)
        version, needed = json.loads(json.dumps([strategy.version, strategy.history_needed]))
        return version, needed

    def choose(self, key: int, seed: int, crowd: Crowd | None) -> Decision:
        rng = random.Random(seed)
        # A function `move` has no rng, and `play --seed` should fix its throws too.
        random.seed(seed + 1)
        decision, warning = ask(self.instances[key], rng, crowd)
        if warning:
            warn_once(warning)
        reason = decision.reason if type(decision.reason) is Sentence else "".join(decision.reason)
        return Decision(decision.throw, decision.predicted, reason, decision.forecast)

    def teach(self, key: int, rounds: list[Round], inherited: int) -> tuple[int, str | None]:
        return teach(self.instances[key], rounds, inherited)

    def snapshot(self, key: int) -> str:
        return json.dumps(self.instances[key].snapshot(), allow_nan=False)

    def restore(self, key: int, state: Any) -> None:
        self.instances[key].restore(state)


def _authors_traceback(error: BaseException) -> str:
    """The traceback from where the plug-in's own code begins."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_globals.get("__name__", "").startswith(_OUR_PACKAGES):
        trace = trace.tb_next
    return "".join(traceback.format_exception(type(error), error, trace)).rstrip()


class _Server:
    def __init__(self, registry: Registry, replies: IO[bytes]) -> None:
        self.loaded = threading.Event()
        self._calls, self._replies = _Calls(registry), replies
        self._lock, self._at_work = threading.Lock(), 0

    def serve(self, requests: IO[bytes]) -> None:
        """Answers until the bot is gone. Each call has a thread, so a slow one holds up nobody."""
        try:
            while True:
                number, method, arguments, dropped = pickle.load(requests)
                for key in dropped:
                    self._calls.instances.pop(key, None)
                threading.Thread(target=self._answer, args=(number, method, arguments)).start()
        finally:
            os._exit(0)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Ends this process if the work inside hangs after the bot was killed."""
        with self._lock:
            self._at_work += 1
            exit_after(_ORPHAN_LIMIT_S)
        try:
            yield
        finally:
            with self._lock:
                self._at_work -= 1
                if not self._at_work:
                    exit_after(None)

    def _answer(self, number: int, method: str, arguments: tuple[Any, ...]) -> None:
        self.loaded.wait()
        with self.watched():
            try:
                reply = pickle.dumps((number, getattr(self._calls, method)(*arguments), None))
            except SpecError as error:
                reply = pickle.dumps((number, None, SpecError(str(error))))
            except CheckFailed as error:  # it names the author's line, and a traceback only ours
                reply = pickle.dumps((number, None, CheckFailed(str(error))))
            except BaseException as error:
                reply = pickle.dumps((number, None, RaisedInItsProcess(_authors_traceback(error))))
        with self._lock:
            self._replies.write(reply)
            self._replies.flush()


def main(name: str, target: str, kind: str) -> None:
    # The bot ends this process, once the throws that were under way are played.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    requests, replies = take_pipes()

    registry = Registry(
        [StrategyFile(name, target) if kind == "file" else EntryPoint(name, target, GROUP)]
    )
    server = _Server(registry, replies)
    serving = threading.Thread(target=server.serve, args=(requests,))
    serving.start()
    # Some modules can be imported only by the main thread. A failure is told to whoever asks.
    with server.watched(), suppress(SpecError):
        registry.summary(name)
    server.loaded.set()
    serving.join()
