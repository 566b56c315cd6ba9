"""Keeps each server's choice of channel, and works out its morning post."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, replace

from rps.errors import Damaged, Unreadable
from rps.records.kinds import SERVER
from rps.records.server import NO_SETTINGS, PostChannel, ServerSettings, StopReason
from rps.records.store import Store
from rps.rules import rankings
from rps.rules.rankings import Row
from rps.rules.results import Result
from rps.rules.scores import Total, day_board, monday_of, week_board
from rps.services.documents import update_document
from rps.services.member_service import MemberService
from rps.services.puzzles.puzzle_service import PuzzleService

log = logging.getLogger(__name__)

POST_HOUR = 8
_BEST_OF_DAY, _BEST_OF_WEEK = 5, 3


@dataclass(frozen=True, slots=True)
class Best:
    """The first few places of a board."""

    rows: list[Row]
    names: dict[int, str | None]
    players: int
    tied_below: int
    """How many share the last place of `rows`, and had no room in it."""
    winners: tuple[int, ...]
    """All who share first place."""


@dataclass(frozen=True, slots=True)
class Morning:
    """What one post says. It has `yesterday`, `last_week` or both."""

    server: int
    day: int
    yesterday: Best | None
    last_week: Best | None

    @property
    def week_result(self) -> Result | None:
        if (week := self.last_week) is None:
            return None
        players = tuple(row.player for row in week.rows)
        return Result("week", players, week.winners, self.server, week.rows[0].figure)


class PostService:
    def __init__(self, store: Store, members: MemberService, puzzles: PuzzleService) -> None:
        self._store = store
        self._members = members
        self._puzzles = puzzles

    def latest_morning(self) -> int:
        """The latest day on which the hour of the post has come: today or yesterday."""
        calendar, now = self._puzzles.calendar, self._puzzles.clock()
        today = calendar.day_at(now)
        return today if now >= calendar.time_on(today, POST_HOUR) else today - 1

    def next_time(self) -> int:
        return self._puzzles.calendar.time_on(self.latest_morning() + 1, POST_HOUR)

    async def channel(self, server: int) -> PostChannel | None:
        stored = await self._store.load_document(SERVER, server)
        return stored.value.channel if stored else None

    async def choose(self, server: int, channel: PostChannel) -> None:
        """The first post there is the next morning's."""
        day = self.latest_morning()
        await self._change(server, lambda old: old.with_posted(day).changed(channel=channel))

    async def turn_off(self, server: int) -> None:
        await self._change(server, lambda old: old.changed(channel=None) if old.channel else old)

    async def stop(self, server: int, reason: StopReason, only: PostChannel | None = None) -> None:
        """Stops the posts and keeps the reason. With `only`, a newer choice is left alone."""

        def edit(old: ServerSettings) -> ServerSettings:
            if old.channel is None or old.channel.stopped or only not in (None, old.channel):
                return old
            return old.changed(channel=replace(old.channel, stopped=reason))

        if await self._change(server, edit):
            log.warning("Stopped the morning post of server %d: %s", server, reason)

    async def waiting(self, day: int) -> list[int]:
        """The servers that have yet to get that day's post.

        One whose mark is not known may have had it, so it is marked now and waits for the next.
        """
        found = []
        for server in await self._store.document_keys(SERVER):
            try:
                stored = await self._store.load_document(SERVER, server)
            except (Damaged, Unreadable) as error:
                log.error("%s; that server gets no morning post", error)
                continue
            if stored and _is_due(stored.value, day):
                if stored.value.posted_day is None:
                    await self.claim(server, day)
                else:
                    found.append(server)
        return found

    async def claim(self, server: int, day: int) -> PostChannel | None:
        """Marks the day as posted, and returns where to post. Of all who ask, one gets that."""
        channel = None

        def edit(old: ServerSettings) -> ServerSettings:
            nonlocal channel
            channel = old.channel if _is_due(old, day) else None
            return old.with_posted(day) if channel else old

        await self._change(server, edit)
        return channel

    async def morning(self, server: int, day: int) -> Morning | None:
        """That day's post. None if there is nothing to tell."""
        played = await self._store.board_totals(day_board(day - 1), server)
        week = []
        if day == monday_of(day):
            week = await self._store.board_totals(week_board(day - 1), server)
        yesterday = await self._best(server, played, _BEST_OF_DAY)
        last_week = await self._best(server, [total for total in week if total[1]], _BEST_OF_WEEK)
        if not (yesterday or last_week):
            return None
        return Morning(server, day, yesterday, last_week)

    async def _best(self, server: int, totals: list[Total], most: int) -> Best | None:
        if not (rows := rankings.by_points(totals, None).top[:most]):
            return None
        names = {row.player: await self._members.name(row.player, server) for row in rows}
        as_good = sum(points >= rows[-1].figure for _, points, _, _ in totals)
        winners = tuple(row.player for row in rankings.winners(totals))
        return Best(rows, names, len(totals), as_good - len(rows), winners)

    async def _change(self, server: int, edit: Callable[[ServerSettings], ServerSettings]) -> bool:
        """False if the edit returned its argument, which stores nothing."""

        async def edit_stored(stored: ServerSettings | None) -> ServerSettings | None:
            settings = edit(stored or NO_SETTINGS)
            return stored if settings is NO_SETTINGS else settings

        return (await update_document(self._store, SERVER, server, edit_stored)).changed


def _is_due(settings: ServerSettings, day: int) -> bool:
    return bool(settings.channel and not settings.channel.stopped and not settings.has_posted(day))
