"""Home leads back to an open match and to the duels that wait, and holds the switch for pings."""

import time

from tests.bot.chat.duel.conftest import pings_of


async def test_home_shows_an_open_match_and_one_tap_goes_on_with_it(chat):
    await chat.restart("fixed:throws=P")
    board = await chat.rps(chat.a, "play", first_to=5)
    for _ in range(3):
        await chat.press(chat.a, board, "Rock")
    await chat.rps(chat.a, "play", first_to=2)
    home = await chat.rps(chat.a, "home")
    assert "Your match to 5 stands at **0 : 3**" in chat.text(home)
    again = await chat.press(chat.a, home, "Go on with the match")
    for _ in range(2):
        await chat.press(chat.a, again, "Rock")
    assert (chat.title(again), again.ephemeral) == ("You lose the match", True)
    assert "Go on with the match" not in chat.buttons(await chat.rps(chat.a, "home"))


async def test_home_shows_the_newest_duels_that_wait_and_one_tap_goes_on_with_each(chat):
    rivals = [chat.member(name) for name in ("c", "d", "e_f", "g", "h")]
    duels = [await chat.rps(rival, "duel", user=chat.a) for rival in rivals]
    await chat.press(chat.a, duels[4], "Rock")
    await chat.press(rivals[2], duels[2], "Scissors")
    await chat.rps(chat.a, "duel")
    home = await chat.rps(chat.a, "home")
    assert "Waiting for your pick: g, e\\_f, d" in chat.text(home)
    label = next(label for label in chat.buttons(home) if label.endswith(" e_f"))
    copy = await chat.press(chat.a, home, label)
    [ping] = await pings_of(chat.a.click(copy, label="Rock"))
    assert (copy.ephemeral, "a wins the duel" in chat.text(copy)) == (True, True)
    assert ping == f"{rivals[2].mention}, a won your duel."
    await chat.press(rivals[2], duels[2], "Scissors")
    assert "a wins the duel" in chat.text(duels[2])


async def test_a_pick_from_home_pings_nobody_in_another_channel(tinydb_chat):
    chat = tinydb_chat
    await chat.press(chat.b, await chat.rps(chat.b, "duel"), "Rock")
    duel = await chat.rps(chat.b, "duel", user=chat.a)
    await chat.press(chat.b, duel, "Rock")
    chat.env.bot.game.duels.clock = lambda: time.time() + 7200
    chat.channel = chat.server.create_text_channel("elsewhere")
    copy = await chat.press(chat.a, await chat.rps(chat.a, "home"), "\u2694\ufe0f b")
    assert await pings_of(chat.a.click(copy, label="Paper")) == []
    assert "a wins the duel" in chat.text(copy)


async def test_a_pings_reader_stops_all_pings_and_home_turns_them_back_on(chat):
    async def challenge(name):
        return (await chat.member(name).slash(chat.channel, "rps duel", user=chat.a)).followups

    [ping] = await challenge("c")
    assert (await chat.press(chat.a, ping, "Stop pinging me")).ephemeral
    duels = chat.env.bot.game.duels
    duels.clock = lambda: time.time() + 2 * 86400
    await duels.sweep()
    assert await challenge("d") == []
    export = await chat.export(chat.a)
    assert (export["duel_pings_stopped"], export["duel_pings"]) == (True, [])
    home = await chat.rps(chat.a, "home")
    await chat.press(chat.a, home, "Turn duel pings on")
    assert "Turn duel pings on" not in chat.buttons(home)
    assert len(await challenge("e")) == 1


async def test_a_declined_rematch_can_be_offered_again(chat):
    duel = await chat.rps(chat.a, "duel", user=chat.b)
    for who, throw in (chat.a, "Rock"), (chat.b, "Paper"):
        await chat.press(who, duel, throw)
    await chat.press(chat.b, await chat.press(chat.a, duel, "Rematch"), "Decline")
    assert "Round 1" in chat.text(await chat.press(chat.b, duel, "Rematch"))
    assert "has had its Rematch" in chat.text(await chat.press(chat.a, duel, "Rematch"))


async def test_every_page_of_figures_says_whose_they_are(tinydb_chat):
    chat, red = tinydb_chat, tinydb_chat.member("Red")
    for who in (chat.a, red):
        await chat.rps(who, "rock")
    stats = await chat.rps(chat.a, "stats")
    pages = [await chat.press(red, stats, label) for label in ("More stats", "Home")]
    pages += [await chat.via_home(red, stats, label) for label in ("Proof", "Your read", "Stats")]
    assert all("Red" in chat.text(page) for page in pages)
