"""The `rps-bot arena` commands."""

import argparse
import json
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import NoReturn

import strategies
from arena import options, replay, stress, sweep, tournament, watch
from arena.classroom.entries import Entry
from arena.classroom.entry_process import stop_entries
from arena.errors import ArenaError, notify
from arena.logs.recordings import read_recordings
from arena.opponents import roshambo, roster
from arena.opponents.scripted import ON_REQUEST
from arena.tables import paragraph
from arena.training import command as train
from strategies import SpecError


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise ArenaError(f"{message}; see {self.prog} --help")


def main(argv: Sequence[str]) -> int:
    parser = _parser()
    try:
        args = parser.parse_args(argv)
        if "handler" in args:
            return args.handler(args) or 0
        parser.print_help()
    except (ArenaError, SpecError) as error:
        notify(f"rps-bot: {error}")
        return 2
    finally:
        stop_entries()
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="rps-bot arena", description="Measure strategies and plug-ins.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")

    def add(
        name: str, handler: Callable[[argparse.Namespace], int | None], text: str
    ) -> argparse.ArgumentParser:
        command = commands.add_parser(name, help=text, description=text)
        command.set_defaults(handler=handler)
        return command

    _tournament_flags(add("tournament", _tournament, "play a round robin, and the RoShamBo bots"))
    _watch_flags(add("watch", _watch, "print one game round by round, with each side's reason"))
    _replay_flags(add("replay", _replay, "measure the edge on recorded people"))
    _sweep_flags(add("sweep", _sweep, "measure the win rate at each chain length"))
    _stress_flags(add("stress", _stress, "try habits, copies of the strategy and simulated people"))
    train.add_arguments(add("train", train.run, "refit and cross-validate the weights of adaptive"))
    add("players", _players, "list the players that these commands take")
    return parser


def _tournament_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players",
        nargs="*",
        metavar="SPEC",
        help="players, groups, files or a folder of them; default: every strategy and plug-in",
    )
    options.add_repeated(parser, "-s", "--strategy", text="another way to name a player")
    parser.add_argument("--no-scripted", action="store_true", help="add no scripted players")
    parser.add_argument("--no-bots", action="store_true", help="skip the RoShamBo bots")
    options.add_game_size(parser, games=10, rounds=1000)
    options.add_common(parser)


def _watch_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("first", metavar="A", help="a player, a .py file or a program")
    parser.add_argument("second", metavar="B", help="its rival")
    options.add_count(parser, "--rounds", "to show", default=20, most=1_000_000)
    options.add_count(parser, "--game", "which of their tournament's games", default=1, most=10_000)
    options.add_play(parser)


def _replay_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a CSV, or a /rps export file")
    options.add_repeated(parser, "-s", "--strategy", text="default: every strategy and plug-in")
    parser.add_argument(
        "--crowd", action="store_true", help="let strategies learn from the people before each"
    )
    options.add_common(parser)
    options.add_log_format(parser)


def _sweep_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="*", metavar="FILE", help="recorded people; with none, it plays live games"
    )
    families = " ".join(sweep.FAMILIES)
    options.add_repeated(parser, "-s", "--strategy", text=f"any that takes n; default: {families}")
    options.add_repeated(parser, "--against", text="a live opponent; default: the scripted players")
    parser.add_argument("--lengths", type=options.lengths, default="2-10", help="default: 2-10")
    options.add_game_size(parser, games=10, rounds=300)
    options.add_common(parser)
    options.add_log_format(parser)


def _stress_flags(parser: argparse.ArgumentParser) -> None:
    options.add_repeated(parser, "-s", "--strategy", text=f"default: {strategies.DEFAULT}")
    parser.add_argument(
        "--only", action="append", choices=stress.TRIALS, help="one trial (repeat for several)"
    )
    options.add_count(parser, "--games", "for each case", default=50, most=10_000)
    options.add_common(parser)


def _tournament(args: argparse.Namespace) -> int:
    """Gives the exit status: 1 if every file forfeited, or if forfeits left no table."""
    scripted = [] if args.no_scripted else roster.scripted()
    bots = [] if args.no_bots else roster.bots()
    players = _entrants(args, args.players + args.strategy, beside=scripted + bots)
    players = list(dict.fromkeys(players + scripted))
    result = tournament.run_tournament(
        players, bots, **options.game_size(args), seed=args.seed, workers=args.workers
    )
    _report(args, result, tournament.describe(result))
    if not (bots or args.no_bots):
        notify(f"{roshambo.INSTALL}.")
    ranked = {row.player for row in result.standings} | {row.player for row in result.population}
    files = {player for player in players if isinstance(player, Entry)}
    if files and files.isdisjoint(ranked):
        notify("rps-bot: no file has a result; mend those that forfeited, and run it again")
        return 1
    return 0


def _watch(args: argparse.Namespace) -> None:
    players = _entrants(args, [args.first, args.second])
    sides = [_entrants(args, [word]) for word in (args.first, args.second)]
    if any(len(side) != 1 for side in sides) or (len(players) == 1 and sides[0] != sides[1]):
        raise ArenaError("watch takes two players; name one on each side, not a group or a folder")
    rounds = watch.watch(
        players[0], players[-1], rounds=args.rounds, seed=args.seed, game=args.game
    )
    out = sys.stdout
    with redirect_stdout(sys.stderr):
        if args.json:
            report = {"seed": args.seed, "game": args.game, "rounds": list(map(asdict, rounds))}
            print(json.dumps(report, indent=2), file=out)
        else:
            for line in watch.describe(rounds):
                print(line, file=out, flush=True)


def _replay(args: argparse.Namespace) -> None:
    players = _entrants(args, args.strategy)
    people = read_recordings(args.files, notify, options.log_format(args))
    result = replay.run_replay(
        players, people, seed=args.seed, workers=args.workers, crowd=args.crowd
    )
    _report(args, result, replay.describe(result))


def _sweep(args: argparse.Namespace) -> None:
    with redirect_stdout(sys.stderr):
        grid = sweep.grid(args.strategy or sweep.FAMILIES, args.lengths, args.time_limit)
    if not args.files:
        opponents = _entrants(args, args.against or ["scripted"])
        result = sweep.sweep_live(
            grid, opponents, **options.game_size(args), seed=args.seed, workers=args.workers
        )
    elif args.against or args.games or args.rounds:
        raise ArenaError("--against, --games and --rounds are for live games; drop them or FILE")
    else:
        people = read_recordings(args.files, notify, options.log_format(args))
        result = sweep.sweep_recorded(grid, people, seed=args.seed, workers=args.workers)
    _report(args, result, sweep.describe(result))


def _stress(args: argparse.Namespace) -> None:
    players = _entrants(args, args.strategy or [strategies.DEFAULT])
    trials = [trial for trial in stress.TRIALS if trial in (args.only or stress.TRIALS)]
    result = stress.run_stress(
        players, trials, games=args.games, seed=args.seed, workers=args.workers
    )
    _report(args, result, stress.describe(result))


def _players(args: argparse.Namespace) -> None:
    groups = {
        "strategies": ", ".join(strategies.names()),
        "scripted": ", ".join(roster.scripted()),
        "roshambo": ", ".join(roster.bots()) or roshambo.INSTALL,
        "Scripted, in no group": ", ".join(ON_REQUEST),
    }
    print("\n\n".join(paragraph(f"{group}: {names}") for group, names in groups.items()))


def _entrants(args: argparse.Namespace, words: list[str], beside: Sequence[str] = ()) -> list[str]:
    """The players named; with none, every strategy that can start."""
    # A plug-in may print as it loads.
    with redirect_stdout(sys.stderr):
        if words:
            return roster.expand(words, args.time_limit, beside)
        found = []
        for name in strategies.names():
            try:
                found.append(roster.canonical(name))
            except SpecError as error:
                notify(f"Left out: {error}.")
        return found


def _report(
    args: argparse.Namespace,
    result: tournament.Tournament | replay.Replay | sweep.Sweep | stress.Stress,
    text: str,
) -> None:
    print(json.dumps(asdict(result), indent=2) if args.json else text, flush=True)
    if args.plot:
        from arena.plots import save

        save(result, args.plot)
