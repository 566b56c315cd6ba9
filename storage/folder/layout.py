"""Where each file lives in a data folder."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rps.records.kinds import PLAYER, RETIRED_KINDS, SERVER, Kind

# The low bits of a Discord id are nearly always zero, and a prime spreads them all the same.
_SHARDS = 251
_AGAINST = "-against-"


class Layout:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.lock = root / "bot.lock"
        self.retired = [root / f"{name}s" for name in RETIRED_KINDS] + [
            root / f"ranking-index.{suffix}" for suffix in ("sqlite", "sqlite-journal", "closed")
        ]
        """What only earlier releases kept."""
        self._players = root / "players"

    def player(self, player: int) -> Path:
        return self._players / f"{player % _SHARDS:03}/{player}.json"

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
        return _numbers(path.stem.partition("-")[2] for path in self.root.glob("forgetting-*"))

    def document(self, kind: Kind[Any], key: int) -> Path:
        shard = "" if kind is SERVER else f"{key % _SHARDS:03}/"
        return self.root / f"{kind.plural}/{shard}{kind.name}-{key}.json"

    def stored_keys(self, kind: Kind[Any]) -> Iterator[int]:
        """The keys of the records, or of a standalone kind, in no order, a folder at a time."""
        folders = kind.plural if kind is SERVER else f"{kind.plural}/[0-9][0-9][0-9]"
        prefix = "" if kind is PLAYER else f"{kind.name}-"
        file_name = re.compile(rf"{prefix}(0|[1-9][0-9]*)\.json")
        for folder in self.root.glob(f"{folders}/"):
            # Names and not paths, which would take seconds to build for 100,000 players.
            for match in filter(None, map(file_name.fullmatch, os.listdir(folder))):  # noqa: PTH208
                key = int(match[1])
                if kind is SERVER or key % _SHARDS == int(folder.name):
                    yield key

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


def _numbers(texts: Iterable[str]) -> list[int]:
    return sorted(int(text) for text in texts if text.isdecimal())
