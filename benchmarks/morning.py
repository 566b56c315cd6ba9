"""The morning post to 1,000 servers, while people go on throwing."""

import asyncio
from bisect import bisect_left
from pathlib import Path

from benchmarks.load import Load, load
from benchmarks.population import SPEC
from benchmarks.rig import FIRST, RNG, Rig, report
from rps.records.kinds import PUZZLE
from rps.records.puzzles import PuzzleRecord
from rps.records.server import POST_HOUR, PostChannel, Prize
from rps.rules.calendar import UTC_CALENDAR
from storage.tinydb_store import TinyDBStore
from tests.loopback import LoopbackDiscord
from tests.loopback.clock import Clock
from tests.loopback.payloads import channel_of, prize_of, sent_at
from tests.rps.puzzles.playing import MONDAY
from tests.support import attended, new_game

SERVERS = range(1000, 11_000, 10)
MEMBERS = 6
EIGHT = UTC_CALENDAR.time_on(MONDAY, POST_HOUR)
WITHIN_S, RATE_LIMIT, THROWS_A_SECOND = 300, 50, 20


async def morning(home: Path) -> None:
    """On a Monday, whose post is the longest."""
    await _fill(home / "morning")
    async with LoopbackDiscord() as discord:
        discord.guilds.update(SERVERS)
        discord.with_prize.update(SERVERS)
        discord.held_roles.update((_last_holder(server), prize_of(server)) for server in SERVERS)
        clock = Clock(discord, home / "clock")
        clock.set(EIGHT - 3600)
        env = {"RPS_DATA_DIR": str(home / "morning"), "RPS_STRATEGY": SPEC}
        rig = Rig(discord, await discord.start_bot(clock.command("bot", "run"), cwd=home, env=env))
        await rig.busy()  # warm-up
        clock.set(EIGHT)
        await rig.bot.until(lambda: discord.posts, WITHIN_S)
        times, failed = [], 0
        for _ in range(WITHIN_S // 5):
            if len(discord.posts) >= len(SERVERS) and _prizes_moved(discord) == len(SERVERS):
                break
            throws = await load(rig.bot, rig.typing(50), 5 * THROWS_A_SECOND, rate=THROWS_A_SECOND)
            times += throws.times_ms
            failed += throws.failed

    sent = [sent_at(post) - EIGHT for post in discord.posts]
    reached = len({post.guild for post in discord.posts})
    figure = (
        f"{len(sent):,} posts to {reached:,}, from {sent[0]:.0f} to {sent[-1]:.0f} s after 08:00"
    )
    met = len(sent) == reached == len(SERVERS) and sent[-1] <= WITHIN_S
    report(f"Morning post to {len(SERVERS):,} servers", figure, "one each, within 300 s", met)
    asked = [at for at in discord.limited_at if at >= EIGHT]
    moved, done = _prizes_moved(discord), asked[-1] - EIGHT
    met = moved == len(SERVERS) and done <= WITHIN_S
    report("Their prizes", f"{moved:,} moved, {done:.0f} s after 08:00", "all within 300 s", met)
    busiest = max(bisect_left(asked, at + 1) - number for number, at in enumerate(asked))
    report("Its requests in the busiest second", str(busiest), "at most 50", busiest <= RATE_LIMIT)
    p99 = Load(0, failed, times).percentile(0.99)
    figure = f"{p99:.1f} ms, {failed} of {len(times) + failed:,} failed"
    measure = f"p99 at {THROWS_A_SECOND} throws a second meanwhile"
    report(measure, figure, "at most 100 ms, none failed", p99 <= 100 and not failed)


def _last_holder(server: int) -> int:
    """A member who won the week before, and has not played since."""
    return FIRST + server + MEMBERS


def _prizes_moved(discord: LoopbackDiscord) -> int:
    holders = {(user, role) for user, role in discord.held_roles if user != _last_holder(role - 2)}
    return len({role for _, role in holders} - {role for _, role in discord.held_roles - holders})


async def _fill(folder: Path) -> None:
    """Each server has a channel, a prize, and members of its own who played all week."""
    async with TinyDBStore(folder) as store:
        game = new_game(store, SPEC)
        game.puzzles.clock = lambda: EIGHT - 3600

        async def add_member(player: int, server: int) -> None:
            points = tuple((day, RNG.randrange(31)) for day in range(MONDAY - 7, MONDAY))
            await store.save_document(PUZZLE, player, PuzzleRecord(0, points=points), None)
            await attended(store, player, server, f"Script {player % 10}", dict(points))

        for server in SERVERS:
            await game.posts.choose(server, PostChannel(channel_of(server), "en-US"))
            prize = Prize(prize_of(server))
            await game.servers.change(server, lambda old, prize=prize: old.changed(prize=prize))
            await attended(store, _last_holder(server), server, "Script", [MONDAY - 8])
            await game.awards.set_role(_last_holder(server), server, prize.role)
            await asyncio.gather(*(add_member(FIRST + server + n, server) for n in range(MEMBERS)))
