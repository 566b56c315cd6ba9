"""Works out each server's morning post, and keeps what has been sent."""

from dataclasses import dataclass, replace

from rps.records.kinds import SERVER
from rps.records.server import PostChannel, PostProblem, Prize, PrizeProblem, ServerSettings
from rps.records.store import Store
from rps.rules.results import Result
from rps.rules.scores import monday_of
from rps.services.award_service import AwardService
from rps.services.puzzles.puzzle_service import PuzzleService
from rps.services.ranking_service import RankingService, View
from rps.services.server_service import ServerService

_BEST_OF_DAY, _BEST_OF_WEEK = 5, 3


@dataclass(frozen=True, slots=True)
class Morning:
    """What one post says. It has `yesterday`, `last_week` or both."""

    server: int
    day: int
    yesterday: View | None
    last_week: View | None

    @property
    def week_result(self) -> Result | None:
        if (week := self.last_week) is None:
            return None
        players, winners = (tuple(r.player for r in rs) for rs in (week.ranking.top, week.winners))
        return Result("week", players, winners, self.server, week.winners[0].figure)


class PostService:
    def __init__(
        self,
        store: Store,
        servers: ServerService,
        rankings: RankingService,
        awards: AwardService,
        puzzles: PuzzleService,
    ) -> None:
        self._store = store
        self._servers = servers
        self._rankings = rankings
        self._awards = awards
        self._puzzles = puzzles
        self._day: int | None = None
        self._hours: dict[int, int] = {}
        """The hour of each server that has yet to get its post or its prize on that day."""

    def next_time(self, hour: int) -> int:
        """When the host's clocks next show that hour."""
        calendar, today = self._puzzles.calendar, self._puzzles.today()
        return calendar.time_on(today + self._has_come(hour), hour)

    async def choose(self, server: int, channel: PostChannel) -> None:
        """A server's first post comes at its next hour. A change of channel or hour loses none."""
        today = self._puzzles.today()

        def edit(old: ServerSettings) -> ServerSettings:
            skips_today = old.channel is None and self._has_come(channel.hour)
            posted_day = today if skips_today else old.posted_day
            announced_day = old.announced_day if old.channel else old.announced_day or 0
            return old.changed(channel=channel, posted_day=posted_day, announced_day=announced_day)

        await self._servers.change(server, edit)
        self._hours[server] = channel.hour

    async def choose_prize(self, server: int, role: int) -> None:
        """One that is still owed stays so."""
        owed = prize.due_day if (prize := (await self._servers.load(server)).prize) else None
        await self._servers.change(server, lambda old: old.changed(prize=Prize(role, owed)))

    async def due(self, today: int) -> list[int]:
        """The servers whose hour has come, until `finish`. It asks the store once a day."""
        if today != self._day:
            for server, settings in (await self._store.readable(SERVER)).items():
                channel, is_post_due = settings.channel, settings.is_post_due(today)
                if channel and (is_post_due or settings.is_prize_due(today)):
                    self._hours[server] = channel.hour
                if channel and not is_post_due and settings.announced_day is None:
                    # It was restored after today's post, so the next week's result is surely new.
                    await self.mark_posted(server, today, channel, channel.problem)
            self._day = today
        come = {hour for hour in set(self._hours.values()) if self._has_come(hour)}
        return [server for server, hour in self._hours.items() if hour in come]

    def finish(self, server: int, day: int) -> None:
        if day == self._day:
            self._hours.pop(server, None)

    async def morning(self, server: int, day: int) -> Morning | None:
        """That day's post. None if there is nothing to tell."""
        yesterday = await self._rankings.best_of(server, day - 1, day - 1, _BEST_OF_DAY)
        monday, posted_day = monday_of(day), (await self._servers.load(server)).posted_day
        missed_monday = monday - 7 <= (posted_day or 0) < monday  # as when the bot was down
        last_week = await self._last_week(server, day) if day == monday or missed_monday else None
        return Morning(server, day, yesterday, last_week) if yesterday or last_week else None

    async def winners(self, server: int, day: int) -> list[int]:
        """Of the week before that day's."""
        week = await self._last_week(server, day)
        return [row.player for row in week.winners] if week else []

    async def close_week(self, result: Result, day: int) -> bool:
        """Counts the week for its winners, and makes the prize due. True for only one caller."""
        assert result.guild_id is not None
        monday, is_first = monday_of(day), False
        if (await self._servers.load(result.guild_id)).announced_day != monday:
            for winner in result.winners:
                await self._awards.add_week(winner, result.guild_id, monday - 7)

        def edit(old: ServerSettings) -> ServerSettings:
            nonlocal is_first
            is_first = old.announced_day not in (None, monday)
            if old.announced_day == monday or old.channel is None:
                return old
            prize = old.prize and replace(old.prize, due_day=monday)
            return old.changed(announced_day=monday, prize=prize)

        return await self._servers.change(result.guild_id, edit) and is_first

    async def mark_posted(
        self, server: int, day: int, channel: PostChannel, problem: PostProblem | None
    ) -> None:
        """Notes that the day needs no more post. A newer choice of channel keeps no `problem`."""

        def edit(old: ServerSettings) -> ServerSettings:
            kept = replace(channel, problem=problem) if old.channel == channel else old.channel
            return old.changed(posted_day=day, announced_day=day, channel=kept) if kept else old

        await self._servers.change(server, edit)

    async def mark_prize(self, server: int, problem: PrizeProblem | None, *, done: bool) -> None:
        def edit(old: ServerSettings) -> ServerSettings:
            if old.prize is None:
                return old
            prize = Prize(old.prize.role, None if done else old.prize.due_day, problem)
            return old if prize == old.prize else old.changed(prize=prize)

        await self._servers.change(server, edit)

    async def _last_week(self, server: int, day: int) -> View | None:
        monday = monday_of(day)
        return await self._rankings.best_of(server, monday - 7, monday - 1, _BEST_OF_WEEK)

    def _has_come(self, hour: int) -> bool:
        puzzles = self._puzzles
        return puzzles.clock() >= puzzles.calendar.time_on(puzzles.today(), hour)
