"""A puzzle's round that was shown is never lost, and none counts twice."""

import asyncio
import copy
import hashlib
import re
import time
from collections import defaultdict
from random import Random

import pytest

from tests.process.observe import exported, shown

pytestmark = pytest.mark.fault

LABELS = "Rock", "Paper", "Scissors"


@pytest.mark.costly
async def test_kill_9_while_puzzles_are_played(discord, start, store_env, length):
    bot, rng, rounds_shown = await start(env=store_env), Random(0), 0

    async def keep_playing(player, seen, sent):
        board = await discord.slash("rps daily" if player % 2 else "rps ladder", user=player)
        while "Rock" in [button["label"] for button in board.message.buttons]:
            sent[player] += 1
            await discord.click(board, rng.choice(LABELS), user=player)
            if latest := shown(board.message):
                seen[player].append(latest)

    for turn in range(length(1, 30)):
        players, seen, sent = (
            range(10 * turn + 1, 10 * turn + 9),
            defaultdict(list),
            defaultdict(int),
        )
        load = [asyncio.create_task(keep_playing(player, seen, sent)) for player in players]
        goal = rng.randrange(16, 60)
        await bot.until(
            lambda seen=seen, goal=goal: len(seen) == 8 and sum(map(len, seen.values())) > goal
        )
        await bot.kill()
        for task in load:
            task.cancel()
        await bot.start()
        for player in players:
            export = await exported(discord, user=player)
            [puzzle] = export["puzzles"]
            rounds = [(played["player"], played["bot"]) for played in puzzle["rounds"]]
            assert [board.throws for board in seen[player]] == rounds[: len(seen[player])]
            assert len(rounds) <= sent[player]
            last = seen[player][-1]
            if len(rounds) == last.number:
                command = "rps daily" if player % 2 else "rps ladder"
                assert last.next_seal in (await discord.slash(command, user=player)).text
            else:
                opened = export["puzzle_progress"]["opened_seals"][-1]
                text = f"{opened['throw']}:{opened['nonce']}"
                assert hashlib.sha256(text.encode()).hexdigest() == last.next_seal
            rounds_shown += len(seen[player])
    assert "Traceback" not in bot.output
    print(f"{rounds_shown} puzzle rounds shown")


@pytest.mark.costly
async def test_repeated_events_and_double_taps_count_once(discord, start, store_env):
    bot = await start(env=store_env)
    board = await discord.slash("rps daily", duplicate=True)
    before = copy.deepcopy(board.message)
    pressed = await discord.click(board, "Paper", duplicate=True)
    hinted = await discord.click(board, "Hint (costs 2 points)", duplicate=True)
    await discord.click(board, "Rock", as_seen=before)
    assert "did not count" not in board.message.text
    await bot.restart()
    for reply in (board, pressed, hinted):
        errors = len(reply.errors)
        await discord.redeliver(reply)
        await bot.until(lambda reply=reply, errors=errors: len(reply.errors) > errors)
    export = await exported(discord)
    assert [[r["player"] for r in puzzle["rounds"]] for puzzle in export["puzzles"]] == [["paper"]]
    assert export["puzzle_progress"]["hints_taken"] == [1]
    assert not re.search("WARNING|Traceback", bot.output)


async def test_the_bots_daily_closes_at_midnight_in_the_hosts_zone(discord, start):
    await start(env={"RPS_TIMEZONE": "Asia/Kathmandu"})
    [closes_at] = re.findall(r"Start by <t:(\d+):f>", (await discord.slash("rps daily")).text)
    assert time.strftime("%H:%M", time.gmtime(int(closes_at))) == "18:14"
