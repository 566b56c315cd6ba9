"""Programs that wrote a store, or used ours, when duels and servers had methods of their own."""

from dataclasses import replace
from pathlib import Path

import pytest
from rps.duel import Duel
from rps.export import export_player
from rps.record import PlayerRecord
from rps.store import ANY_REVISION, ServerSettings, Store, Stored
from storage.backup import read_backup, write_backup
from storage.layout import Layout
from storage.move import move

from rps import Throw
from rps.errors import Conflict, Unavailable
from rps.records.kinds import DUEL
from storage import documents, duel_files, items, tinydb_file
from tests.support import new_game, throw_all

A_DUEL = Duel.new(1, 2, 3, 0)


class InMemory(Store):
    """Only the methods that were abstract in 0.1.0."""

    def __init__(self):
        self.records, self.parts, self.by_key, self.settings = {}, {}, {}, {}

    @staticmethod
    def _swap(table, key, value, revision):
        now = table[key].revision if key in table else None
        if revision not in (now, ANY_REVISION):
            raise Conflict
        table[key] = Stored(value, (now or 0) + 1)
        return table[key].revision

    async def load(self, player):
        return self.records.get(player)

    async def save(self, player, record, revision, parts):
        saved = self._swap(self.records, player, record, revision)
        self.parts.setdefault(player, {}).update(parts)
        return saved

    async def load_parts(self, player, numbers):
        return [self.parts[player][number] for number in numbers]

    async def load_learned(self, player, name):
        return None

    async def save_learned(self, player, name, learned):
        pass

    async def delete(self, player):
        for key in await self.duels(player):
            del self.by_key[key]
        return self.records.pop(player, None) is not None

    async def players(self):
        return sorted(self.records)

    async def standings(self, server, spec):
        return []

    async def load_duel(self, key):
        return self.by_key.get(key)

    async def save_duel(self, key, duel, revision):
        self._swap(self.by_key, key, duel, revision)

    async def duels(self, player=None):
        return sorted(k for k, d in self.by_key.items() if player in (None, *d.value.players))

    async def load_server(self, server):
        return self.settings.get(server)

    async def save_server(self, server, settings):
        self.settings[server] = settings

    async def servers(self):
        return sorted(self.settings)

    async def close(self):
        pass


async def test_a_store_of_ones_own_still_runs_the_game(tinydb):
    game = new_game(store := InMemory())
    for name in ("markov", "random"):
        await game.servers.set_default(7, name)
    assert (await throw_all(new_game(store), "RP", server=7)).pending.strategy == "random"
    await game.duels.start(5, 1, 2, 1)
    await game.duels.pick(5, 1, 1, Throw.ROCK)
    await game.duels.pick(5, 2, 1, Throw.SCISSORS)
    export = await game.export(1)
    assert (len(export["rounds"]), export["duels"][0]["result"]) == (2, "win")

    assert await write_backup(store, Path("backup")) == ({"player": 1, "duel": 1, "server": 1}, [])
    restored = InMemory()
    for key, value in read_backup(Path("backup")):
        await items.write(restored, key, value)
    assert (await move(restored, tinydb)).copied.total() == 3
    assert (await new_game(tinydb).export(1))["duels"] == export["duels"]
    assert await game.forget(1)
    assert await game.duels.of(2) == []


async def test_its_crowd_is_counted_from_the_records_as_it_cannot_be_kept(caplog):
    game = new_game(InMemory(), "random")
    async with game.crowd.learning():
        for player in range(1, 13):
            await throw_all(game, "S", player)
        for _ in range(2):
            await game.crowd.save()
            assert (await game.crowd.current()).counts == {"S": 12}
    assert "InMemory needs `save_document` for crowds" in caplog.text


async def test_an_expired_challenge_that_it_cannot_delete_stops_no_new_duel():
    await (store := InMemory()).save_duel(5, A_DUEL, None)
    await new_game(store).duels.start(6, 1, 2, 1)
    assert await store.duels(1) == [5, 6]


async def test_kinds_that_it_cannot_keep_are_empty_and_refused():
    store, later = InMemory(), replace(DUEL, name="rematch")
    await store.save_duel(5, A_DUEL, None)
    assert await store.load_document(later, 5) is None
    assert await store.document_keys(later) == []
    with pytest.raises(Unavailable, match="InMemory needs `save_document`"):
        await store.save_document(later, 5, A_DUEL, None)
    with pytest.raises(Unavailable, match="InMemory needs `delete_document`"):
        await store.delete_document(DUEL, 5, ANY_REVISION)


async def test_our_stores_keep_their_methods_for_each_kind(store):
    await store.save_duel(5, A_DUEL, None)
    await store.save_server(7, settings := ServerSettings("random", 1.0))
    assert ((await store.load_duel(5)).value, await store.load_server(7)) == (A_DUEL, settings)
    assert (await store.duels(), await store.duels(2), await store.duels(3)) == ([5], [5], [])
    assert (await store.servers(), await store.load_server(8)) == ([7], None)


def test_the_files_of_duels_and_servers_are_where_they_were(folder):
    layout = Layout(folder)
    duel_files.save(layout, 5, A_DUEL, None)
    tinydb_file.save(layout.server(7), ServerSettings(None, 1.0), None)
    assert {path for path in folder.rglob("*") if path.is_file()} == {
        folder / "duels/005/duel-5.json",
        folder / "players/001/1.duels/5-against-2",
        layout.pointer(2, 5, 1),
        folder / "servers/server-7.json",
    }
    assert tinydb_file.load(layout.duel(5), Duel).value == A_DUEL
    assert (duel_files.keys(layout, 1), layout.duel_keys(), layout.servers()) == ([5], [5], [7])
    assert duel_files.delete_all(layout, 1)
    assert not layout.pointers(2).exists()


async def test_a_values_type_still_stands_for_its_kind(tinydb):
    record = await throw_all(game := new_game(tinydb), "R")
    document = documents.decode(documents.encode(documents.to_document(record)), "")
    assert document["format_version"] <= documents.FORMAT_VERSION
    assert documents.from_document(document, PlayerRecord, "") == record
    whole = items.KINDS["player"](record, record.recent)
    assert items.without_secrets(whole).record.pending is None
    later = await throw_all(game, "P")
    assert items.continues(items.WholePlayer(later, later.recent), whole)
    assert export_player(1, record, record.recent, [A_DUEL])["duels"][0]["rival"] == "2"
