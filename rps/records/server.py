"""What is kept about one server."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

# A change of the host's time zone can move the date back by this much.
_MOST_DAYS_AHEAD = 2


class StopReason(StrEnum):
    """Why the bot has stopped a server's morning posts."""

    DELETED = "the channel was deleted"
    CANNOT_VIEW = "the bot cannot view the channel"
    CANNOT_SEND = "the bot cannot send messages in the channel"
    LEFT = "the bot left the server"


@dataclass(frozen=True, slots=True)
class PostChannel:
    """Where a server's morning post goes."""

    id: int
    language: str
    """That of whoever chose it."""
    chosen_at: float
    """By Discord's clock, to compare with when the bot joined."""
    stopped: StopReason | None = None


@dataclass(frozen=True, slots=True)
class ServerSettings:
    opponent: str | None
    changed_at: float
    channel: PostChannel | None = None
    posted_day: int | None = None
    """The latest day that needs no more post. None if that is not known."""

    def changed(self, **fields: Any) -> "ServerSettings":
        """With a later `changed_at`, whatever the clock says: of two copies, the later is kept."""
        return replace(self, changed_at=max(time.time(), self.changed_at + 0.001), **fields)

    def has_posted(self, day: int) -> bool:
        """A mark that lies far ahead came from a wrong clock, and is ignored."""
        return self.posted_day is not None and 0 <= self.posted_day - day <= _MOST_DAYS_AHEAD

    def with_posted(self, day: int) -> "ServerSettings":
        return self if self.has_posted(day) else self.changed(posted_day=day)


NO_SETTINGS = ServerSettings(None, 0.0)
