"""What is stored of who plays on which server. A player's own servers are in their record."""

from dataclasses import dataclass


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
