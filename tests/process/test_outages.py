"""Discord goes wrong, and the bot comes back by itself or says why it cannot."""

import asyncio
import re
import sys
from copy import deepcopy
from itertools import repeat

import pytest

from tests.loopback.proxy import Proxy
from tests.process.observe import shown

pytestmark = pytest.mark.fault

ON_SHARD_1 = 1 << 22
ENTRY_POINT = {"id": "7", "application_id": "1", "version": "1", "type": 4, "name": "launch"}
ENTRY_POINT |= {"description": "Launch", "handler": 2, "name_localizations": {"de": "starten"}}
TELLS_OF_ITS_LIFE = """
from contextlib import asynccontextmanager

from bot import cli
from bot.chat.cog import RpsCog
from bot.connection import pacing
from rps.services.game import Game

async def cog_load(self, load=RpsCog.cog_load):
    print("> cog loaded", id(self.game), id(self.answers))
    await load(self)

async def on_interaction(self, interaction, route=RpsCog.on_interaction):
    self.client = interaction.client
    await route(self, interaction)

async def cog_unload(self, unload=RpsCog.cog_unload):
    application = await self.client.application_info()  # a request, so the session is open
    print("> cog unloaded", application.id == self.client.application.id)
    await unload(self)
    Game.client = self.client

@asynccontextmanager
async def running(self, running=Game.running):
    async with running(self):
        yield self
        print("> game stopped", self.client.is_closed(), (await self.record(123)).rounds)

RpsCog.cog_load, RpsCog.cog_unload, RpsCog.on_interaction = cog_load, cog_unload, on_interaction
Game.running, pacing.LOGIN_GAP_S = running, 0.1
raise SystemExit(cli.main(["run"]))
"""
TAKES_ANY_SESSION_AS_LONG = """
from functools import partialmethod

from bot import cli
from bot.connection import pacing, watched_bot

pacing.LOGIN_GAP_S = watched_bot.STALL_S = watched_bot.HELD_S = 0
watched_bot.RpsBot.__init__ = partialmethod(watched_bot.RpsBot.__init__, guild_ready_timeout=0.2)
watched_bot.WatchedBot._restart_stall_timer = lambda self: None
cli.main(["run"])
"""


def waits(bot):
    return [int(n or 0) for n in re.findall(r"Trying again (?:now|in (\d+) s)", bot.output)]


def assert_tidy(bot):
    """Every line of the log is one of ours: no traceback, no web page, nothing left open."""
    for line in bot.output.splitlines():
        assert re.match(r"[\d-]+ [\d:]+ (INFO|WARNING|ERROR) |rps-bot: ", line), bot.output
    assert not re.search("html|unclosed", bot.output, re.IGNORECASE)


async def back(discord, bot, **where):
    await bot.until(discord.connected, timeout=300)
    assert shown(await discord.slash("rps rock", **where))


async def test_a_drop_then_a_503_then_a_close_before_hello(discord, hurried):
    bot = await hurried()
    discord.drop_gateway()
    await back(discord, bot)
    assert (waits(bot), discord.resumes, discord.identifies) == ([0], 1, 1)
    discord.fail_dials([503, "close"])
    discord.drop_gateway()
    await back(discord, bot)
    assert re.search("gateway: .*503.* Trying again", bot.output)
    assert await bot.terminate() == 0
    assert_tidy(bot)


async def test_it_starts_through_failures_at_every_step(discord, hurried):
    await discord.stop_listening()
    discord.inject(429, path="/users/@me", web_page=True, retry_after=1)
    discord.inject(200, path="/applications/@me", web_page=True)
    discord.inject(403, path="/gateway/bot", web_page=True)
    discord.fail_dials(["close", "garbage", "silence"])
    discord.fail_sessions([4008])
    bot = await hurried(wait=False)
    await bot.until(lambda: "Cannot connect to host 127.0.0.1" in bot.output)
    await discord.listen()
    await back(discord, bot)
    assert re.search(r"rate limiting .* in \d+ s", bot.output)
    for cause in "TypeError", "blocks this address", "no session began or resumed":
        assert cause in bot.output
    assert_tidy(bot)


@pytest.mark.parametrize(("way", "times"), [(4009, 4), ("reconnect", 4), ("silence", 1)])
@pytest.mark.costly
async def test_a_session_that_will_not_resume_is_given_up(discord, hurried, way, times):
    bot = await hurried()
    discord.fail_sessions([way] * times)
    discord.drop_gateway()
    await back(discord, bot)
    assert (discord.resumes, discord.identifies) == (0, 2)
    assert_tidy(bot)


@pytest.mark.parametrize("way", ["brief", "invalid"])
async def test_endless_failures_back_off_and_a_signal_ends_the_wait(discord, hurried, length, way):
    discord.fail_sessions(repeat(way))
    bot = await hurried(wait=False)
    await bot.until(lambda: max(waits(bot), default=0) >= length(2, 8), timeout=300)
    # The waits are random, and fewer than one run in a million needs an eleventh client.
    # Each logs in once, and dials until it is seen to flap.
    assert discord.identifies <= 10
    assert discord.dials <= 10 * (6 if way == "brief" else 2)
    assert await bot.terminate() == 0
    assert_tidy(bot)


async def test_a_signal_ends_the_wait_for_a_ban(discord, start):
    discord.inject(429, path="/users/@me", web_page=True, retry_after=3600)
    bot = await start(wait=False)
    await bot.until(lambda: "Trying again in 3,600 s" in bot.output)
    assert await bot.terminate() == 0
    assert len(discord.requests) == 1
    assert_tidy(bot)


async def test_it_waits_when_earlier_processes_used_up_the_logins(discord, start):
    discord.logins_left, discord.logins_reset_after = 1, 900
    bot = await start(wait=False)
    await bot.until(lambda: "logins are used up" in bot.output and discord.syncs)
    await asyncio.sleep(0.3)
    assert discord.dials == 0


@pytest.mark.parametrize("fault", ["silence", "refusals", "flapping", "no network"])
@pytest.mark.costly
async def test_it_is_back_within_two_minutes_of_an_outage(discord, hurried, length, fault):
    bot = await hurried()
    if fault == "no network":
        await discord.stop_listening()
        discord.inject("reset", path=".", times=10**6)
        discord.fail_dials(repeat("close"))  # a dial may take a connection that is already open
    elif fault == "flapping":
        discord.fail_sessions(repeat("brief"))
    else:
        discord.fail_dials(repeat(503 if fault == "refusals" else fault))
    discord.drop_gateway()
    await bot.until(lambda: len(waits(bot)) >= length(2, 4), timeout=300)
    discord.clear_faults()
    discord.fail_dials([])
    discord.fail_sessions([])
    if fault == "no network":
        await discord.listen()
    await bot.until(discord.connected, timeout=120)
    assert shown(await discord.slash("rps rock"))
    assert discord.syncs == [None]
    assert_tidy(bot)


async def test_one_stalled_shard_brings_a_new_client_for_all(discord, hurried):
    discord.inject(503, path="/gateway/bot")  # with the number of shards set, it can do without
    bot = await hurried(env={"RPS_SHARD_COUNT": "2"}, shards=[0, 1])
    assert "Cannot log in" not in bot.output
    discord.fail_sessions(["silence"], shard=1)
    discord.drop_gateway(shard=1)
    await bot.until(lambda: "Shard 1 is offline" in bot.output)
    assert shown(await discord.slash("rps rock"))
    await bot.until(lambda: discord.connected([0, 1]), timeout=120)
    assert discord.identified == [0, 1, 0, 1]
    assert "round 3" in (await discord.slash("rps rock", guild=ON_SHARD_1)).text
    assert_tidy(bot)


async def test_each_client_loads_one_cog_on_the_same_game_and_a_stop_keeps_its_order(
    discord, tmp_path
):
    discord.shards = 3
    command = [sys.executable, "-c", TELLS_OF_ITS_LIFE]
    bot = await discord.start_bot(command, cwd=tmp_path, shards=[0, 1, 2])
    board = await discord.slash("rps rock", guild=ON_SHARD_1)
    discord.drop_gateway(resumable=False)
    await bot.until(lambda: len(discord.identified) == 6)
    assert shown(await discord.click(board, "Paper"))
    assert await bot.terminate() == 0
    loaded, *rest = re.findall("^> (.*)", bot.output, re.MULTILINE)
    assert rest == ["cog unloaded True", loaded, "cog unloaded True", "game stopped True 2"]


@pytest.mark.parametrize("fault", ["brief", 4004])
async def test_an_answer_in_hand_outlives_its_client(discord, hurried, fault):
    """The supervisor closes a client that flaps, and discord.py one whose token is rejected."""
    bot = await hurried()
    discord.inject(429, retry_after=1)
    throw = asyncio.create_task(discord.slash("rps rock"))
    await bot.until(lambda: discord.requests[-1][2] == 429)
    discord.fail_sessions([fault] * 4)
    discord.drop_gateway()
    assert shown(await throw)
    if fault == "brief":
        await bot.until(lambda: discord.identifies == 2 and discord.connected())
        assert shown(await discord.slash("rps rock")).number == 2
    assert_tidy(bot)


async def test_a_sync_that_a_new_client_interrupts_is_finished_by_it(discord, hurried):
    discord.inject("hang", path="POST .*/commands")
    bot = await hurried()
    discord.drop_gateway(resumable=False)
    await bot.until(lambda: discord.syncs)
    assert "rps" in [command["name"] for command in discord.commands[None]]
    assert_tidy(bot)


async def test_memory_stays_level_when_discord_keeps_ending_the_session(discord, tmp_path):
    discord.guilds |= set(range(1000, 21_000, 10))
    bot = await discord.start_bot([sys.executable, "-c", TAKES_ANY_SESSION_AS_LONG], cwd=tmp_path)
    megabytes = []
    for _ in range(18):
        await bot.until(lambda: bot.output.count("Ready") > len(megabytes))
        megabytes.append(bot.usage.memory_info().rss >> 20)
        discord.drop_gateway(resumable=False)
    assert max(megabytes) - megabytes[0] < 25, megabytes  # each session's servers take 6


async def test_an_event_that_cannot_be_parsed_leaves_its_traceback(discord, hurried):
    bot = await hurried()
    await discord.dispatch("GUILD_ROLE_CREATE", {})
    await bot.until(lambda: discord.identifies == 2)
    assert re.search("KeyError.*Traceback.*parse_guild_role_create", bot.output, re.DOTALL)
    await back(discord, bot)


async def test_a_stop_does_not_wait_for_a_dead_connection(discord, start):
    bot = await start()
    discord.stop_reading_gateway()
    assert await asyncio.wait_for(bot.terminate(), 15) == 0  # discord.py alone would wait 30 s
    assert_tidy(bot)


async def test_an_answer_in_hand_outlives_the_gateway(discord, hurried):
    bot = await hurried()
    discord.inject(429, retry_after=1)
    throw = asyncio.create_task(discord.slash("rps rock"))
    await bot.until(lambda: discord.requests[-1][2] == 429)
    discord.fail_dials(repeat(503))
    discord.drop_gateway()
    assert shown(await throw)


async def test_it_takes_more_shards_when_discord_asks(discord, hurried):
    bot = await hurried()
    discord.guilds.add(ON_SHARD_1)
    discord.most_guilds, discord.shards = 1, 2
    discord.drop_gateway(resumable=False)
    await bot.until(lambda: discord.connected([0, 1]))
    assert shown(await discord.slash("rps rock", guild=ON_SHARD_1))
    assert_tidy(bot)


@pytest.mark.parametrize(
    ("code", "fix", "logins"), [(4011, "RPS_SHARD_COUNT", 2), (4014, "Bot page", 1)]
)
async def test_a_close_that_cannot_pass_gets_one_line(discord, hurried, code, fix, logins):
    """After 4011 a second client asks Discord for the number of shards again."""
    discord.fail_sessions(repeat(code))
    bot = await hurried(wait=False)
    assert await bot.exit_status() == 2
    assert fix in bot.output.splitlines()[-1]
    assert discord.identifies == logins
    assert_tidy(bot)


async def test_a_sync_is_retried_keeps_other_commands_and_follows_the_installs(discord, hurried):
    discord.install_types = [0]
    others = [ENTRY_POINT, {"id": "8", "type": 1, "name": "ping", "description": "Pong"}]
    discord.commands[None] = deepcopy(others)
    discord.inject(503, path="POST .*/commands", times=2, web_page=True)
    bot = await hurried()
    await bot.until(lambda: len(discord.commands[None]) == 4)
    ping = await discord.slash("ping", timeout=0)
    assert shown(await discord.slash("rps rock"))
    assert ping.ack_s is None  # it is left for the program that made it
    *kept, rps, admin = discord.commands[None]
    assert kept == others
    assert (rps["integration_types"], admin["name"]) == ([0], "rps-admin")
    assert bot.output.count("User Install is off") == 1
    assert not discord.errors
    assert_tidy(bot)

    discord.install_types = [1]
    await bot.restart()
    await bot.until(lambda: len(discord.syncs) == 2)
    assert shown(await discord.slash("rps rock", guild=None, user_install=True))


async def test_playing_outlasts_a_slow_or_refused_sync(discord, start):
    bot = await start()
    await bot.until(lambda: discord.syncs)
    await bot.kill()
    discord.commands[None][0]["options"][0]["description"] = "As an older version had it"
    discord.interactions_endpoint_url = "https://example.com"
    discord.inject(403, path="POST .*/commands", code=50001, delay=2)
    await bot.start()
    assert shown(await discord.slash("rps rock"))
    assert "refused the commands" not in bot.output
    await bot.until(lambda: re.search("refused the commands .*50001.*Injected fault", bot.output))
    assert bot.output.count("Endpoint URL") == 1

    discord.inject(403, web_page=True)
    await discord.slash("rps rock", timeout=0.1)
    await bot.until(lambda: "[a web page]" in bot.output)
    assert shown(await discord.slash("rps rock"))
    assert_tidy(bot)


async def test_everything_goes_through_the_proxy_but_for_no_proxy(discord, start):
    async with Proxy(discord.port, "someone:hunter/2") as proxy:
        bot = await start(env={"https_proxy": f"http://someone:hunter%2F2@{proxy.address}"})
        assert shown(await discord.slash("rps rock"))
        for path in b"/users/@me", b"/commands", b"/ws?", b"/callback":
            assert path in proxy.carried

        await bot.kill()
        bot.env["https_proxy"] = f"http://someone:hunter3@{proxy.address}"
        await bot.start(wait=False)
        assert await bot.exit_status() == 2
        assert "proxy refused its user name and password" in bot.output.splitlines()[-1]

        proxy.carried, bot.env["NO_PROXY"] = b"", "example.com, 127.0.0.1"
        await bot.start()
        assert shown(await discord.slash("rps rock"))
        assert not proxy.carried
    assert not re.search("someone|hunter", bot.output)
