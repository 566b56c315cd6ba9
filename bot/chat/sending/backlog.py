"""Limits the throws that wait to be played, and turns the rest away at little cost."""

import asyncio
import logging
import math
import time
from collections import Counter

import discord

from . import wire
from .delivery import ANSWER_WITHIN_S, SEND_ERRORS

log = logging.getLogger(__name__)

# Few enough that a slow host answers them all without deferring, which would double its requests.
MOST_THROWS = 120
MOST_THROWS_OF_ONE = 50
# The event loop serves all in turn, so this against MOST_THROWS is the refusals' share of it.
_MOST_REFUSALS = 100
_LOG_EVERY_S = 60.0


class Backlog:
    def __init__(self) -> None:
        self._refusals = 0
        self._by_player: Counter[int] = Counter()
        self._logged_at = -math.inf

    def enter(self, player: int) -> bool:
        """False if there is no room. After True, call `leave`."""
        if self._by_player.total() >= MOST_THROWS:
            if time.monotonic() - self._logged_at > _LOG_EVERY_S:
                self._logged_at = time.monotonic()
                log.warning("%d throws are waiting, so I am turning new ones away", MOST_THROWS)
            return False
        if self._by_player[player] >= MOST_THROWS_OF_ONE:
            return False
        self._by_player[player] += 1
        return True

    def leave(self, player: int) -> None:
        if others := self._by_player.pop(player) - 1:
            self._by_player[player] = others

    async def refuse(self, interaction: discord.Interaction, text: str) -> bool:
        """Tries once, and not at all if refusals pile up too. Returns whether Discord took it."""
        if self._refusals >= _MOST_REFUSALS:
            return False
        self._refusals += 1
        try:
            async with asyncio.timeout(ANSWER_WITHIN_S):
                await wire.respond_briefly(interaction, text)
            return True
        except SEND_ERRORS:
            return False
        finally:
            self._refusals -= 1
