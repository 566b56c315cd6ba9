"""The bot as a real process, on the loopback Discord."""

import json
import sys
from pathlib import Path

import pytest

from tests.loopback import RPS_BOT_RUN, LoopbackDiscord
from tests.loopback.process import BotProcess


@pytest.fixture
async def discord(monkeypatch):
    if sys.platform == "win32":  # which can only kill a process, and not stop or pause one
        for name in ("terminate", "paused"):
            monkeypatch.setattr(BotProcess, name, lambda *_: pytest.skip("it sends POSIX signals"))
    async with LoopbackDiscord() as stand_in:
        yield stand_in


@pytest.fixture
def start(discord, tmp_path):
    async def start(*flags, **options):
        return await discord.start_bot([*RPS_BOT_RUN, *flags], cwd=tmp_path, **options)

    return start


@pytest.fixture
def length(request):
    """`length(quick, long)` picks by `--long`."""
    return lambda quick, long: long if request.config.getoption("--long") else quick


@pytest.fixture
def hurried(discord, tmp_path, length):
    """Like `start`, but every wait for Discord is a tenth as long, unless `--long` is given."""

    async def start(**options):
        program = Path(__file__).with_name("hurried.py")
        command = [sys.executable, str(program), length("10", "1"), "run"]
        return await discord.start_bot(command, cwd=tmp_path, **options)

    return start


@pytest.fixture
async def disk(discord, tmp_path):
    """Starts a bot, and returns the function that makes its disk fail."""
    orders = tmp_path / "disk-orders.json"

    def order(**faults):
        (tmp_path / "next").write_text(json.dumps(faults))
        (tmp_path / "next").replace(orders)

    order()
    program = Path(__file__).with_name("faulty_disk.py")
    await discord.start_bot([sys.executable, str(program), str(orders), "run"], cwd=tmp_path)
    return order
