"""Which strategies exist, and which of them a player faces."""

from typing import Protocol

from rps.strategy import Strategy


class Catalog(Protocol):
    """The game's view of the strategy registry."""

    def create(self, spec: str) -> Strategy: ...

    def canonical(self, spec: str) -> str:
        """The one spelling under which rounds are recorded. Raises ValueError if unusable."""

    def summaries(self) -> dict[str, str]:
        """A line on each usable strategy, by name."""


def name_of(spec: str) -> str:
    return spec.partition(":")[0]


class Opponents:
    def __init__(self, catalog: Catalog, default: str) -> None:
        self.catalog = catalog
        self.default = catalog.canonical(default)
