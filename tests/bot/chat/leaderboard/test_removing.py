"""`/rps-admin remove`."""

import discord
import pytest

from rps import Throw
from rps.records.kinds import PROFILE
from rps.rules.scores import DUEL_WINS, LADDER
from rps.services.game import Visit
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore
from tests.bot.chat.conftest import chat_on
from tests.bot.chat.leaderboard.conftest import MONDAY, at, dailies, earn, rows_of, shown
from tests.postgres import execute
from tests.support import new_game, seen


def admin_of(chat):
    role = chat.server.create_role("Admin", permissions=discord.Permissions(manage_guild=True))
    return chat.member("admin", roles=[role])


async def remove(chat, admin, user):
    reply = (await admin.slash(chat.channel, "rps-admin remove", user=user)).response
    assert reply.ephemeral
    return chat.text(reply)


async def test_someone_whose_profile_is_cut_short_can_be_removed(chat, place):
    admin, elsewhere = admin_of(chat), chat.member("elsewhere")
    await earn(chat, chat.b.id, "Climber", (LADDER, 1, 1))
    await seen(chat.env.bot.game, Visit(elsewhere.id, chat.server.id + 1))
    assert rows_of(await shown(chat))
    if isinstance(place, str):
        await execute(place, "UPDATE profiles SET document = left(document, 20)")
    else:
        for path in place.rglob("profile-*.json"):
            path.write_bytes(path.read_bytes()[:20])
    assert "is not on" in await remove(chat, admin, elsewhere)
    assert "is off this server's leaderboards" in await remove(chat, admin, chat.b)
    assert rows_of(await shown(chat, board="ladder")) == []
    assert await chat.store.document_keys(PROFILE) == [elsewhere.id]
    await seen(chat.env.bot.game, Visit(chat.b.id, chat.server.id, name="Back"))
    assert rows_of(await shown(chat)) == ["1. Back · rung 1, 1 try"]


@pytest.mark.parametrize("comes_back_by", ["throwing", "other play"])
async def test_a_removed_player_is_on_no_board_until_they_play_here(
    chat, monkeypatch, comes_back_by
):
    admin, here, player = admin_of(chat), chat.server.id, chat.b.id
    at(monkeypatch, MONDAY)
    await earn(chat, 1, "Second", *dailies({MONDAY - 1: 5}))
    await earn(chat, player, "Rude", *dailies({MONDAY - 1: 9, MONDAY: 1}), (LADDER, 1, 1))
    other_process = new_game(chat.store)
    await other_process.throw(Visit(player, here, name="Rude"), Throw.ROCK)
    views = [{"board": "week"}, {"board": "ladder"}, {"opponent": "sequence"}]

    async def is_listed():
        return {"Rude" in await shown(chat, **view) for view in views}

    assert await is_listed() == {True}
    assert "Their record stays" in await remove(chat, admin, chat.b)
    assert "is not on" in await remove(chat, admin, chat.b)
    await chat.restart()
    for server in (None, here + 1):
        await other_process.throw(Visit(player, server, name="Rude"), Throw.ROCK)
    await chat.rps(chat.b, "play")
    assert await is_listed() == {False}
    assert "winner: **Second**" in await shown(chat, board="week")
    assert (await chat.record(chat.b)).rounds == 3
    visit = Visit(player, here, name="Rude")
    throws = comes_back_by == "throwing"
    await (other_process.throw(visit, Throw.ROCK) if throws else seen(other_process, visit))
    assert await is_listed() == {True}


async def test_only_manage_server_removes_and_it_makes_no_record(chat):
    await earn(chat, chat.b.id, "Duellist", (DUEL_WINS, 1, 0, 7))
    [command] = [c for c in await chat.env.bot.tree.fetch_commands() if c.name == "rps-admin"]
    admin = admin_of(chat)
    chat.server.set_command_permissions(command, {chat.a: True, admin: True})
    assert "Manage Server" in await remove(chat, chat.a, chat.b)
    assert "Duellist" in await shown(chat)
    for user in (chat.a, chat.b):
        await remove(chat, admin, user)
    assert "Duellist" not in await shown(chat)
    assert await chat.store.players() == await chat.store.document_keys(PROFILE) == []


@pytest.mark.parametrize("harm", ["profile deleted", "record deleted", "record cut short"])
async def test_removing_someone_whose_file_is_harmed_tells_the_truth(tmp_path, harm):
    async with TinyDBStore(tmp_path) as store, chat_on(store) as chat:
        role = chat.server.create_role("Mods", permissions=discord.Permissions(manage_guild=True))
        admin, path = (
            chat.member("admin", roles=[role]),
            Layout(tmp_path).document(PROFILE, chat.b.id),
        )
        if "record" in harm:
            await chat.rps(chat.b, "rock")
            path = Layout(tmp_path).player(chat.b.id)
        duel = await chat.rps(chat.a, "duel", user=chat.b)
        await chat.press(chat.a, duel, "Rock")
        await chat.press(chat.b, duel, "Paper")
        assert await store.board_totals(DUEL_WINS, chat.server.id)
        whole = path.read_bytes()
        path.unlink() if "deleted" in harm else path.write_bytes(whole[:30])
        if "record" in harm:
            assert "Ask the host to restore it, then" in await remove(chat, admin, chat.b)
            path.write_bytes(whole)
        assert "is off this server's" in await remove(chat, admin, chat.b)
        assert "Nobody is on" in chat.text(await chat.rps(admin, "leaderboard", board="duels"))
