"""Leaving `Game.running` saves what the strategies in memory have learnt."""

import asyncio
import threading

import psycopg
import pytest

from rps.services.game import Visit
from storage.postgres_store import PostgresStore
from storage.tinydb_store import TinyDBStore
from strategies.markov import Markov
from tests.postgres import Router
from tests.support import Faulty, new_game, rps_bot, throw_all, traces

PLAYER = 987654321


async def test_the_next_start_replays_nothing(store, monkeypatch):
    async with new_game(store, "markov").running() as game:
        for player in range(1, 7):
            await throw_all(game, "RPS", player)
    taught, learn = [], Markov.learn
    monkeypatch.setattr(Markov, "learn", lambda self, r: (taught.append(r), learn(self, r)))
    for player in range(1, 7):
        await throw_all(new_game(store, "markov"), "R", player)
    assert len(taught) == 6


async def test_an_opponent_that_the_player_has_left_is_saved_too(store):
    async with new_game(store, "markov").running() as game:
        await throw_all(game, "RPS")
        await game.choose_opponent(Visit(1), "sequence")
        await throw_all(game, "RPS")
    assert [(await store.load_learned(1, name)).rounds for name in ("markov", "sequence")] == [3, 6]


async def test_what_is_saved_already_is_not_written_again(store, monkeypatch):
    async with new_game(store, "markov").running() as game:
        await throw_all(game, "R" * 32)
        saved = []
        monkeypatch.setattr(store, "save_learned", lambda *arguments: saved.append(arguments))
    assert not saved


@pytest.mark.parametrize("elsewhere", [False, True])
async def test_a_forgotten_player_gets_nothing_back(store, place, elsewhere):
    game = new_game(store, "markov")
    await throw_all(game, "RPS", PLAYER)
    await (new_game(store) if elsewhere else game).forget(PLAYER)
    await game.save_learned()
    assert traces(place, PLAYER) == []


async def test_someone_who_began_again_elsewhere_does_not_get_their_old_habits_back(store):
    async with new_game(store, "markov").running() as game:
        await throw_all(game, "RRR")
        other = new_game(store, "markov")
        await other.forget(1)
        await throw_all(other, "SSS")
    assert await store.load_learned(1, "markov") is None


async def test_a_process_that_is_behind_leaves_the_later_state(store):
    async with new_game(store, "markov").running() as behind:
        await throw_all(behind, "RRR")
        async with new_game(store, "markov").running() as ahead:
            await throw_all(ahead, "SSS")
    assert (await store.load_learned(1, "markov")).rounds == 6


async def test_a_plug_in_that_hangs_holds_up_neither_the_stop_nor_other_strategies(
    tinydb, monkeypatch
):
    stopped = threading.Event()
    async with asyncio.timeout(30), new_game(tinydb, "faulty:fault=none").running() as game:
        await game.choose_opponent(Visit(1), "markov")
        for player in range(1, 8):
            await throw_all(game, "R", player)
        monkeypatch.setattr(Faulty, "snapshot", lambda self: stopped.wait(60))
    stopped.set()
    assert (await tinydb.load_learned(1, "markov")).rounds == 1


async def test_a_database_that_is_locked_does_not_hold_up_the_stop(database_url):
    blocker = psycopg.connect(database_url)
    async with await PostgresStore.connect(database_url) as store:
        game = new_game(store, "markov")
        await throw_all(game, "RPS")
        blocker.execute("LOCK TABLE learned")
        async with asyncio.timeout(8):  # the store's own patience is longer
            await game.save_learned()
    blocker.close()


@pytest.mark.costly
@pytest.mark.parametrize("sign", [b"markov", b"BEGIN", b"COMMIT"])
async def test_a_database_that_falls_silent_does_not_hold_up_the_stop(database_url, sign):
    async with Router(database_url) as router:
        store = await PostgresStore.connect(router.url)
        game = new_game(store, "markov")
        await throw_all(game, "RPS")
        router.forget_at(sign, delivered=False)
        async with asyncio.timeout(8), store:  # the store's own patience is longer
            await game.save_learned()
        assert router.forgotten == 1


async def test_the_terminal_leaves_its_learner_saved(tmp_path):
    assert rps_bot("play", "--strategy", "markov", stdin="r p s r p " * 5).returncode == 0
    [path] = tmp_path.rglob("learned-markov.json")
    async with TinyDBStore(path.parents[3], read_only=True) as store:
        assert (await store.load_learned(0, "markov")).rounds == 25
