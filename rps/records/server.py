"""What is kept about servers. Who plays on each is in the players' own records."""

import time
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from rps.rules.scores import monday_of

POST_HOUR = 8
MOST_BLOCKED = 1000
# A change of the host's time zone can move the date back by this much.
_MOST_DAYS_AHEAD = 2


class PostProblem(StrEnum):
    """Why a day's post was skipped."""

    DELETED = "the channel was deleted"
    CANNOT_VIEW = "the bot cannot view the channel"
    CANNOT_SEND = "the bot cannot send messages in the channel"
    REFUSED = "Discord refused the post"


class PrizeProblem(StrEnum):
    """Why the prize role could not be given or taken."""

    WINNER_LEFT = "a winner has left the server"
    TWO_FACTOR = "the server demands two-factor login of the bot's owner"
    FAILED = "the role could not be moved"


@dataclass(frozen=True, slots=True)
class PostChannel:
    """Where and when a server's morning post goes."""

    id: int
    language: str
    """That of whoever chose it."""
    hour: int = POST_HOUR
    is_thread: bool = False
    problem: PostProblem | None = None
    """Of the latest post."""


@dataclass(frozen=True, slots=True)
class Prize:
    role: int
    due_day: int | None = None
    """The Monday of the week in which the role has yet to be moved."""
    problem: PrizeProblem | None = None
    """Of the latest move."""


@dataclass(frozen=True, slots=True)
class ServerSettings:
    opponent: str | None
    changed_at: float
    channel: PostChannel | None = None
    posted_day: int | None = None
    """The latest day that needs no more post."""
    announced_day: int | None = None
    """The latest day that needs no more `week` result. None if that is not known."""
    prize: Prize | None = None
    quiet: bool = False
    blocked: tuple[int, ...] = ()

    def changed(self, **fields: Any) -> "ServerSettings":
        """With a later `changed_at`, whatever the clock says: of two copies, the later is kept."""
        return replace(self, changed_at=max(time.time(), self.changed_at + 0.001), **fields)

    def is_post_due(self, day: int) -> bool:
        """A mark that lies far ahead came from a wrong clock, and is ignored."""
        posted = self.posted_day is not None and 0 <= self.posted_day - day <= _MOST_DAYS_AHEAD
        return self.channel is not None and not posted

    def is_prize_due(self, day: int) -> bool:
        return self.prize is not None and self.prize.due_day == monday_of(day)


NO_SETTINGS = ServerSettings(None, 0.0)


def resume_posts(document: dict[str, Any]) -> dict[str, Any]:
    """The upgrade from version 2, in which a problem stopped the posts for good."""
    channel = document.get("channel")
    if channel and channel.get("stopped") == "the bot left the server":
        channel = None
    return document | {
        "channel": channel and channel | {"problem": channel.get("stopped")},
        "announced_day": document.get("posted_day"),
    }


@dataclass(frozen=True, slots=True)
class CountingStart:
    """The first day on which this store noted where people played. It has one, under the key 0."""

    day: int


@dataclass(frozen=True, slots=True)
class MemberProfile:
    """Formats 2 and 3 kept this for someone with no record. A start moves it into one."""

    names: dict[str, str]
    """The name last seen on each server, by the server's id."""
    changed_at: float

    def validate(self) -> None:
        if not all(server.isdecimal() for server in self.names):
            raise ValueError("a server's id is not a number")
