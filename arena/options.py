"""The flags that the arena's commands share, and the checks on their values."""

import argparse
import re
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from arena.classroom.entries import TIME_LIMIT_S
from arena.logs.grouping import LAYOUTS
from arena.logs.rows import LogFormat, plain
from arena.parallel import MAX_WORKERS
from rps.errors import missing_extra

MAX_LENGTH = 100
_PLOT_TYPES = (".png", ".svg", ".pdf")


def add_play(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument(
        "--time-limit",
        type=_seconds,
        default=TIME_LIMIT_S,
        metavar="SECONDS",
        help=f"for an entry to load, and to play 1,000 rounds; default: {TIME_LIMIT_S:g}",
    )
    parser.add_argument("--json", action="store_true", help="print JSON instead of text")


def add_common(parser: argparse.ArgumentParser) -> None:
    add_play(parser)
    parser.add_argument(
        "--workers", type=whole(MAX_WORKERS), metavar="N", help="processes; default: one per core"
    )
    parser.add_argument("--plot", type=plot_file, metavar="FILE", help="draw a .png, .svg or .pdf")


def add_repeated(parser: argparse.ArgumentParser, *flags: str, text: str) -> None:
    # A spec holds commas, so a list of specs cannot be one value.
    parser.add_argument(
        *flags, action="append", default=[], metavar="SPEC", help=f"{text} (repeat for several)"
    )


def add_count(
    parser: argparse.ArgumentParser, flag: str, text: str, *, default: int, most: int
) -> None:
    text = f"{text}; default: {default}"
    parser.add_argument(flag, type=whole(most), default=default, metavar="N", help=text)


def add_game_size(parser: argparse.ArgumentParser, *, games: int, rounds: int) -> None:
    """The flags stay None unless given, so that a sweep can refuse them. Read with `game_size`."""
    parser.set_defaults(default_games=games, default_rounds=rounds)
    parser.add_argument(
        "--games", type=whole(10_000), metavar="N", help=f"for each pair; default: {games}"
    )
    parser.add_argument(
        "--rounds", type=whole(1_000_000), metavar="N", help=f"in each game; default: {rounds}"
    )


def game_size(args: argparse.Namespace) -> dict[str, int]:
    return {"games": args.games or args.default_games, "rounds": args.rounds or args.default_rounds}


def add_log_format(parser: argparse.ArgumentParser) -> None:
    """For each command that reads recordings. Read with `log_format`."""
    add = parser.add_argument_group("how a CSV is laid out").add_argument
    add("--human", default="human", metavar="COLUMN", help="the person's throws; default: human")
    add("--opponent", default="opponent", metavar="COLUMN", help="the rival's; default: opponent")
    add(
        "--player",
        action="append",
        metavar="COLUMN",
        help="who played, in one column or several, as in batch,game; "
        "default: player, or else one person",
    )
    add(
        "--throws",
        type=_three_spellings,
        default=(),
        metavar="R,P,S",
        help="the log's own numbers or words for rock, paper and scissors",
    )
    add(
        "--missed",
        action="append",
        default=[],
        metavar="TEXT",
        help="its own mark for no throw (repeat for several)",
    )
    add("--layout", choices=LAYOUTS, help="what a row holds, where the rows leave a doubt")


def log_format(args: argparse.Namespace) -> LogFormat:
    player = None if args.player is None else ",".join(args.player)
    return LogFormat(
        args.human, args.opponent, player, args.throws, tuple(args.missed), args.layout
    )


def _three_spellings(text: str) -> tuple[str, ...]:
    words = tuple(map(plain, text.split(",")))
    if not (len(words) == len(set(words)) == 3 and all(words)):
        raise argparse.ArgumentTypeError(
            "give three different ones, for rock, paper and scissors in that order, as in 1,2,3"
        )
    return words


def whole(most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (re.fullmatch(r"\s*\d{1,9}\s*", text) and 1 <= int(text) <= most):
            raise argparse.ArgumentTypeError(f"give a whole number from 1 to {most}, not {text!r}")
        return int(text)

    return read


def _seconds(text: str) -> float:
    if not (re.fullmatch(r"\s*\d*\.?\d+\s*", text) and 0 < float(text) <= 86_400):
        raise argparse.ArgumentTypeError(
            f"give seconds, such as 10 or 0.5, up to a day, not {text!r}"
        )
    return float(text)


def lengths(text: str) -> list[int]:
    """Reads `2-10`, `3,5,7` or a mix."""
    found: set[int] = set()
    for item in text.split(","):
        first, dash, last = item.partition("-")
        span = range(whole(MAX_LENGTH)(first), whole(MAX_LENGTH)(last if dash else first) + 1)
        if not span:
            raise argparse.ArgumentTypeError("put the smaller length first, as in 2-10")
        found.update(span)
    return sorted(found)


def plot_file(text: str) -> Path:
    """Checked before the games, so that a long run does not end in a refusal."""
    path = Path(text)
    if find_spec("matplotlib") is None:
        raise argparse.ArgumentTypeError(missing_extra("a plot needs matplotlib", "plot"))
    if path.suffix.lower() not in _PLOT_TYPES:
        raise argparse.ArgumentTypeError(f"end {text!r} with one of {', '.join(_PLOT_TYPES)}")
    if not path.parent.is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {path.parent}; create it first")
    return path
