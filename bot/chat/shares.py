"""Lets a result be shared with a channel only once in a while, however often it is asked for."""

import time
from collections.abc import Hashable
from dataclasses import replace

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.cache import Cache

from .ui.screen import Screen

AGAIN_AFTER_S = 600


class Shares:
    def __init__(self) -> None:
        self._shared_at: Cache[Hashable, float] = Cache(10_000)

    def once(self, channel: int | None, result: Hashable, screen: Screen) -> Screen:
        """Returns the screen, or raises Refused if that channel has just had that result."""
        key, now = (channel, result), time.monotonic()
        if (earlier := self._shared_at.peek(key)) is not None and now - earlier < AGAIN_AFTER_S:
            raise Refused(say("You shared that here in the last ten minutes."))
        self._shared_at.put(key, now)

        async def allow_again() -> None:
            self._shared_at.take(key)

        return replace(screen, if_lost=allow_again, undone_if_lost=True)
