import asyncio
import json
import re
import socket
import sys
from itertools import repeat
from pathlib import Path

import aiohttp
import psutil
import pytest
from prometheus_client.parser import text_string_to_metric_families

from bot.chat.sending.answers import Answered
from bot.chat.ui.screen import Screen
from bot.errors import UsageError
from bot.host.health import StoreHealth
from bot.settings import Settings
from rps.errors import Unavailable
from tests.support import ROOT

pytestmark = pytest.mark.fault

PLAYER = 424242424242424242
IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}
HOST = """
import os, discord, discord.ext.commands
host = discord.ext.commands.Bot("!", intents=discord.Intents(guilds=True))
host.setup_hook = lambda: host.load_extension("rps_bot")
host.run(os.environ["DISCORD_TOKEN"])
"""


@pytest.fixture
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


async def get(port, path):
    async with aiohttp.request("GET", f"http://127.0.0.1:{port}{path}") as response:
        return response.status, await response.text()


async def becomes(port, status, text):
    async with asyncio.timeout(90):
        while (answer := await get(port, "/healthz"))[0] != status or text not in answer[1]:
            await asyncio.sleep(0.05)


async def dockers_check(bot):
    dockerfile = (ROOT / "deploy/Dockerfile").read_text()
    _, *arguments = json.loads(re.search(r"HEALTHCHECK .* CMD (.*)", dockerfile)[1])
    env = {"PORT": bot.env["PORT"]}
    return await (await asyncio.create_subprocess_exec(sys.executable, *arguments, env=env)).wait()


async def test_health_follows_the_gateway_and_the_disk_and_metrics_count(
    discord, hurried, port, folder
):
    bot = await hurried(env={"RPS_HTTP_ADDRESS": f"127.0.0.1:{port}"})
    await becomes(port, 200, "ok")
    board = await discord.slash("rps rock", user=PLAYER)
    puzzle = await discord.slash("rps daily", user=PLAYER)
    for message in (board, puzzle):  # a double tap on each
        await asyncio.gather(*(discord.click(message, "Paper", user=PLAYER) for _ in range(2)))
    await discord.click(board, "Paper")
    await discord.slash("rps leaderboard", guild=None)
    discord.inject(404)
    await discord.slash("rps help", timeout=0.1)
    await bot.until(lambda: "Could not answer" in bot.output)

    discord.fail_dials(repeat(503))
    discord.drop_gateway()
    await becomes(port, 503, "gateway: down")
    discord.fail_dials([])
    await becomes(port, 200, "ok")
    folder.rename("gone")
    await becomes(port, 503, "store: down")
    Path("gone").rename(folder)
    await becomes(port, 200, "ok")

    _, page = await get(port, "/metrics")
    figures = {
        (sample.name, *sample.labels.values()): sample.value
        for family in text_string_to_metric_families(page)
        for sample in family.samples
    }
    assert (figures["rps_rounds_total",], figures["rps_refusals_total",]) == (3, 4)
    assert figures["rps_answer_seconds_count",] == 8
    assert figures["rps_errors_total", "sending"] == 1
    assert figures["rps_reconnects_total",] == bot.output.count("is offline") > 0
    assert all(name.startswith("rps_") for name, *_ in figures)
    assert str(PLAYER) not in page


async def test_a_platforms_port_serves_health_alone(discord, start, port):
    bot = await start(env={"PORT": str(port)} | IMPORTS)
    await becomes(port, 200, "ok")
    assert [(await get(port, path))[0] for path in ("/", "/metrics")] == [200, 404]
    assert "prometheus" not in bot.output
    assert await dockers_check(bot) == 0
    discord.fail_dials(repeat(503))
    discord.drop_gateway()
    await becomes(port, 503, "gateway: down")
    assert await dockers_check(bot) == 1

    second = await start(env={"PORT": str(port), "RPS_DATA_DIR": "other"}, wait=False)
    assert await second.exit_status() == 2
    [line] = second.output.splitlines()
    assert "PORT: cannot listen" in line


async def test_unasked_it_opens_no_port_and_it_logs_its_servers(discord, start):
    bot = await start(env=IMPORTS)
    await bot.until(lambda: "Ready" in bot.output)
    await discord.join_guild(789)
    await bot.until(lambda: "Joined server 789" in bot.output)
    await discord.leave_guild(789)
    await bot.until(lambda: "Left server 789" in bot.output)
    assert "server 456" not in bot.output
    assert psutil.CONN_LISTEN not in [link.status for link in bot.usage.net_connections()]
    assert "discord.client" in bot.output
    assert "prometheus" not in bot.output


async def test_the_extension_leaves_the_port_to_its_host(discord, tmp_path, port):
    env = {"PORT": str(port), "RPS_HTTP_ADDRESS": f"127.0.0.1:{port}"}
    bot = await discord.start_bot([sys.executable, "-c", HOST], cwd=tmp_path, env=env)
    assert (tmp_path / "data").exists()
    assert psutil.CONN_LISTEN not in [link.status for link in bot.usage.net_connections()]


async def test_a_database_is_unwell_when_it_cannot_save_or_is_gone(database):
    health = StoreHealth(database, None)
    assert await health.works()
    health.observe(Answered(True, Screen(), Unavailable("read-only"), True, 0))
    assert not await health.works()
    health.observe(Answered(True, Screen(), None, True, 0))
    assert await health.works()
    await database.close()
    assert not await StoreHealth(database, None).works()


def test_the_address_is_a_host_and_a_port():
    def read(text):
        return Settings({"RPS_HTTP_ADDRESS": text}).http_address()

    assert [read(text) for text in (":80", "[::1]:80", "localhost:80")] == [
        (None, 80),
        ("::1", 80),
        ("localhost", 80),
    ]
    for text in "8080", "localhost", "localhost:0", "localhost:99999":
        with pytest.raises(UsageError, match="host:port"):
            read(text)
