"""A server's leaderboards."""

import asyncio
from dataclasses import dataclass, field, replace

from rps.records.store import Store
from rps.rules import rankings
from rps.rules.attendance import LAPSES_AFTER_DAYS, Members
from rps.rules.rankings import Ranking, Row, only
from rps.rules.scores import DUEL_WINS, DUELS, LADDER, Total, day_board, monday_of, week_board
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
    """A day's or a week's leaderboard lists those who played here then, and the others lately."""

    def __init__(
        self, store: Store, opponents: Opponents, servers: ServerService, members: MemberService
    ) -> None:
        self._store = store
        self._opponents = opponents
        self._servers = servers
        self._members = members

    async def leaderboard(self, server: int, name: str, asker: int | None) -> View:
        """`name` is one of `LEADERBOARDS`."""
        members = await self._members.of(server)
        return await self._named(server, await self._leaderboard(server, members, name, asker))

    async def against(self, server: int, typed: str | None, asker: int | None) -> View:
        """Raises Refused for a name that is no opponent's."""
        name = self._opponents.read(typed)
        spec = self._opponents.spec(name) or await self._servers.default(server)
        members = await self._members.of(server)
        return await self._named(server, await self._against(server, members, spec, asker))

    async def most_useful(self, server: int, asker: int | None) -> View:
        """The first leaderboard with anyone on it. Opponents' come last, as they reward luck."""
        members, views = await self._members.of(server), []
        for name in LEADERBOARDS:
            views.append(await self._leaderboard(server, members, name, asker))
            if views[-1].ranking.players:
                return await self._named(server, views[-1])
        specs = map(self._opponents.spec, self._opponents.summaries())
        for spec in dict.fromkeys([await self._servers.default(server), *filter(None, specs)]):
            if (view := await self._against(server, members, spec, asker)).ranking.players:
                return await self._named(server, view)
        return await self._named(server, views[0])

    async def of_day(self, day: int, server: int, asker: int) -> Ranking | None:
        """By the points in that day's puzzle. None if it would have to wait for the store."""
        if not (self._store.leaderboards_ready and self._members.is_ready):
            return None
        totals = await self._points(server, await self._members.of(server), day, day)
        return rankings.by_points(totals, asker)

    async def best_of(self, server: int, first: int, last: int, most: int) -> View | None:
        """The first few of a day, or of those who scored in a week. None if there is nobody."""
        totals = await self._points(server, await self._members.of(server), first, last)
        totals = [total for total in totals if total[1] or first == last]
        view = View(WEEK, rankings.by_points(totals, None, most), winners=rankings.winners(totals))
        return await self._named(server, view) if totals else None

    async def opponents_played(self, server: int) -> list[str]:
        """The names of the opponents against whom anyone here has played."""
        specs = {name: self._opponents.spec(name) or name for name in self._opponents.summaries()}
        played = await self._store.specs_played(server, specs.values())
        return [name for name, spec in specs.items() if spec in played]

    async def _points(self, server: int, members: Members, first: int, last: int) -> list[Total]:
        """Of those who played here from the day `first` to `last`, which is one day or one week."""
        board = day_board(first) if first == last else week_board(first)
        return only(members.listed(first, last), await self._store.board_totals(board, server))

    def _lately(self, members: Members) -> set[int]:
        today = self._members.today()
        return members.listed(today - LAPSES_AFTER_DAYS, today)

    async def _against(self, server: int, members: Members, spec: str, asker: int | None) -> View:
        standings = only(self._lately(members), await self._store.standings(server, spec))
        return View(None, rankings.by_wins_per_hundred(standings, asker), spec)

    async def _leaderboard(
        self, server: int, members: Members, name: str, asker: int | None
    ) -> View:
        if name == WEEK:
            return await self._week(server, members, asker)
        if name == LADDER:
            totals = await self._store.board_totals(LADDER, server)
            return View(name, rankings.by_rungs(only(self._lately(members), totals), asker))
        wins = await self._store.board_distinct(DUEL_WINS, server)
        return View(name, rankings.by_people_beaten(only(self._lately(members), wins), asker))

    async def _week(self, server: int, members: Members, asker: int | None) -> View:
        monday = monday_of(day := self._members.today())
        this, last = await asyncio.gather(
            *(self._points(server, members, first, first + 6) for first in (monday, monday - 7))
        )
        ranking, today = rankings.by_points(this, asker), {}
        for row in ranking.shown:
            if points := (await self._store.player_total(day_board(day), row.player))[0]:
                today[row.player] = points
        return View(WEEK, ranking, today=today, winners=rankings.winners(last))

    async def _named(self, server: int, view: View) -> View:
        winners = view.winners if len(view.winners) <= WINNERS_NAMED else []
        players = {row.player for row in (*view.ranking.shown, *winners)}
        return replace(view, names={p: await self._members.name(p, server) for p in players})
