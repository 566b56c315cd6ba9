"""A registry for live play: each plug-in runs in its own process, the built-in ones in this one."""

import json
import threading
import weakref
from collections.abc import Collection, Iterable
from contextlib import suppress
from importlib.metadata import entry_points
from itertools import count
from random import Random
from typing import Any

from rps import Crowd, Decision, Round, Strategy
from rps.services.learning.learner import teach
from rps.services.opponents import normal_name
from strategies import spec as specs
from strategies.plugins.process import PlugInProcess, PlugInStopped
from strategies.registry import BUILT_IN, GROUP, PlugIn, Registry

_keys = count()


class _Remote(Strategy):
    """Stands in for an instance in a plug-in's process. Whatever that says, it is not quick."""

    def __init__(self, registry: Registry, process: PlugInProcess, spec: str) -> None:
        self._registry = registry  # the process lives as long as this does
        self._process, self._key = process, next(_keys)
        weakref.finalize(self, process.dropped.append, self._key)
        self.version, self.history_needed = self.call("create", spec)  # type: ignore[misc]

    def call(self, method: str, *arguments: object) -> Any:
        return self._process.call(method, self._key, *arguments)

    def choose(self, rng: Random) -> Decision:
        decision: Decision = self.call("choose", rng.getrandbits(128), None)
        return decision

    def choose_with_crowd(self, rng: Random, crowd: Crowd) -> Decision:
        decision: Decision = self.call("choose", rng.getrandbits(128), crowd)
        return decision

    def learn(self, played: Round, /) -> None:
        self._learn(played, inherited=False)

    def learn_inherited(self, played: Round, /) -> None:
        self._learn(played, inherited=True)

    def snapshot(self) -> Any:
        return json.loads(self.call("snapshot"))

    def restore(self, state: Any) -> None:
        self.call("restore", state)

    def _learn(self, played: Round, *, inherited: bool) -> None:
        if failure := teach(self, [played], int(inherited))[1]:
            raise RuntimeError(failure)


@teach.register
def _teach_in_one_call(
    strategy: _Remote, rounds: list[Round], inherited: int
) -> tuple[int, str | None]:
    taken, failure = strategy.call("teach", rounds, inherited)
    return taken, failure


class IsolatedRegistry(Registry):
    """A plug-in's process starts when it is first needed, and ends with this registry."""

    def __init__(self, plug_ins: Iterable[PlugIn] = ()) -> None:
        super().__init__(plug_ins)
        self._processes: dict[str, PlugInProcess] = {}
        self._starting = threading.Lock()

    def create(self, spec: str) -> Strategy:
        process = self._process(spec)
        return _Remote(self, process, spec) if process else super().create(spec)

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
        with suppress(specs.SpecError):
            self.canonical(name)

    def _process(self, spec: str) -> PlugInProcess | None:
        """None unless the spec names a plug-in."""
        name = normal_name(spec.partition(":")[0])
        if name in BUILT_IN or name not in self._entries:
            return None
        with self._starting:
            if name not in self._processes:
                self._processes[name] = PlugInProcess(name, self._entries[name])
                weakref.finalize(self, self._processes[name].stop)
            return self._processes[name]


def isolated(only: Collection[str] | None = None, files: Iterable[PlugIn] = ()) -> IsolatedRegistry:
    """With the plug-ins of this Python environment, or `only` those of these names, and `files`."""
    found = [e for e in entry_points(group=GROUP) if only is None or normal_name(e.name) in only]
    return IsolatedRegistry([*found, *files])
