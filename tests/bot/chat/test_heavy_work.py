"""Each player gets a fair share of reads, pictures and exports."""

import asyncio
import gzip
import threading
from types import SimpleNamespace

import msgspec
import pytest

from bot.chat.privacy import export_screen
from bot.chat.read import read_screen
from rps.errors import Refused
from rps.services.threads import MOST_REQUESTS_OF_ONE
from tests.support import new_game, store_long_record, throw_all


async def test_a_flood_is_cut_short_and_another_player_does_not_wait_for_it(tinydb):
    game, served = new_game(tinydb), []
    for player in (1, 2):
        await throw_all(game, "RP" * 15, player)

    async def ask(player):
        assert (await read_screen(SimpleNamespace(game=game, player=player), [])).file
        served.append(player)

    results = await asyncio.gather(*map(ask, [1] * 100 + [2]), return_exceptions=True)
    assert sum(isinstance(result, Refused) for result in results) == 100 - MOST_REQUESTS_OF_ONE
    assert served.index(2) <= 1
    for _ in range(2 * MOST_REQUESTS_OF_ONE):
        await ask(1)


async def test_a_crowds_exports_keep_one_thread_busy(tinydb, monkeypatch):
    game, at_work, most = new_game(tinydb), set(), []

    def slow_export(player, *_):
        at_work.add(player)
        threading.Event().wait(0.01)
        most.append(len(at_work))
        at_work.remove(player)
        return {"rounds": [], "puzzles": [], "duels": []}

    monkeypatch.setattr("rps.services.export_service.export_all", slow_export)
    await asyncio.gather(*(export_screen(game, player, 1000) for player in range(10)))
    assert most == [1] * 10


@pytest.mark.parametrize("rounds", [0, 11])
async def test_the_file_is_the_export_to_the_byte(tinydb, rounds):
    await store_long_record(tinydb, 1, rounds // 2)
    game = new_game(tinydb)
    await throw_all(game, "R" * (rounds - rounds // 2))
    export = await game.export(1)
    assert len(export["rounds"]) == rounds
    whole = msgspec.json.format(msgspec.json.encode(export), indent=0)
    assert (await export_screen(game, 1, len(whole))).file == ("rps-export.json", whole)
    name, packed = (await export_screen(game, 1, len(whole) - 1)).file
    assert (name, gzip.decompress(packed)) == ("rps-export.json.gz", whole)
    with pytest.raises(Refused, match="too large"):
        await export_screen(game, 1, len(packed) - 1)
