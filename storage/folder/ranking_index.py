"""An index of the folder's files, in memory, so that a leaderboard need not read them all.

One thread fills it, keeps it up to date and answers from it. A save or a deletion only marks its
file as stale, and that thread reads the file again before its next answer. So rows come only from
the files, and an older read can never overwrite a newer one.
"""

import asyncio
import logging
import sqlite3
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Any

import msgspec

from rps.errors import StoreError, Unavailable
from rps.records.kinds import PLAYER, PUZZLE, Kind, scored_kinds
from rps.rules.attendance import OLD_ATTENDANCE, Attendance
from rps.rules.rankings import Ranked
from rps.rules.scores import Score, Sums, Total, members_of
from storage.folder import tinydb_file
from storage.folder.layout import Layout

log = logging.getLogger(__name__)

_Found = dict[int, list[tuple[object, ...]]]
_UNUSABLE = "The leaderboards cannot use %s %d: %s"
_MOST_STALE = 100
"""With more than this it does not wait for a question, which would have to wait for them all."""
_BATCH = 200
"""Files read before any of their rows is inserted. Taking turns file by file is a fifth slower."""
_SCHEMA = """
PRAGMA temp_store = MEMORY;
PRAGMA journal_mode = OFF;
CREATE TABLE scores (
    board TEXT, player INTEGER, kind TEXT, key INTEGER,
    first INTEGER, second INTEGER, third INTEGER,
    PRIMARY KEY (board, player, kind, key)
) WITHOUT ROWID;
"""
_INSERT = """
INSERT OR REPLACE INTO scores (kind, key, board, player, first, second, third)
VALUES (?, ?, ?, ?, ?, ?, ?)"""
_ROWS = "SELECT player, first, second, third FROM scores WHERE board = ?"
_TOTALS = """
SELECT player, sum(first), sum(second), sum(third) FROM scores
WHERE board = ? AND player IN (SELECT player FROM scores WHERE board = ?) GROUP BY player"""
_DISTINCT = _TOTALS.replace("sum(third)", "count(DISTINCT third)")
_PLAYER_TOTAL = """
SELECT player, sum(first), sum(second), sum(third) FROM scores
WHERE board = ? AND player = ? GROUP BY player"""
# The plus makes SQLite search by board, and not through all the rows of the kind.
_KEYS = "SELECT json_group_array(DISTINCT key) FROM scores WHERE +kind = ? AND board = ?"


@dataclass(frozen=True, slots=True)
class _RankedPart:
    """All that the index needs of a record."""

    ranked: Ranked
    attendance: dict[str, Attendance] = field(default_factory=dict)


def standings_board(server: int, spec: str) -> str:
    return f"{server}:{spec}"


def _player_scores(player: int, record: _RankedPart) -> Iterator[Score]:
    for server in record.ranked.servers:
        here = record.attendance.get(str(server), OLD_ATTENDANCE)
        yield Score(members_of(server), player, here.last_day, here.days, here.is_old)
        for spec, tally in record.ranked.results.items():
            board = standings_board(server, spec)
            yield Score(board, player, tally.wins, tally.losses, tally.draws)


_RANKED_PART = Kind(PLAYER.name, _RankedPart, PLAYER.upgrades)
# These kinds' rounds give no rows, and parsing them would take most of a fill's time.
_FIELDS_READ = {
    PLAYER.name: ["ranked", "attendance"],
    PUZZLE.name: [each.name for each in fields(PUZZLE.type) if each.name != "puzzles"],
}


class RankingIndex:
    """It does no work until `start_filling` or the first question, which waits until it is full."""

    def __init__(self, layout: Layout) -> None:
        self.is_full = False
        self._layout = layout
        self._thread = ThreadPoolExecutor(1, "index")
        # It never commits: there is no other connection, and commits would slow the fill.
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        self._db.executescript(_SCHEMA)
        self._stale: set[tuple[Kind[Any], int]] = set()
        self._updating: Future[None] | None = None
        self._in_use = self._closing = False

    def start_filling(self) -> None:
        self._in_use = True
        self._updating = self._thread.submit(self._update)

    def mark_stale(self, kind: Kind[Any], key: int) -> None:
        """Call it, from any thread, after a file may have been written or deleted."""
        if self._in_use and (kind is PLAYER or kind.scores):
            self._stale.add((kind, key))
            idle = self._updating is None or self._updating.done()
            if len(self._stale) > _MOST_STALE and self.is_full and idle:
                self._updating = self._thread.submit(self._update)

    async def rows(self, board: str) -> list[Total]:
        """Of a board on which each player has one."""
        return await self._four_columns(_ROWS, board)

    async def totals(self, board: str, server: int, *, distinct: bool = False) -> list[Total]:
        query = _DISTINCT if distinct else _TOTALS
        return await self._four_columns(query, board, members_of(server))

    async def player_total(self, board: str, player: int) -> Sums:
        totals = await self._four_columns(_PLAYER_TOTAL, board, player)
        return totals[0][1:] if totals else (0, 0, 0)

    async def keys_on_board(self, kind: Kind[Any], board: str, player: int | None) -> list[int]:
        if player is None:
            keys = await self._ask(_KEYS, kind.name, board)
        else:
            keys = await self._ask(f"{_KEYS} AND player = ?", kind.name, board, player)
        return sorted(msgspec.json.decode(keys, type=list[int]))

    async def close(self) -> None:
        """Gives up a fill that is under way."""
        self._closing = True
        await asyncio.to_thread(self._thread.shutdown)
        self._db.close()

    async def _four_columns(self, query: str, *arguments: object) -> list[Total]:
        as_json = "SELECT json_group_array(json_array(a, b, c, d)) FROM found"
        rows = await self._ask(f"WITH found (a, b, c, d) AS ({query}) {as_json}", *arguments)
        return msgspec.json.decode(rows, type=list[Total])

    async def _ask(self, query: str, *arguments: object) -> str:
        """Fetches one JSON value: after each row, the thread would wait for the interpreter."""

        def answer() -> str:
            self._update()
            return str(self._db.execute(query, arguments).fetchone()[0])

        self._in_use = True
        return await asyncio.get_running_loop().run_in_executor(self._thread, answer)

    def _update(self) -> None:
        if not self.is_full:
            self._fill()
        for _ in range(len(self._stale)):  # not until it is empty: saves go on meanwhile
            kind, key = self._stale.pop()
            if found := self._read(kind, [key]):  # or else it keeps the rows that it had
                self._db.execute("DELETE FROM scores WHERE kind = ? AND key = ?", (kind.name, key))
                self._insert(kind, found)
        self.is_full = True

    def _fill(self) -> None:
        """Reads every file. If that fails, the next question starts it again."""
        self._db.execute("DELETE FROM scores")
        try:
            for kind in (PLAYER, *scored_kinds()):
                keys = self._layout.stored_keys(kind)
                while batch := list(islice(keys, _BATCH)):
                    self._insert(kind, self._read(kind, batch))
        except OSError as error:
            log.error("Could not read the leaderboards: %s", error)
            raise Unavailable(f"the data folder {self._layout.root} failed: {error}") from error
        # Made last, which is quicker than keeping it up row by row.
        self._db.execute("CREATE INDEX IF NOT EXISTS by_document ON scores (kind, key)")

    def _read(self, kind: Kind[Any], keys: list[int]) -> _Found:
        """The rows of each of these documents that can be read."""
        found: _Found = {}
        for key in keys:
            if self._closing:
                raise Unavailable(f"{self._layout.root} has been closed")
            try:
                found[key] = [(kind.name, key, *row) for row in self._rows_in_file(kind, key)]
            except (StoreError, ValueError) as error:
                log.error(_UNUSABLE, kind.name, key, error)
        return found

    def _insert(self, kind: Kind[Any], found: _Found) -> None:
        for key, rows in found.items():
            try:
                self._db.executemany(_INSERT, rows)
            except (OverflowError, ValueError) as error:  # a number that is no id
                log.error(_UNUSABLE, kind.name, key, error)

    def _rows_in_file(self, kind: Kind[Any], key: int) -> Iterable[Score]:
        needed = _FIELDS_READ.get(kind.name)
        if kind is PLAYER:
            record = tinydb_file.read_part(self._layout.player(key), _RANKED_PART, needed)
            return [] if record is None else _player_scores(key, record)
        value = tinydb_file.read_part(self._layout.document(kind, key), kind, needed)
        return [] if value is None else kind.rows(key, value)
