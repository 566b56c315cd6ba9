"""The service that plays a round. Discord and the terminal both call it."""

import secrets
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from functools import partial
from random import Random, SystemRandom
from typing import Any, Self

from rps.errors import Damaged, Deleted
from rps.records.deletion import Deletion
from rps.records.kinds import DUEL
from rps.records.player import PlayerRecord
from rps.records.store import Store
from rps.rules.calendar import UTC_CALENDAR, Calendar
from rps.rules.matches import Match, with_new_match
from rps.rules.read.reads import Read
from rps.rules.seals import Reveal, Seal
from rps.rules.sentences import say
from rps.rules.tallies import NO_SITTING
from rps.rules.throws import Throw
from rps.services.award_service import AwardService
from rps.services.board import Board
from rps.services.duel_service import DuelService
from rps.services.export_service import export
from rps.services.learning.crowd_service import CrowdService
from rps.services.learning.strategy_pool import StrategyPool
from rps.services.member_service import MemberService
from rps.services.opponents import Opponents
from rps.services.player_records import DeletedMeanwhile, Edit, PlayerRecords
from rps.services.post_service import PostService
from rps.services.puzzles.puzzle_board import PuzzleBoard
from rps.services.puzzles.puzzle_service import PuzzleService
from rps.services.ranking_service import RankingService
from rps.services.read_service import ReadService, strongest_tell
from rps.services.server_service import ServerService
from rps.services.threads import HeavyWork
from rps.services.visit import Visit as Visit


class Game:
    """Plays rounds against the bot, and holds the service of each other feature.

    Whatever a method returns is stored by then, so nothing that is shown can be lost.
    """

    def __init__(
        self,
        store: Store,
        opponents: Opponents,
        rng: Random | None = None,
        calendar: Calendar = UTC_CALENDAR,
    ) -> None:
        self._records = PlayerRecords(store)
        self.opponents = opponents
        self.servers = ServerService(store, opponents)
        self.duels = DuelService(store)
        self.puzzles = PuzzleService(store, opponents.catalog, rng or SystemRandom(), calendar)
        self.members = MemberService(store, self._records, self.servers, self.puzzles.today)
        self.rankings = RankingService(store, opponents, self.servers, self.members)
        self.awards = AwardService(store)
        self.posts = PostService(store, self.servers, self.rankings, self.awards, self.puzzles)
        self.crowd = CrowdService(store)
        self.heavy = HeavyWork()
        self.forget_listeners: list[Callable[[int], None]] = []
        """Each is told of a player who has just been forgotten by this process."""
        self._store = store
        self._strategies = StrategyPool(store, opponents, rng or SystemRandom())
        self._reads = ReadService(store, opponents.catalog, self.heavy)

    @asynccontextmanager
    async def running(self) -> AsyncIterator[Self]:
        """Starts what works in the background, and on leaving saves what is only in memory.

        Leave it after the last throw, and before the store closes.
        """
        await self.opponents.load()
        try:
            async with self.crowd.learning():
                yield self
        finally:
            await self.save_learned()

    async def save_learned(self) -> None:
        """Saves what the strategies in memory have learnt, as far as two seconds allow."""
        await self._strategies.save_all()

    async def open(self, visit: Visit, first_to: int | None = None) -> Board:
        """Opens a board for a new match, or for free play, which begins a new sitting."""
        key = None if first_to is None else visit.event or secrets.token_hex(8)

        async def edit(record: PlayerRecord) -> PlayerRecord:
            record = _with_first_event(record, visit)
            if key and first_to is not None and key not in record.matches:
                matches = with_new_match(record.matches, key, Match.new(first_to))
                record = replace(record, matches=matches)
            elif key is None and record.sitting.score.rounds:
                record = replace(record, sitting=NO_SITTING)
            return await self._with_next_seal(visit, record)

        return Board.of(visit.player, await self._change(visit, edit), 0, key)

    async def resume(self, visit: Visit) -> Board:
        """Opens a board for the player's open match, or with none, for free play."""
        if (key := (await self.record(visit.player)).open_match) is None:
            return await self.open(visit)
        record = await self._change(visit, partial(self._with_next_seal, visit))
        return Board.of(visit.player, record, 0, key)

    async def throw(self, visit: Visit, throw: Throw) -> Board:
        """Plays a typed throw: it meets whatever is sealed, and counts toward no match."""
        arrived = visit.arrived_at or time.time()
        queued = self._records.locks[visit.player].locked()

        async def edit(record: PlayerRecord) -> PlayerRecord:
            record = _with_first_event(record, visit)
            if visit.event not in record.events:
                seal = await self._seal(visit, record)
                # A throw that was sent before its seal could be seen proves nothing.
                if queued or seal is not record.pending or seal.made_at > arrived:
                    seal = replace(seal, shown=False)
                record = self._play_round(record, visit, throw, seal)
            record = await self._with_next_seal(visit, record)
            visit.deadline.check()
            return record

        record = await self._change(visit, edit)
        number = record.events.get(visit.event or "", record.rounds)
        return Board.of(visit.player, record, number, None)

    async def press(self, visit: Visit, throw: Throw, seal: str, match: str | None = None) -> Board:
        """Plays the round whose seal begins with `seal`. If that is over, it only redraws."""
        stale = played = False

        async def edit(record: PlayerRecord) -> PlayerRecord:
            nonlocal stale, played
            if not record.has_had_a_board:  # a new seal would be a trace of a forgotten player
                raise Deleted(say("This game has been deleted."))
            pending = await self._standing_seal(visit, record)
            stale, played = visit.event not in record.events, False
            if stale and pending and pending.is_named_by(seal) and record.can_play(match):
                stale, played = False, True
                record = self._play_round(record, visit, throw, replace(pending, shown=True), match)
            elif record.sitting.score.rounds and record.sitting.at(time.time()) is NO_SITTING:
                record = replace(record, sitting=NO_SITTING)
            record = await self._with_next_seal(visit, record)
            visit.deadline.check()
            return record

        record = await self._change(visit, edit)
        board = Board.of(visit.player, record, record.rounds, match)
        if stale:
            same_board = visit.message is not None and visit.message == record.sitting.board
            repeated = same_board and any(each.seal.is_named_by(seal) for each in record.reveals)
            board = replace(board, stale=True, repeated=repeated)
        if board.match and board.match.result:
            return replace(board, tell=await strongest_tell(record), ended_match=played)
        return board

    async def press_in_puzzle(self, visit: Visit, throw: Throw, key: str, seal: str) -> PuzzleBoard:
        """Plays a puzzle's round, and puts the player on this server's boards."""
        visit = visit.arrived()
        board = await self.puzzles.throw(visit, key, seal, throw)
        if not board.missed:
            await self.members.seen(visit)
        return board

    async def open_daily(self, visit: Visit) -> PuzzleBoard:
        """Opens today's daily. A finished one has no throw left, so this brings its points here."""
        visit = visit.arrived()
        board = await self.puzzles.daily(visit.player)
        if board.over and board.history:
            await self.members.seen(visit)
        return board

    async def never_shown(self, board: Board) -> None:
        """Says that a board did not reach its player, so its seal is no proof."""

        async def edit(record: PlayerRecord) -> PlayerRecord:
            if record.pending and record.pending.digest == board.next_seal:
                return replace(record, pending=replace(record.pending, shown=False))
            # Sending is retried for many seconds, in which the player may have typed again.
            for n, reveal in enumerate(record.reveals):
                if reveal.seal.digest == board.next_seal:
                    reveals = list(record.reveals)
                    reveals[n] = replace(reveal, seal=replace(reveal.seal, shown=False))
                    return replace(record, reveals=tuple(reveals))
            return record

        with suppress(DeletedMeanwhile):
            await self._change(Visit(board.player), edit)

    async def choose_opponent(self, visit: Visit, typed: str | None) -> str:
        """Returns the player's opponent from now on. Another's sealed throw is dropped unopened."""
        name = self.opponents.read(typed)

        async def edit(record: PlayerRecord) -> PlayerRecord:
            record = record if record.opponent == name else replace(record, opponent=name)
            if record.pending and record.pending.strategy != await self.opponent(visit, record):
                return await self._with_next_seal(visit, replace(record, pending=None), shown=False)
            return record

        return await self.opponent(visit, await self._change(visit, edit))

    async def opponent(self, visit: Visit, record: PlayerRecord) -> str:
        """The spec that they meet: their own choice, or else the server's, or else the host's."""
        return self.opponents.spec(record.opponent) or await self.servers.default(visit.server)

    async def record(self, player: int) -> PlayerRecord:
        return await self._records.read(player)

    async def latest_reveals(self, player: int) -> tuple[Reveal, ...]:
        """The opened seals of what the player threw in last: a puzzle, or the ordinary game."""
        record = await self.record(player)
        last_at = (record.pending or record.reveals[-1].seal).made_at if record.reveals else 0.0
        with suppress(Damaged):
            if (puzzles := await self.puzzles.record(player)) and puzzles.last_at > last_at:
                return puzzles.reveals
        return record.reveals

    async def read(self, player: int) -> Read:
        """Whether the player is readable, and by which habits. It changes nothing."""
        return await self._reads.of(player, await self._records.read(player))

    async def export(self, player: int) -> dict[str, Any]:
        return await export(self._store, self._reads, self.heavy, player)

    async def forget(self, player: int, event: int | None = None) -> bool:
        """Deletes all that is stored of the player, and leaves a mark. False if there was none."""
        mark = Deletion(time.time(), event)
        async with self._records.locks[player]:
            self._strategies.forget(player)
            self.crowd.forget(player)
            for listener in self.forget_listeners:
                listener(player)
            return await self._records.forget(player, mark)

    async def deletion_of(self, player: int) -> Deletion | None:
        """When the player was last forgotten, if ever."""
        return await self._store.deletion_of(player)

    async def knows(self, player: int) -> bool:
        """Whether any play of theirs is stored, readable or not."""
        with suppress(Damaged):
            return bool(
                await self._store.load(player)
                or await self.puzzles.record(player)
                or await self._store.document_keys(DUEL, player)
            )
        return True

    async def _change(self, visit: Visit, edit: Edit) -> PlayerRecord:
        """Stores `edit(record)`, and then keeps the crowd and the saved strategy up with it."""
        player, arrived_at = visit.player, visit.arrived_at or time.time()
        async with self._records.locks[player]:
            try:
                before, record = await self._records.change(player, edit, arrived_at)
            except DeletedMeanwhile:
                self._strategies.forget(player)
                raise
            if record.rounds > before.rounds:
                self.crowd.count(player, record)
            if record.pending:
                await self._strategies.save_if_due(player, record.pending.strategy)
            return record

    def _play_round(
        self, record: PlayerRecord, visit: Visit, throw: Throw, seal: Seal, match: str | None = None
    ) -> PlayerRecord:
        record = record.seen(visit.server, visit.name, self.members.today())
        sitting = record.sitting.add(throw.against(seal.throw), time.time(), visit.message)
        played = record.play(throw, seal, visit.server, match)
        return replace(played, events=played.events_with(visit.event), sitting=sitting)

    async def _with_next_seal(
        self, visit: Visit, record: PlayerRecord, *, shown: bool = True
    ) -> PlayerRecord:
        """The record with a seal for a board to show."""
        seal = await self._seal(visit, record)
        sealed_for = visit.server, await self._asked_for(record, visit.server)
        if seal is record.pending and (seal.shown, sealed_for) == (shown, record.sealed_for):
            return record
        seal = seal if seal.shown == shown else replace(seal, shown=shown)
        return replace(record, pending=seal, sealed_for=sealed_for)

    async def _seal(self, visit: Visit, record: PlayerRecord) -> Seal:
        """The seal that stands, or else a new one from the player's opponent."""
        if standing := await self._standing_seal(visit, record):
            return standing
        spec, crowd = await self.opponent(visit, record), await self.crowd.current()
        decision, chooser = await self._strategies.decide(visit.player, record, spec, crowd)
        return Seal.of(decision, chooser, time.time(), shown=True)

    async def _standing_seal(self, visit: Visit, record: PlayerRecord) -> Seal | None:
        """The sealed throw, unless the player, their server or the host has changed the opponent.

        It asks about the server where the seal was offered, so a move to another is no change.
        """
        if (seal := record.pending) is None or seal.strategy == await self.opponent(visit, record):
            return seal
        server, asked = record.sealed_for or (visit.server, seal.strategy)
        return seal if asked == await self._asked_for(record, server) else None

    async def _asked_for(self, record: PlayerRecord, server: int | None) -> str:
        """Like `opponent`, but it names a plug-in that has failed, and not its stand-in."""
        asked = self.opponents.asked_spec
        return (
            asked(record.opponent)
            or asked((await self.servers.settings(server)).opponent)
            or self.opponents.asked_default
        )


def _with_first_event(record: PlayerRecord, visit: Visit) -> PlayerRecord:
    return record if record.has_had_a_board else replace(record, first_event=visit.event)
