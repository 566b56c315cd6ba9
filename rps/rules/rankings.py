"""Which rounds count for a leaderboard, and the order of its players."""

import heapq
from collections import Counter
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from operator import itemgetter

from rps.rules.scores import Total
from rps.rules.tallies import NO_ROUNDS, Tally
from rps.rules.throws import Outcome

_TOP = 10

Standing = tuple[int, int, int, int]
"""A player, and their wins, losses and draws that count."""
_Entry = tuple[int, int, int, int]
"""In sorting order: minus the figure, what breaks a tie, the player, and the count beside it."""
_level = itemgetter(0, 1)


@dataclass(frozen=True, slots=True)
class Ranked:
    """One player's rounds that count, by opponent, and the servers on which they have played."""

    results: dict[str, Tally]
    servers: tuple[int, ...]
    unranked_left: int
    """Left over from format 1, and 0 from the player's next round on."""

    def add(self, outcome: Outcome, spec: str, server: int | None) -> "Ranked":
        servers = self.servers
        if server is not None and server not in servers:
            servers = (*servers, server)
        results = {**self.results, spec: self.results.get(spec, NO_ROUNDS).add(outcome)}
        return Ranked(results, servers, 0)


@dataclass(frozen=True, slots=True)
class Row:
    player: int
    place: int
    """Players whose figures are level share one."""
    figure: int
    """What the board is ordered by."""
    beside: int
    """The count that is shown beside it."""


@dataclass(frozen=True, slots=True)
class Ranking:
    top: list[Row]
    players: int
    tied_below_top: int
    """How many share the last place of `top`, and had no room in it."""
    own: Row | None
    own_is_tied: bool

    @property
    def shown(self) -> list[Row]:
        return [*self.top, self.own] if self.own and self.own not in self.top else self.top


def only(players: Container[int], totals: Iterable[Total]) -> list[Total]:
    return [total for total in totals if total[0] in players]


def wins_per_hundred(wins: int, rounds: int) -> int:
    """Rounds that are yet to be played count as not won, so a short lucky run does not lead."""
    return round(100 * wins / max(rounds, 100))


def by_wins_per_hundred(standings: Iterable[Standing], asker: int | None) -> Ranking:
    """With the rounds played beside it."""
    entries = [
        (-wins_per_hundred(wins, wins + losses + draws), 0, player, wins + losses + draws)
        for player, wins, losses, draws in standings
    ]
    return _rank(entries, asker)


def by_points(totals: Iterable[Total], asker: int | None, most: int = _TOP) -> Ranking:
    """With the days played beside them."""
    return _rank([(-points, 0, player, days) for player, points, days, _ in totals], asker, most)


def by_rungs(totals: Iterable[Total], asker: int | None) -> Ranking:
    """Then by fewest attempts. A player joins with their first rung."""
    return _rank([(-rungs, tries, p, tries) for p, rungs, tries, _ in totals if rungs], asker)


def by_people_beaten(totals: Iterable[Total], asker: int | None) -> Ranking:
    """Then by duels won, so that beating one second account again and again earns little."""
    return _rank([(-beaten, -won, p, won) for p, won, _, beaten in totals if won], asker)


def winners(totals: Sequence[Total]) -> list[Row]:
    """All who have the most points, if that is any."""
    most = max((total[1] for total in totals), default=0)
    return [
        Row(p, 1, most, days) for p, _, days, _ in sorted(t for t in totals if t[1] == most > 0)
    ]


def _rank(entries: list[_Entry], asker: int | None, most: int = _TOP) -> Ranking:
    """Counts places without sorting, which on a large server takes several times as long."""
    top = heapq.nsmallest(most, entries)
    own = next((entry for entry in entries if entry[2] == asker), None)
    levels = Counter(map(_level, entries))

    def row(entry: _Entry) -> Row:
        mine = _level(entry)
        rivals = Counter(map(_level, top)) if entry in top else levels
        ahead = sum(count for level, count in rivals.items() if level < mine)
        return Row(entry[2], ahead + 1, -entry[0], entry[3])

    rows = [row(entry) for entry in top]
    return Ranking(
        top=rows,
        players=len(entries),
        tied_below_top=rows[-1].place - 1 + levels[_level(top[-1])] - len(top) if top else 0,
        own=row(own) if own else None,
        own_is_tied=own is not None and levels[_level(own)] > 1,
    )
