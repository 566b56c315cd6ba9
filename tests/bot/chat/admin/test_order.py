"""`/rps-admin block`, `unblock` and `quiet`, and who may use any of the command."""

import discord
import pytest

from rps import Throw
from rps.records.kinds import SERVER
from rps.records.server import MOST_BLOCKED
from rps.services.game import Visit
from storage.folder.layout import Layout
from tests.bot.chat.morning.conftest import Mornings, unavailable
from tests.support import new_game


@pytest.fixture
async def owner(chat):
    return await Mornings.on_monday_noon(chat)


@pytest.fixture
async def tinydb_owner(tinydb_chat):
    return await Mornings.on_monday_noon(tinydb_chat)


async def listed(chat):
    text = chat.text(await chat.rps(chat.a, "leaderboard", opponent="sequence"))
    return {name for name in "ab" if f"** {name} · " in text}


async def test_a_block_outlasts_play_forgetting_and_a_restart_and_is_for_this_server(owner):
    chat = owner.chat
    for who in (chat.a, chat.b):
        await chat.rps(who, "rock")
    assert "b is blocked" in chat.text(await owner.command("block", user=chat.b))
    await chat.forget(chat.b)
    await owner.restart(owner.game.puzzles.today(), 13)
    assert (await chat.rps(chat.b, "rock")).ephemeral
    assert await listed(chat) == {"a"}
    assert f"**Blocked**: 1 {chat.b.mention}" in await owner.settings()
    await owner.game.members.seen(Visit(chat.b.id, 999, name="b"))
    assert (await owner.game.rankings.against(999, None, None)).ranking.players == 1
    assert "no longer blocked" in chat.text(await owner.command("unblock", user=chat.b))
    assert await listed(chat) == {"a", "b"}
    assert "was not blocked" in chat.text(await owner.command("unblock", user=chat.b))


async def test_whatever_a_blocked_person_does_is_private_or_refused(tinydb_owner):
    chat = tinydb_owner.chat
    board, duel = await chat.rps(chat.b, "rock"), await chat.rps(chat.a, "duel")
    party, finished = await chat.rps(chat.a, "party"), await chat.rps(chat.a, "duel", user=chat.b)
    for who, throw in (chat.a, "Rock"), (chat.b, "Paper"):
        await chat.press(who, finished, throw)
    await tinydb_owner.command("block", user=chat.b)

    def public():
        return [chat.text(message) for message in (board, duel, party, finished)], len(
            chat.channel.history(viewer=chat.member("reader"))
        )

    before = public()
    own = await chat.press(chat.b, board, "Rock")
    assert own.ephemeral
    assert (await chat.record(chat.b)).rounds == 2
    for command in ("play", "stats", "leaderboard"):
        assert (await chat.rps(chat.b, command)).ephemeral
    assert "blocked you" in chat.text(await chat.rps(chat.b, "leaderboard"))
    for refused in (
        await chat.rps(chat.b, "duel"),
        await chat.rps(chat.b, "party"),
        await chat.press(chat.b, duel, "Rock"),
        await chat.press(chat.b, party, "Rock"),
        await chat.press(chat.b, finished, "Rematch"),
        await chat.press(chat.b, await chat.via_home(chat.b, own, "Your read"), "Show everyone"),
    ):
        assert "has blocked you" in chat.text(refused)
    assert "cannot take part" in chat.text(await chat.rps(chat.a, "duel", user=chat.b))
    assert "cannot take part" in chat.text(await chat.press(chat.a, finished, "Rematch"))
    assert (await chat.rps(chat.a, "stats", user=chat.b)).ephemeral
    assert public() == before


async def test_blocking_needs_no_readable_record(tinydb_owner, folder):
    chat = tinydb_owner.chat
    await chat.rps(chat.b, "rock")
    assert await listed(chat) == {"b"}
    Layout(folder).player(chat.b.id).write_text("{")
    assert "b is blocked" in chat.text(await tinydb_owner.command("block", user=chat.b))
    assert "Nobody is on this board" in chat.text(await chat.rps(chat.a, "leaderboard"))


@pytest.mark.parametrize("trouble", ["damage", "outage"])
async def test_blocks_and_quiet_hold_when_the_settings_can_no_longer_be_read(
    tinydb_owner, folder, monkeypatch, trouble
):
    chat = tinydb_owner.chat
    monkeypatch.setattr("rps.services.server_service._TRUST_FOR_S", 0)
    await tinydb_owner.command("block", user=chat.b)
    await tinydb_owner.command("quiet", on=True)
    party = await chat.rps(chat.a, "party")
    if trouble == "damage":
        Layout(folder).document(SERVER, chat.server.id).write_text("{")
    else:
        monkeypatch.setattr(chat.store, "load_document", unavailable)
    assert "has blocked you" in chat.text(await chat.press(chat.b, party, "Rock"))
    assert (await chat.rps(chat.a, "rock")).ephemeral


async def test_the_list_has_a_limit(tinydb_owner):
    chat, full = tinydb_owner.chat, tuple(range(MOST_BLOCKED))
    await tinydb_owner.game.servers.change(chat.server.id, lambda old: old.changed(blocked=full))
    assert "Unblock someone first" in chat.text(await tinydb_owner.command("block", user=chat.b))
    assert len(await tinydb_owner.settings()) < 600


async def test_quiet_makes_boards_stats_and_leaderboards_private_and_no_more(owner):
    chat = owner.chat
    earlier = await chat.rps(chat.a, "rock")
    assert "**Quiet** is on" in chat.text(await owner.command("quiet", on=True))
    for command in ("play", "rock", "stats", "leaderboard"):
        assert (await chat.rps(chat.a, command)).ephemeral
    assert (await chat.via_home(chat.a, earlier, "Match to 3")).ephemeral
    read = await chat.via_home(chat.a, earlier, "Your read")
    assert not (await chat.press(chat.a, read, "Show everyone")).ephemeral
    for command in ("duel", "party"):
        assert not (await chat.rps(chat.a, command)).ephemeral
    await owner.command("quiet", on=False)
    assert not (await chat.rps(chat.a, "rock")).ephemeral


async def test_every_command_needs_manage_server_even_where_a_server_shows_it(tinydb_owner):
    chat = tinydb_owner.chat
    [shown] = [c for c in await chat.env.bot.tree.fetch_commands() if c.name == "rps-admin"]
    chat.server.set_command_permissions(shown, {chat.server.default_role: True})
    commands = {"settings": {}, "default": {}, "channel": {"channel": chat.channel}}
    commands |= {"quiet": {"on": True}, "prize": {"role": tinydb_owner.prize}}
    commands |= {"block": {"user": chat.b}, "unblock": {"user": chat.b}}
    group = chat.env.bot.tree.get_command("rps-admin")
    assert commands.keys() == {command.name for command in group.commands}
    for name, options in commands.items():
        answer = (await chat.a.slash(chat.channel, f"rps-admin {name}", **options)).response
        assert (answer.ephemeral, "Manage Server" in chat.text(answer)) == (True, True)
    assert await tinydb_owner.stored() is None


async def test_a_hosts_generous_tree_offers_it_only_in_servers(tinydb_chat):
    client = discord.Client(intents=discord.Intents.none())
    everywhere = discord.app_commands.AppCommandContext(
        guild=True, dm_channel=True, private_channel=True
    )
    any_install = discord.app_commands.AppInstallationType(guild=True, user=True)
    tree = discord.app_commands.CommandTree(
        client, allowed_contexts=everywhere, allowed_installs=any_install
    )
    sent = tinydb_chat.env.bot.tree.get_command("rps-admin").to_dict(tree)
    assert (sent["contexts"], sent["integration_types"]) == ([0], [0])


async def test_a_servers_file_that_cannot_be_read_lets_the_default_play(tinydb, folder):
    Layout(folder).document(SERVER, 7).mkdir(parents=True)
    board = await new_game(tinydb).throw(Visit(1, 7), Throw.ROCK)
    assert board.next_opponent == "sequence:n=5"


async def test_a_block_ends_their_open_duels_here_and_takes_them_out_of_a_party(tinydb_owner):
    chat = tinydb_owner.chat
    troll, c = chat.member("Troll"), chat.member("c")
    duel, party = await chat.rps(troll, "duel"), await chat.rps(troll, "party")
    await chat.press(troll, duel, "Rock")
    for member in (troll, chat.b, c):
        await member.click(party, label="Rock")
    await tinydb_owner.command("block", user=troll)
    await chat.env.advance_time(2)
    assert "Troll" not in chat.text(party)
    assert "when b presses Start" in chat.text(party)
    before = chat.text(duel)
    for _ in range(2):
        refusal = await chat.press(chat.b, duel, "Scissors")
        assert (refusal.ephemeral, "cannot take part" in chat.text(refusal)) == (True, True)
    assert chat.text(duel) == before
    assert await chat.env.bot.game.duels.open_of(troll.id) == {}
