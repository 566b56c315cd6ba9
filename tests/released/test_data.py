"""Data that a release stored opens, whole, in this version, and its open messages play on."""

import json
import os
import shutil
from dataclasses import asdict

import asyncpg
import pytest

from bot.host import upkeep
from bot.settings import Settings
from bot.stores import open_to_write
from tests.loopback.model import Message
from tests.process.observe import exported
from tests.support import new_game, rps_bot


def expected(release):
    known = json.loads((release / "expected.json").read_text())
    for export in known["exports"].values():
        export.pop("tells", None)  # they are not stored, but read anew from the latest rounds
    return known


async def exported_by(game, player):
    export = await game.export(int(player))
    export["rounds"] = " ".join(r["player"].letter + r["bot"].letter for r in export["rounds"])
    return json.loads(json.dumps(export))


def holds(new, old):
    """Whether `new` has all of `old`. It may have more keys, at any depth."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], value) for key, value in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.fixture
async def released_env(release, store_env, folder):
    """The settings of each store, filled as the release left it."""
    if url := store_env.get("RPS_DATABASE_URL"):
        connection = await asyncpg.connect(url)
        await connection.execute((release / "database.sql").read_text())
        await connection.close()
    else:
        shutil.copytree(release / "data", folder)
    return store_env


async def test_a_store_opens_whole(release, released_env):
    known = expected(release)
    async with await open_to_write(Settings(released_env), "") as store:
        game = new_game(store)
        for player, export in known["exports"].items():
            assert holds(await exported_by(game, player), export)
        assert [list(row) for row in await store.standings(456, "adaptive")] == known["standings"]
        assert await game.servers.default(456) == "markov:n=3"
        for server, channel in known.get("channels", {}).items():
            assert holds(asdict(await game.posts.channel(int(server))), channel)
    assert rps_bot("check", env=os.environ | released_env).returncode == 0


async def test_open_messages_play_on(release, released_env, discord, start):
    known = expected(release)
    messages = json.loads((release / "messages.json").read_text())
    messages = {name: Message(**fields) for name, fields in messages.items()}
    discord.messages |= {message.id: message for message in messages.values()}
    bot = await start(env=released_env)

    await discord.click(messages["match"], known["match_button"], user=1002)
    export = await exported(discord, user=1002)
    assert export["opened_seals"][-1]["seal"] == known["exports"]["1002"]["next_seal"]["seal"]
    assert sum(export["matches"]["77"]["score"].values()) == 2
    assert export["next_seal"]["strategy"] == "adaptive"
    assert export["next_seal"]["seal"] in messages["match"].text

    await discord.click(messages["duel"], known["duel_button"], user=1002)
    assert "wins the duel" in messages["duel"].text
    assert (await exported(discord, user=1001))["duels"][0]["result"] == "win"

    before = len((await exported(discord, user=1001))["rounds"])
    await discord.click(messages["board"], "Paper", user=1001)
    await discord.click(messages["board"], "Rock", user=1001)
    assert len((await exported(discord, user=1001))["rounds"]) == before + 2

    offer = await discord.click(messages["offer"], "Start my own game", user=1003)
    assert (await exported(discord, user=1003))["next_seal"]["seal"] in offer.text

    await discord.click(messages["forget"], "Delete my data", user=1001)
    assert (await exported(discord, user=1001))["rounds"] == []
    assert not discord.errors
    assert "Traceback" not in bot.output


async def test_a_backup_restores(release, store_env):
    settings = Settings(store_env)
    await upkeep.restore(settings, release / "backup.jsonl.gz", replace=False, missing=False)
    async with await open_to_write(settings, "") as store:
        for player, export in expected(release)["exports"].items():
            restored = await exported_by(new_game(store), player)
            assert holds(restored, {key: export[key] for key in ("rounds", "opened_seals")})
            assert len(restored["duels"]) == len(export["duels"])
        assert await new_game(store).servers.default(456) == "markov:n=3"
