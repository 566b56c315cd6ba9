"""A program that follows the last release's manual keeps working.

`test_messages.py` checks the names of the metrics, since it has a running bot.
"""

import inspect
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

import strategies
from bot import settings
from rps import Strategy, Throw
from rps.services.game import Visit
from tests.process.observe import shown
from tests.released import interface
from tests.released.fixtures import INTERFACE
from tests.support import doc_blocks, new_game

# What CHANGELOG.md says has broken since, as `interface.json` spells it: a Python name, a flag, a
# setting, a slash command, a metric or a JSON key. Empty it at each release.
BREAKS = ["/rps-admin remove"]


def promised(names):
    return set(names).difference(BREAKS)


def takes(function, released):
    """Whether each call that fitted the released arguments still fits, with the same meaning."""
    old = inspect.signature(eval(f"lambda {released.replace('=', '=None')}: 0")).parameters.values()
    new = inspect.signature(function)
    in_order = [p for p in old if p.kind <= p.POSITIONAL_OR_KEYWORD]
    named = [p for p in old if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]
    try:
        given = new.bind_partial(*(p.name for p in in_order)).arguments
        new.bind_partial(**{p.name: None for p in named})
        new.bind(
            *(None for p in in_order if p.default is p.empty),
            **{p.name: None for p in old if p.kind is p.KEYWORD_ONLY and p.default is p.empty},
        )
    except TypeError:
        return False
    gathering = {p.kind for p in old} & {inspect.Parameter.VAR_POSITIONAL}
    return gathering <= {p.kind for p in new.parameters.values()} and all(
        given.get(p.name) == p.name for p in in_order if p.kind is p.POSITIONAL_OR_KEYWORD
    )


@pytest.mark.parametrize(
    ("now", "fits"),
    [
        (lambda a, b=1, c=2, *, d, e=3: 0, True),
        (lambda b, a=1, *, d: 0, False),
        (lambda a, b, *, d: 0, False),
        (lambda a, b=1, *, d, e: 0, False),
        (lambda a, b=1: 0, False),
    ],
)
def test_a_changed_signature_is_noticed(now, fits):
    assert takes(now, "a, b=, *, d") is fits


def test_every_name_is_at_its_path_and_takes_its_arguments():
    broken = []
    for name in sorted(promised(INTERFACE["python"])):
        arguments = INTERFACE["python"][name]
        try:
            value = resolve_name(name)
        except (ImportError, AttributeError):
            broken.append(f"{name} is gone")
            continue
        if arguments is not None and not takes(value, arguments):
            broken.append(f"{name} no longer takes ({arguments})")
    assert broken == []


def test_a_strategy_needs_only_choose_and_learn():
    assert Strategy.__abstractmethods__ <= {"choose", "learn"}


def test_a_bad_spec_is_a_value_error():
    assert issubclass(strategies.SpecError, ValueError)


async def test_a_game_plays_inside_either_context_and_tells_its_last_round(tinydb):
    game = new_game(tinydb)
    for number, context in enumerate([game.running, game.crowd.learning], 1):
        async with context():
            last = (await game.throw(Visit(1), Throw.ROCK)).last
        assert (last.number, last.player) == (number, Throw.ROCK)
        assert last.outcome in ("win", "loss", "draw")
        assert last.seal.reason


@pytest.mark.costly
@pytest.mark.parametrize("command", INTERFACE["arena_json"])
def test_the_arenas_json_keeps_its_keys(command):
    assert promised(INTERFACE["arena_json"][command]) <= set(interface.json_keys(command))


def test_flags_and_settings_stay():
    assert promised(INTERFACE["flags"]) <= set(interface.flags())
    assert promised(INTERFACE["settings"]) <= set(settings.NAMES)


def test_commands_keep_their_options_and_demand_no_more():
    commands = interface.commands()
    for name in promised(INTERFACE["commands"]):
        old, new = INTERFACE["commands"][name], commands[name]
        assert [o.rstrip("!") for o in new[: len(old)]] == [o.rstrip("!") for o in old]
        assert {option for option in new if option.endswith("!")} <= set(old)


async def test_the_extension_plays_beside_a_hosts_own_bot_and_arena_modules(discord, tmp_path):
    Path("bot.py").write_text(doc_blocks("extension.md", "python")[0])
    Path("arena.py").write_text("raise RuntimeError('a module of the host was imported')")
    bot = await discord.start_bot([sys.executable, "bot.py"], cwd=tmp_path)
    assert shown(await discord.click(await discord.slash("rps rock"), "Paper")).number == 2
    for command in ("opponent", "stats", "daily", "ladder", "party"):
        assert (await discord.slash(f"rps {command}")).ok
    assert "Traceback" not in bot.output
