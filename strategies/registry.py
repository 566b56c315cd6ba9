"""Finds strategies by name. A module is imported only when its strategy is asked for."""

import inspect
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from rps import Strategy
from rps.services.opponents import nearest_first, normal_name
from strategies import spec as specs
from strategies.plugins.files import StrategyFile, Unusable
from strategies.spec import SpecError

PlugIn = EntryPoint | StrategyFile

GROUP = "rps.strategies"
DEFAULT = "adaptive"
BUILT_IN = {
    "adaptive": "strategies.adaptive.strategy:Adaptive",
    "sequence": "strategies.sequence:Sequence",
    "markov": "strategies.markov:Markov",
    "multi-sequence": "strategies.multi_sequence:MultiSequence",
    "easy": "strategies.easy:Easy",
    "random": "strategies.uniform:Uniform",
}


class Registry:
    """The built-in strategies and `plug_ins`, which cannot replace them.

    It takes names alone, never a path, so no text from Discord can make it run a file.
    """

    def __init__(self, plug_ins: Iterable[PlugIn] = ()) -> None:
        self._entries: dict[str, PlugIn] = {
            name: EntryPoint(name, path, GROUP) for name, path in BUILT_IN.items()
        }
        for entry in sorted(plug_ins, key=lambda entry: entry.name):
            self._entries.setdefault(normal_name(entry.name), entry)
        self._parsed: dict[str, tuple[str, Callable[..., Strategy], dict[str, Any]]] = {}
        self._summaries: dict[str, str] | None = None

    def names(self) -> list[str]:
        return list(self._entries)

    def create(self, spec: str) -> Strategy:
        name, factory, arguments = self._parse(spec)
        try:
            strategy = factory(**arguments)
        except ValueError as error:
            raise SpecError(f"{name}: {_one_line(error)}") from error
        except (Exception, SystemExit) as error:
            raise _broken(name, error) from error
        if not isinstance(strategy, Strategy):
            raise _broken(name, TypeError("it is not a subclass of rps.Strategy"))
        return strategy

    def canonical(self, spec: str) -> str:
        """The spelling under which rounds are recorded: `Sequence` gives `sequence:n=5`."""
        self.create(spec)
        parsed = self._parse(spec)
        canonical = specs.write(*parsed)
        # It spells out defaults too, and a plug-in's may not read back: an empty text, a comma.
        self._parsed.setdefault(canonical, parsed)
        return canonical

    def parameters(self, name: str) -> dict[str, str | None]:
        """Each parameter with its default as a spec would spell it, or None if it has none."""
        return {
            key: None if p.default is p.empty or p.default is None else specs.show(p.default)
            for key, p in specs.parameters(self._factory(name)).items()
        }

    def summary(self, name: str) -> str:
        """The first line of the strategy's docstring."""
        return inspect.cleandoc(self._factory(name).__doc__ or "A plug-in.").partition("\n")[0]

    def summaries(self) -> dict[str, str]:
        """The summary of each strategy that loads."""
        if self._summaries is None:
            self._summaries = {}
            for name in self._entries:
                with suppress(SpecError):
                    self._summaries[name] = self.summary(name)
        return self._summaries

    def _parse(self, spec: str) -> tuple[str, Callable[..., Strategy], dict[str, Any]]:
        if spec not in self._parsed:
            name, texts = specs.split(spec)
            factory = self._factory(name)
            self._parsed[spec] = name, factory, specs.arguments(name, factory, texts)
        return self._parsed[spec]

    def _factory(self, name: str) -> Callable[..., Strategy]:
        if name not in self._entries:
            choices = nearest_first(name, self.names())
            raise SpecError(f"no strategy is called {name!r}; use one of: {choices}")
        try:
            factory: Callable[..., Strategy] = self._entries[name].load()
            inspect.signature(factory)
        except Unusable as error:
            raise SpecError(f"{name} cannot start ({error})") from error
        except (Exception, SystemExit) as error:
            raise _broken(name, error) from error
        return factory


@cache
def installed() -> Registry:
    """The registry with the plug-ins of this Python environment."""
    return Registry(entry_points(group=GROUP))


def _broken(name: str, error: BaseException) -> SpecError:
    cause = f"{type(error).__name__}: {_one_line(error)}"
    return SpecError(f"the plug-in {name} cannot start ({cause}); mend it or choose another")


def _one_line(error: BaseException) -> str:
    return " ".join(str(error).split())
