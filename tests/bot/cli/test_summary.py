"""`rps-bot stats --summary`. The players are scripts."""

import json
import shutil
import time
from dataclasses import asdict

import pytest

from arena.intervals import estimate
from bot.host.summary import show_summary, summarise
from bot.settings import Settings
from rps import Decision, Throw
from rps.records.player import NEW_PLAYER
from rps.rules.seals import Seal
from rps.services.game import Visit
from storage.tinydb_store import TinyDBStore
from tests.support import ROOT, new_game, pick, rps_bot, start_duel, throw_all

DAY = 24 * 60 * 60


async def store_player(store, player, *spells, at=0.0):
    """Each spell is an opponent that always throws rock, and the player's letters."""
    record = NEW_PLAYER
    for spec, letters in spells:
        seal = Seal.of(Decision(Throw.ROCK), spec, at, shown=True)
        for letter in letters:
            record = record.play(Throw.parse(letter), seal)
    record, parts = record.for_saving()
    await store.save(player, record, None, parts)


async def test_each_player_counts_once_in_each_opponents_edge(store):
    await store_player(store, 1, ("a", "S" * 20 + "P" * 30 + "R" * 2150), ("b", "P" * 5))
    await store_player(store, 2, ("a", "S"), ("b", "SS"), ("a", "SSP"))
    await store_player(store, 3, ("a", "P"))
    await new_game(store).open(Visit(4))
    summary = (await summarise(store, time.time())).as_json()
    assert (summary["players"], summary["rounds"]) == (3, 2212)
    a, b = summary["opponents"].values()
    assert (a["players"], a["rounds"], b["players"], b["rounds"]) == (3, 2205, 2, 7)
    for span, veteran in {"first_20": 1, "first_50": -0.2, "all": -10 / 2200}.items():
        assert a["edge"][span] == pytest.approx(asdict(estimate([veteran, 0.5, -1])))
        assert b["edge"][span] == pytest.approx(asdict(estimate([-1, 1])))


async def test_activity_goes_by_the_last_throw_or_else_by_the_seals(tinydb):
    now = time.time()
    for player, days in enumerate((0.9, 1.1, 6.9, 7.1), 1):
        await store_player(tinydb, player, ("a", "R"), at=now - days * DAY)
    await throw_all(new_game(tinydb), "R", player=5)
    summary = await summarise(tinydb, now)
    assert (summary.players, summary.active(1), summary.active(7)) == (5, 2, 4)


async def test_someone_who_has_played_only_puzzles_or_duels_counts_once(store):
    game = new_game(store)
    await throw_all(game, "R", player=1)
    for player in (1, 2):
        board = await game.puzzles.daily(player)
        await game.press_in_puzzle(Visit(player, 7), Throw.ROCK, board.key, board.next_seal)
    await start_duel(game.duels, 8, 2, 3, 1)
    for player in (2, 3):
        await pick(game.duels, 8, player, 1, Throw.ROCK)
    await start_duel(game.duels, 9, 1, 4, 1)  # being challenged is no play, and nor is a look
    await game.puzzles.daily(5)
    for days, active in (0, (3, 3)), (2, (0, 3)), (8, (0, 0)):
        summary = await summarise(store, time.time() + days * DAY)
        assert (summary.players, summary.rounds) == (3, 1)
        assert (summary.active(1), summary.active(7)) == active


async def test_released_records_have_a_time_of_last_play(folder):
    shutil.copytree(ROOT / "tests/fixtures/format-1/data", folder)
    async with TinyDBStore(folder, read_only=True) as store:
        sealed = (await store.load(1001)).value.pending.made_at
        assert (await summarise(store, sealed + 60)).active(1) == 2
        assert (await summarise(store, sealed + 2 * DAY)).active(1) == 0


async def test_it_works_beside_a_writer_and_names_what_it_leaves_out(tinydb, folder):
    for player in (1, 2):
        await store_player(tinydb, player, ("a", "SSP"))
    (folder / "players/002/2.json").write_text("{")
    done = rps_bot("stats", "--summary", "--json")
    summary = json.loads(done.stdout)
    assert (done.returncode, summary["players"], summary["unreadable"]) == (1, 1, 1)
    assert summary["opponents"]["a"]["edge"]["all"]["low"] is None
    assert "2.json is damaged" in done.stderr
    assert "1 player, 3 rounds." in rps_bot("stats", "--summary").stdout


@pytest.mark.parametrize("flags", [["--json"], ["--summary", "1"]])
def test_flags_that_do_not_go_together_are_refused(flags):
    done = rps_bot("stats", *flags)
    assert done.returncode == 2
    assert "--summary" in done.stderr


@pytest.mark.parametrize("exists", [True, False])
async def test_an_empty_or_missing_folder_is_named_and_left_alone(folder, capsys, exists):
    if exists:
        folder.mkdir()
    await show_summary(Settings({}), as_json=False)
    said = f"Nobody has played yet. Data folder: {folder.resolve()}\n"
    assert capsys.readouterr().out == said
    await show_summary(Settings({}), as_json=True)
    summary = json.loads(capsys.readouterr().out)
    assert (summary["players"], summary["rounds"], summary["opponents"]) == (0, 0, {})
    assert list(folder.parent.rglob("*")) == [folder] * exists
