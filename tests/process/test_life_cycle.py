import asyncio
import re
import signal

import pytest

from tests.loopback.model import APP_ID, PRIVILEGED_INTENTS
from tests.process.observe import exported, shown

NAMES = ["@everyone", "<@&1>", "**x", "[a](https://example.com)"]


async def test_what_it_learnt_survives_kill_9_and_a_change_of_server(discord, start):
    bot = await start("-m")
    for _ in range(30):
        await discord.slash("rps rock")
    await bot.restart()
    replies = [await discord.slash("rps rock", guild=789) for _ in range(20)]
    assert sum("You lose" in reply.text for reply in replies) >= 18
    assert len((await exported(discord))["rounds"]) == 50
    assert not discord.errors


async def test_each_start_updates_the_commands_and_logs_the_set_up(discord, start, folder):
    bot = await start("-r")
    await bot.until(lambda: discord.syncs)
    [rock] = [o for o in discord.commands[None][0]["options"] if o["name"] == "rock"]
    rock["description_localizations"] = {"de": "As an older version had it"}
    await bot.restart()
    await bot.until(lambda: len(discord.syncs) == 2 and len(discord.commands[None]) == 2)
    rps, admin = discord.commands[None]
    assert (rps["name"], admin["name"]) == ("rps", "rps-admin")
    [rock] = [option for option in rps["options"] if option["name"] == "rock"]
    assert rock["description_localizations"]["de"] == "Stein spielen"
    assert not rock.get("name_localizations")
    assert not discord.intents & PRIVILEGED_INTENTS
    assert shown(await discord.slash("rps rock"))
    set_up = "Strategy: random", str(folder), "Time zone: UTC"
    for fact in (f"client_id={APP_ID}", "permissions=0", *set_up):
        assert fact in bot.output
    assert discord.token not in bot.output
    assert "WARNING" not in bot.output


@pytest.mark.parametrize(("zone", "lines"), [("", 1), ("Asia/Tokyo", 0)])
async def test_tz_alone_gets_a_line_that_names_the_setting(start, zone, lines):
    bot = await start(env={"TZ": "Asia/Tokyo", "RPS_TIMEZONE": zone})
    assert len(re.findall("day is UTC's.*set RPS_TIMEZONE", bot.output)) == lines


async def test_a_rejected_token_gets_one_line(discord, start):
    discord.reject_token = True
    bot = await start(wait=False)
    assert await bot.exit_status() == 2
    [line] = bot.output.splitlines()
    assert "DISCORD_TOKEN was rejected" in line
    assert discord.token not in line


async def test_a_token_reset_while_running_ends_the_bot_the_same_way(discord, start):
    bot = await start()
    discord.reject_token = True
    discord.drop_gateway()
    assert await bot.exit_status() == 2
    assert "DISCORD_TOKEN was rejected" in bot.output.splitlines()[-1]
    assert "Traceback" not in bot.output


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.costly
async def test_a_signal_lets_every_started_round_finish(discord, start, number):
    bot = await start()
    discord.ack_deadline = 2
    throws = [asyncio.create_task(discord.slash("rps rock")) for _ in range(30)]
    await throws[0]
    assert await bot.terminate(number) == 0
    seen = sum(bool(reply.ok and shown(reply)) for reply in await asyncio.gather(*throws))
    await bot.start()
    assert len((await exported(discord))["rounds"]) == seen
    assert "Traceback" not in bot.output


async def test_names_never_ping_or_format(discord, start):
    await start()
    await discord.slash("rps duel 124")  # the one ping that 124 gets from this challenger
    for name in NAMES:
        discord.names[124] = name
        commands = ["rock", "duel 124", "stats", "stats 124", "leaderboard", "export", "help"]
        replies = [await discord.slash(f"rps {command}", name=name) for command in commands]
        replies += [await discord.click(reply, "Rock") for reply in replies[:2]]
        replies.append(await discord.slash("rps opponent", options={"name": name}))
        for reply in replies:
            assert reply.allowed_mentions == {"parse": []}
            assert name not in reply.text


async def test_a_second_process_on_the_folder_is_refused(discord, start):
    await start()
    second = await start(wait=False)
    assert await second.exit_status() == 2
    [line] = second.output.splitlines()
    assert "another rps-bot is using" in line
    assert shown(await discord.slash("rps rock"))


async def test_a_bare_run_plays_adaptive_with_the_players_history(discord, start):
    bot = await start("-r")
    for _ in range(20):
        await discord.slash("rps scissors")
    await bot.terminate()
    await start()
    await discord.slash("rps scissors")  # meets the throw that `random` had sealed
    reply = await discord.slash("rps scissors")
    assert all(text in reply.text for text in ("You lose", "against Mind Reader"))
    assert int(re.search(r"times out of (\d+)", reply.text)[1]) >= 15
