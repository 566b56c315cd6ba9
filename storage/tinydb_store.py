"""The default store: a TinyDB database per player, in one folder that one process may write."""

import asyncio
import logging
from collections.abc import Callable, Collection, Mapping
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

from filelock import FileLock, Timeout

from rps.errors import Damaged, StoreError, Unavailable, Unconfirmed
from rps.locks import KeyedLocks
from rps.records.kinds import LEARNED, OLD_ROUNDS, PLAYER, Kind, scored_kinds
from rps.records.player import PlayerRecord, SavedState
from rps.records.store import ANY_REVISION, Store, Stored
from rps.rules.history import History
from rps.rules.rankings import Standing
from rps.rules.scores import Score, Sums, Total, summed
from storage import files
from storage.folder import document_files, forgetting, tinydb_file
from storage.folder.disk_queue import DiskQueue
from storage.folder.layout import Layout
from storage.folder.ranking_index import RankingIndex

log = logging.getLogger(__name__)
T = TypeVar("T")

_PARTS_AT_ONCE = 8


class FolderInUse(StoreError):
    """Another process holds the folder."""


class TinyDBStore(Store):
    """Keeps each player's record, and each other document, in a TinyDB file of its own.

    With `read_only` it takes no lock and creates nothing, so it works beside a running bot.
    """

    def __init__(self, folder: Path, *, read_only: bool = False) -> None:
        self._layout = Layout(folder)
        self._folder_lock = None if read_only else _lock(self._layout)
        self._index = None if read_only else RankingIndex(self._layout)
        self._write_locks = KeyedLocks()
        self._disk = DiskQueue()
        if not read_only:
            self._finish_deletions()

    async def load(self, player: int) -> Stored[PlayerRecord] | None:
        return await self._on_disk(lambda: tinydb_file.read(self._layout.player(player), PLAYER))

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

        index = self._index_for_writing()
        try:
            saved = await self._write(player, write)
        except Unconfirmed:
            index.note(player, record.ranked)
            raise
        except asyncio.CancelledError:
            index.note_unknown_save()
            raise
        index.note(player, record.ranked)
        return saved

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
        layout, index = self._layout, self._index_for_writing()
        async with self._write_locks[player]:
            had_record = await self._on_disk(lambda: forgetting.begin(layout, player))
            try:
                scored = await self._on_disk(lambda: forgetting.scored_documents(layout, player))
                try:
                    had_more = await self._on_disk(
                        lambda: forgetting.remove_the_rest(layout, player)
                    )
                finally:
                    had_rows = await index.drop(player, scored)
                await self._on_disk(lambda: files.remove(layout.marker(player)))
            except (Unavailable, OSError) as error:
                raise Unconfirmed(f"player {player} is only partly deleted: {error}") from error
            except asyncio.CancelledError:
                index.note_unknown_save()
                raise
        return had_record or had_rows or had_more

    async def lost_players(self) -> list[int]:
        return await self._on_disk(lambda: forgetting.lost_players(self._layout))

    async def lost_documents(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        if kind is PLAYER:
            return await self._on_disk(lambda: forgetting.lost_players(self._layout, player))
        return await self._on_disk(lambda: document_files.lost_keys(self._layout, kind, player))

    async def players(self) -> list[int]:
        layout = self._layout
        return await self._on_disk(
            lambda: sorted(p for shard in layout.shards() for p in layout.players_in(shard))
        )

    async def some_players(self, most: int) -> list[int]:
        def some() -> list[int]:
            shards = map(self._layout.players_in, self._layout.shards())
            return list(islice(chain.from_iterable(shards), most))

        return await self._on_disk(some)

    async def standings(self, server: int, spec: str) -> list[Standing]:
        return await self._index_for_writing().standings(server, spec)

    async def board_totals(self, board: str, server: int, best: int | None = None) -> list[Total]:
        return await self._index_for_writing().board_totals(board, server, best)

    async def board_distinct(self, board: str, server: int) -> list[Total]:
        return await self._index_for_writing().board_distinct(board, server)

    async def player_total(self, board: str, player: int) -> Sums:
        # Stats and duels need this, and must not wait for a busy index or fail with a full disk.
        if self._index:
            with suppress(Unavailable, TimeoutError):
                return await self._index.player_total(board, player)
        rows = [
            row
            for kind in scored_kinds()
            for key, value in (await self.documents_of(kind, player)).items()
            for row in kind.rows(key, value)
            if row[:2] == (board, player)
        ]
        return summed(rows)[0][2:] if rows else (0, 0, 0)

    async def load_document(self, kind: Kind[T], key: int) -> Stored[T] | None:
        return await self._on_disk(lambda: tinydb_file.read(self._layout.document(kind, key), kind))

    async def save_document(self, kind: Kind[T], key: int, value: T, revision: int | None) -> int:
        write = partial(document_files.write, self._layout, kind, key, value, revision)
        players, rows = kind.players(key, value), kind.rows(key, value)
        return await self._write_document(kind, key, players, rows, write)

    async def document_keys(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        return await self._on_disk(lambda: document_files.keys_of(self._layout, kind, player))

    async def delete_document(self, kind: Kind[Any], key: int, revision: int) -> bool:
        players: Collection[int] = ()
        with suppress(Damaged):
            if stored := await self.load_document(kind, key):
                players = kind.players(key, stored.value)
        delete = partial(document_files.delete, self._layout, kind, key, revision)
        return await self._write_document(kind, key, players, [], delete)

    async def close(self) -> None:
        await self._disk.close()
        if self._index:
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
        self._index_for_writing()
        async with self._write_locks[key]:
            return await self._on_disk(work)

    async def _write_document(
        self,
        kind: Kind[Any],
        key: int,
        players: Collection[int],
        rows: list[Score],
        work: Callable[[], T],
    ) -> T:
        index = self._index_for_writing()
        # Its players' locks, always in one order, keep a deletion of any from crossing it.
        async with AsyncExitStack() as held:
            for player in sorted(set(players)):
                await held.enter_async_context(self._write_locks[player])
            try:
                result = await self._write((kind.name, key), work)
            except Unconfirmed:
                index.note_rows(kind, key, rows)
                raise
            except asyncio.CancelledError:
                index.note_unknown_save()
                raise
            index.note_rows(kind, key, rows)
            return result

    def _finish_deletions(self) -> None:
        """Finishes the deletions that a crash or a failing disk cut short."""
        for player in self._layout.players_with_markers():
            try:
                if not self._layout.player(player).exists():  # or else they have begun again
                    scored = forgetting.scored_documents(self._layout, player)
                    try:
                        forgetting.remove_the_rest(self._layout, player)
                    finally:
                        self._index_for_writing().start_dropping(player, scored).result()
                files.remove(self._layout.marker(player))
            except OSError as error:
                log.error("Could not finish deleting player %d: %s", player, error)

    def _index_for_writing(self) -> RankingIndex:
        if self._index is None:
            raise Unavailable(f"{self._layout.root} was opened for reading only")
        return self._index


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
