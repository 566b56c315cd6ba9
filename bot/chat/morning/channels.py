"""Sends a message that answers no interaction, and tells when a channel takes no more."""

import asyncio

import aiohttp
import discord

from rps.records.server import PostChannel, StopReason

from ..sending import wire
from ..ui.screen import Screen

_PASSING_ERRORS = (discord.DiscordServerError, aiohttp.ClientError, OSError)
DISCORD_ERRORS = (discord.HTTPException, discord.RateLimited, *_PASSING_ERRORS)
TIMEOUT_S = 10.0
# All tries end well within the few minutes for which Discord remembers a nonce.
_RETRY_AFTER_S = (1.0, 5.0)
# By Discord's error code. Asking again would count toward a ban.
_REFUSALS = {
    10003: StopReason.DELETED,
    10004: StopReason.LEFT,
    50001: StopReason.CANNOT_VIEW,
    50013: StopReason.CANNOT_SEND,
}


async def send(client: discord.Client, channel: int, screen: Screen, nonce: str) -> discord.Message:
    """Raises one of `DISCORD_ERRORS`. A retry is safe: Discord makes one message for a nonce."""

    async def once() -> discord.Message:
        async with asyncio.timeout(TIMEOUT_S):
            target = client.get_partial_messageable(channel)
            message: discord.Message = await target.send(**wire.as_new(screen), nonce=nonce)
            return message

    for pause in _RETRY_AFTER_S:
        try:
            return await once()
        except _PASSING_ERRORS:
            await asyncio.sleep(pause)
    return await once()


def refusal(error: Exception) -> StopReason | None:
    """Why the channel will take no post, if that is what the error says."""
    return _REFUSALS.get(error.code) if isinstance(error, discord.HTTPException) else None


def lost_channel(guild: discord.Guild, channel: PostChannel) -> StopReason | None:
    """What has become of a chosen channel, also while the bot was down and heard no event."""
    if guild.unavailable:
        return None
    if guild.me and guild.me.joined_at and guild.me.joined_at.timestamp() > channel.chosen_at:
        return StopReason.LEFT
    return None if guild.get_channel(channel.id) else StopReason.DELETED
