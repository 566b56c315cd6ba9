"""Lets a result be shared with a channel only once in a while, however often it is asked for."""

from collections.abc import Hashable
from dataclasses import replace

from cachetools import TTLCache

from rps.errors import Refused
from rps.rules.sentences import say

from .ui.screen import Screen

AGAIN_AFTER_S = 600


class Shares:
    def __init__(self) -> None:
        self._shared: TTLCache[Hashable, bool] = TTLCache(10_000, AGAIN_AFTER_S)

    def once(self, channel: int | None, result: Hashable, screen: Screen) -> Screen:
        """Returns the screen, or raises Refused if that channel has just had that result."""
        if (key := (channel, result)) in self._shared:
            raise Refused(say("You shared that here in the last ten minutes."))
        self._shared[key] = True

        async def allow_again() -> None:
            self._shared.pop(key, None)

        return replace(screen, if_lost=allow_again, undone_if_lost=True)
