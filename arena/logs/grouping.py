"""Groups a log's rows by person: a row holds either a whole game or one round."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise

from arena.errors import ArenaError
from arena.logs.rows import Log, Row
from arena.tables import counted

LAYOUTS = ("games", "rounds")
Notify = Callable[[str], None]


def people_in(log: Log, rows: list[Row], layout: str | None, notify: Notify) -> Iterator[Row]:
    """Gives one row for each person, in the order in which they first appear. Raises ArenaError."""
    if (layout or _guess_layout(log, rows, notify)) == "rounds":
        yield from _join_rounds(log, rows, notify)
        return
    for row in rows:
        _check_game(log, row)
        yield row._replace(player=row.player or log.place(row.line))


def _guess_layout(log: Log, rows: list[Row], notify: Notify) -> str:
    singles = [row for row in rows if row.size == 1]
    times = Counter(row.player for row in singles)
    repeated = [row for row in singles if times[row.player] > 1]
    if game := next((row for row in rows if row.size > 1), None):
        if repeated:
            _report_mixture(log, game, repeated, len(rows), notify)
        return "games"
    if len(singles) < 2:
        has_missed_round = any(row.mark or len(row.human + row.opponent) == 1 for row in rows)
        return "rounds" if has_missed_round else "games"
    columns = f"the column{'s' * (len(log.player) > 1)} {' and '.join(log.player)}"
    if not any(times):
        others = ", ".join(log.other_columns()[:30])
        notify(
            f"{log.path}: read one round a row, all as one person. "
            + (f"If a column says who played, name it with --player: {others}. " if others else "")
            + ("Several columns go with commas. " if len(log.other_columns()) > 1 else "")
            + "If each row is another person, add --layout games."
        )
        return "rounds"
    if any(row.player for row in repeated) or 2 * times[""] > len(singles):
        notify(f"{log.path}: read one round a row, grouped by {columns}.")
        return "rounds"
    notify(
        f"{log.path}: read as {len(singles):,} people with one throw each, since nothing in "
        f"{columns} comes twice. If another column says who played, name it with "
        "--player; if all is one person's, add --player= with no name."
    )
    return "games" if times[""] else "rounds"


def _report_mixture(log: Log, game: Row, repeated: list[Row], rows: int, notify: Notify) -> None:
    """Warns of a log that mixes games and single rounds, and refuses one that is mostly rounds.

    Someone may well have played two games of one round, but hardly most people.
    """
    first = repeated[0]
    second = next(row for row in repeated[1:] if row.player == first.player)
    both = (
        f"{log.place(game.line)}: this row has {game.size:,} rounds, but lines {first.line} and "
        f"{second.line} look like single rounds of one person"
    )
    join = "--layout rounds to join each player's rows"
    if 2 * sum(bool(row.player) for row in repeated) > rows:
        raise ArenaError(f"{both}; mend it, or add {join}, or --layout games to keep them apart")
    notify(f"{both}. Read one person a row; add {join}.")


def _check_game(log: Log, row: Row) -> None:
    if row.mark and row.size:
        raise ArenaError(
            f"{log.place(row.line)}: throw 1 of {row.mark[0]} is {row.mark[1]!r}; "
            "write one of R, P and S for each round"
        )
    if len(row.human) != len(row.opponent):
        raise ArenaError(
            f"{log.place(row.line)}: {log.sides[0]} has {len(row.human)} throws and "
            f"{log.sides[1]} has {len(row.opponent)}; give both one for each round"
        )


def _join_rounds(log: Log, rows: list[Row], notify: Notify) -> Iterator[Row]:
    named = any(row.player for row in rows)
    groups: dict[str, list[Row]] = {}
    missed = []
    for row in rows:
        if row.size > 1:
            _check_game(log, row)
        if not (row.human and row.opponent):
            missed.append(row.line)
        elif named and not row.player:
            raise ArenaError(
                f"{log.place(row.line)}: {' or '.join(log.player)} is empty, "
                "so this round is nobody's; "
                "fill it in on every row, or add --layout games if each row is another person"
            )
        else:
            groups.setdefault(row.player, []).append(row)
    if missed:
        notify(
            f"{log.path}: left out {counted(len(missed), 'round')} in which a throw is missing, "
            f"the first on line {missed[0]}."
        )
    _report_near_names(log, groups, notify)
    _report_order(log, groups, notify)
    for player, own in groups.items():
        yield own[0]._replace(
            player=player or log.path.name,
            human="".join(row.human for row in own),
            opponent="".join(row.opponent for row in own),
        )


def _report_near_names(log: Log, groups: dict[str, list[Row]], notify: Notify) -> None:
    spelt: dict[str, str] = {}
    for name, own in groups.items():
        bare = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).strip(".,;")
        if (other := spelt.setdefault(bare, name)) != name:
            notify(
                f"{log.place(own[0].line)}: {name[:40]!r} and {other[:40]!r} were read as two "
                "people. If they are one, spell them alike."
            )
            return


def _report_order(log: Log, groups: dict[str, list[Row]], notify: Notify) -> None:
    for own in groups.values():
        numbered = [
            (int(row.round), row.line)
            for row in own
            if row.round.isdecimal() and len(row.round) < 20
        ]
        start = min(numbered, default=(0, 0))[0]
        for (before, _), (number, line) in pairwise(numbered):
            if start < number < before:  # going back to the start is a new game
                notify(
                    f"{log.place(line)}: round {number} comes after round {before}. Rows were read "
                    "from the top down; if that is not their order, sort them oldest first."
                )
                return
