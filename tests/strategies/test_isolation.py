"""A plug-in plays from a process of its own, which is stopped if it hangs."""

import asyncio
import re
import subprocess
from pathlib import Path
from random import Random

import pytest

import strategies
from bot.errors import UsageError
from bot.settings import Settings
from rps.errors import Refused
from rps.services.game import Game, Visit
from rps.services.opponents import Opponents
from strategies.plugins import isolation
from tests import unruly
from tests.support import new_game, throw_all


@pytest.fixture(autouse=True)
def _installed(tmp_path, monkeypatch):
    unruly.install(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)


@pytest.fixture
def catalog():
    return strategies.isolated(["unruly"])


def game_with(store, catalog, spec):
    return Game(store, Opponents(catalog, spec), Random(1))


def errors(caplog):
    return [record.getMessage() for record in caplog.records if record.levelname == "ERROR"]


async def test_it_inherits_learns_saves_and_restores_across_the_pipe(tinydb, catalog):
    await throw_all(new_game(tinydb, "random"), "S" * 10 + "R" * 49)
    await throw_all(game_with(tinydb, catalog, "unruly"), "P")
    record = await throw_all(game_with(tinydb, catalog, "unruly"), "SP")
    assert record.pending.reason == f"Seen s{'r' * 49}P|SP."
    assert record.pending.strategy == "unruly:where=nowhere,how=loop"
    assert catalog.summaries()["unruly"] == "Claims to be quick."
    with pytest.raises(strategies.SpecError, match="has no parameter 'why'"):
        catalog.canonical("unruly:why=1")


@pytest.mark.parametrize(
    ("where", "how"),
    [("choose", "loop"), ("choose", "c"), ("choose", "crash"), ("learn", "sleep")],
)
async def test_one_that_hangs_is_stopped_and_the_default_stands_in(
    tinydb, catalog, monkeypatch, caplog, where, how
):
    game = game_with(tinydb, catalog, f"unruly:where={where},how={how}")
    if where == "learn":
        await game.open(Visit(1))
    monkeypatch.setattr(isolation, "PATIENCE_S", 5 if how == "crash" else 0.5)
    first = asyncio.create_task(throw_all(game, "R", 1))
    # The log names the oldest unanswered call, so the second player must come after the hang.
    while not (Path("unruly.pid").exists() or first.done()):
        await asyncio.sleep(0.01)
    await asyncio.gather(first, game.open(Visit(2)))
    monkeypatch.setattr(isolation, "PATIENCE_S", 60)
    assert not unruly.is_running()
    record = await throw_all(game, "RR")
    assert any("It is now switched off" in reveal.seal.reason for reveal in record.reveals)
    assert (record.rounds, record.pending.strategy) == (3, "adaptive")
    [line] = errors(caplog)
    assert "unruly is disabled" in line
    assert ("its process ended" if how == "crash" else f"{where} gave no answer") in line
    with pytest.raises(Refused, match="switched off"):
        await game.choose_opponent(Visit(1), "unruly")


@pytest.mark.parametrize("where", ["choose", "learn"])
async def test_one_that_raises_is_logged_and_plays_on(tinydb, catalog, caplog, where):
    game = game_with(tinydb, catalog, f"unruly:where={where},how=raise")
    assert (await throw_all(game, "RR")).rounds == 2
    assert "RuntimeError: a bug" in caplog.text
    assert game.opponents.spec("unruly")


async def test_a_failed_choice_is_logged_with_only_the_authors_lines(tinydb, catalog, caplog):
    await throw_all(game_with(tinydb, catalog, "unruly:where=choose,how=raise"), "R")
    files = re.findall(r'File "(.*)"', caplog.text)
    assert {Path(file).name for file in files} == {"unruly.py"}


def test_a_default_that_hangs_in_its_constructor_gives_way(catalog, monkeypatch, caplog):
    catalog.summaries()
    monkeypatch.setattr(isolation, "PATIENCE_S", 0.5)
    assert Opponents(catalog, "Unruly:where=constructor").default == "adaptive"
    assert "its constructor gave no answer" in errors(caplog)[0]
    assert not unruly.is_running()


async def test_one_that_hangs_at_import_is_left_out(monkeypatch, caplog):
    monkeypatch.setattr(isolation, "IMPORT_PATIENCE_S", 0.5)
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(
        subprocess, "Popen", lambda *a, **k: started.append(popen(*a, **k)) or started[-1]
    )
    catalog = strategies.isolated(["stuck"])
    opponents = Opponents(catalog, "random")
    await opponents.load()
    assert "stuck" not in opponents.summaries()
    assert "stuck is disabled until the bot restarts: its import" in errors(caplog)[0]
    [child] = started
    assert child.wait(30) != 0


@pytest.mark.parametrize("text", ["multi-sequence,random", " Random, Multi Sequence, "])
def test_the_hosts_list_limits_the_choice_and_loads_no_other_plug_in(text):
    opponents = Settings({"RPS_OPPONENTS": text}).opponents()
    assert list(opponents.summaries()) == ["multi-sequence", "random"]
    assert opponents.default == "adaptive"
    assert not Path("unruly.pid").exists()


@pytest.mark.parametrize(
    ("text", "fix"), [("random,markof", "list any of: markov"), ("markov:n=4", "names only")]
)
def test_an_unknown_name_in_the_hosts_list_is_explained(text, fix):
    with pytest.raises(UsageError, match=f"RPS_OPPONENTS: .*{fix}"):
        Settings({"RPS_OPPONENTS": text}).opponents()
