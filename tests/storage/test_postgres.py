import asyncio
from dataclasses import replace

import pytest

from rps import Throw
from rps.errors import Damaged, NewerFormat, Unavailable, Unconfirmed
from rps.records.kinds import DUEL
from rps.rules.duels import Duel
from rps.rules.scores import DUELS
from storage.postgres import connections as postgres_connections
from storage.postgres_store import PostgresStore
from tests.postgres import execute
from tests.support import new_game, start_duel, store_long_record, throw_all

TRIGGER = (
    """
CREATE FUNCTION trouble() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN {}; RETURN NEW; END $$
""",
    "CREATE TRIGGER trouble BEFORE UPDATE ON players FOR EACH ROW EXECUTE FUNCTION trouble()",
)


async def on_each_update(url, statement):
    await execute(url, TRIGGER[0].format(statement))
    await execute(url, TRIGGER[1])


async def test_racing_saves_lose_nothing_when_an_update_takes_a_while(database, database_url):
    await on_each_update(database_url, "PERFORM pg_sleep(0.005)")
    await asyncio.gather(*(throw_all(new_game(database), letter * 10) for letter in "RPS"))
    assert sorted((await database.load(1)).value.recent.player) == sorted("RPS" * 10)


@pytest.mark.parametrize(
    ("trouble", "kind"), [("RAISE disk_full", Unavailable), ("PERFORM pg_sleep(2)", Unconfirmed)]
)
async def test_only_a_save_with_no_answer_is_in_doubt(
    database, database_url, monkeypatch, trouble, kind
):
    await throw_all(new_game(database), "R")
    await on_each_update(database_url, trouble)
    with monkeypatch.context() as patch, pytest.raises(Unavailable) as caught:
        patch.setattr(postgres_connections, "PATIENCE_S", 0.5)
        await throw_all(new_game(database), "P")
    assert caught.type is kind
    assert await database.players() == [1]


async def test_deletion_leaves_no_row_even_of_a_damaged_record(database, database_url):
    await store_long_record(database, 1, 1200)
    await throw_all(game := new_game(database), "R", server=7)
    await start_duel(game.duels, 5, 2, 1, 1)
    await execute(database_url, "UPDATE players SET document = '{'")
    with pytest.raises(Damaged):
        await database.load(1)
    for expected in (1, 0):
        for table in ("players", "history_parts", "learned", "duels"):
            assert len(await execute(database_url, f"SELECT 1 FROM {table}")) == expected
        await database.delete(1)


async def test_keys_on_a_board_are_listed_once_and_in_order(database):
    for key, rival in (9, 2), (5, 3):
        duel = replace(Duel.new(1, rival, 1, 0), rounds=((Throw.ROCK, Throw.SCISSORS),))
        await database.save_document(DUEL, key, duel, None)
    assert await database.keys_on_board(DUEL, DUELS) == [5, 9]
    assert await database.keys_on_board(DUEL, DUELS, 2) == [9]
    assert await database.keys_on_board(DUEL, "another") == []


async def test_a_newer_schema_is_refused(database, database_url):
    await execute(database_url, "INSERT INTO rps_migrations VALUES (999)")
    with pytest.raises(NewerFormat):
        await PostgresStore.connect(database_url)


async def test_a_process_of_the_first_schema_can_still_save_a_server(database, database_url):
    document = '{"format_version": 1, "opponent": "random", "changed_at": 1}'
    await execute(database_url, f"INSERT INTO servers VALUES (7, '{document}')")
    assert await new_game(database).servers.default(7) == "random"
    assert await new_game(database).servers.set_default(7, "markov") == "markov:n=3"


async def test_leaderboard_rows_from_before_format_3_are_made_anew(database, database_url):
    duel = replace(Duel.new(1, 2, 1, 0), rounds=((Throw.ROCK, Throw.SCISSORS),))
    await database.save_document(DUEL, 5, duel, None)
    await execute(database_url, "UPDATE duel_scores SET first = 99")
    await execute(database_url, "DELETE FROM rps_migrations WHERE number >= 3")
    async with await PostgresStore.connect(database_url) as store:
        assert await store.player_total(DUELS, 1) == (1, 0, 0)
