"""Brings a database up to date with the numbered files in `migrations/` and the stored kinds."""

from __future__ import annotations

from importlib.resources import files
from typing import TYPE_CHECKING, Any

from rps.errors import NewerFormat
from rps.records.kinds import standalone_kinds
from storage.postgres import scores

if TYPE_CHECKING:
    from asyncpg import Connection
    from asyncpg.pool import PoolConnectionProxy

_LOCK = 0x7270735F626F74  # "rps_bot": processes that start together take turns
_TABLE_OF_A_KIND = """
CREATE TABLE {table} (
    id       bigint PRIMARY KEY,
    revision bigint NOT NULL,
    document text NOT NULL,
    players  bigint[] NOT NULL
);
CREATE INDEX {table}_by_player ON {table} USING gin (players);
"""


async def migrate(connection: Connection[Any] | PoolConnectionProxy[Any]) -> None:
    scripts = {
        int(script.name.partition("_")[0]): script.read_text(encoding="utf-8")
        for script in (files("storage.postgres") / "migrations").iterdir()
        if script.name.endswith(".sql")
    }
    async with connection.transaction():
        await connection.execute("SELECT pg_advisory_xact_lock($1)", _LOCK)
        if await connection.fetchval("SELECT to_regclass('rps_migrations')") is None:
            await connection.execute("CREATE TABLE rps_migrations (number integer PRIMARY KEY)")
        applied = await connection.fetchval("SELECT coalesce(max(number), 0) FROM rps_migrations")
        if applied > max(scripts):
            raise NewerFormat(f"the database has the newer schema {applied}; upgrade rps-bot")
        for number in sorted(scripts):
            if number > applied:
                await connection.execute(scripts[number])
                await connection.execute("INSERT INTO rps_migrations VALUES ($1)", number)
        for kind in standalone_kinds():
            # Not IF NOT EXISTS, which needs the right to create even when there is nothing to do.
            if await connection.fetchval("SELECT to_regclass($1)", kind.plural) is None:
                await connection.execute(_TABLE_OF_A_KIND.format(table=kind.plural))
        await scores.create_tables(connection)
