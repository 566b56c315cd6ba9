"""A program written against a release keeps working."""

import importlib
import inspect
import json
import subprocess
import sys
from collections import Counter
from functools import reduce
from operator import attrgetter
from pkgutil import resolve_name

import pytest

from bot.settings import NAMES
from rps import Throw
from rps.services.game import Visit
from tests.released import interface
from tests.released.messages import EVERY_KIND, free_address, metrics, pinned
from tests.support import ROOT, new_game


@pytest.fixture(params=interface.RELEASES, ids=lambda p: p.parent.name)
def offered(request):
    return json.loads(request.param.read_text())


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


def test_every_name_is_at_its_old_path_and_takes_its_old_arguments(offered):
    broken = []
    for path, names in offered["python"].items():
        module = importlib.import_module(path)
        for name, arguments in names.items():
            try:
                value = reduce(getattr, name.split("."), module)
            except AttributeError:
                broken.append(f"{path}.{name} is gone")
                continue
            if arguments is not None and not takes(value, arguments):
                broken.append(f"{path}.{name} no longer takes ({arguments})")
    assert broken == []


def test_a_star_import_brings_every_name(offered):
    missing = []
    for path, names in offered["python"].items():
        if not hasattr(importlib.import_module(path), "__path__"):  # a package names its own
            exec(f"from {path} import *", taken := {})
            missing += [f"{path}.{name}" for name in names if name.split(".")[0] not in taken]
    assert missing == []


def test_no_method_is_newly_abstract(offered):
    for name, methods in interface.abstract_methods().items():
        assert set(methods) <= set(offered["abstract"][name])


async def test_the_values_of_a_game_keep_their_attributes(tinydb):
    game, visit = new_game(tinydb), Visit(1)
    values = {"Game": game, "Visit": visit, "Board": await game.throw(visit, Throw.ROCK)}
    for attributes in pinned("attributes"):
        for name, paths in attributes.items():
            attrgetter(*paths)(values[name])  # it raises AttributeError for one that is gone
    async with game.crowd.learning():
        assert (await game.throw(visit, Throw.PAPER)).last.number == 2


def test_classes_keep_their_bases():
    for bases in pinned("bases"):
        for name, base in bases.items():
            assert issubclass(resolve_name(name), resolve_name(base)), name


async def test_the_metrics_keep_their_names(start):
    address = free_address()
    await start(env={"RPS_HTTP_ADDRESS": address})
    served = await metrics(address)
    for names in pinned("metrics"):
        assert set(names) <= set(served)


@pytest.mark.costly
@pytest.mark.parametrize(
    ("command", "keys"),
    [
        pytest.param(*row, id=row[0].split()[0])
        for part in pinned("arena_json")
        for row in part.items()
    ],
)
def test_the_arenas_json_keeps_its_keys(command, keys):
    assert set(keys) <= set(interface.json_keys(command))


def usage(flags):
    """Counts the flags. A positional argument counts whatever its name, which nobody types."""
    parts = (flag.rpartition(" ") for flag in flags)
    return Counter(
        {(command, last) for command, _, last in parts if last.startswith("-")}
    ) + Counter(flag.rpartition(" ")[0] for flag in flags if " -" not in flag)


def test_flags_and_settings_stay(offered):
    assert usage(offered["flags"]) - usage(interface.flags()) == Counter()
    assert set(offered["settings"]) <= set(NAMES)


def test_commands_keep_their_options_and_demand_no_more(offered):
    commands = interface.commands()
    for name, old in offered["commands"].items():
        new = commands[name]
        assert [o.rstrip("!") for o in new[: len(old)]] == [o.rstrip("!") for o in old]
        assert {option for option in new if option.endswith("!")} <= set(old)


@pytest.mark.skipif(sys.platform == "win32", reason="the loopback sends POSIX signals")
def test_the_next_interface_has_the_form_and_all_the_names_of_the_latest(request):
    if not request.config.getoption("--long"):
        pytest.skip("it runs each arena command, so it takes --long")
    command = [sys.executable, "-m", "tests.released.interface", EVERY_KIND[-1]]
    added = ["--name", "rps.rules.habits:Habits.most_frequent", "--button", "rps:new"]
    new = json.loads(subprocess.check_output([*command, *added], cwd=ROOT))
    latest = json.loads(interface.RELEASES[-1].read_text())
    assert list(new) == list(latest)
    for module, names in latest["python"].items():
        assert names.keys() <= new["python"][module].keys()
    for key in ("settings", "metrics", "buttons", "pages", "commands"):
        assert set(latest[key]) <= set(new[key])
    assert new["python"]["rps.rules.habits"]["Habits.most_frequent"] == "self, limit"
    assert "rps:new" in new["buttons"]
