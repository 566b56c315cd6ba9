"""Where each file lives in a data folder."""

from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

# The low bits of a Discord id are nearly always zero, and a prime spreads them all the same.
_SHARDS = 251


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = root / "bot.lock"
        self._players = root / "players"

    def player(self, player: int) -> Path:
        return self._players / f"{player % _SHARDS:03}/{player}.json"

    def extras(self, player: int) -> Path:
        """The folder of all else that is about one player."""
        return self.player(player).with_suffix(".more")

    def part(self, player: int, number: int) -> Path:
        return self.extras(player) / f"rounds-{number:05}.json"

    def learned(self, player: int, name: str) -> Path:
        return self.extras(player) / f"learned-{quote(name, safe='')}.json"

    def shards(self) -> list[Path]:
        return sorted(self._players.glob("[0-9][0-9][0-9]"))

    def players_in(self, shard: Path) -> Iterator[int]:
        for path in shard.iterdir():
            stem = path.stem
            if stem.isascii() and stem.isdigit() and path == self.player(int(stem)):
                yield int(stem)
