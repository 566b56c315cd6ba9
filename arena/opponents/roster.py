"""Finds any player by its spec: a strategy, a plug-in, a scripted player or a RoShamBo bot."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import partial

import strategies
from arena.classroom import entries
from arena.classroom.entries import Entry
from arena.classroom.entry_process import RemoteEntry
from arena.classroom.program import Program
from arena.errors import ArenaError
from arena.opponents import roshambo
from arena.opponents.scripted import ON_REQUEST, SCRIPTED
from rps import Strategy
from rps.services.opponents import normal_name
from strategies import spec as specs

OWN = "arena/"
"""Before a name, picks the arena's own player where a plug-in has taken that name."""


def create(spec: str) -> Strategy:
    """Raises ArenaError or SpecError."""
    if isinstance(spec, Entry):
        return RemoteEntry(spec) if entries.is_python(spec.path) else Program(spec)
    name, texts = specs.split(spec)
    if name in strategies.names():
        return strategies.create(spec)
    factory = _own_factory(name)
    arguments = specs.arguments(name, factory, texts)
    needed = [key for key, p in specs.parameters(factory).items() if p.default is p.empty]
    if missing := [key for key in needed if key not in arguments]:
        raise ArenaError(f"{name} needs {', '.join(missing)}; add each as key=value")
    try:
        return factory(**arguments)
    except ValueError as error:
        raise ArenaError(f"{name}: {error}") from error


def canonical(spec: str) -> str:
    """One spelling for each player, which labels it and seeds its games."""
    name, texts = specs.split(spec)
    if name in strategies.names():
        return strategies.installed().canonical(spec)
    create(spec)
    values = specs.arguments(name, _own_factory(name), texts)
    given = ",".join(f"{key}={value}" for key, value in sorted(values.items()))
    return _label(name.removeprefix(OWN)) + (f":{given}" if given else "")


def expand(
    words: Iterable[str], time_limit: float = entries.TIME_LIMIT_S, beside: Iterable[str] = ()
) -> list[str]:
    """The canonical specs, each once. `strategies`, `scripted` and `roshambo` name a group.

    A `.py` file, a program or a folder of them gives entries, whose names differ from the other
    players' and from those `beside`. None of them is run here.
    """
    found: list[str | entries.Source] = []
    for word in words:
        group = normal_name(word)
        if group in strategies.names():
            found.append(canonical(word))
        elif group == "strategies":
            found += map(canonical, strategies.names())
        elif group == "scripted":
            found += map(canonical, scripted())
        elif group == "roshambo":
            if not bots():
                raise ArenaError(roshambo.INSTALL)
            found += bots()
        else:
            found += _sources(word) or [canonical(word)]
    sources = entries.without_helpers([one for one in found if isinstance(one, tuple)])
    taken = [*(one for one in found if isinstance(one, str)), *beside]
    named = entries.named(sources, taken, time_limit)
    players = (one if isinstance(one, str) else named.get(one) for one in found)
    return list(dict.fromkeys(filter(None, players)))


def scripted() -> list[str]:
    return [_label(name) for name in SCRIPTED]


def bots() -> list[str]:
    """Empty without OpenSpiel."""
    return [_label(normal_name(name)) for name in roshambo.bot_names()]


def is_scripted(spec: str) -> bool:
    if isinstance(spec, Entry):
        return False
    name, _ = specs.split(spec)
    return name not in strategies.names() and name.removeprefix(OWN) in SCRIPTED | ON_REQUEST


def _sources(word: str) -> list[entries.Source]:
    """A folder that has a player's name takes a slash: `biased/`."""
    if not word.strip() or normal_name(word).removeprefix(OWN) in SCRIPTED | ON_REQUEST:
        return []
    found = entries.sources_in(word)
    if not found and {"/", "\\"} & set(word.removeprefix(OWN)) and "=" not in word:
        raise ArenaError(f"{word} is neither a folder nor a file; check the path")
    return found


def _label(name: str) -> str:
    return OWN + name if name in strategies.names() else name


def _own_factory(name: str) -> Callable[..., Strategy]:
    name = name.removeprefix(OWN)
    known: dict[str, Callable[..., Strategy]] = {**SCRIPTED, **ON_REQUEST}
    if name not in known:
        for bot in roshambo.bot_names():
            known[normal_name(bot)] = partial(roshambo.RoshamboBot, bot)
    if name in known:
        return known[name]
    nearest = ", ".join(get_close_matches(name, [*strategies.names(), *known], 3, cutoff=0))
    rest = "" if roshambo.bot_names() else f". {roshambo.INSTALL}"
    raise ArenaError(
        f"no player, folder or file is called {name!r}; the nearest are {nearest}, "
        f"and `rps-bot arena players` lists all{rest}"
    )
