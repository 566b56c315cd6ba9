"""Data that a release stored opens, whole, in this version. Its players are scripts."""

import json
import shutil

import discord
import pytest

from bot import upkeep
from bot.chat.board import ThrowButton
from bot.chat.duel import DuelButton
from bot.settings import Settings
from rps.game import Visit
from storage.tinydb_store import TinyDBStore
from tests.support import ROOT, new_game

releases = pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/fixtures").glob("format-*")), ids=lambda path: path.name
)


def expected(release):
    return json.loads((release / "expected.json").read_text())


async def exported(game, player):
    export = await game.export(int(player))
    export["rounds"] = " ".join(r["player"].letter + r["bot"].letter for r in export["rounds"])
    return json.loads(json.dumps(export))


async def press(game, kind, custom_id, player):
    button = kind(discord.ui.Button(custom_id=custom_id))
    return await button.pressed(game, Visit(player, 456))


@releases
async def test_a_data_folder_opens_and_its_old_buttons_play_on(release, folder):
    known = expected(release)
    async with TinyDBStore(shutil.copytree(release / "data", folder)) as store:
        game = new_game(store)
        for player, export in known["exports"].items():
            assert (await exported(game, player)).items() >= export.items()
        assert [list(row) for row in await store.standings(456, "adaptive")] == known["standings"]
        assert await game.servers.default(456) == "markov:n=3"

        await press(game, ThrowButton, known["match_button"], 1002)
        record = await game.record(1002)
        assert record.reveals[-1].seal.digest == known["exports"]["1002"]["next_seal"]["seal"]
        assert (record.matches["77"].score.rounds, record.pending.strategy) == (2, "adaptive")
        screen = await press(game, DuelButton, known["duel_button"], 1002)
        assert "<@1001> **wins the duel.**" in screen.content


@releases
async def test_a_backup_restores(release, folder):
    await upkeep.restore(Settings({}), release / "backup.jsonl.gz", replace=False, missing=False)
    async with TinyDBStore(folder) as store:
        for player, export in expected(release)["exports"].items():
            assert (await exported(new_game(store), player))["rounds"] == export["rounds"]
