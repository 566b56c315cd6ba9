"""The tables of a data folder's index, and how the folder's files fill them."""

import logging
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any, TypeVar

from rps.errors import StoreError
from rps.records.kinds import PLAYER, Kind
from rps.rules.rankings import Ranked
from rps.rules.scores import Score, members_of
from storage.folder import tinydb_file
from storage.folder.layout import Layout

log = logging.getLogger(__name__)
T = TypeVar("T")

Rows = Mapping[tuple[str, int], list[Score]]
"""The rows of some documents, by the name of their kind and their key."""

_CHUNK = 1 << 20
SCHEMA = """
PRAGMA secure_delete = ON;
BEGIN;
CREATE TABLE IF NOT EXISTS standings (
    server INTEGER, spec TEXT, player INTEGER, wins INTEGER, losses INTEGER, draws INTEGER,
    PRIMARY KEY (server, spec, player)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_player ON standings (player);
CREATE TABLE IF NOT EXISTS scores (
    board TEXT, player INTEGER, kind TEXT, key INTEGER,
    first INTEGER, second INTEGER, third INTEGER,
    PRIMARY KEY (board, player, kind, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS by_document ON scores (kind, key);
CREATE TABLE IF NOT EXISTS caught_up (kind TEXT PRIMARY KEY, until REAL);
COMMIT;
"""
STANDINGS = "SELECT player, wins, losses, draws FROM standings WHERE server = ? AND spec = ?"
BOARD_TOTALS = """
SELECT player, sum(first), sum(second), sum(third) FROM scores
WHERE board = ? AND player IN (SELECT player FROM scores WHERE board = ?) GROUP BY player"""
BOARD_DISTINCT = BOARD_TOTALS.replace("sum(third)", "count(DISTINCT third)")
BEST_TOTALS = f"{BOARD_TOTALS} ORDER BY 2 DESC LIMIT ?"
PLAYER_TOTAL = """
SELECT coalesce(sum(first), 0), coalesce(sum(second), 0), coalesce(sum(third), 0) FROM scores
WHERE board = ? AND player = ?"""


def write_players(db: sqlite3.Connection, players: Mapping[int, Ranked]) -> int:
    """Returns how many rows it replaced, as `write_rows` does."""
    standings = [
        (server, spec, player, tally.wins, tally.losses, tally.draws)
        for player, ranked in players.items()
        for server in ranked.servers
        for spec, tally in ranked.results.items()
    ]
    memberships = {
        (PLAYER.name, player): [Score(members_of(server), player) for server in ranked.servers]
        for player, ranked in players.items()
    }
    gone = db.executemany("DELETE FROM standings WHERE player = ?", [(p,) for p in players])
    db.executemany("INSERT OR REPLACE INTO standings VALUES (?, ?, ?, ?, ?, ?)", standings)
    return gone.rowcount + write_rows(db, memberships)


def write_rows(db: sqlite3.Connection, documents: Rows) -> int:
    rows = [
        (board, player, kind, key, *numbers)
        for (kind, key), scores in documents.items()
        for board, player, *numbers in scores
    ]
    gone = db.executemany("DELETE FROM scores WHERE kind = ? AND key = ?", list(documents))
    db.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
    return gone.rowcount


def read_in(
    db: sqlite3.Connection, layout: Layout, kind: Kind[Any], since: float | None
) -> Iterator[None]:
    """Takes in the files changed `since`, or all. It yields wherever it may be given up."""
    for shard in layout.shards() if kind is PLAYER else layout.document_folders(kind):
        yield
        # Each save renames a file, which sets its folder's time too.
        if since is not None and shard.stat().st_mtime < since:
            continue
        if kind is PLAYER:
            paths = {player: layout.player(player) for player in layout.players_in(shard)}
            write_players(db, {p: record.ranked for p, record in _read(paths, PLAYER, since)})
        else:
            paths = {key: layout.document(kind, key) for key in layout.keys_in(kind, shard)}
            found = _read(paths, kind, since)
            write_rows(db, {(kind.name, key): kind.rows(key, value) for key, value in found})


def drop_deleted(db: sqlite3.Connection, layout: Layout, kind: Kind[Any]) -> int:
    """Removes the rows of standalone documents that are gone, and returns how many."""
    indexed = db.execute("SELECT DISTINCT key FROM scores WHERE kind = ?", (kind.name,))
    keys = {row[0] for row in indexed}
    gone = keys and keys - set(layout.document_keys(kind))
    return write_rows(db, {(kind.name, key): [] for key in gone})


def indexed_players(layout: Layout, only: int | None = None) -> set[int]:
    """Changes nothing, so any process may ask. An index that cannot be read names nobody."""
    query = "SELECT DISTINCT player FROM standings"
    if only is not None:
        query += f" WHERE player = {only:d}"
    try:
        with closing(sqlite3.connect(read_only_uri(layout), uri=True)) as db:
            return {row[0] for row in db.execute(query)}
    except sqlite3.Error:
        return set()


def read_only_uri(layout: Layout) -> str:
    return f"{layout.index.absolute().as_uri()}?mode=ro"


def holds_id(layout: Layout, player: int) -> bool:
    """Whether the id can be read anywhere in the file, as an integer or in a board's name.

    SQLite wipes a deleted row, but not the copies that it left when it moved that row earlier.
    """
    forms = player.to_bytes(8, "big"), b"%017d" % player  # no Discord id is shorter
    with layout.index.open("rb") as file:
        # SQLite's pages divide a chunk evenly, so no row lies across two chunks.
        chunks = iter(lambda: file.read(_CHUNK), b"")
        return any(form in chunk for chunk in chunks for form in forms)


def _read(paths: dict[int, Path], kind: Kind[T], since: float | None) -> Iterator[tuple[int, T]]:
    for key, path in paths.items():
        try:
            changed = since is None or path.stat().st_mtime >= since
            if changed and (stored := tinydb_file.read(path, kind)):
                yield key, stored.value
        except (StoreError, OSError) as error:
            log.error("Left off the leaderboards: %s", error)
