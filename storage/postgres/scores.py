"""The rows that documents add to boards, in PostgreSQL: a table beside each kind that has any.

A save writes its rows in its own statement, and a deletion cascades to them. A document's `scored`
column names the revision that its rows are from, which shows what an earlier release has written.
"""

import logging
from typing import Any

from psycopg import AsyncConnection

from rps.errors import Damaged
from rps.records.kinds import Kind, scored_kinds
from rps.rules.scores import Score
from storage import documents
from storage.postgres.connections import rows_of, transaction

log = logging.getLogger(__name__)

_BATCH = 1000
CREATE_TABLE = """
CREATE TABLE {scores} (
    id     bigint NOT NULL REFERENCES {table} ON DELETE CASCADE,
    board  text NOT NULL,
    player bigint NOT NULL,
    first  bigint NOT NULL,
    second bigint NOT NULL,
    third  bigint NOT NULL,
    PRIMARY KEY (id, board, player)
);
CREATE INDEX {scores}_by_board ON {scores} (board, player) INCLUDE (first, second, third);
ALTER TABLE {table} ADD COLUMN IF NOT EXISTS scored bigint;
UPDATE {table} SET scored = NULL WHERE scored IS NOT NULL;
CREATE INDEX IF NOT EXISTS {table}_unscored ON {table} (id) WHERE scored IS DISTINCT FROM revision;
"""
_COLUMNS = "board, player, first, second, third"
_TYPES = ("text", "bigint", "bigint", "bigint", "bigint")
_SUMS = ", ".join(f"coalesce(sum({column}), 0)::bigint" for column in ("first", "second", "third"))
SUMS_AND_DISTINCT = "sum(first)::bigint, sum(second)::bigint, count(DISTINCT third)"


async def catch_up(connection: AsyncConnection, kind: Kind[Any]) -> bool:
    """Gives some of the documents that lack them their rows. False once there were none left."""
    table = kind.plural
    async with transaction(connection):
        query = f"""SELECT id, document FROM {table} WHERE scored IS DISTINCT FROM revision
                    LIMIT {_BATCH} FOR UPDATE SKIP LOCKED"""
        found = await rows_of(connection, query)
        if not found:
            return False
        keys, rows = [key for key, _ in found], []
        for key, text in found:
            where = f"row {key} of the table {table}"
            try:
                value = documents.parse(kind, documents.decode(text, where), where)
            except Damaged as error:
                log.error("Left off the leaderboards: %s", error)
            else:
                rows += [(key, *row) for row in kind.rows(key, value)]
        await connection.execute(f"DELETE FROM {table_of(kind)} WHERE id = ANY($1)", [keys])
        arrays, columns = _unnest(rows, ("bigint", *_TYPES), 1)
        await connection.execute(f"INSERT INTO {table_of(kind)} {arrays}", columns)
        await connection.execute(f"UPDATE {table} SET scored = revision WHERE id = ANY($1)", [keys])
    return True


def with_rows(
    save: str, values: list[object], kind: Kind[Any], rows: list[Score]
) -> tuple[str, list[object]]:
    """Extends a statement that returns the id of document $1 if it saves it.

    Only rows that differ are written: most saves, such as a round of a puzzle, change none.
    """
    arrays, columns = _unnest(rows, _TYPES, len(values) + 1)
    query = f"""
        WITH saved AS ({save}),
        wanted ({_COLUMNS}) AS ({arrays}),
        gone AS (
            DELETE FROM {table_of(kind)} WHERE id = $1 AND EXISTS (SELECT FROM saved)
            AND (board, player) NOT IN (SELECT board, player FROM wanted)
        ),
        added AS (
            INSERT INTO {table_of(kind)} AS stored SELECT id, wanted.* FROM saved, wanted
            ON CONFLICT (id, board, player) DO UPDATE
            SET (first, second, third) = (excluded.first, excluded.second, excluded.third)
            WHERE stored <> excluded
        )
        SELECT id FROM saved"""
    return query, [*values, *columns]


def board_totals_query(figures: str = _SUMS) -> str:
    """Takes the board and the server."""
    return f"""
        SELECT player, {figures} FROM {_all_rows()} WHERE board = $1
        AND player IN (SELECT id FROM players WHERE servers @> ARRAY[$2::bigint]) GROUP BY player"""


def player_total_query() -> str:
    """Takes the board and the player."""
    return f"SELECT {_SUMS} FROM {_all_rows()} WHERE board = $1 AND player = $2"


def _unnest(rows: list[Any], types: tuple[str, ...], first: int) -> tuple[str, list[object]]:
    """A query that yields `rows`, and its arguments, which it numbers from `first`."""
    arrays = ", ".join(f"${n}::{type_}[]" for n, type_ in enumerate(types, first))
    return f"SELECT * FROM unnest({arrays})", [[row[n] for row in rows] for n in range(len(types))]


def _all_rows() -> str:
    """Each table is asked once whether it has board $1 at all, and not again for each member."""
    tables = (
        f"""SELECT {_COLUMNS} FROM {table}
            WHERE $1 = (SELECT min(board) FROM {table} WHERE board >= $1)"""
        for table in map(table_of, scored_kinds())
    )
    return f"({' UNION ALL '.join(tables)}) AS scores"


def table_of(kind: Kind[Any]) -> str:
    return f"{kind.name}_scores"
