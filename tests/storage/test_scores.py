"""The rows that documents add to boards always agree with the documents."""

from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from rps import Throw
from rps.errors import Conflict
from rps.records import kinds
from rps.records.kinds import DUEL, Kind
from rps.records.player import NEW_PLAYER
from rps.records.store import ANY_REVISION
from rps.rules.duels import Duel
from rps.rules.scores import DUEL_WINS, DUELS, Score, duels_against, summed
from rps.services.game import Visit
from storage.postgres_store import PostgresStore
from storage.tinydb_store import TinyDBStore
from storage.transfer import items
from storage.transfer.backup import read_backup, write_backup
from storage.transfer.move import move
from tests.postgres import execute
from tests.support import new_game, traces

A, B, C = 111111111111111111, 222222222222222222, 333333333333333333
HERE, THERE = 7, 8


@dataclass(frozen=True)
class Card:
    marks: tuple[tuple[str, int], ...]


CARD = Kind(
    "card",
    Card,
    players=lambda player, card: (player,),
    export=lambda player, cards: len(cards),
    scores=lambda player, card: [Score(board, player, mark, 1) for board, mark in card.marks],
)


@pytest.fixture(autouse=True)
def _declared(monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, CARD])


async def win(store, key, winner, loser):
    duel = replace(Duel.new(winner, loser, 1, 0), rounds=((Throw.ROCK, Throw.SCISSORS),))
    return await store.save_document(DUEL, key, duel, None)


async def totals(store, board=DUELS, server=HERE):
    """From the index, checked against the documents themselves."""
    indexed = sorted(await store.board_totals(board, server))
    for player, *sums in indexed:
        assert await store.player_total(board, player) == tuple(sums)
        rows = [
            row
            for kind in kinds.scored_kinds()
            for key, value in (await store.documents_of(kind, player)).items()
            for row in kind.rows(key, value)
        ]
        assert (board, player, *sums) in summed(rows)
    return indexed


async def three_duels(store):
    game = new_game(store)
    await game.throw(Visit(A, HERE, name="Name of A"), Throw.ROCK)
    await game.members.seen(Visit(B, HERE, name="Name of B"))
    await game.members.seen(Visit(C, THERE))
    for key, pair in enumerate([(A, B), (A, B), (C, A)]):
        await win(store, key, *pair)
    return [(A, 2, 1, 0), (B, 0, 2, 0)]


async def test_duels_are_summed_for_a_servers_members_and_for_one_player(store):
    expected = await three_duels(store)
    await store.save_document(DUEL, 9, Duel.new(A, B, 1, 0), None)
    assert await totals(store) == expected
    assert await totals(store, server=THERE) == [(C, 1, 0, 0)]
    assert await store.player_total(duels_against(B), A) == (2, 0, 0)
    assert await store.player_total(duels_against(B), C) == (0, 0, 0)


async def test_rows_follow_each_save_and_deletion(store):
    await new_game(store).members.seen(Visit(A, HERE))
    first = await store.save_document(CARD, A, Card((("x", 1), ("x", 2), ("y", 5))), None)
    assert await totals(store, "x") == [(A, 3, 2, 0)]
    await store.save_document(CARD, A, Card((("x", 4), ("z", 1))), first)
    for revision in (first, None):
        with pytest.raises(Conflict):
            await store.save_document(CARD, A, Card((("y", 9),)), revision)
    assert [await totals(store, board) for board in "xy"] == [[(A, 4, 1, 0)], []]
    await store.save_document(CARD, A, Card((("y", 6),)), ANY_REVISION)
    assert [await totals(store, board) for board in "xy"] == [[], [(A, 6, 1, 0)]]
    await store.delete_document(CARD, A, ANY_REVISION)
    assert await totals(store, "y") == []


@pytest.mark.parametrize("indexed", [True, False])
async def test_forgetting_leaves_no_row_id_or_name(store, place, indexed):
    await three_duels(store)
    if indexed:
        await totals(store)
    game = new_game(store)
    assert await game.forget(B)
    assert traces(place, B) == []
    assert await totals(store) == [(A, 0, 1, 0)]
    assert await game.record(B) is NEW_PLAYER
    assert await game.members.name(B, HERE) is None


async def test_rows_and_names_survive_a_backup_and_a_move(tinydb, database, tmp_path):
    expected = await three_duels(tinydb)
    await move(tinydb, database)
    await write_backup(database, Path("backup"))
    async with TinyDBStore(tmp_path / "restored") as restored:
        for key, value in read_backup(Path("backup")):
            await items.write(restored, key, value)
        assert await totals(restored) == await totals(database) == expected
        game = new_game(restored)
        assert (await game.export(A))["names"] == {"7": "Name of A"}
        assert (await game.export(B))["names"] == {"7": "Name of B"}


async def test_duels_that_an_earlier_release_wrote_gain_their_rows(database, database_url):
    await three_duels(database)
    copy = "INSERT INTO duels SELECT 3, 1, document, players FROM duels WHERE id = 0"
    await execute(database_url, copy)
    await execute(database_url, "INSERT INTO duels VALUES (4, 1, '{', '{}')")
    async with await PostgresStore.connect(database_url) as store:
        assert await totals(store) == [(A, 3, 1, 0), (B, 0, 3, 0)]


async def test_being_seen_writes_only_what_is_new(store):
    game = new_game(store)
    await game.throw(Visit(A, HERE, name="a"), Throw.ROCK)
    await game.members.seen(Visit(B, HERE, name="b"))
    before = await store.load(A), await store.load(B)
    for visit in (Visit(A, HERE, name="a"), Visit(B, HERE)):
        await game.members.seen(visit)
    assert (await store.load(A), await store.load(B)) == before
    for player in (A, B):
        await game.members.seen(Visit(player, HERE, name="new \ud800"))
        await game.members.seen(Visit(player, THERE, name="nickname"))
        assert await game.members.name(player, HERE) == "new "


async def test_the_different_people_beaten_are_counted(store):
    await three_duels(store)
    await win(store, 3, A, C)
    assert await store.board_distinct(DUEL_WINS, HERE) == [(A, 3, 0, 2)]
    await store.delete(B)
    assert await store.board_distinct(DUEL_WINS, HERE) == [(A, 1, 0, 1)]
