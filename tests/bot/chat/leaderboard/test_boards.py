"""What each leaderboard lists, and its buttons."""

from dataclasses import replace

import discord
import pytest

from bot.text import language
from rps import Throw
from rps.records.kinds import DUEL
from rps.rules.duels import Duel
from rps.rules.scores import DUEL_WINS, LADDER
from rps.services.game import Visit
from tests.bot.chat.leaderboard.conftest import MONDAY, at, dailies, earn, played, rows_of, shown
from tests.loopback.model import walk
from tests.support import traces


async def test_an_opponents_board_shows_names_and_luck_does_not_lead_it(chat, place):
    await chat.restart("fixed")
    await chat.rps(chat.a, "paper")
    await played(chat, chat.b.id, "Steady", 120, 80)
    await played(chat, 3, "Lucky", 20, 10)
    await played(chat, 4, "Behind", 25, 125)
    await played(chat, 5, "Elsewhere", 30, 0, server=chat.server.id + 1)
    await played(chat, 6, "Dicer", 30, 0, spec="random")
    await played(chat, 987654321, None, 20, 0)
    text = await shown(chat)
    assert rows_of(text) == [
        "1. Steady · 60 (200 rounds)",
        "2. Lucky · 20 (30 rounds)",
        "2. Player 4321 · 20 (20 rounds)",
        "4. Behind · 17 (150 rounds)",
        "5. a · 1 (1 round)",
    ]
    assert "<@" not in text
    assert rows_of(await shown(chat, opponent="Dice")) == ["1. Dicer · 30 (30 rounds)"]
    await chat.forget(chat.b)
    assert "Steady" not in await shown(chat)
    assert traces(place, chat.b.id) == []


async def test_the_week_starts_again_on_monday_and_names_last_weeks_winner(chat, monkeypatch):
    at(monkeypatch, MONDAY)
    await earn(chat, 1, "One", *dailies({MONDAY - 1: 30, MONDAY: 20, MONDAY + 6: 9}))
    await earn(chat, 2, "Two", *dailies({MONDAY - 7: 12, MONDAY + 1: 29}))
    await earn(chat, 3, "Three", *dailies({MONDAY + 6: 0}))
    at(monkeypatch, MONDAY + 7, -1)
    text = await shown(chat, board="week")
    assert rows_of(text) == ["1. One · 29 (9 today)", "1. Two · 29", "3. Three · 0"]
    assert "Last week's winner: **One**, with 30 points." in text
    at(monkeypatch, MONDAY + 7)
    text = await shown(chat, board="week")
    assert "Nobody" in text
    assert "winners: **One**, **Two**, with 29 points each." in text
    at(monkeypatch, MONDAY + 14)
    assert "Last week" not in await shown(chat, board="week")


async def test_many_winners_of_last_week_are_counted(chat, monkeypatch):
    at(monkeypatch, MONDAY)
    for player, points in enumerate([8, 9, 9, 9, 9, 9, 1]):
        await earn(chat, player, "x", *dailies({MONDAY - 1: points}))
    assert "Last week 5 players shared first place." in await shown(chat, board="week")


async def test_fewer_tries_break_a_tie_on_the_ladder(tinydb_chat):
    chat = tinydb_chat
    for player, numbers in enumerate([(3, 9), (3, 4), (1, 1), (0, 2)]):
        await earn(chat, player, f"P{player}", (LADDER, *numbers))
    ladder = ["1. P1 · rung 3, 4 tries", "2. P0 · rung 3, 9 tries", "3. P2 · rung 1, 1 try"]
    assert rows_of(await shown(chat, board="ladder")) == ladder


async def test_the_duel_board_ranks_by_different_people_beaten_and_then_by_wins(chat):
    farmer, sociable, once, beaten = 1, 2, 3, 4
    pairs = [(farmer, beaten)] * 20 + [(sociable, rival) for rival in (farmer, once, beaten)]
    for key, pair in enumerate([*pairs, (once, beaten)]):
        duel = replace(Duel.new(*pair, 1, 0), rounds=((Throw.PAPER, Throw.ROCK),))
        await chat.store.save_document(DUEL, key, duel, None)
    for player, name in enumerate(["Farmer", "Sociable", "Once", "Beaten"], 1):
        await chat.env.bot.game.members.seen(Visit(player, chat.server.id, name=name))
    assert rows_of(await shown(chat, board="duels")) == [
        "1. Sociable · 3 beaten, 3 wins",
        "2. Farmer · 1 beaten, 20 wins",
        "3. Once · 1 beaten, 1 win",
    ]


async def test_bare_it_shows_the_best_board_that_has_players(tinydb_chat, monkeypatch):
    chat = tinydb_chat
    at(monkeypatch, MONDAY)
    assert "`/rps daily`" in await shown(chat)
    await earn(chat, 9, "Last week's", *dailies({MONDAY - 1: 5}))
    for step, title in (
        (lambda: played(chat, 1, "x", 1, 0, "random"), "Best against Dice"),
        (lambda: played(chat, 2, "x", 1, 0, "sequence:n=5"), "Best against Historian"),
        (lambda: earn(chat, 3, "x", (DUEL_WINS, 1, 0, 7), (LADDER, 0, 0)), "Best in duels"),
        (lambda: earn(chat, 4, "x", (LADDER, 1, 1)), "Highest on the ladder"),
        (lambda: earn(chat, 5, "x", *dailies({MONDAY: 5})), "This week's best"),
    ):
        await step()
        assert chat.title(await chat.rps(chat.a, "leaderboard")) == title


async def test_a_place_below_the_top_ten_and_a_tie_across_its_end(tinydb_chat):
    chat = tinydb_chat
    for player in range(12):
        await earn(chat, player, f"P{player}", (DUEL_WINS, max(12 - player, 4), 0, 7))
    await earn(chat, chat.a.id, "a", (DUEL_WINS, 1, 0, 7))
    await earn(chat, chat.b.id, "b", (DUEL_WINS, 4, 0, 7))
    text = await shown(chat, private=True)
    assert "and 3 more tied for place 9" in text
    assert "You are in place 14 of 14." in text
    assert rows_of(text)[9:] == ["9. P9 · 1 beaten, 4 wins", "14. a · 1 beaten, 1 win"]
    assert "b: tied for place 9 of 14." in await shown(chat, chat.b)


def menu_of(message):
    return [
        option["label"] for part in walk(message.components) for option in part.get("options", ())
    ]


async def test_no_public_message_has_a_menu(tinydb_chat):
    chat = tinydb_chat
    await chat.rps(chat.a, "rock")
    for command in ("rock", "play", "stats", "duel", "leaderboard"):
        message = await chat.rps(chat.a, command)
        assert (message.ephemeral, menu_of(message)) == (False, []), command


async def test_the_buttons_of_a_public_board_answer_each_reader_privately(tinydb_chat):
    chat = tinydb_chat
    await earn(chat, chat.a.id, "Asker", (LADDER, 2, 2))
    await earn(chat, chat.b.id, "b", (LADDER, 1, 1))
    await played(chat, 3, "Dicer", 1, 0, "random")
    for options in {}, {"opponent": "random"}:
        public = await chat.rps(chat.a, "leaderboard", **options)
        before = chat.text(public)
        assert "You" not in before
        for label in ("Home", "Week", "Duels", "Ladder", "Ladder"):
            own = await chat.press(chat.b, public, label)
            assert own.ephemeral
        assert "You are in place 2 of 2." in chat.text(own)
        await chat.choose(chat.b, own, "Best against Dice")
        assert (chat.title(own), chat.text(public)) == ("Best against Dice", before)


async def test_no_opponents_board_is_offered_that_is_empty_here(chat):
    await played(chat, 3, "Here", 1, 0, "random")
    await played(chat, 4, "Elsewhere", 1, 0, "sequence:n=5", server=chat.server.id + 1)
    menu = menu_of(await chat.rps(chat.a, "leaderboard", private=True))
    assert menu[3:] == ["Best against Dice"]


@pytest.mark.parametrize("label", ["Week", "Ladder", "Duels", "Home"])
@pytest.mark.parametrize("role", ["asker", "listed", "last week's winner"])
async def test_any_press_takes_a_forgotten_player_off_a_public_board(
    tinydb_chat, monkeypatch, label, role
):
    chat = tinydb_chat
    at(monkeypatch, MONDAY)
    await earn(chat, 3, "Stays", *dailies({MONDAY: 9}))
    gone = chat.member("Gone")
    await earn(chat, gone.id, "Gone", *dailies({MONDAY - (role == "last week's winner"): 5}))
    public = await chat.rps(gone if role == "asker" else chat.a, "leaderboard")
    assert "Gone" in chat.text(public)
    await chat.forget(gone)
    [page] = (await chat.member("c").click(public, label=label)).followups
    assert page.ephemeral
    assert rows_of(chat.text(public)) == ["1. Stays · 9 (9 today)"]
    assert "Gone" not in chat.text(public) + chat.text(page)
    assert str(chat.b.id) not in str(public.components)


async def test_a_redrawn_board_is_still_the_same_board(tinydb_chat):
    chat = tinydb_chat
    await earn(chat, 3, "Climber", (LADDER, 1, 1))
    await played(chat, chat.b.id, "Gone", 1, 0, "random")
    public = await chat.rps(chat.a, "leaderboard", opponent="random")
    await chat.forget(chat.b)
    await chat.press(chat.a, public, "Home")
    assert (chat.title(public), rows_of(chat.text(public))) == ("Best against Dice", [])


async def test_the_week_is_true_after_a_clock_is_put_back(tinydb_chat, monkeypatch):
    chat = tinydb_chat
    points = dailies({MONDAY - 1: 7, MONDAY: 5, MONDAY + 364: 30})
    for day, row in (MONDAY + 364, "1. One · 30 (30 today)"), (MONDAY, "1. One · 5 (5 today)"):
        await earn(chat, 1, "One", *points, today=day)
        at(monkeypatch, day)
        text = await shown(chat, board="week")
        assert (rows_of(text), "UTC" in text) == ([row], False)
    assert "winner: **One**, with 7 points" in text


async def test_only_a_public_board_is_in_the_servers_language(tinydb_chat, tmp_path, monkeypatch):
    (tmp_path / "de.po").write_text("""msgid "This week's best"\nmsgstr "Wochenbeste"\n""")
    monkeypatch.setattr(language, "LOCALES", tmp_path)
    german = property(lambda self: discord.Locale.german, lambda self, locale: None)
    monkeypatch.setattr(discord.Interaction, "guild_locale", german)
    assert "Wochenbeste" in await shown(tinydb_chat)
    assert "This week's best" in await shown(tinydb_chat, private=True)


async def test_a_wrong_request_is_explained_privately(tinydb_chat):
    chat = tinydb_chat
    both = await chat.rps(chat.a, "leaderboard", opponent="random", board="week")
    assert both.ephemeral
    assert "give just one" in chat.text(both)
    assert "use it in one" in chat.text((await chat.a.user.slash("rps leaderboard")).response)


async def test_rounds_elsewhere_count_where_someone_had_only_duelled(chat):
    await earn(chat, chat.b.id, "Duellist", (DUEL_WINS, 1, 0, 7))
    await chat.env.bot.game.throw(Visit(chat.b.id), Throw.ROCK)
    for view in ({"opponent": "sequence"}, {"board": "duels"}):
        assert "Duellist" in await shown(chat, **view)
