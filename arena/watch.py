"""One game, round by round, with each side's reason."""

import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from arena.classroom.entries import Entry, printable
from arena.games import LiveGame
from arena.tables import WIDTH, counted
from rps import Throw


@dataclass(frozen=True, slots=True)
class Side:
    player: str
    throw: Throw
    reason: str
    wins: int
    """So far."""


@dataclass(frozen=True, slots=True)
class Watched:
    round: int
    winner: str | None
    sides: tuple[Side, Side]


def watch(first: str, second: str, *, rounds: int, seed: int, game: int) -> Iterator[Watched]:
    """The game that a tournament with this seed plays under this number, counted from 1."""
    players = [_heard(first), _heard(second)]
    order = 1 if first <= second else -1  # a tournament seats them by name
    left, right = players[::order]
    wins = [0, 0]
    for number, pair in enumerate(LiveGame(left, right, rounds, seed, game - 1).decisions(), 1):
        own, other = pair[::order]
        payoff = own.throw.against(other.throw).payoff
        if payoff:
            wins[payoff < 0] += 1
        sides = (
            Side(first, own.throw, printable(own.reason), wins[0]),
            Side(second, other.throw, printable(other.reason), wins[1]),
        )
        yield Watched(number, sides[payoff < 0].player if payoff else None, sides)


def describe(rounds: Iterable[Watched]) -> Iterator[str]:
    """As the game goes, so that the rounds before a fault are seen."""
    played = None
    for played in rounds:
        own, other = played.sides
        outcome = f"{played.winner} wins" if played.winner else "a draw"
        yield f"Round {played.round}: {outcome}, {own.wins}-{other.wins}"
        width = max(len(own.player), len(other.player))
        for side in played.sides:
            start = f"  {side.player:<{width}}  {side.throw:<8}  "
            lines = textwrap.wrap(side.reason, max(40, WIDTH - len(start)))
            yield (start + ("\n" + " " * len(start)).join(lines)).rstrip()
    if played:
        own, other = played.sides
        draws = counted(played.round - own.wins - other.wins, "draw")
        yield ""
        yield f"{own.player} won {own.wins:,} and {other.player} won {other.wins:,}, with {draws}."


def _heard(player: str) -> str:
    """Here an entry's prints help its author; in a tournament they would run to a million lines."""
    if isinstance(player, Entry):
        return Entry(player, (player.path, player.parameters), player.time_limit, may_print=True)
    return player
