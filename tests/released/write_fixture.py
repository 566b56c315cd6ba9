"""Writes what this version stores: `python -m tests.released.write_fixture FOLDER`.

Run it for the format that is not released yet, whenever that grows. It needs PostgreSQL's binaries.
Its players are scripts.
"""

import argparse
import asyncio
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from rps import Throw
from rps.records.server import PostChannel, PostProblem, Prize
from rps.rules.scores import monday_of
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from tests.loopback import RPS_BOT_RUN, LoopbackDiscord
from tests.postgres import Postgres, find_binaries
from tests.released.fixtures import exported_by
from tests.rps.puzzles.playing import play as play_puzzle
from tests.support import new_game, pick, rps_bot, start_duel, store_long_record, throw_all

VETERAN, NEWCOMER, STRANGER, SERVER, MATCH, DUEL = 1001, 1002, 1003, 456, "77", 90
FORGOTTEN, BLOCKED, ROLE = 1005, 1006, 55
_FAR_FUTURE = 4e9  # so that the duel never expires
_NOT_NEEDED = ("--", "SET ", "SELECT pg_catalog", "\\", "CREATE SCHEMA", "COMMENT ON")


async def play(store):
    """Leaves old rounds, learned state, servers' settings, and games both open and over."""
    game = new_game(store)
    await store_long_record(store, VETERAN, 1100, server=SERVER)
    await throw_all(game, "RPS" * 13 + "R", VETERAN, SERVER)
    await game.choose_opponent(Visit(NEWCOMER), "adaptive")
    await throw_all(game, "RRP" * 14, NEWCOMER, SERVER)
    board = await game.open(Visit(NEWCOMER, SERVER, MATCH), first_to=3)
    await game.press(Visit(NEWCOMER, SERVER, "78"), Throw.ROCK, board.next_seal, MATCH)
    async with game.crowd.learning():  # ten start the crowd, and one more waits to be added
        for player in range(2001, 2011):
            await throw_all(game, "SR", player)
        await game.crowd.save()
        await throw_all(game, "P", 2011)
    await game.servers.set_default(SERVER, "markov")
    await game.members.seen(Visit(NEWCOMER, SERVER, name="A script with a record"))
    await game.members.seen(Visit(STRANGER + 1, SERVER, name="A script with no round"))
    await set_up_servers(game)
    await game.duels.pings.set_muted(VETERAN, True)
    await game.forget(FORGOTTEN)
    await start_duel(
        game.duels, DUEL - 1, NEWCOMER, STRANGER + 1, 2
    )  # its leader wins it by expiry
    await pick(game.duels, DUEL - 1, NEWCOMER, 1, Throw.ROCK)
    await pick(game.duels, DUEL - 1, STRANGER + 1, 1, Throw.SCISSORS)
    await pick(game.duels, DUEL - 1, NEWCOMER, 2, Throw.ROCK)
    game.duels.clock = lambda: _FAR_FUTURE
    await start_duel(game.duels, DUEL, VETERAN, NEWCOMER, 2)
    await pick(game.duels, DUEL, VETERAN, 1, Throw.ROCK)
    await pick(game.duels, DUEL, NEWCOMER, 1, Throw.SCISSORS)
    await pick(game.duels, DUEL, VETERAN, 2, Throw.PAPER)
    await game.duels.challenge(DUEL + 1, (NEWCOMER, VETERAN), 1, ("newcomer", "veteran"), "de")
    await game.duels.challenge(DUEL + 2, (NEWCOMER, None), 1, ("newcomer", None))
    await game.duels.sweep()
    game.puzzles.clock = lambda: _FAR_FUTURE
    for opening in (game.puzzles.daily, game.puzzles.ladder):
        puzzle = await opening(VETERAN)
        await game.puzzles.hint(VETERAN, puzzle.key, 1)
        await game.puzzles.throw(Visit(VETERAN), puzzle.key, puzzle.next_seal, Throw.ROCK)
    await play_puzzle(game.puzzles, await game.puzzles.ladder(NEWCOMER), "W" * 8)


async def set_up_servers(game):
    """One has every setting and a winner, and the other a post that failed."""
    await game.members.start()
    await game.posts.choose(SERVER, PostChannel(SERVER + 1, "de", 18, is_thread=True))
    await game.servers.change(SERVER, lambda old: old.changed(prize=Prize(ROLE)))
    await game.servers.set_blocked(SERVER, BLOCKED, blocked=True)
    await game.awards.add_week(NEWCOMER, SERVER, monday_of(game.members.today()) - 7)
    await game.awards.set_role(NEWCOMER, SERVER, ROLE)
    await game.posts.choose(SERVER + 1, channel := PostChannel(SERVER + 2, "de"))
    await game.posts.mark_posted(SERVER + 1, game.members.today(), channel, PostProblem.DELETED)
    await game.servers.change(SERVER + 1, lambda old: old.changed(quiet=True))


async def open_messages(home):
    async with LoopbackDiscord() as discord:
        bot = await discord.start_bot(RPS_BOT_RUN, cwd=home)
        board = (await discord.slash("rps play", user=VETERAN)).message
        messages = {
            "board": board,
            "offer": (await discord.click(board, "Rock", user=STRANGER)).message,
            "forget": (await discord.slash("rps forget", user=VETERAN)).message,
        }
        # A press for a round that is over only redraws, so the bot itself draws what is stored.
        for name, button in (
            ("match", f"rps:throw:{NEWCOMER}:000000000000:{MATCH}:rock"),
            ("duel", f"rps:duel:{DUEL}:0:rock"),
        ):
            messages[name] = (await discord.slash("rps play", user=NEWCOMER)).message
            messages[name].buttons[0]["custom_id"] = button
            await discord.click(messages[name], button, user=NEWCOMER)
        await bot.terminate()
    return messages


async def expected(store, messages):
    def rock_button(name):
        [found] = [b["custom_id"] for b in messages[name].buttons if b["label"] == "Rock"]
        return found

    return {
        "exports": {p: await exported_by(new_game(store), p) for p in (VETERAN, NEWCOMER)},
        "standings": await store.standings(SERVER, "adaptive"),
        "servers": {s: asdict(await new_game(store).servers.load(s)) for s in (SERVER, SERVER + 1)},
        "forgotten": [FORGOTTEN],
        "match_button": rock_button("match"),
        "duel_button": rock_button("duel"),
    }


async def as_sql(home):
    binaries = find_binaries()
    with Postgres(binaries) as server:
        url = await server.empty_database()
        env = os.environ | {"RPS_DATABASE_URL": url}
        rps_bot("migrate", "--to", "postgresql", cwd=home, env=env, check=True)
        command = [binaries / "pg_dump", "--inserts", "--no-owner", "--no-acl", url]
        lines = subprocess.check_output(command, text=True).splitlines()
    return "".join(f"{line}\n" for line in lines if line and not line.startswith(_NOT_NEEDED))


async def write(home):
    async with TinyDBStore(home / "data") as store:
        await play(store)
    messages = await open_messages(home)
    async with TinyDBStore(home / "data") as store:
        known = await expected(store, messages)
    for name, content in (
        ("expected.json", known),
        ("messages.json", {name: vars(message) for name, message in messages.items()}),
    ):
        (home / name).write_text(json.dumps(content, indent=1) + "\n")
    rps_bot("backup", "backup.jsonl.gz", cwd=home, check=True)
    (home / "database.sql").write_text(await as_sql(home))
    (home / "data/bot.lock").unlink(missing_ok=True)


def is_released(folder):
    """The last release's format has the `interface.json`, and no earlier format may change."""
    if not (own := re.fullmatch(r"format-(\d+)", folder.name)):
        return False
    marks = folder.parent.glob("format-*/interface.json")
    return any(int(own[1]) <= int(mark.parent.name.removeprefix("format-")) for mark in marks)


def main(target):
    if any(map(is_released, (target.resolve(), *target.resolve().parents))):
        sys.exit(f"{target} is from a release, so it stays as it is: name a new folder")
    if any(target.glob("*")) and not (target / "expected.json").exists():
        sys.exit(f"{target} holds something other than a fixture: name a new folder")
    for name in [name for name in os.environ if name.startswith("RPS_")]:
        del os.environ[name]  # they could name somebody's real data
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(write(Path(scratch)))
        shutil.rmtree(target / "data", ignore_errors=True)
        shutil.copytree(scratch, target, dirs_exist_ok=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    main(parser.parse_args().folder)
