import asyncio
import os

import pytest

from tests.process.observe import assert_kept, exported, shown
from tests.support import rps_bot

pytestmark = pytest.mark.fault

ON_SHARD = (2 << 22, 3 << 22)


async def test_two_processes_share_one_player(discord, start, database_url, length):
    env = {"RPS_DATABASE_URL": database_url, "RPS_SHARD_COUNT": "2", "RPS_STRATEGY": "markov:n=2"}
    bots = await asyncio.gather(
        *(start(env=env | {"RPS_SHARD_IDS": str(n)}, shards=[n]) for n in (0, 1))
    )
    await bots[0].until(lambda: discord.syncs)
    assert (discord.syncs, sorted(discord.identified)) == ([None], [0, 1])
    boards = []
    for _ in range(length(1, 50)):
        throws = [discord.slash("rps rock", guild=ON_SHARD[n % 2]) for n in range(40)]
        boards += map(shown, await asyncio.gather(*throws))
    export = await exported(discord)
    assert_kept(export, boards)
    assert len(export["rounds"]) == len({board.next_seal for board in boards}) == len(boards)

    # The reason gives the count that the strategy held, so it shows any round that one missed.
    for guild in ON_SHARD * 2:
        reply = await discord.slash("rps rock", guild=guild)
        seen = shown(reply).number - 2
        assert f"you had thrown rock {seen:,} times out of {seen:,}." in reply.text

    pair = [await discord.slash("rps play", guild=guild) for guild in ON_SHARD]
    await asyncio.gather(*(discord.click(board, "Paper") for board in pair))
    assert len((await exported(discord))["rounds"]) == len(boards) + 5
    assert all("Traceback" not in bot.output for bot in bots)


async def test_postgresql_goes_away_and_comes_back(discord, start, postgres, database_url, length):
    url = database_url.replace("rps@", "rps:a-secret-word@")
    bot, boards = await start(env={"RPS_DATABASE_URL": url}), []
    for _ in range(length(1, 20)):
        boards.append(shown(await discord.slash("rps rock")))
        await asyncio.to_thread(postgres.crash)
        try:
            for command in ("rock", "stats", "leaderboard"):
                reply = await discord.slash(f"rps {command}")
                assert reply.ephemeral
                assert "storage" in reply.text
        finally:
            await asyncio.to_thread(postgres.start)
        boards.append(shown(await discord.slash("rps paper")))
    export = await exported(discord)
    assert_kept(export, boards)
    assert len(export["rounds"]) == len(boards)
    moving = rps_bot("migrate", "--to", "tinydb", env=os.environ | {"RPS_DATABASE_URL": url})
    assert "stop the bot first" in moving.stderr
    assert await bot.terminate() == 0
    assert "a-secret-word" not in bot.output


async def test_several_processes_on_tinydb_are_refused(start):
    bot = await start(env={"RPS_SHARD_COUNT": "2", "RPS_SHARD_IDS": "0"}, wait=False)
    assert await bot.exit_status() == 2
    [line] = bot.output.splitlines()
    assert "room for one writer" in line
