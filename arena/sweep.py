"""Win rate against the chain length `n`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from arena.classroom.entries import TIME_LIMIT_S, Entry, sources_in
from arena.errors import ArenaError
from arena.games import LiveGame, Payoffs
from arena.intervals import Estimate, estimate
from arena.logs.recordings import Recording
from arena.opponents import roster
from arena.parallel import run_all
from arena.replay import CAVEAT, replay_payoffs
from arena.tables import counted, paragraph, table, with_margin
from strategies import names
from strategies import spec as specs
from strategies.plugins.files import split_path

FAMILIES = ("markov", "markov:outcome=true", "sequence")
MAX_ROUNDS = 500_000_000

Grid = Mapping[str, Mapping[int, str]]
"""For each family, its spec at each length."""


@dataclass(frozen=True, slots=True)
class Point:
    n: int
    player: str
    win_rate: Estimate
    loss_rate: Estimate
    edge: Estimate


@dataclass(frozen=True, slots=True)
class Sweep:
    seed: int
    opponents: str
    interval_over: str
    curves: dict[str, list[Point]]
    caveat: str | None


def grid(families: Sequence[str], lengths: Sequence[int], time_limit: float = TIME_LIMIT_S) -> Grid:
    found: dict[str, dict[int, str]] = {}
    for family in families:
        file = split_path(family)
        name, texts = specs.split(file[1] if file else family)
        name = file[0].name if file else name
        if not file and name not in names() and sources_in(family):
            raise ArenaError(f"{family} takes no n; sweep a strategy or a .py file that does")
        if "n" in texts:
            raise ArenaError(f"the sweep sets n; leave it out of {family} and use --lengths")
        rest = ",".join(f"{key}={text}" for key, text in texts.items())
        label = f"{name}:{rest}" if rest else name
        if file is None:
            found[label] = {n: roster.canonical(f"{name}:n={n},{rest}") for n in lengths}
        elif label in found:
            raise ArenaError(f"two files are called {name}; rename one")
        else:
            tails = {n: f":n={n},{rest}".rstrip(",") for n in lengths}
            found[label] = {
                n: Entry(name + tail, (file[0], tail), time_limit) for n, tail in tails.items()
            }
    return found


def sweep_recorded(
    families: Grid, people: Sequence[Recording], *, seed: int, workers: int | None = None
) -> Sweep:
    payoffs = replay_payoffs(_players(families), people, seed, workers)
    opponents = counted(len(people), "recorded person", "recorded people")
    return Sweep(seed, opponents, "people", _curves(families, payoffs), CAVEAT)


def sweep_live(
    families: Grid,
    opponents: Sequence[str],
    *,
    games: int,
    rounds: int,
    seed: int,
    workers: int | None = None,
) -> Sweep:
    players = _players(families)
    if len(players) * len(opponents) * games * max(rounds, 500) > MAX_ROUNDS:
        raise ArenaError("that sweep is too large to hold in memory; lower --games or --rounds")
    schedule = [
        LiveGame(player, opponent, rounds, seed, number)
        for player in players
        for number in range(games)
        for opponent in opponents
    ]
    played = run_all(LiveGame.play, schedule, workers=workers, label="sweep")
    # One sample is one game against every opponent, as in a tournament.
    samples = np.reshape(played, (len(players), games, -1))
    payoffs = {player: list(rows) for player, rows in zip(players, samples, strict=True)}
    kind = "scripted players" if all(map(roster.is_scripted, opponents)) else "players"
    who = opponents[0] if len(opponents) == 1 else f"{len(opponents)} {kind}"
    label = f"{who}, {counted(games, 'game')} of {counted(rounds, 'round')} each"
    return Sweep(seed, label, "games", _curves(families, payoffs), None)


def _players(families: Grid) -> list[str]:
    return list(dict.fromkeys(spec for family in families.values() for spec in family.values()))


def _curves(families: Grid, payoffs: Mapping[str, list[Payoffs]]) -> dict[str, list[Point]]:
    return {
        family: [
            Point(
                n,
                player,
                estimate([np.mean(sample > 0) for sample in payoffs[player]]),
                estimate([np.mean(sample < 0) for sample in payoffs[player]]),
                estimate([np.mean(sample) for sample in payoffs[player]]),
            )
            for n, player in players.items()
        ]
        for family, players in families.items()
    }


def describe(result: Sweep) -> str:
    rows = list(zip(*result.curves.values(), strict=True))
    header = ["n", *result.curves]
    wins = [[str(row[0].n), *(with_margin(p.win_rate, ".1%") for p in row)] for row in rows]
    edges = [[str(row[0].n), *(with_margin(p.edge, ".3f") for p in row)] for row in rows]
    parts = [
        paragraph(
            f"Against {result.opponents}, seed {result.seed}; "
            f"± is the margin for luck (95%) among {result.interval_over}."
        ),
        "Win rate: the share of all rounds won; random play wins a third",
        table(header, wins),
        "Edge: wins minus losses per round",
        table(header, edges),
    ]
    return "\n\n".join([*parts, paragraph(result.caveat)] if result.caveat else parts)
