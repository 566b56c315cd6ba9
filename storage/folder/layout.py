"""Where each file lives in a data folder."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rps.records.kinds import SERVER, Kind

# The low bits of a Discord id are nearly always zero, and a prime spreads them all the same.
_SHARDS = 251
_AGAINST = "-against-"


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = root / "bot.lock"
        self.index = root / "ranking-index.sqlite"
        self.index_closed = root / "ranking-index.closed"
        self._players = root / "players"

    def player(self, player: int) -> Path:
        return _player_file(self._players, player)

    def extras(self, player: int) -> Path:
        """The folder of the player's old rounds and learned state."""
        return self.player(player).with_suffix(".more")

    def part(self, player: int, number: int) -> Path:
        return self.extras(player) / f"rounds-{number:05}.json"

    def learned(self, player: int, name: str) -> Path:
        return self.extras(player) / f"learned-{quote(name, safe='')}.json"

    def players_with_extras(self) -> list[int]:
        return _numbers(path.stem for path in self._players.glob("*/*.more"))

    def marker(self, player: int) -> Path:
        """Where the record is while its player is being deleted."""
        return self.root / f"forgetting-{player}"

    def players_with_markers(self) -> list[int]:
        return _keys(self.root.glob("forgetting-*"))

    def document(self, kind: Kind[Any], key: int) -> Path:
        shard = "" if kind is SERVER else f"{key % _SHARDS:03}"
        return self.root / kind.plural / shard / f"{kind.name}-{key}.json"

    def document_keys(self, kind: Kind[Any]) -> list[int]:
        folders = self.document_folders(kind)
        return sorted(key for folder in folders for key in self.keys_in(kind, folder))

    def document_folders(self, kind: Kind[Any]) -> list[Path]:
        return sorted(self.root.glob(kind.plural if kind is SERVER else f"{kind.plural}/*/"))

    def keys_in(self, kind: Kind[Any], folder: Path) -> list[int]:
        return _keys(folder.glob(f"{kind.name}-*.json"))

    def pointer_folder(self, kind: Kind[Any], player: int) -> Path:
        return self.player(player).with_suffix(f".{kind.plural}")

    def pointer_to(self, kind: Kind[Any], key: int, player: int, players: frozenset[int]) -> Path:
        """The pointer of one of the `players` whom a document concerns."""
        name = _AGAINST.join(map(str, [key, *sorted(players - {player})]))
        return self.pointer_folder(kind, player) / name

    def pointers_of(self, kind: Kind[Any], player: int) -> list[tuple[int, frozenset[int]]]:
        """The key and all the players that each of the player's pointers names."""
        try:
            names = [path.stem for path in self.pointer_folder(kind, player).iterdir()]
        except FileNotFoundError:
            return []
        return [
            (int(key), frozenset([player, *map(int, others)]))
            for key, *others in (name.split(_AGAINST) for name in names)
            if all(number.isdecimal() for number in (key, *others))
        ]

    def players_with_pointers(self, kind: Kind[Any]) -> list[int]:
        return _numbers(path.stem for path in self._players.glob(f"*/*.{kind.plural}"))

    def shards(self) -> list[Path]:
        return sorted(self._players.glob("[0-9][0-9][0-9]"))

    def players_in(self, shard: Path) -> Iterator[int]:
        for path in shard.iterdir():
            stem = path.stem
            if stem.isascii() and stem.isdigit() and path == self.player(int(stem)):
                yield int(stem)


@lru_cache(1000)  # a Path is slow to build, and each throw needs this one
def _player_file(folder: Path, player: int) -> Path:
    return folder / f"{player % _SHARDS:03}/{player}.json"


def _keys(paths: Iterable[Path]) -> list[int]:
    return _numbers(path.stem.partition("-")[2] for path in paths)


def _numbers(texts: Iterable[str]) -> list[int]:
    return sorted(int(text) for text in texts if text.isdecimal())
