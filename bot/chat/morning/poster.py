"""Sends each server its post when its hour comes, and on Monday moves its prize."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta

import discord
from discord.ext import tasks

from rps.errors import Damaged, StoreError
from rps.records.server import PostChannel, PostProblem, Prize, PrizeProblem
from rps.services.game import Game
from rps.services.post_service import Morning

from ...text.language import speaking
from ..request import language_of
from . import channels
from .prize import move_role, obstacle_to
from .screens import post_screen

log = logging.getLogger(__name__)

# It looks at the clock often rather than sleep until morning, since clocks get set and laptops
# suspended. A look costs no query unless a post is due.
CHECK_EVERY_S = 30.0
_CLOCK_JUMP = timedelta(minutes=2)
# For all the bot's processes together. Discord allows 50, and a host's own bot needs some.
_REQUESTS_A_SECOND = 30
_SERVERS_AT_ONCE = 20
_FINISH_WITHIN_S = 3.0


class Poster:
    """Posts to the servers that this client has, and leaves any others to their own process.

    A day is marked only once its post is sent or refused. So after any other failure the next
    check tries again, and a crash at the wrong moment means a second post rather than none.
    """

    def __init__(self, game: Game, client: discord.Client) -> None:
        self._game = game
        self._client = client
        self._in_hand: dict[int, asyncio.Task[None]] = {}
        self._room = asyncio.Semaphore(_SERVERS_AT_ONCE)
        self._pace = asyncio.Lock()

    def start(self) -> None:
        self._check.start()

    async def stop(self) -> None:
        """Gives the posts in hand a moment, since one that is sent and not marked comes again."""
        self._check.cancel()
        if checking := self._check.get_task():
            in_hand = [checking, *self._in_hand.values()]
            await asyncio.wait(in_hand, timeout=_FINISH_WITHIN_S)
            for task in in_hand:
                task.cancel()
            await asyncio.gather(*in_hand, return_exceptions=True)

    @tasks.loop(seconds=CHECK_EVERY_S)
    async def _check(self) -> None:
        try:
            await self._start_those_due()
        except StoreError as error:
            log.warning("The morning posts must wait: %s", error)
        except Exception:  # which would end the loop for good
            log.exception("The morning posts failed")
        # The loop plans by the wall clock. After a jump it would race to catch up, or oversleep.
        planned = self._check.next_iteration
        if planned and abs(planned - discord.utils.utcnow()) > _CLOCK_JUMP:
            self._check.restart()

    @_check.before_loop
    async def _wait_for_servers(self) -> None:
        """Only to post sooner. It is a RuntimeError if a host loads us before it logs in."""
        with suppress(TimeoutError, RuntimeError):
            async with asyncio.timeout(CHECK_EVERY_S):
                await self._client.wait_until_ready()

    async def _start_those_due(self) -> None:
        day = self._game.puzzles.today()
        for server in await self._game.posts.due(day):
            # A server is unavailable until the client is connected, and during an outage.
            guild = self._client.get_guild(server)
            if guild and not guild.unavailable and server not in self._in_hand:
                await self._room.acquire()
                self._in_hand[server] = asyncio.create_task(self._serve(guild, day))

    async def _serve(self, guild: discord.Guild, day: int) -> None:
        try:
            await self._post_and_reward(guild, day)
        except (StoreError, *channels.DISCORD_ERRORS) as error:
            why = str(error) or "no reply in time"
            if not isinstance(error, Damaged):
                log.warning("The morning post of server %d must wait: %s", guild.id, why)
                return
            log.error("%s; server %d gets no morning post", why, guild.id)
        except Exception:
            log.exception("The morning post of server %d failed", guild.id)
        finally:
            del self._in_hand[guild.id]
            self._room.release()
        self._game.posts.finish(guild.id, day)

    async def _post_and_reward(self, guild: discord.Guild, day: int) -> None:
        posts, settings = self._game.posts, await self._game.servers.load(guild.id)
        failure = None
        if (channel := settings.channel) and settings.is_post_due(day):
            morning = await posts.morning(guild.id, day)
            if (result := morning and morning.week_result) and await posts.close_week(result, day):
                self._client.dispatch("rps_result", result)
            try:
                problem = await self._send(guild, channel, morning) if morning else channel.problem
                await posts.mark_posted(guild.id, day, channel, problem)
            except channels.DISCORD_ERRORS as error:  # which holds up no prize
                failure = error
        settings = await self._game.servers.load(guild.id)
        if settings.prize and settings.is_prize_due(day):
            await self._reward(guild, settings.prize, await posts.winners(guild.id, day))
        if failure:
            raise failure

    async def _send(
        self, guild: discord.Guild, channel: PostChannel, morning: Morning
    ) -> PostProblem | None:
        """Returns why Discord would not take it. Raises a failure that may pass."""
        if channels.is_deleted(guild, channel):
            return PostProblem.DELETED
        language = language_of(guild, guild.preferred_locale) or channel.language
        with speaking(language):
            screen = post_screen(morning)
        await self._take_turn()
        try:
            await channels.send(self._client, channel.id, screen, f"{guild.id}{morning.day}")
        except channels.DISCORD_ERRORS as error:
            if channels.may_pass(error):
                raise
            log.warning("Server %d gets no morning post today: %s", guild.id, error)
            return channels.problem_of(error)
        return None

    async def _reward(self, guild: discord.Guild, prize: Prize, winners: list[int]) -> None:
        game = self._game
        try:
            problem = await move_role(guild, prize.role, winners, game.awards, self._take_turn)
        except channels.DISCORD_ERRORS:
            await game.posts.mark_prize(guild.id, PrizeProblem.FAILED, done=False)
            raise
        if problem:
            log.warning("The prize of server %d is not where it belongs: %s", guild.id, problem)
        # What the owner can mend is tried again with each post of that week.
        await game.posts.mark_prize(guild.id, problem, done=not obstacle_to(guild, prize.role))

    async def _take_turn(self) -> None:
        """The rate limit is the whole bot's, so a process takes the share that its shards have."""
        client = self._client
        own = len(client.shards) if isinstance(client, discord.AutoShardedClient) else 1
        async with self._pace:
            await asyncio.sleep((client.shard_count or 1) / max(own, 1) / _REQUESTS_A_SECOND)
