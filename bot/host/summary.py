"""`rps-bot stats --summary`: whether anyone plays, and how each opponent really does."""

import json
import sys
import time
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any

from arena.intervals import estimate
from arena.tables import paragraph, table, with_margin
from rps.errors import Damaged
from rps.records.player import PlayerRecord
from rps.records.puzzles import PuzzleRecord
from rps.records.store import Store
from rps.rules.duels import EXPIRES_AFTER_S, Duel
from rps.rules.history import History
from rps.rules.scores import DAY_S
from storage.transfer import items

from ..errors import Failure
from ..settings import Settings
from ..stores import open_to_read
from ..text import words

_OPENINGS = {"first_20": 20, "first_50": 50}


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
        return sum(self._now - at <= days * DAY_S for at in self._last_played.values())

    def add(self, key: items.Key, value: items.Value) -> None:
        match value:
            case Damaged():
                print(value, file=sys.stderr)
                self.unreadable += 1
            case items.WholePlayer() if value.record.rounds:
                self._add_player(key.id, _last_played(value.record))
                self._add_rounds(value.record, value.history)
            case PuzzleRecord() if value.last_at:
                self._add_player(key.id, value.last_at)
            case Duel() if value.rounds:
                for player in filter(None, value.players):
                    self._add_player(player, value.expires_at - EXPIRES_AFTER_S)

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

    def _add_player(self, player: int, played_at: float) -> None:
        played_at = played_at if played_at < self._now + DAY_S else 0  # or the clock was wrong
        self._last_played[player] = max(played_at, self._last_played.get(player, 0))

    def _add_rounds(self, record: PlayerRecord, history: History) -> None:
        self.rounds += record.rounds
        for spec, tally in record.by_opponent.items():
            own = (mine.against(theirs).payoff for theirs, mine, by in history if by == spec)
            payoffs, opponent = list(islice(own, max(_OPENINGS.values()))), self._opponents[spec]
            opponent.rounds += tally.rounds
            opponent.edges["all"].append((tally.losses - tally.wins) / tally.rounds)
            for span, rounds in _OPENINGS.items():
                opponent.edges[span].append(sum(payoffs[:rounds]) / len(payoffs[:rounds]))

    def _busiest_first(self) -> list[tuple[str, _Opponent]]:
        return sorted(self._opponents.items(), key=lambda item: (-item[1].rounds, item[0]))


async def summarise(store: Store, now: float) -> Summary:
    """Of all who have thrown, in puzzles and duels too. What cannot be read is named."""
    summary = Summary(now)
    async for key, value in items.read_all(store):
        summary.add(key, value)
    return summary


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


def _last_played(record: PlayerRecord) -> float:
    """Format 1 has no sitting. But each throw makes the next seal, which a restore discards."""
    if record.sitting.last_at:
        return record.sitting.last_at
    seals = [record.pending, *(reveal.seal for reveal in record.reveals)]
    return max((seal.made_at for seal in seals if seal), default=0.0)
