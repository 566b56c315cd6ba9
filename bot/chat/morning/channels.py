"""Sends a message that answers no interaction, and sorts the ways in which that can fail."""

import asyncio
from collections.abc import Coroutine
from http import HTTPStatus
from typing import Any, TypeVar

import aiohttp
import discord

from rps.records.server import PostChannel, PostProblem

from ..sending import wire
from ..ui.screen import Screen

T = TypeVar("T")

DISCORD_ERRORS = (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError)
_PROBLEMS_BY_CODE = {
    10003: PostProblem.DELETED,
    50001: PostProblem.CANNOT_VIEW,
    50013: PostProblem.CANNOT_SEND,
}


async def send(client: discord.Client, channel: int, screen: Screen, nonce: str) -> discord.Message:
    """Raises one of `DISCORD_ERRORS`. For a few minutes, Discord makes one message of a nonce."""
    target = client.get_partial_messageable(channel)
    return await uncancelled(target.send(**wire.as_new(screen), nonce=nonce))


async def uncancelled(request: Coroutine[Any, Any, T]) -> T:
    """Awaits a request with the bot's token, and lets it go on if the caller gives up.

    To cancel one that waits out a global rate limit would block all later ones, a host's own too.
    """
    return await asyncio.shield(request)


def may_pass(error: Exception) -> bool:
    """Whether to try again later. Repeating a refused request would count toward a ban."""
    if not isinstance(error, discord.HTTPException):
        return True
    status = error.status
    return status >= HTTPStatus.INTERNAL_SERVER_ERROR or status == HTTPStatus.TOO_MANY_REQUESTS


def problem_of(error: Exception) -> PostProblem:
    return _PROBLEMS_BY_CODE.get(getattr(error, "code", 0), PostProblem.REFUSED)


def is_deleted(guild: discord.Guild, channel: PostChannel) -> bool:
    """As far as is known without asking: an archived thread is in no cache."""
    return not (guild.unavailable or channel.is_thread or guild.get_channel(channel.id))
