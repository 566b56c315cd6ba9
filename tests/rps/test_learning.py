"""What the game learnt always follows from the stored history."""

import asyncio
import threading

import pytest

from rps import Throw
from rps.services.game import Visit
from strategies.sequence import Sequence
from tests.support import Faulty, new_game, store_long_record, throw_all


async def test_a_new_opponent_inherits_the_history(store):
    await throw_all(new_game(store, "random"), "RPS" * 10)
    record = await throw_all(new_game(store, "markov:n=4"), "RPS" * 3)
    assert record.recent.bot[-8:] == "SRPSRPSR"


async def test_a_restart_replays_only_the_rounds_since_the_last_snapshot(store, monkeypatch):
    await throw_all(new_game(store), "R" * 70)
    replayed, learn = [], Sequence.learn
    monkeypatch.setattr(Sequence, "learn", lambda self, r: (replayed.append(r), learn(self, r)))
    record = await throw_all(new_game(store), "RR")
    assert 0 < len(replayed) < 12
    assert record.recent.bot[-2:] == "PP"


async def test_a_new_version_of_a_strategy_is_rebuilt(store, monkeypatch):
    await throw_all(new_game(store), "R" * 40)
    monkeypatch.setattr(Sequence, "version", 2)
    restored = []
    monkeypatch.setattr(Sequence, "restore", lambda self, state: restored.append(state))
    record = await throw_all(new_game(store), "RR")
    assert not restored
    assert record.recent.bot[-2:] == "PP"


@pytest.mark.parametrize("damage", [b"", b"{}", None])
async def test_damaged_learned_state_is_rebuilt(tinydb, folder, damage):
    await throw_all(new_game(tinydb), "R" * 40)
    [path] = folder.rglob("learned-*")
    path.write_bytes(path.read_bytes().replace(b"RPRPR", b"RPRPS") if damage is None else damage)
    assert (await throw_all(new_game(tinydb), "RRR")).recent.bot[-3:] == "PPP"


async def test_a_game_does_not_act_on_what_it_learnt_before_a_deletion(store):
    first, second = new_game(store, "markov:n=2"), new_game(store, "markov:n=2")
    await throw_all(first, "RP" * 10)
    await second.forget(1)
    await throw_all(second, "RS" * 11)
    assert (await throw_all(first, "RSRS")).recent.bot[-4:] == "PRPR"


async def test_old_rounds_are_archived_and_still_exported(store):
    before = await store_long_record(store, 1, 2098)
    whole = await store.history(1, before)
    game = new_game(store)
    record = await throw_all(game, "RPSR")
    assert (record.archived_parts, len(record.recent)) == (2, 102)
    rounds = (await game.export(1))["rounds"]
    assert "".join(r["player"].letter for r in rounds) == whole.player + "RPSR"
    assert (rounds[0]["strategy"], rounds[-1]["strategy"]) == ("random", "sequence:n=5")


async def test_simultaneous_throws_count_once_each(store):
    games = [new_game(store), new_game(store)]
    await asyncio.gather(
        *(game.throw(Visit(1, event=str(n)), Throw.ROCK) for n in range(20) for game in games)
    )
    assert (await games[0].record(1)).rounds == 20


@pytest.mark.parametrize("fault", ["choose", "learn", "exit", "nonsense", "snapshot"])
async def test_a_faulty_plug_in_costs_no_round(store, fault):
    await throw_all(new_game(store, f"faulty:fault={fault}"), "R" * 34)
    record = await throw_all(new_game(store, f"faulty:fault={fault}"), "R")
    assert record.rounds == 35
    chose = fault in ("learn", "snapshot")
    assert list(record.by_opponent) == [f"faulty:fault={fault}" if chose else "random"]


async def test_a_plug_in_is_built_off_the_event_loop(store, monkeypatch):
    game, threads, build = new_game(store, "faulty:fault=none"), [], Faulty.__init__

    def watched(self, fault):
        threads.append(threading.current_thread())
        build(self, fault)

    monkeypatch.setattr(Faulty, "__init__", watched)
    for player in (1, 2):
        await throw_all(game, "R", player)
    assert len(threads) == 2
    assert threading.current_thread() not in threads
