"""The `rps-bot` command. discord.py and the arena are slow to import, so they wait until used."""

import argparse
import asyncio
import io
import os
import sys
from collections.abc import Callable, Coroutine, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rps.errors import StoreError

from .errors import Failure, UsageError
from .host import reports, upkeep
from .logs import start_logging
from .settings import Settings
from .signals import unwinding
from .terminal import game as terminal

Handler = Callable[[Settings, argparse.Namespace], Coroutine[Any, Any, None] | None]


def main(argv: Sequence[str] | None = None) -> int:
    if sys.stdout is None:  # it was closed, so nobody wants the output
        sys.stdout = Path(os.devnull).open("w", encoding="utf-8")  # noqa: SIM115
    if isinstance(sys.stdin, io.TextIOWrapper):
        # Windows would read a pipe in its code page, which makes letters of a byte-order mark.
        sys.stdin.reconfigure(encoding="utf-8", errors="replace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        status = _dispatch(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except OSError as error:
        # If the output failed, Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):  # the reader has had enough
            return 0
        print(f"rps-bot: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return status


def _dispatch(words: list[str]) -> int:
    if words[:1] == ["arena"]:
        from arena.cli import main as arena

        return arena(words[1:])
    parser = _parser()
    args = parser.parse_args(words)
    if "handler" not in args:
        parser.print_help()
        return 0
    settings = Settings({})
    try:
        settings = Settings.load()
        start_logging(settings)
        if work := args.handler(settings, args):
            asyncio.run(unwinding(work))
    except (Failure, StoreError) as error:
        print(f"rps-bot: {settings.redact(str(error))}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rps-bot",
        description="A Discord bot that plays rock, paper, scissors and learns your habits.",
        epilog="Settings come from the environment or from .env; .env.example explains each.",
    )
    parser.add_argument("--version", action="version", version=f"rps-bot {version('rps-bot')}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def add(name: str, handler: Handler, text: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=text, description=text)
        command.set_defaults(handler=handler)
        return command

    _add_strategy_flags(add("run", _run, "start the Discord bot"))

    play = add(
        "play",
        lambda s, a: terminal.play(s, a.strategy, a.seed, a.first_to),
        "play in this terminal, typed or piped",
    )
    _add_strategy_flags(play)
    play.add_argument("--seed", type=int, help="make the bot's throws repeatable")
    play.add_argument("--first-to", type=int, metavar="N", help="begin with a match to N wins")

    demo = add("demo", _demo, "play the real bot in a browser, with no token or account")
    _add_strategy_flags(demo)
    demo.add_argument("--port", type=int, help="default: any free one")
    demo.add_argument("--language", metavar="CODE", default="en-US", help="such as de or pt-BR")
    demo.add_argument("--morning", action="store_true", help="begin with a sample morning post")
    demo.add_argument("--no-browser", action="store_true", help="only print the address")

    stats = add("stats", _stats, "show the stored records, also while the bot runs")
    stats.add_argument(
        "user",
        metavar="USER_ID",
        type=user_id,
        nargs="?",
        help="only this player, with their file and their frequencies",
    )
    stats.add_argument(
        "--summary", action="store_true", help="how many play, and each opponent's live edge"
    )
    stats.add_argument("--json", action="store_true", help="the summary as JSON")

    add(
        "strategies",
        lambda s, a: reports.show_strategies(),
        "list the strategies and their parameters",
    )
    commands.add_parser("arena", help="race strategies, replay recorded people, train")

    backup = add(
        "backup",
        lambda s, a: upkeep.backup(s, a.file),
        "save all records to one file, also while the bot runs",
    )
    backup.add_argument("file", nargs="?", default=".", help="a new file, or a folder (default: .)")

    restore = add(
        "restore",
        lambda s, a: upkeep.restore(
            s, a.file, replace=a.replace, missing=a.missing, player=a.player
        ),
        "bring back the records of a backup",
    )
    restore.add_argument("file", type=Path)
    restore.add_argument(
        "--player", metavar="USER_ID", type=user_id, help="only this player, even if forgotten"
    )
    mode = restore.add_mutually_exclusive_group()
    mode.add_argument("--replace", action="store_true", help="also over records that exist")
    mode.add_argument("--missing", action="store_true", help="only lost or damaged records")

    migrate = add(
        "migrate",
        lambda s, a: upkeep.migrate(s, a.to),
        "copy between RPS_DATA_DIR and RPS_DATABASE_URL",
    )
    migrate.add_argument(
        "--to", required=True, type=_store_name, choices=["postgresql", "tinydb"], help="the target"
    )

    add("check", lambda s, a: upkeep.check(s), "name the damaged records, also while the bot runs")

    forget = add(
        "forget", lambda s, a: upkeep.forget(s, a.user), "delete all the data of one player"
    )
    forget.add_argument("user", metavar="USER_ID", type=user_id)
    return parser


def _store_name(text: str) -> str:
    return "postgresql" if text.lower() == "postgres" else text.lower()


def user_id(text: str) -> int:
    digits = text.strip().strip("<@!>")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits) < 2**63):
        raise argparse.ArgumentTypeError(
            "give the player's number: in Discord, turn on Developer Mode, right-click their name "
            "and choose Copy User ID"
        )
    return int(digits)


def _add_strategy_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument(
        "--strategy", metavar="SPEC", help="name or name:key=value,..., or a .py file"
    )
    for flag, spec in ("-r", "random"), ("-m", "sequence"):
        group.add_argument(
            flag, dest="strategy", action="store_const", const=spec, help=f"--strategy {spec}"
        )


async def _stats(settings: Settings, args: argparse.Namespace) -> None:
    if args.summary and args.user is not None:
        raise UsageError("--summary covers all players; drop it or USER_ID")
    if args.json and not args.summary:
        raise UsageError("--json is for the summary; add --summary")
    if args.summary:
        from .host.summary import show_summary

        await show_summary(settings, as_json=args.json)
    else:
        await reports.show_stats(settings, args.user)


def _run(settings: Settings, args: argparse.Namespace) -> None:
    from .run import run

    asyncio.run(run(settings, args.strategy))  # it handles the signals itself, as the demo does


def _demo(settings: Settings, args: argparse.Namespace) -> None:
    from .demo import demo

    asyncio.run(demo(settings.opponents(args.strategy), settings.calendar(), args))
