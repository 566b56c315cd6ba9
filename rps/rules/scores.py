"""The rows that documents add to boards, and the names of those boards."""

from collections.abc import Iterable
from typing import NamedTuple


class Score(NamedTuple):
    """A board shows the sums of each player's rows. What the numbers mean is up to the board."""

    board: str
    player: int
    first: int = 0
    second: int = 0
    third: int = 0


Sums = tuple[int, int, int]
Total = tuple[int, int, int, int]
"""A player, and the sums of their rows on one board."""

DAY_S = 86_400
BEST_DAYS = 5
"""How many of a player's days count for a week."""
LADDER = "ladder"
"""Rungs passed, and the attempts made up to the last pass."""
DUELS = "duels"
"""Wins and losses."""
DUEL_WINS = "duel-wins"
"""A row for each win, whose third number is who was beaten. It is for `Store.board_distinct`."""
OPEN_DUELS = "duels-open"
"""A row for each player of a duel that is neither won nor yet settled as expired."""


def monday_of(day: int) -> int:
    return day - (day + 3) % 7  # day 0 was a Thursday


def day_board(day: int) -> str:
    """Points."""
    return f"day:{day}"


def week_board(day: int) -> str:
    """The points of a player's best days, and all days played, in the week that `day` is in."""
    return f"week:{monday_of(day)}"


def duels_against(rival: int) -> str:
    """Wins and losses against that one player."""
    return f"duels:{rival}"


def members_of(server: int) -> str:
    """The numbers of each player's Attendance on that server."""
    return f"members:{server}"


def holders_on(server: int) -> str:
    """A row says only that its player holds that server's prize role."""
    return f"holders:{server}"


def summed(rows: Iterable[Score]) -> list[Score]:
    """One row for each board and player."""
    sums: dict[tuple[str, int], Sums] = {}
    for board, player, first, second, third in rows:
        so_far = sums.get((board, player), (0, 0, 0))
        sums[board, player] = (so_far[0] + first, so_far[1] + second, so_far[2] + third)
    return [Score(*whose, *numbers) for whose, numbers in sums.items()]
