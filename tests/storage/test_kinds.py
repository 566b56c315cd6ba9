"""A kind that is only declared is stored, upgraded, copied, checked, exported and forgotten."""

import asyncio
import gzip
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from bot.errors import Failure, UsageError
from bot.host import upkeep
from bot.stores import open_to_write
from rps.errors import Conflict, Unavailable
from rps.records import kinds
from rps.records.kinds import PLAYER, Kind
from rps.records.store import ANY_REVISION
from storage import files
from storage.postgres_store import PostgresStore
from storage.tinydb_store import TinyDBStore
from storage.transfer.backup import read_backup, write_backup
from tests.storage.tampering import cut_short, settings_of, tamper
from tests.support import new_game, throw_all, traces

A, B, C = 111111111111111111, 222222222222222222, 333333333333333333
BACKUP = Path("backup.gz")


@dataclass(frozen=True)
class Wager:
    players: tuple[int, ...]
    stake: int
    secret: str | None = None


WAGER = Kind(
    "wager",
    Wager,
    upgrades=(lambda old: old | {"stake": old["coins"]},),
    players=lambda key, wager: wager.players,
    export=lambda player, wagers: [wager.stake for wager in wagers],
    without_secrets=lambda wager: replace(wager, secret=None),
    continues=lambda later, earlier: later.stake > earlier.stake,
)


@pytest.fixture(autouse=True)
def _declared(monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, WAGER])


def as_version_1(text):
    return text.replace('"format_version": 2', '"format_version": 1').replace("stake", "coins")


async def wager(store, key):
    stored = await store.load_document(WAGER, key)
    return stored and stored.value


async def test_it_is_exported_and_forgotten(store, place):
    for key, players in enumerate([(A, B), (A,), (B,), (), (A, B, C)]):
        await store.save_document(WAGER, key, Wager(players, 10 * key), None)
    game = new_game(store)
    assert (await game.export(A))["wagers"] == [0, 10, 40]
    assert traces(place, A)
    assert await game.forget(A)
    assert traces(place, A) == traces(place, C) == []
    assert await store.document_keys(WAGER) == [2, 3]
    assert (await game.export(B))["wagers"] == [20]


async def test_it_is_upgraded_as_it_is_read(store, place):
    await store.save_document(WAGER, 1, Wager((A,), 5), None)
    await tamper(place, "wagers", as_version_1)
    assert await wager(store, 1) == Wager((A,), 5)


async def test_it_is_backed_up_checked_and_restored(store, place, capsys):
    settings = settings_of(place)
    await store.save_document(WAGER, 1, Wager((A,), 5, "hidden"), None)
    await store.close()
    await upkeep.backup(settings, str(BACKUP))
    assert "1 other record to" in capsys.readouterr().out
    lines = gzip.decompress(BACKUP.read_bytes()).decode()
    assert "hidden" not in lines
    BACKUP.write_bytes(gzip.compress(as_version_1(lines).encode()))

    for damage in (lambda text: as_version_1(text).replace("coins", "x"), cut_short):
        await tamper(place, "wagers", damage)
        with pytest.raises(Failure, match="1 record damaged"):
            await upkeep.check(settings)
        assert "wager 1: " in capsys.readouterr().out
        await upkeep.restore(settings, BACKUP, replace=False, missing=True)
    async with await open_to_write(settings, "") as reopened:
        assert await reopened.documents_of(WAGER, A) == {1: Wager((A,), 5)}

    kinds.KINDS.remove(WAGER)
    with pytest.raises(UsageError, match=r"'wager'.*upgrade rps-bot"):
        await upkeep.restore(settings, BACKUP, replace=True, missing=False)


async def test_it_is_migrated_there_and_back(folder, database, database_url):
    settings = settings_of(database_url)
    async with TinyDBStore(folder) as store:
        await store.save_document(WAGER, 1, Wager((A,), 5, "hidden"), None)
    await upkeep.migrate(settings, "postgresql")
    assert await database.documents_of(WAGER, A) == {1: Wager((A,), 5, "hidden")}
    await database.save_document(WAGER, 1, Wager((A,), 6), ANY_REVISION)
    for to in ("postgresql", "tinydb"):
        await upkeep.migrate(settings, to)
    async with TinyDBStore(folder) as store:
        assert await wager(store, 1) == await wager(database, 1) == Wager((A,), 6)


async def test_a_database_that_is_in_use_gains_its_table(database_url):
    kinds.KINDS.remove(WAGER)
    await (await PostgresStore.connect(database_url)).close()
    kinds.KINDS.append(WAGER)
    async with await PostgresStore.connect(database_url) as store:
        assert await store.document_keys(WAGER) == []


async def test_of_two_saves_from_one_revision_only_one_goes_through(store):
    revision = None
    for turn in range(2):
        saves = [store.save_document(WAGER, 1, Wager((n,), turn), revision) for n in range(4)]
        results = await asyncio.gather(*saves, return_exceptions=True)
        [revision] = [result for result in results if not isinstance(result, Conflict)]
        assert sorted([await store.document_keys(WAGER, n) for n in range(4)]) == [[], [], [], [1]]


@pytest.mark.parametrize("damaged", [False, True])
async def test_its_players_may_change(store, place, damaged):
    revision = await store.save_document(WAGER, 1, Wager((A,), 5), None)
    revision = await store.save_document(WAGER, 1, Wager((A, B), 5), revision)
    assert await store.document_keys(WAGER, A) == await store.document_keys(WAGER, B) == [1]
    if damaged:
        await tamper(place, "wagers", cut_short)
    await store.save_document(WAGER, 1, Wager((A, C), 5), ANY_REVISION if damaged else revision)
    assert traces(place, B) == []
    assert await store.delete(C)
    assert traces(place, A) == []


@pytest.mark.parametrize("damaged", [False, True])
async def test_one_document_is_deleted_alone(store, place, damaged):
    old = await store.save_document(WAGER, 1, Wager((A, B), 5), None)
    revision = await store.save_document(WAGER, 1, Wager((A, B), 6), old)
    with pytest.raises(Conflict):
        await store.delete_document(WAGER, 1, old)
    if damaged:
        await tamper(place, "wagers", cut_short)
    await store.save_document(WAGER, 2, Wager((A,), 7), None)
    assert await store.delete_document(WAGER, 1, ANY_REVISION if damaged else revision)
    assert traces(place, B) == []
    assert await store.document_keys(WAGER, A) == [2]
    assert not await store.delete_document(WAGER, 1, ANY_REVISION)
    with pytest.raises(Conflict):
        await store.delete_document(WAGER, 1, revision)


async def test_a_save_that_was_cut_short_gives_nobody_anothers_document(
    tinydb, folder, monkeypatch
):
    revision = await tinydb.save_document(WAGER, 1, Wager((A,), 5), None)
    write = files.write_atomically

    def crash_in_the_document(path, data):
        if data:
            Path(files.temporary(path)).write_bytes(data)
            raise InterruptedError
        write(path, data)

    monkeypatch.setattr(files, "write_atomically", crash_in_the_document)
    with pytest.raises(Unavailable):
        await tinydb.save_document(WAGER, 1, Wager((A, B), 5), revision)
    assert await tinydb.documents_of(WAGER, B) == {}
    assert traces(folder, B)
    await tinydb.delete(B)
    assert traces(folder, B) == []
    assert await tinydb.documents_of(WAGER, A) == {1: Wager((A,), 5)}


async def test_a_players_upgrade_reaches_the_record_inside_a_backup(tinydb, monkeypatch):
    await throw_all(new_game(tinydb), "R")
    await write_backup(tinydb, BACKUP)
    upgrades = (*PLAYER.upgrades, lambda record: record | {"opponent": "upgraded"})
    monkeypatch.setitem(vars(PLAYER), "upgrades", upgrades)
    [(_, whole)] = read_backup(BACKUP)
    assert whole.record.opponent == (await tinydb.load(1)).value.opponent == "upgraded"


def test_a_kind_that_concerns_players_cannot_leave_out_its_export():
    with pytest.raises(ValueError, match="needs an export"):
        replace(WAGER, export=None)
