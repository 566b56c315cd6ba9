"""A database as a provider offers it: its address, its pooler, and a router on the way."""

import asyncio
import re
import shutil
import ssl
from pathlib import Path

import psycopg
import pytest

from bot.errors import Failure, UsageError
from bot.settings import Settings
from bot.stores import open_database, open_to_read
from rps import Throw
from rps.errors import Unavailable, Unconfirmed
from rps.records.player import NEW_PLAYER
from rps.rules.scores import DUELS
from storage.postgres import connections as postgres_connections
from storage.postgres import presence as postgres_presence
from storage.postgres_store import PostgresStore
from tests.postgres import Postgres, Router, execute, find_binaries, free_port
from tests.support import doc_blocks, new_game, pick, start_duel, store_long_record, throw_all


@pytest.fixture(scope="module")
def tls_server(postgres):
    if not shutil.which("openssl"):
        pytest.skip("needs openssl, to make a certificate")
    with Postgres(find_binaries()) as server:
        yield server, server.serve_tls()


@pytest.fixture
async def tls(tls_server, monkeypatch, tmp_path):
    """The address of a server with TLS, and its certificate, which nothing trusts yet."""
    monkeypatch.setenv("HOME", str(tmp_path))
    server, certificate = tls_server
    return await server.empty_database(), certificate


async def plays(url):
    async with await open_to_read(Settings({"RPS_DATABASE_URL": url})) as store:
        return (await throw_all(new_game(store), "R")).rounds > 0


async def refusal(url, kind=UsageError):
    with pytest.raises(Failure) as caught:
        await open_database(url.replace("@", ":hidden@"))
    assert caught.type is kind
    assert "hidden" not in str(caught.value)
    assert "\n" not in str(caught.value)
    return str(caught.value)


async def test_addresses_work_as_providers_give_them(tls, caplog):
    url, certificate = tls
    for query in (
        "sslmode=require&channel_binding=prefer&options=-c%20work_mem%3D8MB",
        "pgbouncer=true&sslmode=require",
        "sslmode=require&pgbouncer=true",
        "ssl=true&connect_timeout=15&keepalives=1&keepalives_idle=30&gssencmode=disable&sslsni=1",
        f"sslmode=verify-full&sslrootcert={certificate}&application_name=mine",
    ):
        assert await plays(f"{url}?{query}")
    assert await plays("psql '" + url.replace("postgresql:", "postgres:") + "'")
    assert caplog.text == ""


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("channel_binding=require", "channel binding required"),
        ("gssencmode=require", "GSSAPI|gssencmode"),
        ("ssl=true", "server does not support SSL"),
    ],
)
async def test_a_safeguard_that_the_server_lacks_is_refused(database_url, query, cause):
    assert re.search(cause, await refusal(f"{database_url}?{query}"))


async def test_verifying_can_use_the_systems_certificates(tls, monkeypatch):
    assert "sslrootcert=system" in await refusal(f"{tls[0]}?sslmode=verify-full")
    url = f"{tls[0]}?sslrootcert=system"
    assert "sslrootcert=PATH" in await refusal(url)
    paths = ssl.get_default_verify_paths()._replace(cafile=str(tls[1]))
    monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: paths)
    monkeypatch.setenv("SSL_CERT_FILE", "")  # so that it is put back afterwards
    monkeypatch.delenv("SSL_CERT_FILE")
    assert await plays(url)
    assert "does not match" in await refusal(url.replace("127.0.0.1", "localhost"))


async def test_each_refusal_names_its_cause(tls):
    url = tls[0]
    Path("empty.pem").touch()
    for query, cause in {
        "sslmode=never": 'invalid sslmode value: "never"',
        "sslmode=no-verify": "use sslmode=require",
        "ssl=1": "write sslmode=require",
        "sslmode=verify-full&sslrootcert=gone.pem": '"gone.pem" does not exist',
        "sslmode=verify-full&sslrootcert=empty.pem": 'read root certificate file "empty.pem"',
        "connect_timeout=soon": "bad value for connect_timeout",
        "pgbouncer=true&connection_limit=1": "no parameter connection_limit; remove it",
        "search_path=games": "options=-csearch_path%3D",
        "options=-cwork_men%3D1": '"work_men"',
    }.items():
        assert cause in await refusal(f"{url}?{query}")
    assert "create that database" in await refusal(url + "x")
    assert "check the user" in await refusal(url.replace("rps@", "who@"))
    await execute(url, "CREATE TABLE players ()")
    assert "another program's table" in await refusal(url)


@pytest.mark.parametrize("password", ["hidden%zz", "a@hidden", "hidden/a", "1/a?hidden=b"])
async def test_a_password_that_breaks_the_address_is_not_shown(password):
    with pytest.raises(UsageError, match="percent-encoded") as caught:
        await open_database(f"postgresql://127.0.0.1:{password}@127.0.0.1:{free_port()}/x")
    assert "hidden" not in str(caught.value)


async def test_options_choose_the_schema(database_url):
    await execute(database_url, "CREATE SCHEMA games")
    try:
        assert await plays(f"{database_url}?options=-csearch_path%3Dgames")
        assert await execute(database_url, "SELECT id FROM games.players") == [(1,)]
    finally:
        await execute(database_url, "DROP SCHEMA games CASCADE")


async def test_a_server_that_is_down_is_no_wrong_setting():
    url = f"postgresql://rps@127.0.0.1:{free_port()}/x"
    assert "server is running" in await refusal(url, Failure)


@pytest.fixture
async def as_role(database_url):
    """Makes an address for `rps_bot` or one of Supabase's roles, which the test creates."""
    yield lambda role: database_url.replace("rps@", f"{role}@")
    for (role,) in await execute(database_url, "SELECT rolname FROM pg_roles"):
        if role in ("rps_bot", "anon", "authenticated"):
            await execute(database_url, f"DROP OWNED BY {role} CASCADE")
            await execute(database_url, f"DROP ROLE {role}")


async def test_a_role_that_may_not_create_tables_is_told_and_can_be_let_in(database_url, as_role):
    await execute(database_url, "CREATE ROLE rps_bot LOGIN")
    assert "may not create" in await refusal(as_role("rps_bot"))
    await execute(database_url, "GRANT USAGE ON SCHEMA public TO rps_bot")
    assert "may not create" in await refusal(as_role("rps_bot"))
    await (await PostgresStore.connect(database_url)).close()
    await execute(database_url, doc_blocks("databases.md", "sql")[0])
    assert await plays(as_role("rps_bot"))


async def test_supabases_public_roles_have_no_right_on_the_bots_tables(database_url, as_role):
    async def open_to_them():
        query = """SELECT DISTINCT table_name FROM information_schema.table_privileges
                   WHERE grantee IN ('anon', 'authenticated')"""
        return [table for (table,) in await execute(database_url, query)]

    await execute(
        database_url,
        """CREATE ROLE anon LOGIN; CREATE ROLE authenticated; CREATE ROLE rps_bot LOGIN;
           GRANT USAGE ON SCHEMA public TO anon;
           ALTER DEFAULT PRIVILEGES IN SCHEMA public GRANT ALL ON TABLES TO anon, authenticated;
           CREATE TABLE not_ours ()""",
    )
    assert await plays(database_url)
    assert await open_to_them() == ["not_ours"]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        await execute(as_role("anon"), "SELECT document FROM players")

    await execute(database_url, "GRANT ALL ON ALL TABLES IN SCHEMA public TO anon, authenticated")
    await execute(database_url, doc_blocks("databases.md", "sql")[0])
    assert await plays(as_role("rps_bot"))
    await execute(database_url, "DROP TABLE duel_scores")
    assert await plays(database_url)
    assert await open_to_them() == ["not_ours"]


async def test_everything_works_through_a_pooler(pooler):
    stores = await asyncio.gather(*(PostgresStore.connect(pooler.url) for _ in range(3)))
    async with stores[0] as store, stores[1], stores[2]:
        await store_long_record(store, 9, 2200)
        games = [new_game(each) for each in stores]
        await asyncio.gather(*(throw_all(g, "RPS" * 4, p, 7) for g in games for p in (1, 2, 9)))
        assert [(await store.load(p)).value.rounds for p in (1, 2, 9)] == [36, 36, 2236]
        assert len((await games[0].export(9))["rounds"]) == 2236
        assert len(await store.standings(7, "sequence:n=5")) == 3
        await start_duel(games[0].duels, 5, 2, 1, 1)
        await pick(games[1].duels, 5, 2, 1, Throw.ROCK)
        await pick(games[2].duels, 5, 1, 1, Throw.SCISSORS)
        assert await store.player_total(DUELS, 1) == (0, 1, 0)
        await execute(pooler.url, "DROP TABLE duel_scores")
        await (await PostgresStore.connect(pooler.url)).close()  # makes the rows again
        assert sorted(await store.board_totals(DUELS, 7)) == [(1, 0, 1, 0), (2, 1, 0, 0)]
        assert await store.player_total(DUELS, 2) == (1, 0, 0)
        assert await store.delete(1)
        assert await store.board_totals(DUELS, 7) == []
        await asyncio.to_thread(lambda: (pooler.crash(), pooler.start()))
        assert (await throw_all(games[0], "R", 2)).rounds == 37


async def test_a_bot_behind_a_pooler_is_seen_only_while_it_runs(pooler, database):
    async with await PostgresStore.connect(pooler.url) as tool:
        assert not await tool.running_bots()
        async with await PostgresStore.connect(pooler.url, as_bot=True) as bot:
            await asyncio.gather(*(throw_all(new_game(bot), "RR", p) for p in range(4)))
            await asyncio.gather(*(tool.players() for _ in range(9)))
            assert await tool.running_bots()
            assert await database.running_bots()
            await bot.players()
        assert not await database.running_bots()
        assert not await tool.running_bots()


async def test_a_bots_mark_runs_out_unless_it_is_renewed(pooler, database, monkeypatch):
    run_out = "UPDATE rps_running SET until = now() - interval '1 s'"
    async with await PostgresStore.connect(pooler.url, as_bot=True):
        await execute(pooler.url, run_out)
        assert not await database.running_bots()
    monkeypatch.setattr(postgres_presence, "RENEW_S", 0.01)
    async with await PostgresStore.connect(pooler.url, as_bot=True), asyncio.timeout(30):
        await execute(pooler.url, run_out)
        while not await database.running_bots():
            await asyncio.sleep(0.01)


async def test_an_outage_fails_at_once_and_leaves_no_dead_connection(database, postgres):
    async def fill_the_pool():
        await asyncio.gather(*(throw_all(new_game(database), "R", p) for p in range(5)))

    await fill_the_pool()
    await asyncio.to_thread(lambda: (postgres.crash(), postgres.start()))
    assert await database.delete(1)
    await fill_the_pool()
    await asyncio.to_thread(postgres.crash)
    try:
        with pytest.raises(Unavailable, match="could not connect"):
            await database.players()
    finally:
        await asyncio.to_thread(postgres.start)
    assert await database.players() == [0, 1, 2, 3, 4]


@pytest.fixture(params=["the running loop", "a loop of its own, as on Windows"])
async def routed(database_url, request, monkeypatch):
    if "Windows" in request.param:
        monkeypatch.setattr(postgres_connections, "_needs_own_loop", lambda: True)
    async with Router(database_url) as router, await PostgresStore.connect(router.url) as store:
        yield router, store


async def test_idle_connections_that_died_cost_no_throw(routed, monkeypatch):
    router, store = routed
    monkeypatch.setattr(postgres_connections, "PATIENCE_S", 1)
    game = new_game(store)
    for turn in range(1, 3):
        router.forget_all()
        records = await asyncio.gather(*(throw_all(game, "R", p) for p in range(5)))
        assert [record.rounds for record in records] == [turn] * 5


@pytest.mark.parametrize("delivered", [False, True])
async def test_a_save_that_gets_no_answer_counts_once(routed, monkeypatch, delivered):
    router, store = routed
    monkeypatch.setattr(postgres_connections, "PATIENCE_S", 1)
    await throw_all(game := new_game(store), "R")
    router.forget_at(b"format_version", delivered=delivered)
    assert (await throw_all(game, "PS")).recent.player == "RPS"
    assert router.forgotten == 1


async def test_a_read_that_gets_no_answer_is_made_again(routed, monkeypatch):
    router, store = routed
    monkeypatch.setattr(postgres_connections, "PATIENCE_S", 1)
    router.forget_at(b"FROM players", delivered=True)
    assert (await store.players(), router.forgotten) == ([], 1)


async def test_a_caller_who_gives_up_waits_for_no_silent_server(routed):
    router, store = routed
    for _ in range(11):  # more often than there are connections, so that a lost one would show
        router.forget_at(b"FROM players", delivered=True)
        before, asking = router.forgotten, asyncio.create_task(store.players())
        while router.forgotten == before:
            await asyncio.sleep(0.01)
        asking.cancel()
        done, _ = await asyncio.wait([asking], timeout=4)  # psycopg alone would take 5 s or more
        assert done
    assert await store.players() == []


async def test_an_unanswered_save_that_another_overtook_stays_in_doubt(
    routed, database, monkeypatch
):
    router, store = routed
    monkeypatch.setattr(postgres_connections, "PATIENCE_S", 1.5)
    first = await store.save(1, NEW_PLAYER, None, {})
    router.forget_at(b"format_version", delivered=True)
    saving = asyncio.create_task(store.save(1, NEW_PLAYER, first, {}))
    while (second := (await database.load(1)).revision) == first:
        await asyncio.sleep(0.01)
    await database.save(1, NEW_PLAYER, second, {})
    with pytest.raises(Unconfirmed):
        await saving


@pytest.mark.parametrize("at", [b"COMMIT", b"history_parts"])
async def test_a_transaction_that_is_cut_off_frees_its_player(database_url, monkeypatch, at):
    monkeypatch.setattr(postgres_connections, "PATIENCE_S", 1)
    async with Router(database_url) as router, await PostgresStore.connect(router.url) as store:
        router.forget_at(at, delivered=False)
        await store_long_record(store, 1, 1200)
        assert ((await store.load(1)).value.rounds, router.forgotten) == (1200, 1)
