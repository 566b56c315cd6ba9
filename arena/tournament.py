"""A round robin, and each entrant's games against the RoShamBo bots, with who forfeits."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from arena.classroom.entries import Entry, is_python
from arena.classroom.entry_process import EntryFault, RemoteEntry, stop_entries
from arena.errors import ArenaError
from arena.games import LiveGame
from arena.intervals import Estimate, estimate, largest_mean
from arena.opponents import roshambo, roster
from arena.parallel import run_all
from arena.tables import counted, paragraph, table, with_margin

MAX_GAMES = 1_000_000
Pairing = tuple[str, str, int]
"""Two players, and the rounds in a game."""

_GAMES_A_START = 10
_IN_GAME = ", in game "


@dataclass(frozen=True, slots=True)
class Standing:
    """A return is wins minus losses per 1,000 rounds."""

    player: str
    mean_return: Estimate
    against: dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class PopulationStanding:
    player: str
    population_return: Estimate
    exploitability: Estimate
    worst_opponent: str
    against: dict[str, Estimate]


@dataclass(frozen=True, slots=True)
class Forfeit:
    player: str
    reason: str

    def __str__(self) -> str:
        """Puts the game first, because the fault can run to several lines."""
        fault, in_game, game = self.reason.rpartition(_IN_GAME)
        if not in_game:
            return f"{self.player}: {self.reason}"
        return f"{self.player}{in_game}{game}: {fault}"


@dataclass(frozen=True, slots=True)
class Tournament:
    """Both lists have the best player first."""

    seed: int
    games: int
    rounds: int
    standings: list[Standing]
    population: list[PopulationStanding]
    forfeits: list[Forfeit]


def run_tournament(
    players: Sequence[str],
    bots: Sequence[str],
    *,
    games: int,
    rounds: int,
    seed: int,
    workers: int | None = None,
) -> Tournament:
    """`players` all meet each other. Those who are not scripted also meet each of `bots`."""
    entrants = [player for player in players if bots and not roster.is_scripted(player)]
    pairings = {_pairing(a, b, rounds) for a, b in combinations(players, 2)}
    pairings |= {_pairing(a, b, roshambo.GAME_LENGTH) for a in entrants for b in bots}
    if not pairings:
        raise ArenaError("a tournament needs two players; name another")
    if len(pairings) * games > MAX_GAMES:
        raise ArenaError(f"that makes over {MAX_GAMES:,} games; lower --games or name fewer")
    totals, forfeits = _play_all(pairings, games=games, seed=seed, workers=workers)
    # The table is the one that the others would have had without them.
    out = {forfeit.player for forfeit in forfeits}
    players = [player for player in players if player not in out]
    entrants = [player for player in entrants if player not in out]

    def returns(player: str, others: Sequence[str], length: int) -> dict[str, NDArray[np.float64]]:
        return {
            other: np.array(totals[_pairing(player, other, length)])
            * (1000.0 if player <= other else -1000.0)
            / length
            for other in others
        }

    standings = [
        _standing(player, returns(player, others, rounds))
        for player in players
        if (others := [other for other in players if other != player])
    ]
    population = [
        _population_standing(player, returns(player, bots, roshambo.GAME_LENGTH))
        for player in entrants
    ]
    standings.sort(key=lambda standing: -standing.mean_return.mean)
    population.sort(key=lambda standing: -standing.population_return.mean)
    return Tournament(seed, games, rounds, standings, population, forfeits)


def _pairing(a: str, b: str, rounds: int) -> tuple[str, str, int]:
    # Seats go by name, so a pair's games do not depend on who else plays or on the order given.
    return min(a, b), max(a, b), rounds


def _standing(player: str, returns: dict[str, NDArray[np.float64]]) -> Standing:
    # One sample is one game against every opponent: the field is fixed and only luck varies.
    overall = estimate(np.mean(list(returns.values()), axis=0))
    return Standing(player, overall, {other: estimate(games) for other, games in returns.items()})


def _population_standing(
    player: str, returns: dict[str, NDArray[np.float64]]
) -> PopulationStanding:
    standing = _standing(player, returns)
    worst, loss = largest_mean([-games for games in returns.values()])
    return PopulationStanding(
        player, standing.mean_return, loss, list(returns)[worst], standing.against
    )


def describe(result: Tournament) -> str:
    parts = [
        paragraph(
            f"Return is wins minus losses per 1,000 rounds. {counted(result.games, 'game')} a "
            f"pair, seed {result.seed}. ± is the margin for luck (95%); more games make it smaller."
        )
    ]
    if result.standings:
        parts += _round_robin(result)
    if result.population:
        parts += _population(result.population)
    if result.forfeits:
        lines = (f"  {forfeit}" for forfeit in result.forfeits)
        parts.append("\n".join(["Forfeits: none of their games count", *lines]))
        if not (result.standings or result.population):
            parts.append("Fewer than two players are left, so there is no table.")
    return "\n\n".join(parts)


def _round_robin(result: Tournament) -> list[str]:
    ranking, cross = [], []
    for place, row in enumerate(result.standings, 1):
        label = f"{place:>2} {row.player}"
        wins = sum(one.low is not None and one.low > 0 for one in row.against.values())
        losses = sum(one.high is not None and one.high < 0 for one in row.against.values())
        unclear = len(row.against) - wins - losses
        ranking.append(
            [label, with_margin(row.mean_return, ".1f"), *map(str, (wins, losses, unclear))]
        )
        cells = (row.against.get(other.player) for other in result.standings)
        cross.append([label, *(f"{cell.mean:z.0f}" if cell else "." for cell in cells)])
    return [
        f"Round robin, {counted(result.rounds, 'round')} a game",
        table(["   Player", "Mean return", "Beats", "Loses to", "Too close"], ranking),
        "Cross-table: the row's return against the player with the column's number",
        table(["", *(str(place + 1) for place in range(len(cross)))], cross),
    ]


def _population(standings: list[PopulationStanding]) -> list[str]:
    rows = []
    for row in standings:
        loss = row.exploitability
        span = "" if loss.low is None else f" ({loss.low:z.1f} to {loss.high:z.1f})"
        gain = with_margin(row.population_return, ".1f")
        rows.append([row.player, gain, f"{loss.mean:z.1f}{span}", row.worst_opponent])
    return [
        f"Against the {len(standings[0].against)} RoShamBo bots, "
        f"{roshambo.GAME_LENGTH:,} rounds a game",
        table(["Player", "Population return", "Exploitability", "Worst opponent"], rows),
        paragraph(
            "Exploitability is the mean loss to the hardest bot. With few games one bot will do "
            "well by luck, so it looks worse than it is. The range in brackets allows for that."
        ),
    ]


@dataclass(frozen=True, slots=True)
class _Meeting:
    """Some games of one pair. Entries get new processes, which no other rival has met."""

    pairing: Pairing
    seed: int
    numbers: range

    def play(self) -> list[int] | Forfeit:
        first, second, _ = self.pairing
        totals: list[int] = []
        try:
            for number in self.numbers:
                totals.append(int(LiveGame(*self.pairing, self.seed, number).play().sum()))
        except EntryFault as fault:
            rival = second if fault.player == first else first
            game = self.numbers[len(totals)] + 1
            return Forfeit(fault.player, f"{fault.reason}{_IN_GAME}{game} against {rival}")
        finally:
            stop_entries()
        return totals


def _play_all(
    pairings: Collection[Pairing], *, games: int, seed: int, workers: int | None
) -> tuple[dict[Pairing, list[int]], list[Forfeit]]:
    """Each game's total for the first player, in the pairings of those who did not forfeit."""
    players = sorted({player for pairing in pairings for player in pairing[:2]})
    entries = [player for player in players if isinstance(player, Entry)]
    files = [entry for entry in entries if is_python(entry.path)]
    loaded = run_all(_try_loading, files, workers=workers, label="loading", unit="file")
    forfeits = {forfeit.player: forfeit for forfeit in loaded if forfeit}
    totals: dict[Pairing, list[int]] = {pairing: [] for pairing in pairings}

    def counts(meeting: _Meeting) -> bool:
        return forfeits.keys().isdisjoint(meeting.pairing[:2])

    def record(meeting: _Meeting, result: list[int] | Forfeit) -> None:
        if isinstance(result, Forfeit):
            forfeits[result.player] = result
        else:
            totals[meeting.pairing] += result

    meetings = list(filter(counts, _meetings(pairings, players, games, seed)))
    unit = "meeting" if entries else "game"
    run_all(
        _Meeting.play,
        meetings,
        workers=workers,
        label="tournament",
        unit=unit,
        wanted=counts,
        record=record,
    )
    whole = {pair: found for pair, found in totals.items() if forfeits.keys().isdisjoint(pair[:2])}
    return whole, [forfeits[player] for player in sorted(forfeits)]


def _meetings(
    pairings: Collection[Pairing], players: Sequence[str], games: int, seed: int
) -> list[_Meeting]:
    """Neighbours have no player in common, so an entry that hangs holds up few of them."""
    places = {player: place for place, player in enumerate(players)}
    order = sorted(pairings, key=lambda p: ((places[p[0]] + places[p[1]]) % len(places), p))
    meetings = []
    for pairing in order:
        step = _GAMES_A_START if any(isinstance(player, Entry) for player in pairing) else 1
        meetings += [
            _Meeting(pairing, seed, range(games)[n : n + step]) for n in range(0, games, step)
        ]
    return sorted(meetings, key=lambda meeting: meeting.numbers.start)


def _try_loading(entry: Entry) -> Forfeit | None:
    try:
        RemoteEntry(entry).begin(0)
    except EntryFault as fault:
        return Forfeit(fault.player, fault.reason)
    finally:
        stop_entries()
    return None
