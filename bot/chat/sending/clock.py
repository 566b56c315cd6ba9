"""Tells how old an interaction is, on a host whose clock may be wrong."""

import math
import time

import discord

ANSWER_WITHIN_S = 3.0
"""Discord's limit for the first answer, from when it made the interaction."""

_JUMP_S = 0.5
_MOST_DRIFT = 0.0005  # seconds a second: what NTP allows a clock


def _made_at(snowflake: int) -> float:
    return ((snowflake >> 22) + discord.utils.DISCORD_EPOCH) / 1000


class DiscordClock:
    """Learns how far Discord's time, which is in every id, leads the monotonic clock.

    An id cannot arrive before it is made, so the quickest one shows the lead, and a late one
    teaches nothing. Only an answer that Discord has taken can lower the lead.
    """

    def __init__(self) -> None:
        self._lead = self._hosts_lead = -math.inf
        self._checked_at = math.inf
        self._is_checked = False

    def age(self, interaction: int, now: float) -> float | None:
        """In seconds, or None if there is no telling."""
        made, hosts_time = _made_at(interaction), discord.utils.utcnow().timestamp()
        # The monotonic clock stands still while a machine sleeps.
        if max(made - now - self._lead, hosts_time - now - self._hosts_lead) > _JUMP_S:
            self._is_checked = False
        self._lead, self._hosts_lead = max(self._lead, made - now), hosts_time - now
        age = now + self._lead - made
        if self._is_checked:
            return age
        # All ids so far may have been late. The host's clock will do if it sounds right.
        by_host = hosts_time - made
        return max(age, by_host) if -_JUMP_S < by_host < ANSWER_WITHIN_S else None

    def answered(self, interaction: int, arrived: float, sent: float, message: int | None) -> None:
        """Discord has just taken a first answer, which made or edited `message`."""
        now, made = time.monotonic(), _made_at(interaction)
        if message and message > interaction:  # it was made between `sent` and now
            self._lead = min(max(self._lead, _made_at(message) - now), _made_at(message) - sent)
        elif sent + self._lead - made > ANSWER_WITHIN_S + _JUMP_S:  # it cannot have been so old
            self._lead = made - arrived
        else:
            drift = _MOST_DRIFT * max(0, now - self._checked_at)
            self._lead = max(made - arrived, self._lead - drift)
        self._checked_at, self._is_checked = now, True
