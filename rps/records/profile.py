"""Where someone has played, and under which name, while they have no record to say so."""

from dataclasses import dataclass

_LONGEST_NAME = 64  # twice what Discord allows


@dataclass(frozen=True, slots=True)
class MemberProfile:
    names: dict[str, str]
    """The name last seen on each server, by the server's id."""
    changed_at: float

    def validate(self) -> None:
        if not all(server.isdecimal() for server in self.names):
            raise ValueError("a server's id is not a number")


def with_name(names: dict[str, str], server: int, name: str | None) -> dict[str, str]:
    """Adds the name for that server alone, since a nickname stays where it is from.

    Returns the very same `names` if nothing changes.
    """
    known = names.get(str(server))
    # Half of a surrogate pair cannot be stored.
    name = (name or known or "")[:_LONGEST_NAME].encode(errors="ignore").decode()
    return names if name == known else {**names, str(server): name}


def without_server(names: dict[str, str], server: int) -> dict[str, str]:
    return {key: name for key, name in names.items() if key != str(server)}
