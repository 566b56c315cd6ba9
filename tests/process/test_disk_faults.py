import asyncio
import errno
import subprocess
from contextlib import suppress

import pytest

from tests.process.observe import assert_kept, exported, shown

pytestmark = pytest.mark.fault


async def refused_then_recovers(discord, folder, fail, mend):
    board = await discord.slash("rps rock")
    before = shown(board)
    files = {path: path.read_bytes() for path in folder.rglob("*.json*")}
    fail()
    refused = [await discord.slash("rps paper"), await discord.click(board, "Paper")]
    for reply in refused:
        assert reply.ephemeral
        assert "did not count" in reply.text
        assert not any(throw in reply.text for throw in ("rock", "paper", "scissors"))
    assert {path: path.read_bytes() for path in folder.rglob("*.json*")} == files
    mend()
    await discord.redeliver(refused[0])
    after = shown(await discord.click(board, "Scissors"))
    assert after.number == before.number + 1
    assert_kept(await exported(discord), [before, after])


@pytest.mark.parametrize("fault", [{"write_error": errno.ENOSPC}, {"open_error": errno.EROFS}])
@pytest.mark.costly
async def test_a_full_or_read_only_disk(discord, disk, folder, length, fault):
    for _ in range(length(1, 50)):
        await refused_then_recovers(discord, folder, lambda: disk(**fault), disk)


async def test_a_real_disk_that_fills_up(discord, start, folder, length):
    if not length(False, True):
        pytest.skip("mounts a small disk, so only `make faults` runs it")
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", folder]).returncode:
        pytest.skip("mounting takes root on Linux")

    def fill():
        with suppress(OSError):
            (folder / "filler").write_bytes(bytes(2 << 20))

    try:
        bot = await start()
        for _ in range(20):
            await refused_then_recovers(discord, folder, fill, (folder / "filler").unlink)
        fill()
        await discord.slash("rps leaderboard")
        assert (
            "Deleted"
            in (await discord.click(await discord.slash("rps forget"), "Delete my data")).text
        )
        await bot.kill()
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


async def test_slow_saves_hold_up_nobody_else(discord, disk, length):
    disk(slow="77777", seconds=4)
    for _ in range(length(1, 5)):
        slow = [asyncio.create_task(discord.slash("rps rock", user=7777700 + n)) for n in range(12)]
        other = await discord.slash("rps rock")
        assert shown(other)
        assert not other.deferred
        assert not any(task.done() for task in slow)
        for reply in await asyncio.gather(*slow):
            assert reply.deferred
            assert shown(reply)
            assert not reply.ephemeral
    assert not discord.errors


async def test_an_error_after_a_defer_is_private(discord, disk):
    board = await discord.slash("rps play", user=7777701)
    before = board.text
    disk(slow="77777", seconds=2.5, write_error=errno.ENOSPC)
    typed, private, pressed = await asyncio.gather(
        discord.slash("rps rock", user=7777702),
        discord.slash("rps rock", user=7777703, options={"private": True}),
        discord.click(board, "Rock", user=7777701),
    )
    for reply in (typed, private, pressed):
        assert reply.deferred
        assert reply.ephemeral
        assert "did not count" in reply.text
    assert typed.original.deleted
    assert board.text == before


@pytest.mark.parametrize("damage", [b"", b'{"_default": {"1": {"format_version": 99}}}', b"[]"])
@pytest.mark.costly
async def test_a_damaged_file_stops_nobody_else(discord, start, folder, damage):
    bot = await start()
    for player in (1, 2):
        await discord.slash("rps rock", user=player)
    await bot.terminate()
    [path] = folder.rglob("1.json")
    path.write_bytes(damage)
    await bot.start()
    assert "did not count" in (await discord.slash("rps rock", user=1)).text
    assert shown(await discord.slash("rps rock", user=2)).number == 2
    assert "user2 " in (await discord.slash("rps leaderboard", user=1)).text
    assert path.read_bytes() == damage
    assert str(path) in bot.output
