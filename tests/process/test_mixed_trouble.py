"""Everything goes wrong under load. `make faults` has a mishap for each minute of an hour."""

import asyncio
import signal
import sys
from random import Random

import pytest

from tests.loopback.breaks import WAYS
from tests.process.crowd import KINDS, Crowd

pytestmark = [
    pytest.mark.fault,
    pytest.mark.skipif(sys.platform == "win32", reason="it sends POSIX signals"),
]


class Trouble:
    def __init__(self, discord, bot, longest_s):
        self.discord, self.bot, self.longest_s, self.rng = discord, bot, longest_s, Random(0)

    def some_time(self):
        return self.rng.uniform(0.2, 1) * self.longest_s

    async def spoilt_answers(self):
        for way in self.rng.sample([*WAYS, 429, 500, 503], 7):
            applied = way != 429 and self.rng.random() < 0.5
            self.discord.inject(way, path="/callback|/webhooks", applied=applied)

    async def no_answers(self):
        self.discord.inject(self.rng.choice([*WAYS, 502]), path="/callback|/webhooks", times=10**6)
        await asyncio.sleep(self.some_time())
        self.discord.clear_faults()

    async def late_events(self):
        self.discord.event_delay = self.some_time() * 0.7
        await asyncio.sleep(self.longest_s / 2)
        self.discord.event_delay = 0

    async def dropped_gateway(self):
        self.discord.drop_gateway(outage=self.some_time())

    async def refused_dials(self):
        self.discord.fail_dials([self.rng.choice([502, 503, 429, "close", "garbage"])])
        self.discord.drop_gateway()

    async def lost_session(self):
        self.discord.fail_sessions([self.rng.choice(["invalid", "reconnect", "brief", 4000, 4009])])
        self.discord.drop_gateway()

    async def no_network(self):
        await self.discord.stop_listening()
        self.discord.drop_gateway()
        await self.no_answers()
        await self.discord.listen()

    async def pause(self):
        with self.bot.paused():
            await asyncio.sleep(self.some_time())

    async def stepped_clock(self):
        self.discord.set_clock(self.rng.uniform(-7200, 7200))

    async def kill(self):
        assert await self.bot.kill() == -signal.SIGKILL
        await self.bot.start()


async def test_an_hour_of_trouble_loses_no_shown_round(discord, hurried, store_env, length):
    if store_env and not length(False, True):
        pytest.skip("only `make faults` runs this on both stores")
    bot = await hurried(env=store_env)
    trouble, crowd = Trouble(discord, bot, length(0.3, 5)), Crowd(discord)
    mishaps = [trouble.spoilt_answers, trouble.no_answers, trouble.late_events, trouble.pause]
    mishaps += [trouble.dropped_gateway, trouble.stepped_clock]
    mishaps += length([], [trouble.refused_dials, trouble.lost_session, trouble.no_network])

    async def all_play_on():
        before = crowd.rounds_shown()
        await bot.until(lambda: all(crowd.rounds_shown()[k] > before[k] for k in KINDS), 300)

    await all_play_on()
    for _ in range(length(1, 6)):
        trouble.rng.shuffle(mishaps)
        for start in range(0, len(mishaps), 2):  # in pairs, so that they meet
            await asyncio.gather(*(mishap() for mishap in mishaps[start : start + 2]))
            await all_play_on()
        await trouble.kill()
        if length(False, True):
            await all_play_on()
    await crowd.stop()
    discord.clear_faults()
    stored = await crowd.assert_all_kept()
    assert await bot.terminate() == 0
    assert "Traceback" not in bot.output
    print(f"Rounds shown: {crowd.rounds_shown()}. Stored: {stored}")
