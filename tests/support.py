"""Strategies and shortcuts that several tests share."""

import asyncio
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import EntryPoint
from pathlib import Path
from random import Random
from unittest.mock import patch

from rps import THROWS, Decision, Round, Strategy, Throw
from rps.records.kinds import DUEL
from rps.records.player import NEW_PLAYER
from rps.records.store import ANY_REVISION
from rps.rules.seals import Seal
from rps.services.game import Game, Visit
from rps.services.opponents import Opponents
from strategies import Registry
from tests.postgres import all_rows

ROOT = Path(__file__).parent.parent


class Fixed(Strategy):
    """Plays its throws in turn."""

    quick = True

    def __init__(self, throws: str = "R"):
        self.throws, self.seen = throws, 0

    def choose(self, rng):
        return Decision(Throw.parse(self.throws[self.seen % len(self.throws)]))

    def learn(self, played):
        self.seen += 1


class Faulty(Strategy):
    """**Fails** as it is told. @everyone"""

    def __init__(self, fault: str = "choose"):
        self.fault = fault

    def choose(self, rng):
        if self.fault == "choose":
            raise RuntimeError("a bug")
        if self.fault == "exit":
            sys.exit(1)
        if self.fault == "nonsense":
            return "rock"
        return Decision(Throw.PAPER, reason="@everyone <@&1> **x [a](https://example.com) \ud800")

    def learn(self, played):
        if self.fault == "learn":
            raise RuntimeError("a bug")

    def snapshot(self):
        return {object()} if self.fault == "snapshot" else {}


def registry():
    return Registry(
        EntryPoint(name.lower(), f"tests.support:{name}", "rps.strategies")
        for name in ("Fixed", "Faulty", "Missing")
    )


def new_game(store, spec="sequence", seed=1):
    return Game(store, Opponents(registry(), spec), Random(seed))


async def throw_all(game, letters, player=1, server=None):
    for letter in letters:
        await game.throw(Visit(player, server), Throw.parse(letter))
    return await game.record(player)


async def attended(store, player, server, name, days):
    """Notes that the player played on that server on each of those days."""
    stored = await store.load(player)
    record = stored.value if stored else NEW_PLAYER
    for day in days:
        record = record.seen(server, name, day)
    await store.save(player, record, ANY_REVISION, {})


async def start_duel(duels, key, challenger, rival, first_to):
    """With no ping, which would be one more stored document."""
    with patch.object(duels.pings, "allow", return_value=False):
        return (await duels.challenge(key, (challenger, rival), first_to)).duel


async def pick(duels, key, player, number, throw):
    return (await duels.tap(Visit(player), key, number, throw)).duel


async def duels_of(store, player):
    keys = await store.document_keys(DUEL, player)
    return [(await store.load_document(DUEL, key)).value for key in keys]


def rounds_of(tape):
    """A strategy's view of a tape, in which the player's letter comes first."""
    return [
        Round(Throw.parse(bot), Throw.parse(player))
        for player, bot in zip(tape[::2], tape[1::2], strict=True)
    ]


def long_record(rounds, spec="random", seed=0, server=None):
    """A record of random rounds and its archived parts, ready for `Store.save`."""
    rng, record = Random(seed), NEW_PLAYER
    seals = [Seal.of(Decision(throw), spec, 0, shown=False) for throw in THROWS]
    for _ in range(rounds):
        record = record.play(rng.choice(THROWS), rng.choice(seals), server)
    return record.for_saving()


async def store_long_record(store, player, rounds, **options):
    record, parts = long_record(rounds, **options)
    await store.save(player, record, None, parts)
    return record


def traces(place, player):
    """What holds the player's id: files of a data folder, or rows of the database at an address."""
    if isinstance(place, str):
        with ThreadPoolExecutor() as thread:  # the caller's event loop is busy with this call
            rows = thread.submit(asyncio.run, all_rows(place)).result()
        return [row for row in rows if str(player) in row]
    assert place.is_dir()
    needles = str(player).encode(), player.to_bytes(8, "big")  # as text, and as SQLite writes it
    return [
        path
        for path in place.rglob("*")
        if str(player) in path.name
        or (path.is_file() and any(needle in path.read_bytes() for needle in needles))
    ]


def rps_bot(*arguments, stdin="", **options):
    """Runs the command line as a process. Never use it for `run` with a token."""
    command = [sys.executable, "-m", "bot", *map(str, arguments)]
    text = {"encoding": "utf-8", "errors": "replace"}  # on Windows, its output is in a code page
    return subprocess.run(command, input=stdin, capture_output=True, timeout=120, **text, **options)


def doc_blocks(page, language):
    [path] = [ROOT / page] if page == "README.md" else (ROOT / "docs").rglob(page)
    text = path.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
