"""Sends each server its post when the morning comes."""

import asyncio
import logging
from contextlib import suppress
from datetime import timedelta
from itertools import islice

import discord
from discord.ext import tasks

from rps.errors import Damaged, StoreError
from rps.records.server import PostChannel, StopReason
from rps.services.game import Game
from rps.services.post_service import Morning

from ...text.language import prepare, speaking
from . import channels
from .screens import post_screen

log = logging.getLogger(__name__)

# It looks at the clock often rather than sleep until morning, since clocks get set and laptops
# suspended. A look costs no query unless a post is due.
CHECK_EVERY_S = 30.0
_CLOCK_JUMP = timedelta(minutes=2)
# For all the bot's processes together. Discord allows 50 requests, and a host's own bot needs some.
_POSTS_A_SECOND = 20
_BATCH = 20
_FINISH_WITHIN_S = 3.0


class Poster:
    """Posts to the servers that this client has, and leaves any others to their own process."""

    def __init__(self, game: Game, client: discord.Client) -> None:
        self._game = game
        self._client = client
        self._day: int | None = None
        self._waiting: list[int] = []
        self._posting: list[asyncio.Task[None]] = []

    def start(self) -> None:
        self._check.start()

    async def stop(self) -> None:
        """Gives the posts in hand a moment, since one that is marked and not sent is lost."""
        self._check.cancel()
        if checking := self._check.get_task():
            in_hand = [checking, *self._posting]
            await asyncio.wait(in_hand, timeout=_FINISH_WITHIN_S)
            for task in in_hand:
                task.cancel()
            await asyncio.gather(*in_hand, return_exceptions=True)

    async def left(self, server: int) -> None:
        """Stops the posts of a server that the bot has left."""
        try:
            await self._game.posts.stop(server, StopReason.LEFT)
        except StoreError as error:  # they stop anyway: see `lost_channel`
            log.warning("Could not note that the bot left server %d: %s", server, error)

    @tasks.loop(seconds=CHECK_EVERY_S)
    async def _check(self) -> None:
        try:
            await self._post_due()
        except (StoreError, *channels.DISCORD_ERRORS) as error:
            log.warning("The morning posts must wait: %s", str(error) or "no reply in time")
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

    async def _post_due(self) -> None:
        """Sends what is due now. If the store or Discord fails, it raises, and the rest waits."""
        if (day := self._game.posts.latest_morning()) != self._day:
            self._waiting = await self._game.posts.waiting(day)
            self._day = day
        while day == self._game.puzzles.today() and (batch := self._next_batch()):
            await self._require_discord()
            self._posting = []
            for guild in batch:
                self._waiting.remove(guild.id)
                self._posting.append(asyncio.create_task(self._post(guild, day)))
                await asyncio.sleep(self._gap_s())
            await asyncio.wait(self._posting)  # which, unlike gather, leaves them be if cancelled
            await asyncio.gather(*self._posting)

    def _next_batch(self) -> list[discord.Guild]:
        """A server is unavailable until the client is connected, and during an outage."""
        guilds = map(self._client.get_guild, self._waiting)
        return list(islice((guild for guild in guilds if guild and not guild.unavailable), _BATCH))

    async def _require_discord(self) -> None:
        """Raises if Discord cannot be reached, so that an outage marks no post as sent."""
        assert self._client.user is not None
        async with asyncio.timeout(channels.TIMEOUT_S):
            await self._client.fetch_user(self._client.user.id)

    def _gap_s(self) -> float:
        """The rate limit is the whole bot's, so a process takes the share that its shards have."""
        client = self._client
        own = len(client.shards) if isinstance(client, discord.AutoShardedClient) else 1
        return (client.shard_count or 1) / max(own, 1) / _POSTS_A_SECOND

    async def _post(self, guild: discord.Guild, day: int) -> None:
        posts = self._game.posts
        try:
            # The mark comes last, so that a failure to read does not cost the post.
            morning = await posts.morning(guild.id, day)
            channel = await posts.claim(guild.id, day)
        except Damaged as error:
            log.error("%s; server %d gets no morning post", error, guild.id)
            return
        except StoreError:
            self._waiting.append(guild.id)
            raise
        if channel and (reason := channels.lost_channel(guild, channel)):
            await posts.stop(guild.id, reason, channel)
        elif channel and morning:
            await self._send(guild, channel, morning)

    async def _send(self, guild: discord.Guild, channel: PostChannel, morning: Morning) -> None:
        language = _language(guild, channel)
        await prepare(language)
        with speaking(language):
            screen = post_screen(morning)
        try:
            await channels.send(self._client, channel.id, screen, f"{guild.id}{morning.day}")
        except channels.DISCORD_ERRORS as error:
            if reason := channels.refusal(error):
                await self._game.posts.stop(guild.id, reason, channel)
            else:
                why = str(error) or "no reply in time"
                log.warning(
                    "Today's morning post may not have reached server %d: %s", guild.id, why
                )
            return
        if result := morning.week_result:
            self._client.dispatch("rps_result", result)


def _language(guild: discord.Guild, channel: PostChannel) -> str:
    """Only a Community server sets one: Discord calls every other server American."""
    locale = guild.preferred_locale
    is_set = "COMMUNITY" in guild.features or locale is not discord.Locale.american_english
    return locale.value if is_set else channel.language
