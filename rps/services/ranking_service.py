"""A server's leaderboards."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from rps.records.store import Store
from rps.rules import rankings
from rps.rules.calendar import Calendar
from rps.rules.rankings import Ranking, Row
from rps.rules.scores import DUEL_WINS, DUELS, LADDER, day_board, week_board
from rps.services.member_service import MemberService
from rps.services.opponents import Opponents
from rps.services.server_service import ServerService

WEEK = "week"
LEADERBOARDS = (WEEK, LADDER, DUELS)
"""Those that are not an opponent's, the most useful first."""
WINNERS_NAMED = 3


@dataclass(frozen=True, slots=True)
class View:
    """One leaderboard, with all that it shows."""

    name: str | None
    """One of `LEADERBOARDS`, or None for the board of the opponent `spec`."""
    ranking: Ranking
    spec: str = ""
    today: dict[int, int] = field(default_factory=dict)
    """On the week's board, the points of those shown who have scored today."""
    winners: list[Row] = field(default_factory=list)
    """On the week's board, all who shared first place last week."""
    names: dict[int, str | None] = field(default_factory=dict)


class RankingService:
    def __init__(
        self,
        store: Store,
        opponents: Opponents,
        servers: ServerService,
        members: MemberService,
        calendar: Calendar,
    ) -> None:
        self._calendar = calendar
        self._store = store
        self._opponents = opponents
        self._servers = servers
        self._members = members
        self.clock: Callable[[], float] = lambda: time.time()

    async def leaderboard(self, server: int, name: str, asker: int | None) -> View:
        """`name` is one of `LEADERBOARDS`."""
        return await self._named(server, await self._leaderboard(server, name, asker))

    async def against(self, server: int, typed: str | None, asker: int | None) -> View:
        """Raises Refused for a name that is no opponent's."""
        name = self._opponents.read(typed)
        spec = self._opponents.spec(name) or await self._servers.default(server)
        return await self._named(server, await self._against(server, spec, asker))

    async def most_useful(self, server: int, asker: int | None) -> View:
        """The first leaderboard with anyone on it. Opponents' come last, as they reward luck."""
        views = []
        for name in LEADERBOARDS:
            views.append(await self._leaderboard(server, name, asker))
            if views[-1].ranking.players:
                return await self._named(server, views[-1])
        specs = map(self._opponents.spec, self._opponents.summaries())
        for spec in dict.fromkeys([await self._servers.default(server), *filter(None, specs)]):
            if (view := await self._against(server, spec, asker)).ranking.players:
                return await self._named(server, view)
        return await self._named(server, views[0])

    async def opponents_played(self, server: int) -> list[str]:
        """The names of the opponents whose boards have anyone on them."""
        specs = {name: self._opponents.spec(name) or name for name in self._opponents.summaries()}
        played = await self._store.specs_played(server, specs.values())
        return [name for name, spec in specs.items() if spec in played]

    async def _against(self, server: int, spec: str, asker: int | None) -> View:
        standings = await self._store.standings(server, spec)
        return View(None, rankings.by_wins_per_hundred(standings, asker), spec)

    async def _leaderboard(self, server: int, name: str, asker: int | None) -> View:
        if name == WEEK:
            return await self._week(server, asker)
        if name == LADDER:
            return View(
                name, rankings.by_rungs(await self._store.board_totals(name, server), asker)
            )
        wins = await self._store.board_distinct(DUEL_WINS, server)
        return View(name, rankings.by_people_beaten(wins, asker))

    async def _week(self, server: int, asker: int | None) -> View:
        day, store = self._calendar.day_at(self.clock()), self._store
        totals, winners = await asyncio.gather(
            store.board_totals(week_board(day), server), self._winners(server, week_board(day - 7))
        )
        ranking, today = rankings.by_points(totals, asker), {}
        for row in ranking.shown:
            if points := (await store.player_total(day_board(day), row.player))[0]:
                today[row.player] = points
        return View(WEEK, ranking, today=today, winners=winners)

    async def _winners(self, server: int, week: str) -> list[Row]:
        winners = rankings.winners(await self._store.board_totals(week, server, WINNERS_NAMED + 1))
        if len(winners) > WINNERS_NAMED:  # so there may be still more
            winners = rankings.winners(await self._store.board_totals(week, server))
        return winners

    async def _named(self, server: int, view: View) -> View:
        winners = view.winners if len(view.winners) <= WINNERS_NAMED else []
        players = {row.player for row in (*view.ranking.shown, *winners)}
        return replace(view, names={p: await self._members.name(p, server) for p in players})
