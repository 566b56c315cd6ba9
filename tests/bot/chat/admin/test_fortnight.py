"""Two weeks on one server. Every player is a script. Add `-s` to read what its owner would."""

from types import SimpleNamespace

from tests.bot.chat.morning.conftest import Mornings, text_of
from tests.bot.chat.morning.test_prize import holders, with_prize
from tests.rps.puzzles.playing import MONDAY, play, stored

TROLL = "@everyone **Owner is a fool**"


async def test_the_contest_survives_a_cheat_a_troll_and_a_leaver(tinydb_chat, monkeypatch):
    chat = tinydb_chat
    server = await with_prize(await Mornings.on_monday_noon(chat))
    regular, cheat, leaver, troll = map(chat.member, ("Regular", "Cheat", "Leaver", TROLL))
    wins = {regular: 2, cheat: 1, leaver: 3, troll: 4}

    async def daily(member, *, here=True):
        puzzles = server.game.puzzles
        board = await play(puzzles, await puzzles.daily(member.id), "W" * (wins[member] - here))
        if here:
            winner = (await stored(puzzles, board)).pending.throw.counter
            await chat.press(member, await chat.rps(member, "daily"), winner.title())

    async def the_troll_is_stopped():
        party = await chat.rps(troll, "party")
        question = await chat.press(server.admin, party, "Call off")
        await chat.press(server.admin, question, "Yes, call it off")
        await server.command("block", user=troll)
        await chat.env.advance_time(2)
        before = len(chat.channel.history())
        for command in ("rock", "play", "stats", "leaderboard", "duel", "party"):
            assert (await chat.rps(troll, command)).ephemeral
        assert len(chat.channel.history()) == before

    async def the_cheat_gets_no_second_go():
        await daily(cheat)
        with monkeypatch.context() as patch:  # a deletion is dated by the real clock
            patch.setattr("rps.services.game.time", SimpleNamespace(time=lambda: server.now))
            await chat.forget(cheat)
        assert "next daily comes" in chat.text(await chat.rps(cheat, "daily"))

    posts = {}
    for day in range(14):
        server.set_time(MONDAY + day, 12)
        for member in wins:
            if member is not cheat or day != 2:
                await daily(member, here=member is not leaver or day < 7)
        if day == 2:
            await the_troll_is_stopped()
            await the_cheat_gets_no_second_go()
        [posts[day + 1]] = await server.at(MONDAY + day + 1)
        if day == 6:
            assert await holders(server) == {"Leaver"}

    print(*map(text_of, [*chat.channel.history(), *server.news.history()]), sep="\n\n")
    print(page := await server.settings())
    assert [day for day, post in posts.items() if "everyone" in post] == [1, 2]
    assert [day for day, post in posts.items() if "Leaver" in post] == [*range(1, 8)]
    assert "**1.** Regular · **10 points**" in posts[14]
    assert await holders(server) == {"Regular"}
    assert "**3** in the last 7 days, **4** in 30" in page
