"""What a later version wrote is never written over, but it is still forgotten."""

from pathlib import Path

import pytest

from bot.errors import Failure
from bot.host import upkeep
from rps.errors import Damaged, NewerFormat
from rps.records.crowd import Newcomer, StoredCrowd
from rps.records.kinds import CROWD, DUEL, KINDS, NEWCOMER, PROFILE
from rps.records.server import MemberProfile
from rps.records.store import ANY_REVISION
from storage.transfer import items
from tests.storage.tampering import cut_short, newer, settings_of, tamper, texts
from tests.support import new_game, store_long_record, throw_all, traces

PLAYER, BACKUP = 123456789012345678, Path("backup.gz")
TABLES = ["players", "history_parts", "learned", "duels", "servers", "profiles", "pings"]
TABLES += ["puzzles", "crowds", "newcomers", "deletions", "starts", "awards"]


async def fill(store):
    await store_long_record(store, PLAYER, 1200)
    game = new_game(store)
    await game.members.start()
    await game.awards.add_week(PLAYER, 7, 4)
    await store.save_document(PROFILE, PLAYER, MemberProfile({"7": "Name"}, 1), None)
    await game.forget(9)
    await throw_all(game, "R", PLAYER)
    await game.duels.challenge(5, (2, PLAYER), 3)
    await game.servers.set_default(7, "markov")
    await game.puzzles.daily(PLAYER)
    await store.save_document(CROWD, 0, StoredCrowd({"R": 10}, 1, 1), None)
    await store.save_document(NEWCOMER, PLAYER, Newcomer({"1": "R"}, 1), None)


async def test_no_save_of_any_kind_replaces_it(store, place):
    assert len(TABLES) == len(KINDS)
    await fill(store)
    content = [item async for item in items.read_all(store)]
    learned = await store.load_learned(PLAYER, "sequence")
    before = [await tamper(place, table, newer) for table in TABLES]
    for attempt in (
        *(items.write(store, key, value) for key, value in content),
        store.save(PLAYER, content[0][1].record, ANY_REVISION, {}),
        store.save_learned(PLAYER, "sequence", learned),
        store.delete_document(DUEL, 5, ANY_REVISION),
    ):
        with pytest.raises(NewerFormat):
            await attempt
    assert [await texts(place, table) for table in TABLES] == before
    assert traces(place, PLAYER)
    await store.delete(PLAYER)
    assert traces(place, PLAYER) == []


async def test_restore_leaves_it_even_behind_a_damaged_record(store, place):
    await fill(store)
    await store.close()
    await upkeep.backup(settings_of(place), str(BACKUP))
    before = [await tamper(place, "players", cut_short)]
    before += [await tamper(place, table, newer) for table in TABLES[1:]]
    with pytest.raises(Failure, match="11 records not restored"):
        await upkeep.restore(settings_of(place), BACKUP, replace=True, missing=False)
    assert [await texts(place, table) for table in TABLES] == before


async def test_play_goes_on_beside_newer_learned_state(store, place):
    await fill(store)
    before = await tamper(place, "learned", newer)
    assert (await throw_all(new_game(store), "RR", PLAYER)).rounds == 1203
    assert await texts(place, "learned") == before


@pytest.mark.parametrize(("change", "error"), [(newer, NewerFormat), (cut_short, Damaged)])
async def test_a_servers_default_is_not_set_over_what_cannot_be_read(store, place, change, error):
    await new_game(store).servers.set_default(7, "markov")
    before, game = await tamper(place, "servers", change), new_game(store)
    with pytest.raises(error):
        await game.servers.set_default(7, "random")
    assert await texts(place, "servers") == before
    assert await game.servers.default(7) == "sequence:n=5"
