import hashlib
import logging
import re
import shutil
import subprocess
from base64 import b64decode
from pkgutil import resolve_name
from urllib.parse import unquote

import pytest

from rps import THROWS
from rps.rules.matches import MATCHES_KEPT
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from tests.support import new_game, throw_all


async def test_one_throw_and_thirty_presses_make_one_message(chat):
    await chat.restart("fixed")
    board = await chat.rps(chat.a, "rock")
    assert list(chat.buttons(board)) == ["Rock", "Paper", "Scissors", "Home"]
    for label in ["Rock", "Paper", "Scissors"] * 10:
        assert (await chat.press(chat.a, board, label)).id == board.id
    assert len(chat.channel.history()) == 1
    assert "You 10, bot 10, draws 11" in chat.text(board)
    assert "\n" + " ".join("\u274c" + "\u26aa\u2705\u274c" * 3) + "\n" in chat.text(board)


async def test_a_stranger_is_privately_offered_a_game(chat):
    board = await chat.rps(chat.a, "rock")
    shown, record = chat.text(board), await chat.record(chat.a)
    offer = await chat.press(chat.b, board, "Paper")
    assert offer.ephemeral
    assert (chat.text(board), await chat.record(chat.a)) == (shown, record)
    assert await chat.store.players() == [chat.a.id]
    await chat.press(chat.b, offer, "Start my own game")
    await chat.press(chat.b, offer, "Paper")
    assert (await chat.record(chat.b)).recent.player == "P"


async def test_a_match_goes_on_after_a_restart_and_ignores_typed_throws(chat):
    await chat.restart("fixed")
    board = await chat.rps(chat.a, "play", first_to=2)
    await chat.press(chat.a, board, "Paper")
    await chat.rps(chat.a, "paper")
    await chat.press(chat.a, board, "Paper")
    assert chat.title(board) == "That tap did not count"
    assert "you threw elsewhere" in chat.text(board)
    assert "You win" not in chat.text(board)
    assert "You 1, bot 0, draws 0" in chat.text(board)
    await chat.restart("fixed")
    await chat.env.advance_time(3600)
    await chat.press(chat.a, board, "Rock")
    await chat.press(chat.a, board, "Paper")
    assert chat.title(board) == "You win the match"
    assert (await chat.press(chat.b, board, "Rematch")).ephemeral
    won = chat.text(board)
    rematch = await chat.press(chat.a, board, "Rematch")
    assert (chat.text(board), rematch.ephemeral) == (won, False)
    assert "You 0, bot 0" in chat.text(rematch)
    assert "first to 2" in chat.text(rematch)
    for _ in range(2):
        await chat.press(chat.a, rematch, "Scissors")
    assert chat.title(rematch) == "You lose the match"
    assert "Matches: 1 won, 1 lost" in chat.text(await chat.rps(chat.a, "stats"))


async def test_a_begun_match_outlasts_boards_that_were_only_opened(chat):
    await chat.restart("fixed")
    board = await chat.rps(chat.a, "play", first_to=2)
    await chat.press(chat.a, board, "Paper")
    for _ in range(MATCHES_KEPT + 1):
        await chat.env.bot.game.open(Visit(chat.a.id), 5)
    await chat.press(chat.a, board, "Paper")
    assert chat.title(board) == "You win the match"
    assert len((await chat.record(chat.a)).matches) == MATCHES_KEPT


async def test_a_board_from_before_a_deletion_plays_no_round_of_the_next_game(chat):
    board = await chat.rps(chat.a, "play", first_to=3)
    await chat.forget(chat.a)
    await chat.rps(chat.a, "play")
    await chat.press(chat.a, board, "Rock")
    assert (await chat.record(chat.a)).rounds == 0
    await chat.press(chat.a, board, "Rock")
    assert (await chat.record(chat.a)).rounds == 1


@pytest.mark.parametrize("command", ["play", "rock", "stats", "leaderboard"])
async def test_private_on_request(chat, command):
    assert (await chat.rps(chat.a, command, private=True)).ephemeral
    assert not (await chat.rps(chat.a, command)).ephemeral


async def test_the_sealed_throw_does_not_depend_on_the_players(tinydb, folder, tmp_path):
    await throw_all(new_game(tinydb, "random"), "RPS")
    seal = (await new_game(tinydb).open(Visit(1))).next_seal
    for seed, throw in enumerate(THROWS):
        copy = shutil.copytree(folder, tmp_path / throw, ignore=shutil.ignore_patterns("*.lock"))
        async with TinyDBStore(copy) as store:
            opened = (await new_game(store, seed=seed).throw(Visit(1), throw)).last.seal
        assert hashlib.sha256(f"{opened.throw}:{opened.nonce}".encode()).hexdigest() == seal
        assert re.fullmatch("[0-9a-f]{32}", opened.nonce)


async def test_verify_opens_the_seals_that_were_shown(chat):
    assert "No rounds" in chat.text(await chat.rps(chat.a, "verify"))
    board = await chat.rps(chat.a, "rock")
    seals = [chat.seal(board)]
    seals.append(chat.seal(await chat.press(chat.a, board, "Rock")))
    await chat.rps(chat.a, "paper")
    reply = await chat.rps(chat.a, "verify")
    text = chat.text(reply)
    assert reply.ephemeral
    assert "proves" in text.splitlines()[0]
    address = chat.buttons(reply)["Check it in a browser"]["url"]
    [latest] = re.findall(r"`(\w+:[0-9a-f]{32})`", text)
    text = chat.text(await chat.press(chat.a, reply, "More proof"))
    assert re.findall(r"Round (\d): my \w+, ([\w ]+)", text) == [
        ("3", "proven"),
        ("2", "proven"),
        ("1", "no proof"),
    ]
    pressed, _ = re.findall(r"`(\w+:[0-9a-f]{32})`", text)
    for sealed, seal in zip((pressed, latest), seals, strict=True):
        assert hashlib.sha256(sealed.encode()).hexdigest() == seal in text
    assert b64decode(unquote(address.partition("&input=")[2]) + "==").decode() == latest
    shell = re.search("`(printf .*)`", text)[1]
    if shutil.which("sha256sum"):
        assert subprocess.check_output(shell, shell=True, text=True).startswith(seals[1])
    assert f"'{latest}'" in re.search("PowerShell: `(.*)`", text)[1]


async def test_a_board_that_never_arrived_proves_nothing(chat):
    await chat.rps(chat.a, "rock")
    chat.env.inject_error("POST", "/interactions/*", status=404, code=10062)
    assert not (await chat.a.slash(chat.channel, "rps rock")).acknowledged
    await chat.rps(chat.a, "rock")
    assert [r.seal.shown for r in (await chat.record(chat.a)).reveals] == [False, True, False]


async def test_a_board_given_up_on_after_the_next_throw_proves_nothing(store):
    game = new_game(store)
    lost = await game.open(Visit(1))
    assert (await game.throw(Visit(1), THROWS[0])).last.seal.shown
    await game.never_shown(lost)
    assert not (await game.record(1)).reveals[0].seal.shown


async def test_the_pending_throw_leaks_nowhere(chat, caplog):
    caplog.set_level(logging.INFO)
    board = await chat.rps(chat.a, "rock")
    record = await chat.record(chat.a)
    export = await chat.export(chat.a)
    seen = [chat.text(board), str(board.components), str(export), repr(record), caplog.text]
    seen += [chat.text(await chat.rps(chat.a, name)) for name in ("stats", "verify", "play")]
    assert not any(record.pending.nonce in text for text in seen)
    assert export["next_seal"] == {"seal": chat.seal(board), "strategy": "sequence:n=5"}
    ids = {chat.buttons(board)[throw.title()]["custom_id"].removesuffix(throw) for throw in THROWS}
    assert len(ids) == 1


async def test_the_reason_is_true_of_the_record(chat):
    await chat.restart("markov:n=2")
    await throw_all(chat.env.bot.game, "RPRPRSRPR", chat.a.id)
    assert "after your rock you had thrown paper 3 times out of 4." in chat.text(
        await chat.rps(chat.a, "rock")
    )


async def test_a_plug_ins_reason_stays_plain_text(chat):
    await chat.restart("faulty:fault=none")
    text = chat.text(await chat.rps(chat.a, "rock"))
    assert not any(markup in text for markup in ("@everyone", "<@&", "**x", "[a](", "https://"))
    assert "example.com" in text


@pytest.mark.parametrize("step", ["bot.chat.sending.wire.as_new", "bot.chat.board.board_screen"])
async def test_a_board_that_fails_on_our_side_is_logged_and_proves_nothing(
    chat, monkeypatch, caplog, step
):
    real, faults = resolve_name(step), [KeyError("unforeseen")]

    def fails_once(*arguments):
        if faults:
            raise faults.pop()
        return real(*arguments)

    await chat.rps(chat.a, "rock")
    monkeypatch.setattr(step, fails_once)
    apology = await chat.rps(chat.a, "rock")
    assert apology.ephemeral
    assert "went wrong" in chat.text(apology)
    assert "counted" in chat.text(apology)
    assert "try again" not in chat.text(apology)
    assert "KeyError: 'unforeseen'" in caplog.text
    await chat.rps(chat.a, "rock")
    assert [r.seal.shown for r in (await chat.record(chat.a)).reveals] == [False, True, False]
