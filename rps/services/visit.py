"""Who asks the game for something, and where."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

BeforeSave = Callable[[], Awaitable[None]]
"""Runs just before a throw is stored. It raises Refused if the result could no longer be shown."""


async def always_save() -> None:
    """The `BeforeSave` of a front end that has no deadline."""


@dataclass(frozen=True, slots=True)
class Visit:
    """Who acts and where. An `event` that was seen before changes nothing."""

    player: int
    server: int | None = None
    event: str | None = None
    name: str | None = None
    """What the player is called there."""
    message: int | None = None
    """The message that they pressed, if any."""
    before_save: BeforeSave = always_save
