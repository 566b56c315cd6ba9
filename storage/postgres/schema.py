"""Brings a database up to date with the numbered files in `migrations/` and the stored kinds."""

from importlib.resources import files

from psycopg import AsyncConnection

from rps.errors import NewerFormat
from rps.records.kinds import scored_kinds, standalone_kinds
from storage.postgres import scores
from storage.postgres.connections import rows_of, transaction

_LOCK = 0x7270735F626F74  # "rps_bot": processes that start together take turns
_OTHER_TABLES = ("players", "history_parts", "learned", "rps_migrations", "rps_running")
_TABLE_OF_A_KIND = """
CREATE TABLE {table} (
    id       bigint PRIMARY KEY,
    revision bigint NOT NULL,
    document text NOT NULL,
    players  bigint[] NOT NULL
);
CREATE INDEX {table}_by_player ON {table} USING gin (players);
"""


async def migrate(connection: AsyncConnection) -> None:
    scripts = {
        int(script.name.partition("_")[0]): script.read_text(encoding="utf-8")
        for script in (files("storage.postgres") / "migrations").iterdir()
        if script.name.endswith(".sql")
    }
    async with transaction(connection):
        await connection.execute("SELECT pg_advisory_xact_lock($1)", [_LOCK])
        if await _lacks(connection, "rps_migrations"):
            await connection.execute("CREATE TABLE rps_migrations (number integer PRIMARY KEY)")
        [(applied,)] = await rows_of(
            connection, "SELECT coalesce(max(number), 0) FROM rps_migrations"
        )
        if applied > max(scripts):
            raise NewerFormat(f"the database has the newer schema {applied}; upgrade rps-bot")
        for number in sorted(scripts):
            if number > applied:
                await connection.execute(scripts[number])
                await connection.execute("INSERT INTO rps_migrations VALUES ($1)", [number])
        for kind in standalone_kinds():
            if await _lacks(connection, kind.plural):
                await connection.execute(_TABLE_OF_A_KIND.format(table=kind.plural))
        for kind in scored_kinds():
            if await _lacks(connection, rows := scores.table_of(kind)):
                await connection.execute(scores.CREATE_TABLE.format(scores=rows, table=kind.plural))
        await _revoke_from_the_web(connection)


async def _revoke_from_the_web(connection: AsyncConnection) -> None:
    """Supabase grants each new table to the roles of its Data API, and ours hold the next throws.

    Only an owner can revoke, so a role that may not create tables leaves it to the owner's `check`.
    """
    tables = [*_OTHER_TABLES, *(kind.plural for kind in standalone_kinds())]
    tables += map(scores.table_of, scored_kinds())
    query = """SELECT DISTINCT relname, rolname
               FROM pg_class, aclexplode(relacl) JOIN pg_roles ON pg_roles.oid = grantee
               WHERE pg_class.oid = ANY($1::regclass[]) AND pg_has_role(relowner, 'USAGE')
               AND rolname IN ('anon', 'authenticated')"""
    for table, role in await rows_of(connection, query, tables):
        await connection.execute(f"REVOKE ALL ON {table} FROM {role} CASCADE")


async def _lacks(connection: AsyncConnection, table: str) -> bool:
    """Not IF NOT EXISTS, which needs the right to create even when there is nothing to do."""
    return await rows_of(connection, "SELECT to_regclass($1)", table) == [(None,)]
