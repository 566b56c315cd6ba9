"""What a new player meets: the board's layout, sittings and the opponents."""

import re
import time

import pytest

from bot.text.opponent_words import PROFILES, difficulty_of
from rps.rules.tallies import ENDS_AFTER_S
from strategies.registry import BUILT_IN
from tests.loopback.model import walk
from tests.support import ROOT, throw_all

CONTAINER, TEXT, ROW = 17, 10, 1


@pytest.fixture
def chat(tinydb_chat):
    """Screens are the same on every store."""
    return tinydb_chat


def menu_of(message):
    [menu] = [part for part in walk(message.components) if "options" in part]
    return menu


async def test_a_board_reads_from_whose_it_is_down_to_the_seal(chat):
    await chat.restart("fixed")
    board = await chat.rps(chat.a, "paper")
    [card] = board.components
    text, throws, second_row, small_print = card["components"]
    assert (card["type"], board.embeds, board.content) == (CONTAINER, [], "")
    whose, title, both, why, score, _ = text["content"].splitlines()
    assert (title, score) == ("### You win", "**You 1, bot 0, draws 0**")
    assert re.findall(r"\*\*(\w+)", both) == ["paper", "rock"]
    assert why.startswith("This opponent gives no reasons.")
    assert whose == "**a** against fixed"
    assert [button["label"] for button in throws["components"]] == ["Rock", "Paper", "Scissors"]
    assert [button["label"] for button in second_row["components"]] == ["Home"]
    assert re.fullmatch(rf"-# .*: {chat.seal(board)}", small_print["content"])


async def test_the_rows_above_the_buttons_keep_their_number_and_length(chat):
    await chat.restart("adaptive")
    board, shapes = await chat.rps(chat.a, "play"), set()
    for label in ["Rock", "Paper", "Paper"] * 8:
        rows = board.components[0]["components"][0]["content"].splitlines()
        letters_wide = len(rows[3].replace("\xa0" * 7, "xxx"))
        assert 104 <= letters_wide <= 120
        shapes.add((len(rows), len(board.components[0]["components"])))
        await chat.press(chat.a, board, label)
    assert len(shapes) == 1


async def test_a_board_scores_this_sitting_and_stats_the_lifetime(chat, monkeypatch):
    await chat.restart("fixed")
    await chat.rps(chat.a, "scissors")
    await chat.restart("fixed")
    old = await chat.rps(chat.a, "scissors")
    assert "You 0, bot 2, draws 0" in chat.text(old)

    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + ENDS_AFTER_S)
    assert "You 1, bot 0, draws 0**\n\u2705\n" in chat.text(await chat.press(chat.a, old, "Paper"))
    await chat.rps(chat.a, "rock")
    monkeypatch.setattr(time, "time", lambda: now() + 2 * ENDS_AFTER_S)
    assert "You 0, bot 0, draws 0" in chat.text(await chat.press(chat.a, old, "Paper"))
    await chat.press(chat.a, old, "Paper")
    assert "You 0, bot 0, draws 0" in chat.text(await chat.rps(chat.a, "play"))
    assert "5 rounds: 2 wins, 2 losses, 1 draw" in chat.text(await chat.rps(chat.a, "stats"))


async def test_the_read_is_offered_after_twenty_rounds_and_can_be_shown_to_all(chat):
    await throw_all(chat.env.bot.game, "R" * 18, chat.a.id)
    board = await chat.rps(chat.a, "rock")
    assert "Your read" not in chat.buttons(board)
    await chat.press(chat.a, board, "Rock")
    own = await chat.press(chat.a, board, "Your read")
    shared = await chat.press(chat.a, own, "Show everyone")
    assert (own.ephemeral, shared.ephemeral) == (True, False)
    assert chat.text(shared) == chat.text(own)
    assert shared.attachments


async def test_a_match_ends_with_how_it_read_you_and_no_tap_wipes_that_out(chat):
    await chat.restart("markov:n=2")
    await throw_all(chat.env.bot.game, "R" * 9, chat.a.id)
    board = await chat.rps(chat.a, "play", first_to=3)
    for _ in range(3):
        await chat.press(chat.a, board, "Rock")
    result = chat.text(board)
    assert chat.title(board) == "You lose the match"
    assert "I made 3 guesses at your throws, and got 3 right.\nYou favour rock: 12 times" in result
    assert list(chat.buttons(board)) == ["Rematch", "Home", "Your read"]
    for label in chat.buttons(board):
        assert (await chat.press(chat.a, board, label)).id != board.id
    assert chat.text(board) == result


@pytest.mark.parametrize(("presser", "returned"), [("a", False), ("b", False), ("b", True)])
async def test_any_press_clears_a_message_about_someone_who_was_forgotten(chat, presser, returned):
    await chat.restart("fixed")
    who, finished = getattr(chat, presser), await chat.rps(chat.a, "play", first_to=1)
    await chat.press(chat.a, finished, "Paper")
    uses = [
        (finished, chat.press, "Rematch"),
        (await chat.rps(chat.a, "rock"), chat.press, "Rock"),
        (await chat.rps(chat.a, "rock"), chat.press, "Home"),
        (await chat.rps(chat.a, "stats"), chat.press, "More stats"),
        (await chat.rps(chat.a, "duel", user=chat.b), chat.press, "Rock"),
    ]
    question = chat.text(await chat.rps(chat.a, "forget"))
    for text in (question, chat.text(await chat.forget(chat.a))):
        assert "rivals lose those duels" in text
        assert "stay in Discord" in text
    if returned:
        assert chat.title(await chat.press(who, await chat.rps(chat.a, "play"), "Home")) == "Home"
    for message, use, label in uses:
        assert (await use(who, message, label)).id == message.id
        assert re.fullmatch(r"This \w+ has been deleted\.[^\n\d]*", chat.text(message))
        assert not message.attachments
    assert await chat.store.players() == [chat.a.id] * returned


async def test_looking_at_the_opponent_changes_nothing_and_its_menu_chooses(chat):
    await chat.rps(chat.a, "opponent", name="markov")
    page = await chat.rps(chat.a, "opponent")
    assert chat.title(page) == "Your opponent: Habit Counter"
    assert (await chat.record(chat.a)).opponent == "markov"
    await chat.choose(chat.a, page, "Mind Reader (hard)")
    assert (await chat.record(chat.a)).opponent == "adaptive"
    await chat.choose(chat.a, page, "The default opponent")
    assert chat.title(page) == "Your opponent: Historian"
    assert (await chat.record(chat.a)).opponent is None


async def test_whatever_an_opponent_is_called_can_be_typed(chat):
    await chat.restart("sequence:n=4")
    for option in menu_of(await chat.rps(chat.a, "opponent"))["options"][:-1]:
        page = await chat.rps(chat.a, "opponent", name=option["value"])
        label, spec = chat.title(page).partition(": ")[2], chat.text(page).rpartition("name: ")[2]
        for typed in (option["label"], label.upper(), spec):
            await chat.rps(chat.a, "opponent", name="default")
            await chat.rps(chat.a, "opponent", name=typed)
            assert (await chat.record(chat.a)).opponent == option["value"]
            assert not (await chat.rps(chat.a, "leaderboard", opponent=typed)).ephemeral


def test_each_difficulty_rests_on_the_arenas_figure():
    assert PROFILES.keys() == BUILT_IN.keys()
    results = (ROOT / "docs/authors/results.md").read_text(encoding="utf-8")
    assert [difficulty_of(name) for name in ("easy", "random")] == ["easy", "pure luck"]
    for name, profile in PROFILES.items():
        live = re.search(rf"^\| `{name}[`:][^|]*\| (-?[\d.]+) \|$", results, re.MULTILINE)
        assert float(live[1]) == profile.live_edge
        if name != "random":
            first_50 = re.search(
                rf"^\| `{name}[`:][^|]*\|[^|]*\| (-?[\d.]+)", results, re.MULTILINE
            )
            assert float(first_50[1]) == profile.edge
