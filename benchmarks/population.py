"""Fills stores with players, for the benchmark."""

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from random import Random

from rps import THROWS, Decision
from rps.records.player import EVENTS_KEPT, NEW_PLAYER, PART_SIZE
from rps.records.store import Store
from rps.rules.seals import Seal
from rps.services.game import Visit
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore
from tests.support import long_record, new_game

SPEC = "adaptive"


async def add_player(
    store: Store, player: int, rounds: int, server: int, *, learnt: bool = True
) -> None:
    """A player of random rounds, whose record is as full as that many rounds make it."""
    record, parts = long_record(rounds, SPEC, player, server)
    events = {str(10**18 + n): n for n in range(min(rounds, EVENTS_KEPT))}
    await store.save(player, replace(record, events=events), None, parts)
    if learnt:
        await new_game(store, SPEC).open(Visit(player))


async def add_history(store: Store, player: int, runs: Iterable[tuple[str, int]]) -> None:
    """A player of random rounds, so many against each opponent in turn, with nothing learnt."""
    rng, record, parts = Random(player), NEW_PLAYER, {}
    for spec, rounds in runs:
        seals = [Seal.of(Decision(throw), spec, 0, shown=False) for throw in THROWS]
        for _ in range(rounds):
            record = record.play(rng.choice(THROWS), rng.choice(seals))
            if len(record.recent) >= 2 * PART_SIZE:
                record, archived = record.for_saving()
                parts |= archived
    record, archived = record.for_saving()
    await store.save(player, record, None, parts | archived)


async def fill_folder(folder: Path, crowds: Iterable[tuple[range, int, int, bool]]) -> None:
    """Each crowd is (players, rounds, server, with learned state): copies of its first player."""
    layout, crowds = Layout(folder), list(crowds)
    async with TinyDBStore(folder) as store:
        for players, rounds, server, learnt in crowds:
            await add_player(store, players[0], rounds, server, learnt=learnt)
    for players, _, _, learnt in crowds:
        record = layout.player(players[0]).read_bytes()
        for player in players[1:]:
            path = layout.player(player)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(record)
            if learnt:
                shutil.copytree(layout.extras(players[0]), layout.extras(player))
