"""The bot as a real process, on the loopback Discord."""

import sys

import pytest

from tests.loopback import RPS_BOT_RUN, LoopbackDiscord


@pytest.fixture
async def discord():
    if sys.platform == "win32":
        pytest.skip("these tests send POSIX signals")
    async with LoopbackDiscord() as stand_in:
        yield stand_in


@pytest.fixture
def start(discord, tmp_path):
    async def start(*flags, **options):
        return await discord.start_bot([*RPS_BOT_RUN, *flags], cwd=tmp_path, **options)

    return start
