"""The mark that a player leaves when they are forgotten."""

import hashlib
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Deletion:
    """When someone last asked to be forgotten. It is stored under `deletion_key`, not their id."""

    at: float
    event: int | None = None
    """The interaction that asked. Its id holds the same time by Discord's own clock."""


def deletion_key(player: int) -> int:
    return int.from_bytes(hashlib.sha256(f"forgotten {player}".encode()).digest()[:8]) >> 1
