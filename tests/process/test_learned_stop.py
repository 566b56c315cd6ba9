"""A clean stop of the real bot saves what its strategies have learnt."""

import json

import pytest

from storage.postgres_store import PostgresStore
from storage.tinydb_store import TinyDBStore
from strategies import create
from tests.process.test_extension import host  # noqa: F401

pytestmark = pytest.mark.fault

PLAYER = 42


async def play_25_rounds(discord):
    await discord.slash("rps opponent", user=PLAYER, options={"name": "markov"})
    for throw in ["rock", "rock", "paper", "scissors", "paper"] * 5:
        await discord.slash(f"rps {throw}", user=PLAYER)


async def assert_counts_are_stored(store):
    _, history = await store.load_with_history(PLAYER)
    markov = create("markov")
    for played in history.for_bot():
        markov.learn(played)
    learned = await store.load_learned(PLAYER, "markov")
    assert learned.rounds == 25
    assert json.loads(learned.state) == markov.snapshot() != create("markov").snapshot()


async def test_a_stop_saves_the_counts_of_a_short_game(discord, start, store_env, folder):
    bot = await start(env=store_env)
    await play_25_rounds(discord)
    assert await bot.terminate() == 0
    url = store_env.get("RPS_DATABASE_URL")
    async with await PostgresStore.connect(url) if url else TinyDBStore(folder) as store:
        await assert_counts_are_stored(store)


async def test_unloading_the_extension_saves_them(discord, host, folder):  # noqa: F811
    assert await host("load") == "done"
    await play_25_rounds(discord)
    assert await host("unload") == "done"
    async with TinyDBStore(folder) as store:
        await assert_counts_are_stored(store)
