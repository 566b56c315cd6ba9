"""What the crowd gains, and what a misled one can lose: `python -m benchmarks.crowd --help`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random

import numpy as np

from arena.intervals import estimate
from arena.logs.recordings import Recording, read_recordings
from arena.replay import crowds_before
from arena.tables import table, with_margin
from arena.training.recipe import assign_folds
from benchmarks.held_out import weights_without
from rps import THROWS, Crowd, Round
from rps.rules.crowds import FIRST_ROUNDS, first_moves
from strategies.adaptive.strategy import Adaptive
from strategies.adaptive.weights import Weights, load
from strategies.plugins.answers import choice

_FOLDS = 5
_SMALL = 30
Person = tuple[Recording, Weights]


def fold_weights(people: list[Recording], folder: Path) -> list[Weights]:
    """For each person, fitted without them. They are kept in the folder for the next run."""
    paths = [folder / f"fold{fold}.npz" for fold in assign_folds(people, _FOLDS, 0)]
    if not all(path.exists() for path in paths):
        folder.mkdir(parents=True, exist_ok=True)
        for path, weights in dict(zip(paths, weights_without(people, _FOLDS), strict=True)).items():
            with path.open("wb") as file:
                weights.save(file)
    return [load(str(path)) for path in paths]


def payoffs(person: Person, crowd: Crowd | None, rounds: int, seed: int) -> list[int]:
    strategy, rng, scored = Adaptive.using(person[1]), Random(seed), []
    for played in person[0].rounds()[:rounds]:
        scored.append(choice(strategy, rng, crowd).throw.against(played.opponent).payoff)
        strategy.learn(played)
    return scored


def edges(people: Sequence[Person], rounds: int) -> np.ndarray:
    """By person, then alone or with the crowd, then over the first rounds or over `rounds`."""
    crowds = crowds_before([recording for recording, _ in people])
    games = [
        [payoffs(person, crowd, rounds, seed) for crowd in (None, crowds[seed])]
        for seed, person in enumerate(people)
    ]
    return np.array([[(np.mean(g[:FIRST_ROUNDS]), np.mean(g)) for g in pair] for pair in games])


def report(name: str, people: list[Person], orders: int) -> None:
    rng, in_order = Random(0), edges(people, 300)
    cases = {"File order, first 20": in_order[:, :, 0], "File order, first 300": in_order[:, :, 1]}
    # A file may hold both sides of a game, and one side must not teach the crowd about the other.
    sides: dict[frozenset[str], list[Person]] = {}
    for person in people:
        sides.setdefault(frozenset((person[0].human, person[0].opponent)), []).append(person)
    for size, times in ((len(sides), orders), (min(_SMALL, len(sides)), orders * 8)):
        samples = [rng.sample([*map(rng.choice, sides.values())], size) for _ in range(times)]
        means = [edges(sample, FIRST_ROUNDS)[:, :, 0].mean(axis=0) for sample in samples]
        cases[f"{times} random orders of {size}, first 20"] = np.array(means)
    rows = [
        [case, *(with_margin(estimate(v), ".3f") for v in (*both.T, both[:, 1] - both[:, 0]))]
        for case, both in cases.items()
    ]
    print(table([name, "Alone", "With the crowd", "Gain"], rows), end="\n\n", flush=True)


def loss_to_a_copy(crowd: Crowd, rounds: int, seed: int) -> int:
    """The script knows the crowd, runs a copy, and beats whatever that would reply.

    Random throws lose nothing on average, so they are left out, and with them most of the noise.
    """
    strategy, rng, loss = Adaptive(), Random(seed), 0
    for _ in range(rounds):
        forecast = strategy.choose_with_crowd(Random(0), crowd).forecast
        assert forecast
        expected = max(THROWS, key=lambda throw: forecast[throw] - forecast[throw.counter.counter])
        decision = strategy.choose_with_crowd(rng, crowd)
        played = Round(decision.throw, expected.counter.counter)
        loss -= played.outcome.payoff if decision.predicted else 0
        strategy.learn(played)
    return loss


def report_misled(games: int) -> None:
    rng = Random(0)
    bots = ["".join(rng.choices("RPS", k=FIRST_ROUNDS)) for _ in range(1000)]
    rows = []
    for habit in ("", "R", "RPS"):
        crowd = Crowd().add(move for bot in bots for move in first_moves(habit * 20, bot))
        losses = ([loss_to_a_copy(crowd, n, seed) for seed in range(games)] for n in (20, 1000))
        name = f"1,000 scripts that repeat {habit}" if habit else "Empty"
        rows.append([name, *(with_margin(estimate(each), ".1f") for each in losses)])
    print(table(["The crowd", "Loss to a copy in 20 rounds", "In 1,000"], rows))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="recordings; each file is a community")
    parser.add_argument(
        "--held-out", type=Path, metavar="FOLDER", help="fit on the files, and keep the folds there"
    )
    parser.add_argument("--orders", type=int, default=4, help="random orders; default: 4")
    parser.add_argument("--misled", type=int, metavar="GAMES", help="attack a misled crowd")
    args = parser.parse_args()
    if not (args.files or args.misled):
        parser.error("give a file of recordings, or --misled")
    files = {Path(path).name: read_recordings([path]) for path in args.files}
    everyone = [person for people in files.values() for person in people]
    fitted = fold_weights(everyone, args.held_out) if args.held_out else [load()] * len(everyone)
    weights = iter(fitted)
    for name, people in files.items():
        report(name, [(person, next(weights)) for person in people], args.orders)
    if args.misled:
        report_misled(args.misled)


if __name__ == "__main__":
    main()
