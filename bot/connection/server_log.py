"""Keeps the list of the bot's servers, and logs each that it joins or leaves."""

import logging
from functools import partial

import discord
from discord.ext import commands

log = logging.getLogger(__name__)


class ServerLog:
    """Compares each session's servers with the last, since no event tells of a change between."""

    def __init__(self) -> None:
        self._known: set[int] = set()
        self._shards_seen: set[int] = set()
        self._unconfirmed: dict[int, set[int]] = {}  # by shard: not yet seen in its new session

    def __len__(self) -> int:
        return len(self._known)

    def listen_to(self, bot: commands.AutoShardedBot) -> None:
        bot.add_listener(partial(self._session_began, bot), "on_shard_connect")
        bot.add_listener(partial(self._servers_arrived, bot), "on_shard_ready")
        bot.add_listener(self._seen, "on_guild_available")
        bot.add_listener(self._seen, "on_guild_join")
        bot.add_listener(self._left, "on_guild_remove")

    async def _session_began(self, bot: commands.AutoShardedBot, shard: int) -> None:
        if shard not in self._shards_seen:  # the bot was on these before it started
            self._shards_seen.add(shard)
            self._known |= {server.id for server in bot.guilds if server.shard_id == shard}
        count = bot.shard_count or 1
        # Discord's own formula for a server's shard.
        self._unconfirmed[shard] = {
            known for known in self._known if (known >> 22) % count == shard
        }

    async def _servers_arrived(self, bot: commands.AutoShardedBot, shard: int) -> None:
        in_outage = {server.id for server in bot.guilds if server.unavailable}
        for gone in sorted(self._unconfirmed.pop(shard, set()) - in_outage):
            self._known.discard(gone)
            log.info("Left server %d", gone)

    async def _seen(self, server: discord.Guild) -> None:
        self._unconfirmed.get(server.shard_id, set()).discard(server.id)
        if server.id not in self._known:
            self._known.add(server.id)
            log.info("Joined server %d, %r", server.id, server.name)

    async def _left(self, server: discord.Guild) -> None:
        self._known.discard(server.id)
        log.info("Left server %d, %r", server.id, server.name)
