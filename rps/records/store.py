"""The contract that every store meets."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, Self, TypeVar

from rps.errors import Damaged, Unavailable, Unreadable
from rps.records.deletion import Deletion, deletion_key
from rps.records.kinds import DELETION, Kind
from rps.records.player import PART_SIZE, PlayerRecord, SavedState
from rps.rules.attendance import Member
from rps.rules.history import History
from rps.rules.rankings import Standing
from rps.rules.scores import Sums, Total

log = logging.getLogger(__name__)
T = TypeVar("T")

ANY_REVISION = -1
"""Replaces what is stored, even if damaged, but no newer format. No revision has this value."""
_RELOADS = 3


class Missing(Damaged):
    """A document is gone without a deletion. Starting afresh would hide the loss."""


@dataclass(frozen=True, slots=True)
class Stored(Generic[T]):
    """A value, and the token that lets its holder replace exactly that version."""

    value: T
    revision: int


class Store(ABC):
    """Keeps players' records and all other documents.

    Any method may raise Unavailable, and any that reads may raise Damaged.

    No save replaces a document of a newer format: it raises NewerFormat. The four methods that
    load, save, list and delete documents keep every standalone kind of `rps.records.kinds`.
    """

    @property
    def leaderboards_ready(self) -> bool:
        """False while a question about a whole board would wait, as it may just after a start.

        A question about one player never waits for that.
        """
        return True

    @abstractmethod
    async def load(self, player: int) -> Stored[PlayerRecord] | None:
        """Loads a record, or None if the player is unknown. Creates nothing."""

    @abstractmethod
    async def save(
        self, player: int, record: PlayerRecord, revision: int | None, parts: Mapping[int, History]
    ) -> int:
        """Durably replaces `revision` (None: no record yet) and returns the new one.

        `parts` are archived with it. Raises Conflict if another revision is stored.
        """

    @abstractmethod
    async def load_parts(self, player: int, numbers: range) -> list[History]:
        """Archived parts of the player's history. A missing one is damage."""

    @abstractmethod
    async def load_learned(self, player: int, name: str) -> SavedState | None:
        """The saved state of the strategy called `name`; None if it is missing or unreadable."""

    @abstractmethod
    async def save_learned(self, player: int, name: str, learned: SavedState) -> None: ...

    @abstractmethod
    async def delete(self, player: int) -> bool:
        """Removes all of the player and their documents, readable or not. False if none."""

    @abstractmethod
    async def players(self) -> list[int]:
        """Everyone with a record, whether it is readable, damaged or missing, in order."""

    @abstractmethod
    async def standings(self, server: int, spec: str) -> list[Standing]:
        """Everyone who has played on the server and has rounds that count against `spec`."""

    @abstractmethod
    async def close(self) -> None:
        """Finishes pending writes and lets go of the folder or the database."""

    @abstractmethod
    async def load_document(self, kind: Kind[T], key: int) -> Stored[T] | None:
        """Loads a document, or None if there is none. Creates nothing."""

    @abstractmethod
    async def save_document(self, kind: Kind[T], key: int, value: T, revision: int | None) -> int:
        """Saves as `save` does. Whom the document concerns may change between saves."""

    @abstractmethod
    async def document_keys(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        """The keys of one player's documents, or of all, readable or not, in order."""

    @abstractmethod
    async def delete_document(self, kind: Kind[Any], key: int, revision: int) -> bool:
        """Deletes `revision`, or raises Conflict. False if ANY_REVISION found nothing."""

    async def forget(self, player: int, mark: Deletion) -> bool:
        """Deletes the player, and leaves the mark. False if nothing of theirs was stored."""
        leave_mark = partial(self.save_document, DELETION, deletion_key(player), mark, ANY_REVISION)
        try:
            await leave_mark()  # first, so that play that is under way finds it
        except Unavailable:  # a full disk must keep nobody from being forgotten
            existed = await self.delete(player)
            try:
                await leave_mark()
            except Unavailable as error:
                log.error("A restore could bring back the player just forgotten: %s", error)
            return existed
        return await self.delete(player)

    async def deletion_of(self, player: int) -> Deletion | None:
        """The player's mark, if they were ever forgotten and it can be read."""
        return (await self.readable(DELETION, [key := deletion_key(player)])).get(key)

    async def readable(self, kind: Kind[T], keys: Iterable[int] | None = None) -> dict[int, T]:
        """The documents with those keys, or all, but for any that cannot be read. It logs those."""
        found = {}
        for key in await self.document_keys(kind) if keys is None else keys:
            try:
                if stored := await self.load_document(kind, key):
                    found[key] = stored.value
            except (Damaged, Unreadable) as error:
                log.error("%s", error)
        return found

    async def documents_of(self, kind: Kind[T], player: int) -> dict[int, T]:
        """The player's readable documents, in the order of their keys."""
        found = await self.readable(kind, await self.document_keys(kind, player))
        return {key: value for key, value in found.items() if player in kind.players(key, value)}

    @abstractmethod
    async def board_totals(self, board: str, server: int) -> list[Total]:
        """The sums of a board's rows, for each of the server's members who has any, in no order.

        Its members are all whose record names it, however long ago they played there.
        """

    @abstractmethod
    async def members(self, server: int) -> list[Member]:
        """Each of them with their attendance there, in no order."""

    @abstractmethod
    async def board_distinct(self, board: str, server: int) -> list[Total]:
        """Like `board_totals`, but it counts each player's different third numbers."""

    @abstractmethod
    async def player_total(self, board: str, player: int) -> Sums:
        """The sums of one player's rows, wherever they play."""

    @abstractmethod
    async def keys_on_board(
        self, kind: Kind[Any], board: str, player: int | None = None
    ) -> list[int]:
        """The keys, in order, of the documents with a row on the board, or with that player's."""

    async def specs_played(self, server: int, specs: Collection[str]) -> set[str]:
        """Those of `specs` that have any standings on the server. This default fetches each's."""
        return {spec for spec in specs if await self.standings(server, spec)}

    async def lost_documents(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        """The keys of one player's documents, or of all, that are gone without a deletion.

        A store can tell only where they leave remains. The kind may also be that of a record.
        """
        return []

    async def load_with_history(self, player: int) -> tuple[PlayerRecord, History] | None:
        """Loads a record and all its rounds.

        It is safe beside a writer: old rounds that go with their record meanwhile are no damage.
        """
        stored, reloads = await self.load(player), 0
        while stored:
            try:
                return stored.value, await self.history(player, stored.value)
            except Damaged:
                earlier, stored, reloads = stored, await self.load(player), reloads + 1
                if stored and (stored.revision == earlier.revision or reloads == _RELOADS):
                    raise
        return None

    async def history(self, player: int, record: PlayerRecord, start: int = 0) -> History:
        """The rounds of `record` from number `start` on, counted from 0."""
        if start >= record.archived_rounds:
            history = record.recent.cut(start - record.archived_rounds)
        else:
            parts = await self.load_parts(player, range(start // PART_SIZE, record.archived_parts))
            history = History.join([*parts, record.recent]).cut(start % PART_SIZE)
        if start == 0 and history.checksum() != record.checksum:
            raise Damaged(f"the old rounds of player {player} do not match their checksum")
        return history

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
