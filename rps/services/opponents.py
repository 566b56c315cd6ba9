"""Which strategies exist, and the spec that each name stands for on this host."""

import logging
import re
from collections.abc import Callable, Collection
from difflib import SequenceMatcher
from typing import Protocol

from rps.errors import Refused
from rps.rules.sentences import Template, say
from rps.services.threads import in_own_thread
from rps.strategy import Strategy

log = logging.getLogger(__name__)

DEFAULT_WORD = "default"
_STAND_IN, _LAST_RESORT = "adaptive", "random"
_NO_PARAMETERS = Template("Parameters are the host's to set. Give just the name: {name}.")
_SWITCHED_OFF = Template("That opponent is switched off for now. Choose {names} or {default}.")
_UNKNOWN = Template("I have no opponent of that name. Choose {names} or {default}.")


class Stopped(ValueError):
    """A catalog has ended a plug-in that hung or crashed. The text says which it was."""


class RaisedInItsProcess(RuntimeError):
    """A plug-in raised an exception in its own process. The text is the traceback from there."""


class Catalog(Protocol):
    """The game's view of the strategy registry."""

    def create(self, spec: str) -> Strategy: ...

    def canonical(self, spec: str) -> str:
        """The one spelling under which rounds are recorded. Raises ValueError if unusable."""

    def summaries(self) -> dict[str, str]:
        """A line on each strategy that loads, by name."""


def name_of(spec: str) -> str:
    return spec.partition(":")[0]


def normal_name(text: str) -> str:
    return re.sub(r"[\s_]+", "-", text.strip().lower())


def nearest_first(word: str, choices: list[str]) -> str:
    return ", ".join(sorted(choices, key=lambda c: -SequenceMatcher(None, word, c).ratio()))


class Opponents:
    """Players and servers choose by name. The host's own strategy keeps the host's parameters."""

    def __init__(
        self, catalog: Catalog, default: str, allowed: Collection[str] | None = None
    ) -> None:
        """`allowed` names those that may be chosen. The default plays even if it is not one."""
        self.catalog = catalog
        self._allowed = allowed
        self._disabled: set[str] = set()
        self._specs: dict[str, str | None] = {}
        try:
            self.default = catalog.canonical(default)
            self._specs[name_of(self.default)] = self.asked_default = self.default
        except Stopped as error:
            self.default = self.asked_default = normal_name(name_of(default))
            self.disable(self.default, str(error))

    async def load(self) -> None:
        """Tries out every plug-in now, so that no player has to wait for that."""
        working = await in_own_thread(self.summaries)
        for name in self._allowed or ():
            if name not in working and name not in self._disabled:
                log.warning("The opponent %s cannot start; `rps-bot strategies` may say why", name)

    def spec(self, name: str | None) -> str | None:
        """None for no choice, and for one that is not allowed, broken, disabled or uninstalled."""
        spec = self.asked_spec(name)
        return None if name in self._disabled else spec

    def asked_spec(self, name: str | None) -> str | None:
        """Like `spec`, but also for a plug-in that is disabled, and so has a stand-in."""
        if name is None or (self._allowed is not None and name not in self._allowed):
            return None
        if name not in self._specs:
            try:
                self._specs[name] = self.catalog.canonical(name)
            except Stopped as error:
                self.disable(name, str(error))
            except ValueError:
                self._specs[name] = None
        return self._specs[name]

    def disable(self, name: str, why: str) -> None:
        """For the life of this process. Stored choices stay, and hold again after a restart."""
        if name in self._disabled:
            return
        self._disabled.add(name)
        self._specs.setdefault(name, name)
        if name == name_of(self.default):
            stand_ins = map(self.spec, [_STAND_IN, *(self._allowed or ())])
            self.default = next(filter(None, stand_ins), _LAST_RESORT)
        log.error(
            "The plug-in %s is disabled until the bot restarts: %s. Its players meet the default, "
            "which is %s. Mend or uninstall it.",
            *(name, why, self.default),
        )

    def summaries(self) -> dict[str, str]:
        """A line on each opponent that can be chosen, by name."""
        lines = self.catalog.summaries().items()
        # That word always means the default, so a plug-in of that name cannot be chosen.
        return {name: line for name, line in lines if name != DEFAULT_WORD and self.spec(name)}

    def read(self, typed: str | None, label: Callable[[str], str] = str) -> str | None:
        """The name that someone typed, or None for the default.

        Raises Refused with the choices, each called what `label` calls it.
        """
        typed = (typed or "")[:200]
        name, names = normal_name(typed), list(self.summaries())
        if name in ("", DEFAULT_WORD):
            return None
        if name in names:
            return name
        if name_of(name) in names:
            # Compared as text: building what a player typed could open a file that they name.
            if "".join(typed.lower().split()) == (self.spec(name_of(name)) or "").lower():
                return name_of(name)
            raise Refused(_NO_PARAMETERS(name=name_of(name)))
        if not names:
            raise Refused(say("There is no other opponent to choose right now."))
        choices = nearest_first(name, list(map(label, names)))[:1500]
        why = _SWITCHED_OFF if name in self._disabled else _UNKNOWN
        raise Refused(why(names=choices, default=label(DEFAULT_WORD)))
