"""An SQLite index of the folder's files, so that a leaderboard need not read them all.

It is only a derivative. Changes reach it in batches, off the path of a throw. It remembers up to
when it is complete for each kind, so after a crash it reads the files changed since then. It reads
them all when it is missing or damaged, or when another version has had the folder.
"""

import asyncio
import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from rps.errors import Unavailable
from rps.records.kinds import PLAYER, Kind, scored_kinds
from rps.records.player import NEW_PLAYER
from rps.rules.rankings import Ranked, Standing
from rps.rules.scores import Score, Sums, Total, members_of
from storage.folder import index_tables
from storage.folder.index_state import IndexState, read_state, write_state
from storage.folder.layout import Layout

log = logging.getLogger(__name__)
T = TypeVar("T")
_Documents = Sequence[tuple[Kind[Any], int]]

_BATCH, _BATCH_S = 500, 60
# A save that was under way when a batch left has an earlier file time, and some clocks are coarse.
_SLACK_S = 120
_TOTAL_TIMEOUT_S = 0.1


class RankingIndex:
    """All its file work runs on one thread, in the order in which it was asked for."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._thread = ThreadPoolExecutor(1, "index")
        self._changed: dict[int, Ranked] = {}
        self._changed_rows: dict[tuple[str, int], list[Score]] = {}
        self._sent_at = time.time()
        self._closing = self._missed_a_save = False
        self._overdue: asyncio.Future[Any] | None = None
        state, had_index = read_state(layout), layout.index.exists()
        self._behind = state is not IndexState.CLOSED
        if state is None:
            self._discard()
        write_state(layout, IndexState.OPEN)
        if had_index:
            self._send_batch()

    def note(self, player: int, ranked: Ranked) -> None:
        """Call it after each save, also of a player with no servers, who may have had some."""
        self._changed[player] = ranked
        self._send_batch_if_due()

    def note_rows(self, kind: Kind[Any], key: int, rows: list[Score]) -> None:
        """Call it after each save of a standalone document, and with no rows after its deletion."""
        if kind.scores:
            self._changed_rows[kind.name, key] = rows
            self._send_batch_if_due()

    def note_unknown_save(self) -> None:
        """Nobody waits to see how a save ends. So the next start catches up, as after a crash."""
        self._missed_a_save = True

    async def standings(self, server: int, spec: str) -> list[Standing]:
        return await self._four_columns(index_tables.STANDINGS, server, spec)

    async def board_totals(self, board: str, server: int, best: int | None) -> list[Total]:
        if best is None:
            return await self._four_columns(index_tables.BOARD_TOTALS, board, members_of(server))
        return await self._four_columns(index_tables.BEST_TOTALS, board, members_of(server), best)

    async def board_distinct(self, board: str, server: int) -> list[Total]:
        return await self._four_columns(index_tables.BOARD_DISTINCT, board, members_of(server))

    async def player_total(self, board: str, player: int) -> Sums:
        """Raises TimeoutError rather than wait for a rebuild or other long work."""
        if self._overdue is None or self._overdue.done():
            answer = self._submit(index_tables.PLAYER_TOTAL, board, player)
            await asyncio.wait([answer], timeout=_TOTAL_TIMEOUT_S)
            if answer.done():
                sums: list[Sums] = answer.result()
                return sums[0]
            self._overdue = answer
        raise TimeoutError

    async def drop(self, player: int, documents: _Documents = ()) -> bool:
        """Also the rows of those `documents` that are gone. False if there were no rows."""
        return await asyncio.shield(asyncio.wrap_future(self.start_dropping(player, documents)))

    def start_dropping(self, player: int, documents: _Documents = ()) -> Future[bool]:
        def delete(db: sqlite3.Connection) -> bool:
            gone = [(k.name, key) for k, key in documents if not layout.document(k, key).exists()]
            with db:
                rows = index_tables.write_players(db, {player: NEW_PLAYER.ranked})
                rows += index_tables.write_rows(db, {document: [] for document in gone})
            if index_tables.holds_id(layout, player):  # rare, and a vacuum rewrites the whole file
                db.execute("VACUUM")
            return rows > 0

        def delete_or_discard() -> bool:
            try:
                return job()
            except Unavailable:  # a full disk must not keep anyone from being forgotten
                self._discard()
                return False

        self._changed.pop(player, None)
        layout, job = self._layout, self._job(delete)
        return self._thread.submit(delete_or_discard)

    async def close(self) -> None:
        self._closing = True
        if self._changed or self._changed_rows:
            self._send_batch()
        await asyncio.to_thread(self._thread.shutdown)
        if not (self._behind or self._missed_a_save):
            with suppress(OSError):
                write_state(self._layout, IndexState.CLOSED)

    async def _four_columns(self, query: str, *arguments: object) -> list[Total]:
        """Fetched as one value: after each row, the thread would wait for the interpreter."""
        as_json = "SELECT json_group_array(json_array(a, b, c, d)) FROM found"
        answer = self._submit(f"WITH found (a, b, c, d) AS ({query}) {as_json}", *arguments)
        [(text,)] = await asyncio.shield(answer)
        return msgspec.json.decode(text, type=list[Total])

    def _submit(self, query: str, *arguments: object) -> asyncio.Future[list[Any]]:
        """Never cancel the result: its job carries a batch that must not be lost with its asker."""
        job = self._job(lambda db: db.execute(query, arguments).fetchall())
        answer = asyncio.get_running_loop().run_in_executor(self._thread, job)
        answer.add_done_callback(asyncio.Future.exception)  # the job has logged any failure
        return answer

    def _send_batch_if_due(self) -> None:
        waiting = len(self._changed) + len(self._changed_rows)
        if waiting >= _BATCH or abs(time.time() - self._sent_at) > _BATCH_S:
            self._send_batch()

    def _send_batch(self) -> None:
        # A failure is logged and leaves the index behind, which the next job makes up for.
        job = self._job(lambda db: None)

        def quietly() -> None:
            with suppress(Unavailable):
                job()

        self._thread.submit(quietly)

    def _job(self, then: Callable[[sqlite3.Connection], T]) -> Callable[[], T]:
        """Work for the thread: bring the index up to date, and `then` use it."""
        players, self._changed = self._changed, {}
        rows, self._changed_rows = self._changed_rows, {}
        until = self._sent_at = time.time()

        def attempt() -> T:
            self._layout.index.touch(0o600)
            with closing(sqlite3.connect(self._layout.index)) as db:
                db.executescript(index_tables.SCHEMA)
                with db:
                    index_tables.write_players(db, players)
                    index_tables.write_rows(db, rows)
                self._catch_up(db, until)
                return then(db)

        def job() -> T:
            try:
                try:
                    return attempt()
                except sqlite3.DatabaseError as error:
                    if error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR")):
                        raise
                    log.warning("Rebuilding %s: %s", self._layout.index, error)
                    self._discard()
                    return attempt()
            except (sqlite3.Error, OSError) as error:
                self._behind = True
                log.error("Could not update %s: %s", self._layout.index, error)
                raise Unavailable(f"{self._layout.index} failed: {error}") from error

        return job

    def _catch_up(self, db: sqlite3.Connection, until: float) -> None:
        # A mark from the future says nothing: the clock has been put back since.
        marked = "SELECT kind, until FROM caught_up WHERE until <= ?"
        complete = dict(db.execute(marked, (until + _SLACK_S,)))
        kinds: list[Kind[Any]] = [PLAYER, *scored_kinds()]
        stale = [kind for kind in kinds if self._behind or kind.name not in complete]
        self._behind = bool(stale)
        deleted = 0
        with db:
            for kind in stale:
                since = complete[kind.name] - _SLACK_S if kind.name in complete else None
                for _ in index_tables.read_in(db, self._layout, kind, since):
                    if self._closing:
                        return
                if kind.standalone:
                    deleted += index_tables.drop_deleted(db, self._layout, kind)
            # A question that changes nothing need not wait for the disk.
            if stale or db.total_changes:
                marks = [(kind.name, until) for kind in kinds]
                db.executemany("INSERT OR REPLACE INTO caught_up VALUES (?, ?)", marks)
        if deleted:
            db.execute("VACUUM")  # they may be of someone whom a crash left half forgotten
        self._behind = False

    def _discard(self) -> None:
        self._behind = True
        for suffix in ("-journal", ""):
            Path(f"{self._layout.index}{suffix}").unlink(missing_ok=True)
