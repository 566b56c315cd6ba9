"""Home, and the pages that it leads to."""

import re
import time
from dataclasses import replace

import pytest

from bot.chat.request import SHARE_AGAIN_AFTER_S
from rps import Throw
from rps.records.kinds import PUZZLE
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.scores import DAY_S
from rps.services.game import Visit
from tests.loopback.model import walk
from tests.support import throw_all

JARGON = re.compile(r"\b(nonce|spec|edge|provisional)\b|[0-9a-f]{32}|:n=", re.IGNORECASE)
PAGES = {
    "Your read": "The read on a",
    "Stats": "61 rounds",
    "Leaderboard": "Best against",
    "Opponent": "Your opponent: Historian",
    "Proof": "Round 61",
    "Help": "Rock beats scissors",
}
GAMES = {"Play": "You 0, bot 0"} | {
    "Match to 3": "first to 3",
    "to 5": "first to 5",
    "to 10": "first to 10",
}


@pytest.fixture
def chat(tinydb_chat):
    return tinydb_chat


def has_menu(message):
    return any("options" in part for part in walk(message.components))


def large_print(text):
    return "\n".join(line for line in text.splitlines() if not line.startswith("-# "))


async def finish_dailies(chat, who, days):
    """Plays rock through the dailies of that many days, up to today. Returns the best score."""
    game, best = chat.env.bot.game, 0
    for days_ago in reversed(range(days)):
        game.puzzles.clock = lambda days_ago=days_ago: time.time() - days_ago * DAY_S
        board = await game.open_daily(Visit(who.id))
        while not board.over:
            board = await game.puzzles.throw(Visit(who.id), board.key, board.next_seal, Throw.ROCK)
        best = max(best, board.points)
    return best


@pytest.mark.parametrize("private", [False, True])
async def test_every_page_is_a_tap_from_home_and_leads_back_each_time(chat, private):
    await throw_all(chat.env.bot.game, "RRP" * 20, chat.a.id, chat.server.id)
    board = await chat.rps(chat.a, "rock", private=private)
    before, home = chat.text(board), await chat.press(chat.a, board, "Home")
    assert (home.ephemeral, home.id != board.id, has_menu(board)) == (True, True, False)
    for label, sign in [*PAGES.items()] * 2:
        assert (await chat.press(chat.a, home, label)).id == home.id
        assert sign in chat.text(home)
        assert not JARGON.search(large_print(chat.text(home)))
        assert chat.title(await chat.press(chat.a, home, "Home")) == "Home"
        assert not home.attachments
    assert chat.text(board) == before


@pytest.mark.parametrize("label", GAMES)
@pytest.mark.parametrize("private", [False, True])
async def test_a_game_is_as_public_as_the_board_that_led_to_home(chat, label, private):
    home = await chat.press(chat.a, await chat.rps(chat.a, "rock", private=private), "Home")
    await chat.choose(chat.a, await chat.press(chat.a, home, "Opponent"), "Dice")
    game = await chat.via_home(chat.a, home, label)
    assert GAMES[label] in chat.text(game)
    assert game.ephemeral is private


async def test_the_command_opens_home_privately_stores_nothing_and_begins_public_games(chat):
    home = await chat.rps(chat.a, "home")
    assert (home.ephemeral, await chat.store.players()) == (True, [])
    assert "Rung 1 of 10: The Statue" in chat.text(home)
    assert not (await chat.press(chat.a, home, "Play")).ephemeral
    assert not (await chat.press(chat.a, home, "Duel")).ephemeral
    assert (await chat.press(chat.a, home, "Daily")).ephemeral


async def test_home_acts_for_whoever_presses_it(chat):
    board = await chat.rps(chat.a, "rock")
    assert "**b** against" in chat.text(await chat.via_home(chat.b, board, "to 5"))
    assert "**a** against" in chat.text(board)


async def test_no_public_message_has_a_menu(chat):
    await chat.rps(chat.a, "rock")
    for command in ("rock", "play", "stats", "duel"):
        message = await chat.rps(chat.a, command)
        assert (message.ephemeral, has_menu(message)) == (False, False), command


async def test_someone_who_has_played_only_dailies_sees_them_everywhere(chat):
    best = await finish_dailies(chat, chat.a, 7)
    for stats in await chat.rps(chat.a, "stats"), await chat.rps(chat.b, "stats", user=chat.a):
        assert re.search(rf"Dailies finished: 7\n.*\nBest daily: {best} point", chat.text(stats))
        assert "Days in a row: 7. Best run: 7" in chat.text(stats)
        assert not re.search("No rounds|not played", chat.text(stats))
    assert re.search(r"Done today: .*7 days in a row", chat.text(await chat.rps(chat.a, "home")))

    chat.env.bot.game.puzzles.clock = lambda: time.time() + 2 * DAY_S
    assert "Days in a row: 0. Best run: 7" in chat.text(await chat.rps(chat.a, "stats"))
    assert "in a row" not in chat.text(await chat.rps(chat.a, "home"))


async def test_dailies_still_count_once_they_are_no_longer_kept(chat, monkeypatch):
    monkeypatch.setattr("rps.records.puzzles.PUZZLES_KEPT", 2)
    best = await finish_dailies(chat, chat.a, 4)
    assert len((await chat.env.bot.game.puzzles.record(chat.a.id)).puzzles) == 2
    stats = chat.text(await chat.rps(chat.a, "stats"))
    assert re.search(rf"Dailies finished: 4\n.*\nBest daily: {best} point", stats)


async def test_beating_the_ladder_shows_on_home_and_is_shared_once(chat, monkeypatch):
    await chat.rps(chat.a, "ladder")
    assert "Share my ladder" not in chat.buttons(await chat.rps(chat.a, "home"))
    record, revision = (
        (stored := await chat.store.load_document(PUZZLE, chat.a.id)).value,
        stored.revision,
    )
    record = replace(record, rungs_passed=len(RUNGS), attempts=14, attempts_at_last_pass=14)
    await chat.store.save_document(PUZZLE, chat.a.id, record, revision)
    home = await chat.rps(chat.a, "home")
    assert "You beat the whole ladder" in chat.text(home)
    first, *others = [await chat.press(chat.a, home, "Share my ladder") for _ in range(20)]
    assert "**a** beat all 10 rungs of the ladder in 14 tries." in chat.text(first)
    assert [message.ephemeral for message in (first, *others)] == [False] + [True] * 19
    chat.env.bot.get_cog("RpsCog")._shared.expire(time.monotonic() + SHARE_AGAIN_AFTER_S)
    assert not (await chat.press(chat.a, home, "Share my ladder")).ephemeral


async def test_a_daily_and_a_read_go_to_a_channel_once(chat):
    await finish_dailies(chat, chat.a, 1)
    await throw_all(chat.env.bot.game, "RRP", chat.a.id)
    read = await chat.press(chat.a, await chat.rps(chat.a, "home"), "Your read")
    for page, label in (await chat.rps(chat.a, "daily"), "Share"), (read, "Show everyone"):
        answers = [await chat.press(chat.a, page, label) for _ in range(20)]
        assert [answer.ephemeral for answer in answers] == [False] + [True] * 19


async def test_more_stats_has_the_frequencies_in_the_throws_pictures(chat):
    await chat.restart("fixed:throws=P")
    await throw_all(chat.env.bot.game, "R" * 14 + "S", chat.a.id)
    row = (await chat.all_stats(chat.a)).replace("\u2007", "").splitlines()[-1]
    assert row == "🪨📄 · 🪨📄 → 🪨12 📄0 ✂️1"


async def test_help_has_play_and_the_hosts_privacy_policy_if_there_is_one(chat):
    assert "Privacy policy" not in chat.buttons(await chat.rps(chat.a, "help"))
    chat.env.bot.application.privacy_policy_url = "https://example.com/privacy"
    page = await chat.rps(chat.a, "help")
    assert chat.buttons(page)["Privacy policy"]["url"] == "https://example.com/privacy"
    assert "Rock" in chat.buttons(await chat.press(chat.a, page, "Play"))
    assert "/rps forget" in chat.text(await chat.press(chat.a, page, "What I store"))
    assert (await chat.press(chat.a, page, "My data")).attachments[0].filename == "rps-export.json"


@pytest.mark.parametrize("label", ["More stats", "Home"])
async def test_old_stats_are_cleared_though_their_player_has_opened_a_daily_since(chat, label):
    await chat.rps(chat.a, "rock")
    stats = await chat.rps(chat.a, "stats")
    await chat.forget(chat.a)
    await chat.rps(chat.a, "daily")
    await chat.press(chat.b, stats, label)
    assert chat.text(stats) == "This game has been deleted."


async def test_old_messages_are_cleared_though_their_player_has_chosen_an_opponent_since(chat):
    board = await chat.rps(chat.a, "rock")
    stats = await chat.rps(chat.a, "stats")
    await chat.forget(chat.a)
    await chat.rps(chat.a, "opponent", name="random")
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.b, stats, "Home")
    assert chat.text(board) == chat.text(stats) == "This game has been deleted."


@pytest.mark.parametrize("asker", ["a", "b"])
async def test_the_stats_of_someone_who_only_duelled_last_until_they_are_forgotten(chat, asker):
    duel = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, duel, "Rock")
    await chat.press(chat.b, duel, "Scissors")
    stats = await chat.rps(getattr(chat, asker), "stats", user=chat.a)
    await chat.press(chat.b, stats, "Home")
    assert "Duels: 1 won, 0 lost" in chat.text(stats)
    await chat.forget(chat.a)
    await chat.press(chat.b, stats, "Home")
    assert chat.text(stats) == "This game has been deleted."


async def test_home_credits_the_lifetime_score_to_no_one_opponent(chat):
    await chat.rps(chat.a, "opponent", name="random")
    assert "Your opponent: Dice" in chat.text(await chat.rps(chat.a, "home"))
    await chat.rps(chat.a, "rock")
    await chat.rps(chat.a, "opponent", name="markov")
    assert "Habit Counter" not in chat.text(await chat.rps(chat.a, "home"))


async def test_home_still_plays_when_its_players_only_rival_is_forgotten(chat):
    duel = await chat.rps(chat.a, "duel", user=chat.b)
    await chat.press(chat.a, duel, "Rock")
    await chat.press(chat.b, duel, "Scissors")
    home = await chat.rps(chat.a, "home")
    assert "1 won, 0 lost" in chat.text(home)
    await chat.forget(chat.b)
    assert "Rock" in chat.buttons(await chat.press(chat.a, home, "Play"))


async def test_after_midnight_home_shows_the_daily_that_its_button_resumes(chat):
    puzzles = chat.env.bot.game.puzzles
    midnight = puzzles.calendar.time_on(puzzles.today())
    puzzles.clock = lambda: midnight - 60
    title = chat.title(await chat.press(chat.a, await chat.rps(chat.a, "daily"), "Rock"))
    puzzles.clock = lambda: midnight + 60
    home = await chat.rps(chat.a, "home")
    assert f"**{title}**\nRound 2 of 30" in chat.text(home)
    assert chat.title(await chat.press(chat.a, home, "Daily")) == title
