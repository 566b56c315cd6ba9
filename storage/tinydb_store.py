"""The default store: a TinyDB database per player, in one folder that one process may write."""

import logging
import shutil
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from rps.errors import Damaged, StoreError, Unavailable, Unconfirmed
from rps.locks import KeyedLocks
from rps.records.kinds import LEARNED, OLD_ROUNDS, PLAYER, PROFILE, PUZZLE, Kind, scored_kinds
from rps.records.player import PlayerRecord, SavedState
from rps.records.store import ANY_REVISION, Missing, Store, Stored
from rps.rules.attendance import Member
from rps.rules.history import History
from rps.rules.rankings import Standing
from rps.rules.scores import Score, Sums, Total, members_of, summed
from storage import files
from storage.folder import document_files, forgetting, tinydb_file
from storage.folder.disk_queue import DiskQueue
from storage.folder.layout import Layout
from storage.folder.ranking_index import RankingIndex, standings_board

log = logging.getLogger(__name__)
T = TypeVar("T")

_PARTS_AT_ONCE = 8


class FolderInUse(StoreError):
    """Another process holds the folder."""


class TinyDBStore(Store):
    """Keeps each player's record, and each other document, in a TinyDB file of its own.

    The leaderboards' index is in memory, and is filled in the background from the start. With
    `lazy_index` it is filled only when a leaderboard is asked for, which suits a short program.

    With `read_only` it takes no lock and creates nothing, so it works beside a running bot. Its
    index is then lazy, and does not follow what that bot saves after the fill.
    """

    def __init__(self, folder: Path, *, read_only: bool = False, lazy_index: bool = False) -> None:
        self._layout = Layout(folder)
        self._folder_lock = None if read_only else _lock(self._layout)
        self._index = RankingIndex(self._layout)
        self._write_locks = KeyedLocks()
        self._disk = DiskQueue()
        if not read_only:
            self._delete_retired()
            self._finish_deletions()
            if not lazy_index:
                self._index.start_filling()

    @property
    def leaderboards_ready(self) -> bool:
        return self._index.is_full

    async def load(self, player: int) -> Stored[PlayerRecord] | None:
        return await self._on_disk(lambda: self._read(PLAYER, player, self._layout.player(player)))

    async def save(
        self, player: int, record: PlayerRecord, revision: int | None, parts: Mapping[int, History]
    ) -> int:
        path = self._layout.player(player)

        def write() -> int:
            if parts:
                tinydb_file.require_replaceable(path, PLAYER, revision)
                paths = {number: self._layout.part(player, number) for number in parts}
                for part_path in paths.values():
                    tinydb_file.require_replaceable(part_path, OLD_ROUNDS, ANY_REVISION)
                # Parts go first: until the record counts them, they are only spare copies.
                for number, part in parts.items():
                    tinydb_file.write(paths[number], OLD_ROUNDS, part, ANY_REVISION)
            return tinydb_file.write(path, PLAYER, record, revision)

        return await self._write(player, partial(self._change_file, PLAYER, player, write))

    async def load_parts(self, player: int, numbers: range) -> list[History]:
        def read(number: int) -> History:
            path = self._layout.part(player, number)
            if stored := tinydb_file.read(path, OLD_ROUNDS):
                return stored.value
            raise Damaged(f"{path} is missing")

        # A few at a time, so that the saves which share a batch with them are not kept waiting.
        parts: list[History] = []
        for start in range(0, len(numbers), _PARTS_AT_ONCE):
            few = map(read, numbers[start : start + _PARTS_AT_ONCE])
            parts += await self._on_disk(partial(list, few))
        return parts

    async def load_learned(self, player: int, name: str) -> SavedState | None:
        path = self._layout.learned(player, name)
        try:
            stored = await self._on_disk(lambda: tinydb_file.read(path, LEARNED))
        except StoreError:
            return None
        return stored.value if stored else None

    async def save_learned(self, player: int, name: str, learned: SavedState) -> None:
        def write() -> None:
            if self._layout.player(player).exists():
                path = self._layout.learned(player, name)
                tinydb_file.write(path, LEARNED, learned, ANY_REVISION)

        await self._write(player, write)

    async def delete(self, player: int) -> bool:
        self._require_writable()
        begin = partial(forgetting.begin, self._layout, player)
        async with self._write_locks[player]:
            had_record = await self._on_disk(lambda: self._change_file(PLAYER, player, begin))
            try:
                had_more = await self._on_disk(lambda: self._finish_deletion(player))
            except Unavailable as error:
                raise Unconfirmed(f"player {player} is only partly deleted: {error}") from error
        return had_record or had_more

    async def lost_documents(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        return await self._on_disk(lambda: self._lost(kind, player))

    async def players(self) -> list[int]:
        stored = self._layout.stored_keys(PLAYER)
        return await self._on_disk(lambda: sorted({*stored, *self._lost(PLAYER, None)}))

    async def standings(self, server: int, spec: str) -> list[Standing]:
        return await self._index.rows(standings_board(server, spec))

    async def board_totals(self, board: str, server: int) -> list[Total]:
        return await self._index.totals(board, server)

    async def members(self, server: int) -> list[Member]:
        return await self._index.rows(members_of(server))

    async def board_distinct(self, board: str, server: int) -> list[Total]:
        return await self._index.totals(board, server, distinct=True)

    async def player_total(self, board: str, player: int) -> Sums:
        if self.leaderboards_ready:
            return await self._index.player_total(board, player)
        rows: list[Score] = []
        for kind in scored_kinds():
            rows += (await self._own_rows(kind, board, player)).values()
        return summed(rows)[0][2:] if rows else (0, 0, 0)

    async def keys_on_board(
        self, kind: Kind[Any], board: str, player: int | None = None
    ) -> list[int]:
        if player is None or self.leaderboards_ready:
            return await self._index.keys_on_board(kind, board, player)
        return list(await self._own_rows(kind, board, player))

    async def load_document(self, kind: Kind[T], key: int) -> Stored[T] | None:
        return await self._on_disk(lambda: self._read(kind, key, self._layout.document(kind, key)))

    async def save_document(self, kind: Kind[T], key: int, value: T, revision: int | None) -> int:
        write = partial(document_files.write, self._layout, kind, key, value, revision)
        return await self._write_document(kind, key, kind.players(key, value), write)

    async def document_keys(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        return await self._on_disk(lambda: document_files.keys_of(self._layout, kind, player))

    async def delete_document(self, kind: Kind[Any], key: int, revision: int) -> bool:
        players: Collection[int] = ()
        with suppress(Damaged):
            if stored := await self.load_document(kind, key):
                players = kind.players(key, stored.value)
        delete = partial(document_files.delete, self._layout, kind, key, revision)
        return await self._write_document(kind, key, players, delete)

    async def close(self) -> None:
        await self._disk.close()
        await self._index.close()
        if self._folder_lock:
            self._folder_lock.release()

    async def _on_disk(self, work: Callable[[], T]) -> T:
        """Runs file work on a disk thread, and turns the system's errors into Unavailable."""
        try:
            return await self._disk.run(work)
        except OSError as error:
            raise Unavailable(f"the data folder {self._layout.root} failed: {error}") from error

    async def _write(self, key: object, work: Callable[[], T]) -> T:
        self._require_writable()
        async with self._write_locks[key]:
            return await self._on_disk(work)

    async def _write_document(
        self, kind: Kind[Any], key: int, players: Collection[int], work: Callable[[], T]
    ) -> T:
        # Its players' locks, always in one order, keep a deletion of any from crossing it.
        async with AsyncExitStack() as held:
            for player in sorted(set(players)):
                await held.enter_async_context(self._write_locks[player])
            return await self._write((kind.name, key), partial(self._change_file, kind, key, work))

    def _read(self, kind: Kind[T], key: int, path: Path) -> Stored[T] | None:
        """Raises Missing for a lost file that the player's next game would otherwise replace."""
        stored = tinydb_file.read(path, kind)
        if stored is None and kind in (PLAYER, PUZZLE, PROFILE) and self._lost(kind, key):
            raise Missing(f"{path} is missing, but other files show that it was there")
        return stored

    def _lost(self, kind: Kind[Any], player: int | None) -> list[int]:
        if kind is PLAYER:
            return forgetting.lost_players(self._layout, player)
        return document_files.lost_keys(self._layout, kind, player)

    def _change_file(self, kind: Kind[Any], key: int, work: Callable[[], T]) -> T:
        """Does the work and tells the index. On a disk thread, no cancellation can part the two."""
        try:
            return work()
        finally:  # one that failed may have changed the file all the same
            self._index.mark_stale(kind, key)

    async def _own_rows(self, kind: Kind[Any], board: str, player: int) -> dict[int, Score]:
        """The player's row on the board from each of their documents, without the index."""
        return {
            key: row
            for key, value in (await self.documents_of(kind, player)).items()
            for row in kind.rows(key, value)
            if (row.board, row.player) == (board, player)
        }

    def _finish_deletion(self, player: int) -> bool:
        """Removes all that `forgetting.begin` left. False if that was only the marker."""
        pointers_of = self._layout.pointers_of
        scored = [(kind, key) for kind in scored_kinds() for key, _ in pointers_of(kind, player)]
        try:
            had_more = forgetting.remove_the_rest(self._layout, player)
        finally:
            for kind, key in scored:
                self._index.mark_stale(kind, key)
        files.remove(self._layout.marker(player))
        return had_more

    def _finish_deletions(self) -> None:
        """Finishes the deletions that a crash or a failing disk cut short."""
        for player in self._layout.players_with_markers():
            try:
                if self._layout.player(player).exists():  # they have begun again
                    files.remove(self._layout.marker(player))
                else:
                    self._finish_deletion(player)
            except OSError as error:
                log.error("Could not finish deleting player %d: %s", player, error)

    def _delete_retired(self) -> None:
        """Deletes what only earlier releases used. Their index would keep forgotten ids."""
        for path in self._layout.retired:
            try:
                if path.is_dir():
                    shutil.rmtree(path)
                else:
                    files.remove(path)
            except OSError as error:
                log.error("Delete %s, which is no longer used: %s", path, error.strerror)

    def _require_writable(self) -> None:
        if self._folder_lock is None:
            raise Unavailable(f"{self._layout.root} was opened for reading only")


def _lock(layout: Layout) -> FileLock:
    """Locks the folder. The system holds the lock, so a killed process leaves none behind."""
    lock = FileLock(layout.lock, thread_local=False)
    try:
        files.make_folder(layout.root)
        lock.acquire(blocking=False)
    except Timeout:
        raise FolderInUse(f"another rps-bot is using {layout.root}") from None
    except OSError as error:
        raise Unavailable(f"cannot write to {layout.root}: {error.strerror}") from error
    return lock
