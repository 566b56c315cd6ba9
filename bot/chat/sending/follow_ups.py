"""Sends one more message or edit after an answer. The answer stands if that fails."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import discord

from ..request import Request
from ..ui.screen import Screen
from . import wire
from .delivery import SEND_ERRORS

log = logging.getLogger(__name__)

_WITHIN_S = 5.0


async def send_ping(request: Request, user: int, ping: Screen) -> None:
    """Notifies `user` with a line, and a link to the answer if they can see that.

    The line is plain content, since Components V2 reach a phone as a notification with no text.
    """
    only_them = discord.AllowedMentions(
        everyone=False, users=[discord.Object(user)], roles=False, replied_user=False
    )
    interaction, line = request.interaction, ping.content or ""
    async with _one_try(interaction):
        if request.is_public or not request.pressed_in_private:
            answer = request.follow_up or (None if request.is_public else interaction.message)
            message = answer or await interaction.original_response()
            place = f"{interaction.guild_id or '@me'}/{interaction.channel_id}/{message.id}"
            line += f" https://discord.com/channels/{place}"
        await interaction.followup.send(
            line, view=wire.plain_buttons(ping), allowed_mentions=only_them, suppress_embeds=True
        )


async def send_privately(interaction: discord.Interaction, screen: Screen) -> None:
    async with _one_try(interaction):
        await interaction.followup.send(**wire.as_new(screen), ephemeral=True)


async def replace_answer(request: Request, screen: Screen) -> None:
    async with _one_try(request.interaction):
        await request.edit_answer(**wire.as_edit(screen))


@asynccontextmanager
async def _one_try(interaction: discord.Interaction) -> AsyncIterator[None]:
    """No retry: a try that seems to have failed may have arrived, and would then show twice."""
    try:
        async with asyncio.timeout(_WITHIN_S):
            yield
    except SEND_ERRORS as error:
        why = str(error) or "no reply in time"
        log.warning("Could not follow up interaction %d: %s", interaction.id, why)
