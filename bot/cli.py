"""The `rps-bot` command. Each subcommand imports what it needs, so the others start quickly."""

import argparse
import asyncio
import io
import os
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import version

from bot.errors import Failure
from bot.logs import start_logging
from bot.settings import Settings
from rps.errors import StoreError

Handler = Callable[[Settings, argparse.Namespace], None]


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdin, sys.stdout):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    words = list(sys.argv[1:] if argv is None else argv)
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
        args.handler(settings, args)
        sys.stdout.flush()
    except (Failure, StoreError) as error:
        print(f"rps-bot: {settings.redact(str(error))}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else 1
    except BrokenPipeError:
        # The reader has had enough. Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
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

    play = add("play", _play, "play in this terminal, typed or piped")
    _add_strategy_flags(play)
    play.add_argument("--seed", type=int, help="make the bot's throws repeatable")
    play.add_argument("--first-to", type=int, metavar="N", help="begin with a match to N wins")

    demo = add("demo", _demo, "play the real bot in a browser, with no token or account")
    _add_strategy_flags(demo)
    demo.add_argument("--port", type=int, help="default: any free one")
    demo.add_argument("--no-browser", action="store_true", help="only print the address")

    stats = add("stats", _stats, "show the stored records, also while the bot runs")
    stats.add_argument("user", metavar="USER_ID", type=user_id, nargs="?", help="only this player")

    add("strategies", _strategies, "list the strategies and their parameters")
    commands.add_parser("arena", help="race strategies, replay recorded people, train")
    return parser


def user_id(text: str) -> int:
    digits = text.strip().strip("<@!>")
    if not (digits.isascii() and digits.isdigit() and len(digits) < 20 and int(digits) < 2**63):
        raise argparse.ArgumentTypeError("give the number from Discord's Copy User ID")
    return int(digits)


def _add_strategy_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_mutually_exclusive_group()
    group.add_argument("--strategy", metavar="SPEC", help="name or name:key=value,...")
    for flag, spec in ("-r", "random"), ("-m", "sequence"):
        group.add_argument(
            flag, dest="strategy", action="store_const", const=spec, help=f"--strategy {spec}"
        )


def _run(settings: Settings, args: argparse.Namespace) -> None:
    from bot.run import run

    asyncio.run(run(settings, args.strategy))


def _play(settings: Settings, args: argparse.Namespace) -> None:
    from bot.terminal import play

    play(settings, args.strategy, args.seed, args.first_to)


def _demo(settings: Settings, args: argparse.Namespace) -> None:
    from bot.demo import demo

    asyncio.run(demo(settings.strategy(args.strategy), port=args.port, browser=not args.no_browser))


def _stats(settings: Settings, args: argparse.Namespace) -> None:
    from bot.reports import show_stats

    asyncio.run(show_stats(settings, args.user))


def _strategies(settings: Settings, args: argparse.Namespace) -> None:
    from bot.reports import show_strategies

    show_strategies()
