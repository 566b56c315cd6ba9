"""Describes what a release offers.

    python -m tests.released.interface RECORDING [--name MODULE:NAME] [--button PATTERN]

It prints the next `interface.json`: all that the latest one holds, as it is now, and what is new.
RECORDING is a folder from `record_messages.py`, in which it finds new pages and button ids.
"""

import argparse
import asyncio
import contextlib
import inspect
import io
import json
import os
import re
import sys
import tempfile
from enum import Enum
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import patch

from bot.cli import main
from bot.settings import NAMES
from tests.loopback import RPS_BOT_RUN, LoopbackDiscord
from tests.released.messages import controls, free_address, metrics, recorded
from tests.support import ROOT, rps_bot

RELEASES = sorted((ROOT / "tests/fixtures").glob("*/interface.json"))
_PEOPLE = "player,human,opponent\na,RRPSRP,PSSRRP\nb,SPRRSP,RRPSSP\n"
_KEYED_BY_NAME = ("against", "cases", "curves", "validation")


def arguments(function):
    """Such as `a, b=, *, c=`: the names and kinds of the parameters, and which are optional."""
    try:
        signature = inspect.signature(function)
    except ValueError:  # inherited from a built-in, such as an exception
        return None
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else "")
        for p in signature.parameters.values()
    ]
    return str(inspect.Signature(bare)).replace("''", "")[1:-1]


def python_names(released, added):
    """The released names, those that docs/api.md gives in full, and the `added` ones."""
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    listed = re.findall(r"`((?:rps|strategies|storage)(?:\.[a-z_]+)*)\.([\w.]+)`", page)
    found = {module: dict(names) for module, names in released.items()}
    for module, name in [*listed, *(name.split(":") for name in added)]:
        value = resolve_name(f"{module}:{name}")
        if not inspect.ismodule(value) and name not in found.setdefault(module, {}):
            is_enum = inspect.isclass(value) and issubclass(value, Enum)
            found[module][name] = "" if callable(value) and not is_enum else None
    return {
        module: {
            name: None if old is None else arguments(resolve_name(f"{module}:{name}"))
            for name, old in names.items()
        }
        for module, names in found.items()
        if names
    }


def _help(words):
    with (
        patch.dict(os.environ, COLUMNS="1000", NO_COLOR="1"),
        contextlib.redirect_stdout(io.StringIO()) as text,
        contextlib.suppress(SystemExit),
    ):
        main([*words, "--help"])
    return text.getvalue()


def flags(words=()):
    """Each flag and positional argument that `--help` shows, after the words that lead to it."""
    text, command = _help(words), " ".join(["rps-bot", *words])
    found = []
    for entry in re.findall(r"^  (\S.*?)(?:  |$)", text, re.MULTILINE):
        if entry.startswith("-"):
            found += [f"{command} {flag}" for flag in re.findall(r"(?:^|, )(--?[\w-]+)", entry)]
        elif f"{entry} ..." not in text.partition("\n")[0].replace(f"[{entry} ...]", ""):
            found.append(f"{command} {entry.lower()}")
    for name in re.findall(r"^    ([a-z][\w-]*)", text, re.MULTILINE):
        found += flags([*words, name])
    return found


def commands():
    """Each slash command with its options in order. One that is required ends in `!`."""
    from bot.chat.cog import RpsCog

    return {
        command.qualified_name: [f"{p.name}:{p.type.name}" + "!" * p.required for p in options]
        for group in (RpsCog.rps, RpsCog.admin)
        for command in group.commands
        if (options := command.parameters) is not None
    }


def abstract_methods():
    from rps import Strategy
    from rps.records.store import Store

    return {cls.__name__: sorted(cls.__abstractmethods__) for cls in (Store, Strategy)}


def _key_paths(value, path=()):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, path)
    elif isinstance(value, dict):
        for key, item in value.items():
            inner = (*path, "*" if path and path[-1] in _KEYED_BY_NAME else key)
            yield ".".join(inner)
            yield from _key_paths(item, inner)


def json_keys(command):
    """The keys in what an arena command prints, such as `standings.against.*.mean`."""
    with tempfile.TemporaryDirectory() as home:
        Path(home, "people.csv").write_text(_PEOPLE)
        printed = rps_bot("arena", *command.split(), "--json", cwd=home, check=True).stdout
    return sorted(set(_key_paths(json.loads(printed))))


async def metric_names():
    async with LoopbackDiscord() as discord:
        with tempfile.TemporaryDirectory() as home:
            address = free_address()
            env = {"RPS_HTTP_ADDRESS": address}
            bot = await discord.start_bot(RPS_BOT_RUN, cwd=Path(home), env=env)
            families = await metrics(address)
            await bot.terminate()
    # The process's own figures are the library's, and differ between systems.
    return [name for name in families if not name.startswith("rps_process_")]


def pages(messages):
    """The pages that the messages' buttons and menus lead to."""
    found = []
    for custom_id, value in (pair for message in messages for pair in controls(message)):
        if custom_id.startswith(("rps:go:", "rps:menu:")):
            found.append(value or custom_id.rpartition(":")[2])
    return found


def describe(recording, names=(), buttons=()):
    latest = json.loads(RELEASES[-1].read_text())
    messages = recorded(recording).values()
    patterns = [*latest["buttons"], *buttons]
    for custom_id, _ in (pair for message in messages for pair in controls(message)):
        if not any(re.fullmatch(pattern, custom_id) for pattern in patterns):
            sys.exit(f"No pattern fits the id {custom_id}: give one with --button")
    return latest | {
        "python": python_names(latest["python"], names),
        "abstract": abstract_methods(),
        "flags": flags(),
        "arena_json": {command: json_keys(command) for command in latest["arena_json"]},
        "commands": commands(),
        "settings": list(NAMES),
        "metrics": asyncio.run(metric_names()),
        "buttons": patterns,
        "pages": list(dict.fromkeys([*latest["pages"], *pages(messages)])),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("recording", type=Path)
    parser.add_argument("--name", action="append", default=[], help="such as rps:Throw.parse")
    parser.add_argument("--button", action="append", default=[], help="a new id's pattern")
    args = parser.parse_args()
    print(json.dumps(describe(args.recording, args.name, args.button), indent=1))
