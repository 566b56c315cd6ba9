"""Prints what a release offers to programs, as its `interface.json`.

    PYTHONPATH=CHECKOUT python -P tests/released/interface.py > FOLDER/interface.json

CHECKOUT holds the release, and FOLDER is its format's fixture. First bring `NAMES` up to date with
its manual. Afterwards delete the previous release's file.
"""

import asyncio
import contextlib
import inspect
import io
import json
import os
import re
import socket
import tempfile
from pathlib import Path
from pkgutil import resolve_name
from unittest.mock import Mock, patch

import aiohttp

from bot import settings
from bot.chat.cog import RpsCog
from bot.chat.pages import PAGES
from bot.cli import main
from tests.loopback import RPS_BOT_RUN, LoopbackDiscord

_ROWS = "board_totals() board_distinct() player_total()"
# What the manual shows, with the members of each. Programs call what ends in `()`.
NAMES = {
    "rps:Strategy": "choose() learn() choose_with_crowd() learn_inherited() snapshot() restore() "
    "history_needed version quick",
    "rps:Decision()": "throw predicted reason forecast",
    "rps:Crowd": "after() players rounds counts",
    "rps:Round()": "own opponent outcome",
    "rps:Throw": "ROCK PAPER SCISSORS parse() letter number counter against()",
    "rps:THROWS": "",
    "rps:Outcome": "WIN LOSS DRAW payoff",
    "rps.checks:check_strategy()": "",
    "rps.checks:CheckFailed": "",
    "rps.errors:Refused": "",
    "rps.errors:StoreError": "",
    "rps.rules.results:Result": "kind players winners guild_id points",
    "rps.services.game:Game()": "open() throw() press() never_shown() choose_opponent() export() "
    "forget() running()",
    "rps.services.game:Visit()": "player server event",
    "rps.services.board:Board": "last score latest next_round next_seal match match_key stale",
    "rps.services.opponents:Opponents()": "",
    "storage.tinydb_store:TinyDBStore()": _ROWS,
    "storage.postgres_store:PostgresStore": f"connect() {_ROWS}",
    "strategies:create()": "",
    "strategies:SpecError": "",
    "strategies:names()": "",
    "strategies:DEFAULT": "",
    "strategies:installed()": "",
    "strategies:isolated()": "",
    "rps_bot:setup()": "",
    "rps_bot.chat.translator:CommandTranslator()": "translate()",
}
# The optional arguments that are promised. All others are private.
_OPTIONAL = {"predicted", "reason", "forecast", "server", "event", "first_to", "match"}
ARENA_COMMANDS = {
    "tournament": "markov random --no-scripted --no-bots --games 2 --rounds 5 --workers 1",
    "watch": "markov random --rounds 3",
    "replay": "people.csv -s markov --workers 1",
    "sweep": "-s markov --against random --lengths 2 --games 2 --rounds 5 --workers 1",
    "stress": "-s markov --only copy --games 1 --workers 1",
    "train": "people.csv --out weights.npz --folds 2 --effort 1 --no-bots --workers 1",
}
_PEOPLE = "player,human,opponent\na,RRPSRP,PSSRRP\nb,SPRRSP,RRPSSP\n"
_KEYED_BY_NAME = ("against", "cases", "curves", "validation")


def _arguments(function):
    """Such as `a, b=, *, c=`: the names and kinds of the parameters, and which are optional."""
    bare = [
        p.replace(annotation=p.empty, default=p.empty if p.default is p.empty else "")
        for p in inspect.signature(function).parameters.values()
        if p.default is p.empty or p.name in _OPTIONAL
    ]
    return str(inspect.Signature(bare)).replace("''", "")[1:-1]


def python_names():
    """Each name, with its arguments if programs call it."""
    found = {}
    for owner, members in NAMES.items():
        for entry in owner, *(f"{owner.removesuffix('()')}.{m}" for m in members.split()):
            value = resolve_name(name := entry.removesuffix("()"))
            found[name] = None if name == entry else _arguments(value)
    return found


def _printed(*words):
    with (
        patch.dict(os.environ, COLUMNS="1000", NO_COLOR="1"),
        contextlib.redirect_stdout(io.StringIO()) as text,
        contextlib.suppress(SystemExit),
    ):
        main(words)
    return text.getvalue()


def flags(*words):
    """Each command and flag that `--help` shows. A positional argument is named by its place."""
    text, command = _printed(*words, "--help"), " ".join(["rps-bot", *words])
    subcommands = re.findall(r"^    ([a-z][\w-]*)", text, re.MULTILINE)
    found, place = [command], 0
    for entry in re.findall(r"^  (\S.*?)(?:  |$)", text, re.MULTILINE):
        if entry.startswith("-"):
            found += [f"{command} {flag}" for flag in re.findall(r"(?:^|, )(--?[\w-]+)", entry)]
        elif not subcommands:
            found.append(f"{command} <argument {(place := place + 1)}>")
    return found + [flag for name in subcommands for flag in flags(*words, name)]


def commands():
    """Each slash command with its options in order. One that is required ends in `!`."""
    return {
        f"/{command.qualified_name}": [
            f"{p.name}:{p.type.name}" + "!" * p.required for p in command.parameters
        ]
        for group in (RpsCog.rps, RpsCog.admin)
        for command in group.commands
    }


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
    with tempfile.TemporaryDirectory() as home, contextlib.chdir(home):
        Path("people.csv").write_text(_PEOPLE)
        printed = _printed("arena", command, *ARENA_COMMANDS[command].split(), "--json")
    return sorted(set(_key_paths(json.loads(printed))))


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


async def metrics_page(address):
    async with aiohttp.request("GET", f"http://{address}/metrics") as response:
        return await response.text()


def metric_names(page):
    """Without those that the library adds, which differ between systems."""
    names = re.findall(r"^# TYPE (\w+)", page, re.MULTILINE)
    return [name for name in names if not re.search(r"^rps_process_|_created$", name)]


async def _served_metrics():
    with tempfile.TemporaryDirectory() as home:
        async with LoopbackDiscord() as discord:
            address = free_address()
            await discord.start_bot(RPS_BOT_RUN, cwd=Path(home), env={"RPS_HTTP_ADDRESS": address})
            return metric_names(await metrics_page(address))


if __name__ == "__main__":
    offered = {
        "python": python_names(),
        "flags": flags(),
        "settings": list(settings.NAMES),
        "commands": commands(),
        "metrics": asyncio.run(_served_metrics()),
        "arena_json": {command: json_keys(command) for command in ARENA_COMMANDS},
        # These two show that the recorded messages leave no kind of button out.
        "buttons": [handler.pattern for _, handler in RpsCog(Mock(), Mock(), Mock())._buttons],
        "pages": list(PAGES),
    }
    print(json.dumps(offered, indent=1))
