"""Leaderboards, from when each was an opponent's and went by a rating."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rps.rules.rankings import Standing
from rps.rules.tallies import Tally

from ..text import words

if TYPE_CHECKING:
    from ..chat.ui.screen import Screen


UNRANKED_AFTER_CHANGE = 0
PROVISIONAL_BELOW = 30
_Z = 1.96
_TOP, _TOP_PROVISIONAL = 10, 3


@dataclass(frozen=True, slots=True)
class Place:
    player: int
    results: Tally
    rating: float
    number: int | None
    """None while provisional."""


@dataclass(frozen=True, slots=True)
class Leaderboard:
    spec: str
    top: list[Place]
    provisional: list[Place]
    ranked_players: int
    own: Place | None


def rating(wins: int, losses: int, draws: int) -> float:
    """The lower end of a 95% interval for the edge, (wins - losses) / rounds.

    Two imagined wins and two losses, as in Agresti and Coull's interval, keep a short perfect run
    from looking certain.
    """
    rounds = wins + losses + draws + 4
    edge = (wins - losses) / rounds
    return edge - _Z * math.sqrt(((wins + losses + 4) / rounds - edge * edge) / rounds)


def leaderboard(spec: str, standings: Iterable[Standing], asker: int) -> Leaderboard:
    rows = sorted((-rating(w, lost, d), player, w, lost, d) for player, w, lost, d in standings)
    top: list[Place] = []
    provisional: list[Place] = []
    own, ranked = None, 0
    for score, player, wins, losses, draws in rows:
        is_ranked = wins + losses + draws >= PROVISIONAL_BELOW
        ranked += is_ranked
        shown, room = (top, _TOP) if is_ranked else (provisional, _TOP_PROVISIONAL)
        if len(shown) < room or player == asker:
            place = Place(player, Tally(wins, losses, draws), -score, ranked if is_ranked else None)
            own = place if player == asker else own
            if len(shown) < room:
                shown.append(place)
    return Leaderboard(spec, top, provisional, ranked, own)


async def server_leaderboard(self: Any, server: int, typed: str | None, asker: int) -> Leaderboard:
    spec = self._opponents.spec(self._opponents.read(typed)) or await self.default(server)
    return leaderboard(spec, await self._store.standings(server, spec), asker)


def leaderboard_screen(board: Leaderboard) -> "Screen":
    from ..chat.ui.screen import Screen, mention, plain

    def row(place: Place) -> str:
        score = f"{place.results.wins}-{place.results.losses}-{place.results.draws}"
        return f"{mention(place.player)} **{place.rating:+.2f}** ({score})"

    rows = [f"### Best against {plain(board.spec)}"]
    rows += [f"**{place.number}.** {row(place)}" for place in board.top]
    if not board.top:
        rows.append(f"Nobody here has {PROVISIONAL_BELOW} ranked rounds yet.")
    if board.provisional:
        rows += [
            f"\n**Newcomers** (under {PROVISIONAL_BELOW} rounds)",
            *map(row, board.provisional),
        ]
    if (own := board.own) is None:
        where = "none yet. Play this opponent here to join."
    elif own.number is None:
        to_go = words.count(PROVISIONAL_BELOW - own.results.rounds, "round")
        where = f"not ranked yet, {to_go} to go."
    else:
        where = f"{own.number:,} of {board.ranked_players:,}, rated {own.rating:+.2f}"
    return Screen("\n".join([*rows, f"\n**Your place:** {where}"]))
