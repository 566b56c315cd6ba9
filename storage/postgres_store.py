"""The store for several processes: PostgreSQL, through psycopg."""

import secrets
from collections.abc import Awaitable, Callable, Collection, Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, Self, TypeVar

from psycopg import AsyncConnection

from rps.errors import Conflict, Damaged, Unavailable, Unconfirmed
from rps.records.kinds import LEARNED, OLD_ROUNDS, PLAYER, Kind, scored_kinds, standalone_kinds
from rps.records.player import PlayerRecord, SavedState
from rps.records.store import ANY_REVISION, Store, Stored
from rps.rules.attendance import Member
from rps.rules.history import History
from rps.rules.rankings import Standing
from rps.rules.scores import Sums, Total
from storage import documents
from storage.postgres import scores
from storage.postgres.connections import Connections, rows_of, transaction
from storage.postgres.errors import explain
from storage.postgres.presence import Presence
from storage.postgres.schema import migrate

T = TypeVar("T")

_UPGRADE_S = 600.0


class PostgresStore(Store):
    """A save is one statement that names the revision it replaces, so no row stays locked."""

    def __init__(self, connections: Connections) -> None:
        self._connections, self._fetch = connections, connections.fetch
        self._presence = Presence(connections)

    @classmethod
    async def connect(cls, url: str, *, as_bot: bool = False) -> Self:
        """Connects, and creates or upgrades the tables. Raises ValueError for a malformed address.

        With `as_bot`, `running_bots` is true in every process until this store is closed.
        """
        store = cls(await Connections.open(url))
        try:
            await store._upgrade()
            if as_bot:
                await store._presence.announce()
        except BaseException:
            await store.close()
            raise
        return store

    async def running_bots(self) -> bool:
        return bool(await self._fetch("SELECT 1 FROM rps_running WHERE until > now()"))

    async def load(self, player: int) -> Stored[PlayerRecord] | None:
        return await self.load_document(PLAYER, player)

    async def save(
        self, player: int, record: PlayerRecord, revision: int | None, parts: Mapping[int, History]
    ) -> int:
        columns = {
            "servers": list(record.ranked.servers),
            "ranked": documents.encode(record.ranked.results).decode(),
            "attendance": documents.encode(record.attendance).decode(),
        }

        async def write(connection: AsyncConnection, saved: int) -> None:
            async with transaction(connection) if parts else nullcontext():
                await _swap(connection, PLAYER, player, record, revision, saved, columns)
                for number, part in parts.items():
                    which = "history_parts WHERE player = $1 AND number = $2"
                    await _refuse_newer(connection, OLD_ROUNDS, which, player, number)
                    await connection.execute(
                        """INSERT INTO history_parts VALUES ($1, $2, $3)
                           ON CONFLICT (player, number) DO UPDATE SET document = $3""",
                        [player, number, _text(OLD_ROUNDS, part)],
                    )

        return await self._save_once(PLAYER, player, revision, write)

    async def load_parts(self, player: int, numbers: range) -> list[History]:
        query = """SELECT document FROM history_parts
                   WHERE player = $1 AND number >= $2 AND number < $3 ORDER BY number"""
        rows = await self._fetch(query, player, numbers.start, numbers.stop)
        where = f"the history of player {player} in the database"
        if len(rows) != len(numbers):
            raise Damaged(f"{where} has a part missing")
        return [_value(row[0], OLD_ROUNDS, where) for row in rows]

    async def load_learned(self, player: int, name: str) -> SavedState | None:
        query = "SELECT document FROM learned WHERE player = $1 AND name = $2"
        for row in await self._fetch(query, player, name):
            with suppress(Damaged):
                return _value(row[0], LEARNED, name)
        return None

    async def save_learned(self, player: int, name: str, learned: SavedState) -> None:
        query = """INSERT INTO learned SELECT id, $2, $3 FROM players WHERE id = $1
                   ON CONFLICT (player, name) DO UPDATE SET document = $3"""

        async def write(connection: AsyncConnection) -> None:
            async with transaction(connection):
                # The record's row first, as a deletion takes it first: the two cannot deadlock.
                await connection.execute(
                    "SELECT FROM players WHERE id = $1 FOR KEY SHARE", [player]
                )
                which = "learned WHERE player = $1 AND name = $2"
                await _refuse_newer(connection, LEARNED, which, player, name)
                await connection.execute(query, [player, name, _text(LEARNED, learned)])

        await self._connections.run(write)

    async def delete(self, player: int) -> bool:
        rows = {"players": "id = $1"}
        rows |= {kind.plural: "players @> ARRAY[$1::bigint]" for kind in standalone_kinds()}
        # One statement, so that all of it goes or none.
        deletions = ", ".join(
            f"gone_{table} AS (DELETE FROM {table} WHERE {condition} RETURNING id)"
            for table, condition in rows.items()
        )
        gone = " UNION ALL ".join(f"SELECT id FROM gone_{table}" for table in rows)
        query = f"WITH {deletions} {gone}"
        return bool(await self._connections.run(lambda db: rows_of(db, query, player)))

    async def players(self) -> list[int]:
        return await self._ids("SELECT id FROM players ORDER BY id")

    async def standings(self, server: int, spec: str) -> list[Standing]:
        query = """SELECT id, wins, losses, draws
                   FROM players, jsonb_to_record(ranked -> $2) AS t(wins int, losses int, draws int)
                   WHERE servers @> ARRAY[$1::bigint] AND ranked ? $2"""
        return await self._fetch(query, server, spec)

    async def specs_played(self, server: int, specs: Collection[str]) -> set[str]:
        query = """SELECT DISTINCT jsonb_object_keys(ranked) FROM players
                   WHERE servers @> ARRAY[$1::bigint]"""
        return {row[0] for row in await self._fetch(query, server)}.intersection(specs)

    async def members(self, server: int) -> list[Member]:
        query = """SELECT id, coalesce(last_day, 0), coalesce(days, 0), coalesce(is_old, true)::int
                   FROM players,
                   jsonb_to_record(attendance -> $2) AS t(last_day int, days int, is_old boolean)
                   WHERE servers @> ARRAY[$1::bigint]"""
        return await self._fetch(query, server, str(server))

    async def board_totals(self, board: str, server: int) -> list[Total]:
        return await self._fetch(scores.board_totals_query(), board, server)

    async def board_distinct(self, board: str, server: int) -> list[Total]:
        query = scores.board_totals_query(scores.SUMS_AND_DISTINCT)
        return await self._fetch(query, board, server)

    async def player_total(self, board: str, player: int) -> Sums:
        [(first, second, third)] = await self._fetch(scores.player_total_query(), board, player)
        return first, second, third

    async def load_document(self, kind: Kind[T], key: int) -> Stored[T] | None:
        table = kind.plural
        for row in await self._fetch(f"SELECT document, revision FROM {table} WHERE id = $1", key):
            return Stored(_value(row[0], kind, f"row {key} of the table {table}"), row[1])
        return None

    async def save_document(self, kind: Kind[T], key: int, value: T, revision: int | None) -> int:
        columns = {"players": list(kind.players(key, value))}

        async def write(connection: AsyncConnection, saved: int) -> None:
            await _swap(connection, kind, key, value, revision, saved, columns)

        return await self._save_once(kind, key, revision, write)

    async def document_keys(self, kind: Kind[Any], player: int | None = None) -> list[int]:
        if player is None:
            return await self._ids(f"SELECT id FROM {kind.plural} ORDER BY id")
        query = f"SELECT id FROM {kind.plural} WHERE players @> ARRAY[$1::bigint] ORDER BY id"
        return await self._ids(query, player)

    async def keys_on_board(
        self, kind: Kind[Any], board: str, player: int | None = None
    ) -> list[int]:
        if not kind.scores:
            return []
        query = f"""SELECT DISTINCT id FROM {scores.table_of(kind)}
                    WHERE board = $1 AND ($2::bigint IS NULL OR player = $2) ORDER BY id"""
        return await self._ids(query, board, player)

    async def delete_document(self, kind: Kind[Any], key: int, revision: int) -> bool:
        which = f"{kind.plural} WHERE id = $1"

        async def write(connection: AsyncConnection) -> bool:
            async with transaction(connection):
                await _refuse_newer(connection, kind, which, key)
                gone = await rows_of(connection, f"DELETE FROM {which} RETURNING revision", key)
                if revision != ANY_REVISION and gone != [(revision,)]:
                    raise Conflict(f"row {key} of the table {kind.plural} has changed")
                return bool(gone)

        return await self._connections.run(write)

    async def close(self) -> None:
        try:
            await self._presence.withdraw()
        finally:
            await self._connections.close()

    async def _upgrade(self) -> None:
        try:
            await self._fetch("SELECT 1")  # a pooler lets us in even when its server is down
            await self._connections.run(migrate, _UPGRADE_S)
        except Unavailable as error:
            raise explain(error.__cause__ or error) from error
        # In batches, each with its own patience, so that a database of any size opens.
        for kind in scored_kinds():
            while await self._connections.run(partial(scores.catch_up, kind=kind)):
                pass

    async def _ids(self, query: str, *arguments: object) -> list[int]:
        return [row[0] for row in await self._fetch(query, *arguments)]

    async def _save_once(
        self,
        kind: Kind[Any],
        key: int,
        revision: int | None,
        write: Callable[[AsyncConnection, int], Awaitable[None]],
    ) -> int:
        """Sends a save again if its answer is lost. Only one of the two can find `revision`."""
        # Random, because a count would come round again after a deletion or a restore.
        saved = secrets.randbits(63)
        try:
            await self._connections.run(lambda connection: write(connection, saved))
            return saved
        except Unconfirmed:
            if revision == ANY_REVISION:
                raise
            # No Conflict may escape, or the caller would redo what may have been done.
            with suppress(Unavailable):
                with suppress(Conflict):
                    await self._connections.run(lambda connection: write(connection, saved))
                    return saved
                query = f"SELECT id FROM {kind.plural} WHERE id = $1 AND revision = $2"
                if await self._fetch(query, key, saved):
                    return saved
            raise


async def _swap(
    connection: AsyncConnection,
    kind: Kind[T],
    key: int,
    value: T,
    revision: int | None,
    saved: int,
    columns: Mapping[str, object],
) -> None:
    """Writes a row if it is at `revision`. Only the project's own words go into the SQL."""
    table = kind.plural
    if kind.scores:
        columns = {**columns, "scored": saved}
    values = [key, saved, _text(kind, value), *columns.values()]
    names = ", ".join(["revision", "document", *columns])
    slots = ", ".join(f"${n}" for n in range(2, len(values) + 1))
    assign = f"SET ({names}) = ({slots})"
    insert = f"INSERT INTO {table} (id, {names}) VALUES ($1, {slots}) ON CONFLICT (id) DO"
    if revision == ANY_REVISION:  # any other comes from a load, which refuses a newer format
        async with transaction(connection):
            await _refuse_newer(connection, kind, f"{table} WHERE id = $1", key)
            await connection.execute(f"{insert} UPDATE {assign}", values)
            if kind.scores:  # only now is the row locked for sure, so that its scores stand still
                query, values = scores.with_rows(
                    "SELECT $1::bigint AS id", [key], kind, kind.rows(key, value)
                )
                await connection.execute(query, values)
        return
    if revision is None:
        query = f"{insert} NOTHING RETURNING id"
    else:
        values.append(revision)
        query = f"UPDATE {table} {assign} WHERE id = $1 AND revision = ${len(values)} RETURNING id"
    if kind.scores:
        query, values = scores.with_rows(query, values, kind, kind.rows(key, value))
    if not await rows_of(connection, query, *values):
        raise Conflict(f"row {key} of the table {table} has changed")


async def _refuse_newer(
    connection: AsyncConnection, kind: Kind[Any], rows: str, key: int, *more: object
) -> None:
    """Also locks the `rows` until the transaction ends."""
    where = f"the stored {kind.name} of id {key}"
    for row in await rows_of(connection, f"SELECT document FROM {rows} FOR UPDATE", key, *more):
        try:
            document = documents.decode(row[0], where)
        except Damaged:
            continue
        documents.refuse_newer(kind, document, where)


def _text(kind: Kind[T], value: T) -> str:
    return documents.encode(documents.dump(kind, value)).decode()


def _value(text: str, kind: Kind[T], where: str) -> T:
    return documents.parse(kind, documents.decode(text, where), where)
