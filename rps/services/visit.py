"""Who asks the game for something, where, and by when."""

import math
import time
from dataclasses import dataclass, field, replace


class TooLate(Exception):
    """The deadline passed before a throw could be stored, so nothing was changed."""


@dataclass(slots=True)
class Deadline:
    """Until when a result can surely be shown, by `time.monotonic`. Its owner may put it off."""

    at: float = math.inf

    def check(self) -> None:
        """Call it just before storing a throw, so that none counts unseen."""
        if time.monotonic() >= self.at:
            raise TooLate


@dataclass(frozen=True, slots=True)
class Visit:
    """Who acts and where. An `event` that was seen before changes nothing."""

    player: int
    server: int | None = None
    event: str | None = None
    name: str | None = None
    """What the player is called there."""
    message: int | None = None
    """The one that they pressed, if any."""
    arrived_at: float | None = None
    """When the request came in, if it has had to wait since."""
    deadline: Deadline = field(default_factory=Deadline, compare=False)

    def arrived(self) -> "Visit":
        """With a time of arrival, so that a later step can tell of a deletion meanwhile."""
        return self if self.arrived_at else replace(self, arrived_at=time.time())
