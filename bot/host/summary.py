"""`rps-bot stats --summary`: whether anyone plays, and how each opponent really does."""

import json
import sys
import time
from collections import defaultdict
from collections.abc import AsyncIterator
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from arena.intervals import estimate
from arena.tables import paragraph, table, with_margin
from rps.errors import Damaged, Unreadable
from rps.records.kinds import DUEL, PUZZLE, Kind
from rps.records.player import PlayerRecord
from rps.records.store import Store
from rps.rules.duels import EXPIRES_AFTER_S

from ..errors import Failure
from ..settings import Settings
from ..stores import open_to_read
from ..text import words

T = TypeVar("T")
_OPENINGS = {"first_20": 20, "first_50": 50}
_DAY_S = 24 * 60 * 60


@dataclass
class _Opponent:
    rounds: int = 0
    edges: dict[str, list[float]] = field(
        default_factory=lambda: {span: [] for span in (*_OPENINGS, "all")}
    )


class Summary:
    """Keeps a few figures of each player, so that only one record is in memory at a time."""

    def __init__(self, now: float) -> None:
        self._now = now
        self.rounds = self.unreadable = 0
        self._last_played: dict[int, float] = {}
        self._opponents: dict[str, _Opponent] = defaultdict(_Opponent)

    @property
    def players(self) -> int:
        return len(self._last_played)

    def active(self, days: int) -> int:
        return sum(self._now - at <= days * _DAY_S for at in self._last_played.values())

    def add_player(self, player: int, played_at: float) -> None:
        self._last_played[player] = max(played_at, self._last_played.get(player, 0))

    def add_rounds(self, record: PlayerRecord, openings: dict[str, list[int]]) -> None:
        self.rounds += record.rounds
        for spec, payoffs in openings.items():
            opponent, tally = self._opponents[spec], record.by_opponent[spec]
            opponent.rounds += tally.rounds
            opponent.edges["all"].append((tally.losses - tally.wins) / tally.rounds)
            for span, rounds in _OPENINGS.items():
                opponent.edges[span].append(sum(payoffs[:rounds]) / len(payoffs[:rounds]))

    def leave_out(self, error: Exception) -> None:
        print(error, file=sys.stderr)
        self.unreadable += 1

    def as_json(self) -> dict[str, Any]:
        return {
            "players": self.players,
            "rounds": self.rounds,
            "active_last_day": self.active(1),
            "active_last_week": self.active(7),
            "unreadable": self.unreadable,
            "opponents": {
                spec: {
                    "players": len(opponent.edges["all"]),
                    "rounds": opponent.rounds,
                    "edge": {span: asdict(estimate(each)) for span, each in opponent.edges.items()},
                }
                for spec, opponent in self._busiest_first()
            },
        }

    def as_text(self) -> str:
        rows = [
            [
                spec,
                f"{len(opponent.edges['all']):,}",
                f"{opponent.rounds:,}",
                *(with_margin(estimate(each), ".3f") for each in opponent.edges.values()),
            ]
            for spec, opponent in self._busiest_first()
        ]
        spans = [f"First {rounds}" for rounds in _OPENINGS.values()]
        return "\n\n".join(
            [
                f"{words.count(self.players, 'player')}, {words.count(self.rounds, 'round')}. "
                f"Active in the last day: {self.active(1):,}. "
                f"In the last week: {self.active(7):,}.",
                table(["Opponent", "Players", "Rounds", *spans, "All"], rows),
                paragraph(
                    "The last three columns are the live edge: the opponent's wins minus its "
                    "losses per round, over each player's first rounds against it. Random play "
                    "has 0. Each player counts once; intervals are 95%, and need two players."
                ),
            ]
        )

    def _busiest_first(self) -> list[tuple[str, _Opponent]]:
        return sorted(self._opponents.items(), key=lambda item: (-item[1].rounds, item[0]))


async def summarise(store: Store, now: float) -> Summary:
    """Of all who have thrown, in puzzles and duels too. What cannot be read is named."""
    summary = Summary(now)
    for player in await store.players():
        try:
            if (stored := await store.load(player)) and stored.value.rounds:
                summary.add_rounds(stored.value, await _openings(store, player, stored.value))
                summary.add_player(player, _last_played(stored.value))
        except (Damaged, Unreadable) as error:
            if not await _is_gone(store, player):
                summary.leave_out(error)
    async for player, puzzles in _documents(store, PUZZLE, summary):
        if puzzles.last_at:
            summary.add_player(player, puzzles.last_at)
    async for _, duel in _documents(store, DUEL, summary):
        for duellist in filter(None, duel.players if duel.rounds else ()):
            summary.add_player(duellist, duel.expires_at - EXPIRES_AFTER_S)
    return summary


async def _documents(store: Store, kind: Kind[T], summary: Summary) -> AsyncIterator[tuple[int, T]]:
    for key in await store.document_keys(kind):
        try:
            if stored := await store.load_document(kind, key):
                yield key, stored.value
        except (Damaged, Unreadable) as error:
            summary.leave_out(error)


async def show_summary(settings: Settings, *, as_json: bool) -> None:
    async with await open_to_read(settings) as store:
        summary = await summarise(store, time.time())
    if as_json:
        print(json.dumps(summary.as_json(), indent=2))
    else:
        nobody = f"Nobody has played yet. {settings.storage()}"
        print(summary.as_text() if summary.players else nobody)
    if summary.unreadable:
        records = words.count(summary.unreadable, "record")
        raise Failure(f"the summary is without {records} that could not be read; run rps-bot check")


async def _openings(store: Store, player: int, record: PlayerRecord) -> dict[str, list[int]]:
    """Each opponent's payoffs in its first rounds. Old rounds are read only as far as needed."""
    longest = max(_OPENINGS.values())
    missing = {spec: min(longest, tally.rounds) for spec, tally in record.by_opponent.items()}
    found: dict[str, list[int]] = defaultdict(list)
    for number in range(record.archived_parts + 1):
        if not any(missing.values()):
            break
        part, start = record.recent, 0
        if number < record.archived_parts:
            [part] = await store.load_parts(player, range(number, number + 1))
        for spec, count in part.strategies:
            if wanted := min(count, missing.get(spec, 0)):
                rounds = part.cut(start, start + wanted).for_bot()
                found[spec] += [played.outcome.payoff for played in rounds]
                missing[spec] -= wanted
            start += count
    return found


async def _is_gone(store: Store, player: int) -> bool:
    """Old rounds are also missing when a running bot has just forgotten their player."""
    try:
        return await store.load(player) is None
    except (Damaged, Unreadable):
        return False


def _last_played(record: PlayerRecord) -> float:
    """Format 1 has no sitting. But each throw makes the next seal, which a restore discards."""
    if record.sitting.last_at:
        return record.sitting.last_at
    seals = [record.pending, *(reveal.seal for reveal in record.reveals)]
    return max((seal.made_at for seal in seals if seal), default=0.0)
