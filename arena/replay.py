"""Each player's edge on recorded people."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arena.games import Payoffs, ReplayedGame
from arena.intervals import Estimate, estimate
from arena.logs.recordings import MAX_ROUNDS, Recording
from arena.parallel import run_all
from arena.tables import counted, paragraph, table, with_margin
from rps.rules.crowds import Crowd, first_moves

OPENINGS = (20, 50, 300)
CURVE_ROUNDS = 1000
CAVEAT = (
    "Replay is not a live win rate: these people were not reacting to the throws scored here. "
    "A strategy that was fitted on them scores too high."
)
WITH_CROWD = "Each person met a crowd made of the first rounds of those before them."
_BLOCK_EDGES = (0, 10, 20, 50, 100, 150, 200, 300, 500, 1000, 3000, 10_000, 100_000, MAX_ROUNDS)


@dataclass(frozen=True, slots=True)
class Block:
    """The edge in rounds `first` to `last`, over the people who got that far."""

    first: int
    last: int
    edge: Estimate


@dataclass(frozen=True, slots=True)
class Score:
    player: str
    edge: dict[str, Estimate]
    behind_best: Estimate
    """Over all rounds, compared person by person."""
    blocks: list[Block]
    edge_by_round: list[float]


@dataclass(frozen=True, slots=True)
class Replay:
    """`scores` has the best player over all rounds first."""

    seed: int
    people: int
    rounds: int
    scores: list[Score]
    caveat: str


def crowds_before(people: Sequence[Recording]) -> list[Crowd]:
    """For each person, the first rounds of those before them.

    After the first thousand people it is renewed only now and then, which bounds the memory.
    """
    crowds, crowd, moves = [], Crowd(), []
    for number, person in enumerate(people):
        crowds.append(crowd)
        moves += first_moves(person.human, person.opponent)
        if number % (1 + number // 1000 * 10) == 0:
            crowd, moves = crowd.add(moves), []
    return crowds


def replay_payoffs(
    players: Sequence[str],
    people: Sequence[Recording],
    seed: int,
    workers: int | None,
    *,
    crowd: bool = False,
) -> dict[str, list[Payoffs]]:
    """For each player, its payoffs against each person."""
    crowds = crowds_before(people) if crowd else [None] * len(people)
    games = [
        ReplayedGame(player, person, seed, number, crowds[number])
        for number, person in enumerate(people)
        for player in players
    ]
    payoffs = run_all(ReplayedGame.play, games, workers=workers, label="replay")
    return {player: payoffs[index :: len(players)] for index, player in enumerate(players)}


def run_replay(
    players: Sequence[str],
    people: Sequence[Recording],
    *,
    seed: int,
    workers: int | None = None,
    crowd: bool = False,
) -> Replay:
    payoffs = replay_payoffs(players, people, seed, workers, crowd=crowd)
    return summarise(payoffs, seed, f"{WITH_CROWD} {CAVEAT}" if crowd else CAVEAT)


def summarise(payoffs: dict[str, list[Payoffs]], seed: int, caveat: str) -> Replay:
    players, people = list(payoffs), next(iter(payoffs.values()))
    edges = {player: np.array([game.mean() for game in payoffs[player]]) for player in players}
    ranked = sorted(players, key=lambda player: -edges[player].mean())
    scores = [
        Score(
            player,
            {f"first_{n}": _edge(payoffs[player], 0, n) for n in OPENINGS}
            | {"all": estimate(edges[player])},
            estimate(edges[ranked[0]] - edges[player]),
            _blocks(payoffs[player]),
            _by_round(payoffs[player]),
        )
        for player in ranked
    ]
    return Replay(seed, len(people), sum(map(len, people)), scores, caveat)


def _edge(games: list[Payoffs], start: int, stop: int) -> Estimate:
    return estimate([game[start:stop].mean() for game in games if len(game) > start])


def _blocks(games: list[Payoffs]) -> list[Block]:
    longest = max(map(len, games))
    return [
        Block(start + 1, min(stop, longest), _edge(games, start, stop))
        for start, stop in pairwise(_BLOCK_EDGES)
        if start < longest
    ]


def _by_round(games: list[Payoffs]) -> list[float]:
    sums, people = np.zeros((2, min(max(map(len, games)), CURVE_ROUNDS)))
    for game in games:
        sums[: len(game)] += game[:CURVE_ROUNDS]
        people[: len(game)] += 1
    return [float(edge) for edge in sums / people]


def describe(result: Replay) -> str:
    blocks = result.scores[0].blocks
    edges = [
        [
            score.player,
            *(with_margin(edge, ".3f") for edge in score.edge.values()),
            with_margin(score.behind_best, ".3f") if place else "",
        ]
        for place, score in enumerate(result.scores)
    ]
    curves = [
        [score.player, *(f"{block.edge.mean:z.3f}" for block in score.blocks)]
        for score in result.scores
    ]
    curves.append(["(people)", *(str(block.edge.samples) for block in blocks)])
    spread = "± is the margin for luck (95%)" if result.people > 1 else "a margin needs two"
    return "\n\n".join(
        [
            paragraph(
                "Edge is wins minus losses per round; random play has 0. "
                f"{counted(result.rounds, 'round')}, seed {result.seed}, "
                f"{counted(result.people, 'person', 'people')}; {spread}."
            ),
            table(["Player", *(f"First {n}" for n in OPENINGS), "All", "Behind the best"], edges),
            "Learning curve: the edge in each span of rounds",
            table(["Player", *(f"{block.first}-{block.last}" for block in blocks)], curves),
            paragraph(result.caveat),
        ]
    )
