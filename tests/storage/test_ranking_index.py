"""A data folder's index: its fill, and all that goes on meanwhile."""

import asyncio
import errno
import os
import threading
from dataclasses import replace

import pytest

from rps import Throw
from rps.errors import Unavailable
from rps.records.kinds import DUEL, PLAYER
from rps.records.store import ANY_REVISION
from rps.rules.duels import Duel
from rps.rules.scores import DUELS, OPEN_DUELS
from rps.services.game import Visit
from storage import files
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore
from tests.support import new_game, store_long_record, throw_all, traces

SPEC = "fixed:throws=R"


class IndexReads:
    """Lists the files that the index reads, and can hold it up just after it has read one."""

    def __init__(self, monkeypatch):
        self.paths, self.held_at = [], None
        self.is_held, self.may_go_on = threading.Event(), threading.Event()
        self._real = files.read
        monkeypatch.setattr(files, "read", self._read)

    def _read(self, path):
        data = self._real(path)
        if threading.current_thread().name.startswith("index"):
            self.paths.append(path)
            if path == self.held_at or self.held_at == "any":
                self.is_held.set()
                assert self.may_go_on.wait(30)
        return data

    def held_store(self, folder, at="any"):
        self.held_at = at
        store = TinyDBStore(folder)
        assert self.is_held.wait(30)
        return store


@pytest.fixture
async def reads(folder, monkeypatch):
    """Players 1 and 2 have each won a round. 1 has won duel 5, and left duels 6 and 7 unplayed."""
    async with TinyDBStore(folder) as store:
        for player in (1, 2):
            await throw_all(new_game(store, "fixed"), "P", player, server=7)
        won = replace(Duel.new(1, 2, 1, 0), rounds=((Throw.ROCK, Throw.SCISSORS),))
        unplayed = {7: Duel.new(1, 2, 1, 0), 6: Duel.new(1, 3, 1, 0), 8: Duel.new(2, 1, 1, 0)}
        for key, duel in ({5: won} | unplayed).items():
            await store.save_document(DUEL, key, duel, None)
    reads = IndexReads(monkeypatch)
    yield reads
    reads.may_go_on.set()


async def test_only_leaderboards_wait_for_the_fill(folder, reads):
    async with reads.held_store(folder) as store, asyncio.timeout(20):
        game, waiting = new_game(store, "fixed"), asyncio.create_task(store.standings(7, SPEC))
        await throw_all(game, "P", 3, server=7)
        await game.duels.challenge(9, (3, 4), 3)
        await game.puzzles.daily(3)
        assert await store.player_total(DUELS, 1) == (1, 0, 0)
        assert await store.keys_on_board(DUEL, OPEN_DUELS, 1) == [6, 7, 8]
        assert await game.rankings.of_day(game.puzzles.today(), 7, 3) is None
        assert not store.leaderboards_ready
        assert not waiting.done()
        reads.may_go_on.set()
        assert sorted(await waiting) == [(1, 1, 0, 0), (2, 1, 0, 0), (3, 1, 0, 0)]
        assert store.leaderboards_ready


async def test_the_keys_on_a_board_come_once_each_and_in_order(folder, reads):
    async with TinyDBStore(folder) as store:
        assert await store.keys_on_board(DUEL, OPEN_DUELS) == [6, 7, 8]
        assert await store.keys_on_board(DUEL, OPEN_DUELS, 2) == [7, 8]
        assert await store.keys_on_board(DUEL, OPEN_DUELS, 4) == []
        assert await store.keys_on_board(DUEL, DUELS) == [5]
        assert await store.keys_on_board(PLAYER, DUELS) == []


@pytest.mark.parametrize("just_read", ["record", "duel"])
@pytest.mark.parametrize("change", ["save", "forget"])
async def test_what_the_fill_has_just_read_does_not_undo_a_change(folder, reads, just_read, change):
    path = Layout(folder).player(1) if just_read == "record" else Layout(folder).document(DUEL, 5)
    async with reads.held_store(folder, path) as store:
        if change == "save":
            await throw_all(new_game(store, "fixed"), "P", 1, server=7)
            await store.delete_document(DUEL, 5, ANY_REVISION)
        else:
            await store.delete(1)
        reads.may_go_on.set()
        theirs = [(1, 2, 0, 0)] if change == "save" else []
        assert sorted(await store.standings(7, SPEC)) == [*theirs, (2, 1, 0, 0)]
        assert await store.board_totals(DUELS, 7) == []


async def test_closing_gives_up_the_fill(folder, reads):
    closing = asyncio.create_task(reads.held_store(folder).close())
    await asyncio.sleep(0.1)
    reads.may_go_on.set()
    await closing
    assert len(reads.paths) == 1


@pytest.mark.parametrize("option", ["lazy_index", "read_only"])
async def test_a_lazy_index_reads_nothing_until_it_is_asked(folder, reads, option):
    async with TinyDBStore(folder, **{option: True}) as store:
        assert await store.player_total(DUELS, 1) == (1, 0, 0)
        assert reads.paths == []
        assert sorted(await store.board_totals(DUELS, 7))[0] == (1, 1, 0, 0)


async def test_a_fill_that_failed_is_tried_again(folder, reads, monkeypatch):
    def refuse(path):
        raise OSError(errno.EMFILE, "Too many open files")

    async with TinyDBStore(folder, lazy_index=True) as store:
        with monkeypatch.context() as patch, pytest.raises(Unavailable):
            patch.setattr(os, "listdir", refuse)
            await store.standings(7, SPEC)
        assert not store.leaderboards_ready
        assert len(await store.standings(7, SPEC)) == 2


async def test_the_leaderboard_follows_an_older_file_that_is_copied_back(folder, reads):
    path = Layout(folder).player(1)
    older = path.read_bytes()
    async with TinyDBStore(folder) as store:
        await throw_all(new_game(store, "fixed"), "PP", 1, server=7)
        assert (1, 3, 0, 0) in await store.standings(7, SPEC)
    path.write_bytes(older)
    async with TinyDBStore(folder) as store:
        assert (1, 1, 0, 0) in await store.standings(7, SPEC)


async def test_damaged_and_stray_files_do_not_stop_the_fill(folder, reads):
    layout, too_large = Layout(folder), 2 + 251 * 2**64
    for name in (f"{too_large}.json", "2 (copy).json", "3.json"):
        layout.player(2).with_name(name).write_bytes(layout.player(2).read_bytes())
    layout.player(1).write_text("")
    async with TinyDBStore(folder) as store:
        assert await store.standings(7, SPEC) == [(2, 1, 0, 0)]


async def test_many_saves_reach_the_index_without_a_question(folder, reads, monkeypatch):
    monkeypatch.setattr("storage.folder.ranking_index._MOST_STALE", 1)
    async with TinyDBStore(folder) as store:
        await store.standings(7, SPEC)
        reads.held_at = "any"
        await store_long_record(store, 3, 5, server=7)
        await new_game(store).members.seen(Visit(4, 7))
        assert reads.is_held.wait(30)
        reads.may_go_on.set()


async def test_an_earlier_releases_index_goes_when_the_folder_is_opened_for_writing(folder):
    player = 123456789012345678
    folder.mkdir(exist_ok=True)
    for suffix in ("sqlite", "sqlite-journal", "closed"):
        (folder / f"ranking-index.{suffix}").write_text(str(player))
    await TinyDBStore(folder, read_only=True).close()
    assert len(traces(folder, player)) == 3
    await TinyDBStore(folder).close()
    assert traces(folder, player) == []
