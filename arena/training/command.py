"""`rps-bot arena train`."""

import argparse
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from arena import options, replay
from arena.errors import ArenaError, notify
from arena.games import Payoffs
from arena.logs.recordings import Recording, read_recordings
from arena.logs.rows import LogFormat
from arena.opponents import roshambo, roster
from arena.tables import counted, paragraph
from arena.training.recipe import Settings, train

_HELD_OUT = "adaptive, held out"
_CAVEAT = (
    "Each person was replayed with weights fitted without them. Replay is not a live win rate: "
    "these people were not reacting to the throws scored here."
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="a CSV, or a /rps export file")
    parser.add_argument(
        "--out", type=Path, default="adaptive.npz", metavar="FILE", help="default: adaptive.npz"
    )
    parser.add_argument("--force", action="store_true", help="replace that file if it exists")
    options.add_count(parser, "--folds", "1 skips the cross-validation", default=5, most=20)
    options.add_count(parser, "--effort", "in percent of the usual work", default=100, most=300)
    parser.add_argument(
        "--no-bots", action="store_true", help="do not practise on the RoShamBo bots"
    )
    parser.add_argument(
        "--crowd", action="store_true", help="also replay each person with the crowd of their file"
    )
    options.add_repeated(parser, "-s", "--strategy", text="a player to replay beside it")
    options.add_common(parser)
    options.add_log_format(parser)


def run(args: argparse.Namespace) -> None:
    _check_out(args.out, args.force)
    rivals = roster.expand(args.strategy, args.time_limit)
    files = _by_file(args.files, options.log_format(args))
    people = [person for group in files.values() for person in group]
    folds = min(args.folds, len({(person.human, person.opponent) for person in people}))
    if (args.plot or args.crowd) and folds == 1:
        raise ArenaError(
            f"{'--plot draws' if args.plot else '--crowd is for'} the cross-validation; "
            "give two people and two folds at least"
        )
    crowds = [c for group in files.values() if args.crowd for c in replay.crowds_before(group)]
    bots = [] if args.no_bots else roshambo.bot_names()
    if not (bots or args.no_bots):
        notify(f"Training without bots. {roshambo.INSTALL}.")
    weights, payoffs = train(
        people, Settings(bots, folds, args.effort / 100, args.seed, args.workers), crowds
    )
    with _draft_of(args.out) as draft:
        with draft.open("wb") as file:
            weights.save(file)
        draft.replace(args.out)
    results = _validation(files, payoffs, rivals, args) if payoffs else {}
    if args.json:
        report = {"seed": args.seed, "out": str(args.out), "people": len(people), "folds": folds}
        validation = {name: asdict(result) for name, result in results.items()}
        print(json.dumps(report | {"bots": bool(bots), "validation": validation}, indent=2))
    else:
        for name, result in results.items():
            print(f"{name}, in {folds} folds\n\n{replay.describe(result)}\n")
        fitted = (
            f"{counted(len(people), 'person', 'people')}, {'with' if bots else 'without'} the bots"
        )
        print(
            paragraph(f"Fitted on {fitted}. Play it with: --strategy adaptive:weights={args.out}")
        )
    if args.plot:
        from arena.plots import save

        save(next(iter(results.values())), args.plot)


def _by_file(paths: list[str], form: LogFormat) -> dict[str, list[Recording]]:
    read_recordings(paths, notify, form)  # for its limit on all the files together
    return {
        path: read_recordings([path], form=form)
        for path in {Path(p).resolve(): p for p in paths}.values()
    }


def _validation(
    files: dict[str, list[Recording]],
    payoffs: list[Payoffs],
    rivals: list[str],
    args: argparse.Namespace,
) -> dict[str, replay.Replay]:
    """File by file, since one study's people can be far easier to read than another's."""
    results, games = {}, iter(payoffs)
    with_crowd = iter(payoffs[sum(map(len, files.values())) :])
    for name, people in files.items():
        scored = replay.replay_payoffs(rivals, people, args.seed, args.workers)
        scored[_HELD_OUT] = [next(games) for _ in people]
        if args.crowd:
            scored[f"{_HELD_OUT}, with the crowd"] = [next(with_crowd) for _ in people]
        results[name] = replay.summarise(scored, args.seed, _CAVEAT)
    return results


def _check_out(path: Path, force: bool) -> None:
    """Before the work, so that a long run does not end in a refusal."""
    if os.path.isdir(path):  # noqa: PTH112 - Path.is_dir raises on a name that is too long
        raise ArenaError(f"{path} is a folder; give --out the name of a file")
    if os.path.lexists(path) and not force:
        raise ArenaError(f"{path} exists; choose another --out, or add --force to replace it")
    with _draft_of(path) as draft:
        draft.touch()


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    draft = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        yield draft
    except OSError as error:
        raise ArenaError(f"cannot write {path} ({error.strerror}); choose another --out") from error
    finally:
        with suppress(OSError):
            draft.unlink()
