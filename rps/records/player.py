"""One player's record, and what a strategy has learnt from it.

The record holds all but their older rounds, so its size is bounded.
"""

import zlib
from dataclasses import dataclass, field, replace
from typing import Any

from rps.rules.attendance import OLD_ATTENDANCE, Attendance
from rps.rules.habits import SEQUENCE_LENGTH, Habits
from rps.rules.history import NO_HISTORY, History
from rps.rules.matches import Match
from rps.rules.rankings import Ranked
from rps.rules.seals import Reveal, Seal
from rps.rules.tallies import NO_ROUNDS, NO_SITTING, Sitting, Streaks, Tally
from rps.rules.throws import Throw

PART_SIZE = 1000
"""Old rounds leave the record this many at a time. It is part of the stored format."""
RECENT_KEPT = 100
REVEALS_KEPT = 5
EVENTS_KEPT = 100
_LONGEST_NAME = 64  # twice what Discord allows


@dataclass(frozen=True, slots=True)
class PlayerRecord:
    """A player's results, habits, latest rounds and next seal.

    Wins and losses are the player's. The field names are the stored format, and only those that
    format 1 lacks have defaults.
    """

    saves: int
    """How often it was saved. `migrate` finds the later of two copies by this."""
    opponent: str | None
    """The name that the player chose, if any."""
    totals: Tally
    streaks: Streaks
    by_opponent: dict[str, Tally]
    ranked: Ranked
    match_totals: Tally
    matches: dict[str, Match]
    habits: Habits
    archived_parts: int
    """How many parts of PART_SIZE older rounds are stored apart."""
    recent: History
    """The rounds after those."""
    checksum: int
    """Of the whole history, so that learned state can prove which rounds it came from."""
    pending: Seal | None
    """The next throw."""
    reveals: tuple[Reveal, ...]
    """The latest seals that were opened."""
    events: dict[str, int]
    """The latest interaction ids, each with the round that it played."""
    sitting: Sitting = NO_SITTING
    names: dict[str, str] = field(default_factory=dict)
    """The name last seen on each server, by the server's id."""
    first_event: str | None = None
    """The interaction that drew their first board."""
    sealed_for: tuple[int | None, str] | None = None
    """Where `pending` was last offered, and which opponent was asked for there."""
    attendance: dict[str, Attendance] = field(default_factory=dict)
    """By the server's id. A server of `ranked` that is not here has an old one."""

    @property
    def rounds(self) -> int:
        return self.totals.rounds

    @property
    def has_had_a_board(self) -> bool:
        """False for a record that holds only a choice of opponent, or servers."""
        return bool(self.rounds or self.pending or self.first_event)

    @property
    def archived_rounds(self) -> int:
        return self.archived_parts * PART_SIZE

    @property
    def open_match(self) -> str | None:
        """The key of the match that they played in last, of those that have begun and go on."""
        begun = [
            key for key, match in self.matches.items() if match.last_round and not match.result
        ]
        return max(begun, key=lambda key: self.matches[key].last_round, default=None)

    def can_play(self, match: str | None) -> bool:
        """Whether there is such a match and it goes on. Free play, None, never ends."""
        return match is None or (match in self.matches and self.matches[match].result is None)

    def play(
        self, throw: Throw, seal: Seal, server: int | None = None, match: str | None = None
    ) -> "PlayerRecord":
        """The record after the player's `throw` met the sealed one."""
        reveal = Reveal(self.rounds + 1, throw, seal)
        outcome, spec = reveal.outcome, seal.strategy
        recent = self.recent.add(throw, seal.throw, spec)
        against = self.by_opponent.get(spec, NO_ROUNDS).add(outcome)
        matches, match_totals = self.matches, self.match_totals
        if match is not None:
            after = matches[match].add(outcome, reveal.number, reveal.guessed_right)
            matches = matches | {match: after}
            if result := matches[match].result:
                match_totals = match_totals.add(result)
        return replace(
            self,
            ranked=self.ranked.add(outcome, spec, server),
            matches=matches,
            match_totals=match_totals,
            totals=self.totals.add(outcome),
            streaks=self.streaks.add(outcome),
            by_opponent={**self.by_opponent, spec: against},
            habits=self.habits.add(self.recent.tape(SEQUENCE_LENGTH // 2), throw),
            recent=recent,
            checksum=zlib.crc32(recent.tape(1).encode(), self.checksum),
            pending=None,
            reveals=(*self.reveals, reveal)[-REVEALS_KEPT:],
        )

    def seen(self, server: int | None, name: str | None, day: int) -> "PlayerRecord":
        """The record of having played there on that day. The same one if it says so already."""
        if server is None:
            return self
        before = self.attendance_on(server)
        if (after := before.add(day)) is before:
            return self.renamed(server, name)
        return self._on_server(server, after).renamed(server, name)

    def seen_long_ago(self, server: int, name: str) -> "PlayerRecord":
        """The record of having played there under an earlier release."""
        record = self._on_server(server, replace(self.attendance_on(server), is_old=True))
        return record.renamed(server, self.names.get(str(server)) or name)

    def renamed(self, server: int, name: str | None) -> "PlayerRecord":
        """With that name on a server that lists them. A nickname stays where it is from."""
        if not name or name == self.names.get(str(server)) or server not in self.ranked.servers:
            return self
        # Half of a surrogate pair cannot be stored.
        names = self.names | {str(server): name[:_LONGEST_NAME].encode(errors="ignore").decode()}
        return self if names == self.names else replace(self, names=names)

    def attendance_on(self, server: int) -> Attendance:
        if known := self.attendance.get(str(server)):
            return known
        return OLD_ATTENDANCE if server in self.ranked.servers else Attendance()

    def events_with(self, event: str | None) -> dict[str, int]:
        """Its events with that one marked as done, so that a repeat of it changes nothing."""
        if event is None:
            return self.events
        events = self.events.copy()
        events[event] = self.rounds
        if len(events) > EVENTS_KEPT:
            del events[next(iter(events))]
        return events

    def for_saving(self) -> tuple["PlayerRecord", dict[int, History]]:
        """The record to store, and the parts of its history that now leave it, by number."""
        count = max(0, (len(self.recent) - RECENT_KEPT) // PART_SIZE)
        parts = {
            self.archived_parts + n: self.recent.cut(n * PART_SIZE, (n + 1) * PART_SIZE)
            for n in range(count)
        }
        stored = replace(
            self,
            saves=self.saves + 1,
            archived_parts=self.archived_parts + count,
            recent=self.recent.cut(count * PART_SIZE) if count else self.recent,
        )
        return stored, parts

    def _on_server(self, server: int, attendance: Attendance) -> "PlayerRecord":
        servers = tuple(dict.fromkeys([*self.ranked.servers, server]))
        return replace(
            self,
            ranked=replace(self.ranked, servers=servers),
            attendance=self.attendance | {str(server): attendance},
        )

    def validate(self) -> None:
        """Raises ValueError if the fields contradict each other."""
        self.recent.validate()
        self.habits.validate()
        if self.archived_parts < 0 or self.rounds != self.archived_rounds + len(self.recent):
            raise ValueError("its totals do not match its rounds")
        if not self.archived_parts and self.checksum != self.recent.checksum():
            raise ValueError("its rounds do not match their checksum")


NEW_PLAYER = PlayerRecord(
    saves=0,
    opponent=None,
    totals=NO_ROUNDS,
    streaks=Streaks(0, 0, 0),
    by_opponent={},
    ranked=Ranked({}, (), 0),
    match_totals=NO_ROUNDS,
    matches={},
    habits=Habits({}, {}, {}, 0.0),
    archived_parts=0,
    recent=NO_HISTORY,
    checksum=0,
    pending=None,
    reveals=(),
    events={},
)


@dataclass(frozen=True, slots=True)
class SavedState:
    """A strategy's state, marked with what it came from. History can always rebuild it."""

    spec: str
    version: int
    rounds: int
    checksum: int
    state: str
    """The strategy's snapshot, as JSON text."""
    state_checksum: int
    own_rounds: int | None = None
    """How many of `rounds` the strategy played. Format 1 learnt each as its own, and has None."""


def export_reveal(reveal: Reveal) -> dict[str, Any]:
    """An opened seal, as an export lists it."""
    seal = reveal.seal
    fields = ("throw", "nonce", "reason", "strategy", "made_at", "shown", "predicted")
    return {"round": reveal.number, "seal": seal.digest} | {f: getattr(seal, f) for f in fields}
