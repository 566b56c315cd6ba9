"""`/rps-admin`: what each command changes. `settings` draws the page that most of them show."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import replace
from functools import partial

import discord
from discord import ChannelType, app_commands

from rps.errors import Refused, StoreError, Unconfirmed
from rps.records.server import POST_HOUR, PostChannel
from rps.rules.sentences import say

from ...text.language import phrase
from ...text.opponent_words import label_of, name_for
from ..buttons import ButtonHandler
from ..morning import channels
from ..morning.prize import danger_in
from ..morning.screens import greeting_screen
from ..opponent import technical_name
from ..party import Parties
from ..request import Page, Request
from ..ui.names import shown_name
from ..ui.screen import Screen, plain
from .settings import NOT_A_MEMBER, OBSTACLES, STOP_POSTS, STOP_PRIZE, explain, settings_page

log = logging.getLogger(__name__)

_GREET_WITHIN_S = 20.0
_THREADS = [ChannelType.public_thread, ChannelType.private_thread, ChannelType.news_thread]

Chat = app_commands.AppCommandChannel | app_commands.AppCommandThread


class _AnyChat(app_commands.Transformer):
    """discord.py's own channel options fail on a server of which the bot is no member."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[ChannelType]:
        voices = [ChannelType.voice, ChannelType.stage_voice]
        return [ChannelType.text, ChannelType.news, *voices, *_THREADS]

    async def transform(self, interaction: discord.Interaction, value: Chat) -> Chat:
        return value


ChatOption = app_commands.Transform[Chat, _AnyChat]


async def for_managers(page: Page, request: Request) -> Screen:
    """Every page of this package is reached through this."""
    if not request.manages_server:
        raise Refused(say("That takes Manage Server. Ask someone who runs this server."))
    return await page(request)


async def default_page(request: Request, typed: str | None) -> Screen:
    game = request.game
    spec = await game.servers.set_default(request.server, name_for(game.opponents, typed))
    text = phrase(
        "This server's default opponent is now **{opponent}**. "
        "Players who chose their own keep theirs.",
        opponent=plain(label_of(spec)),
    )
    return Screen(text, small_print=technical_name(spec))


async def block_page(parties: Parties, user: discord.User, request: Request) -> Screen:
    await request.game.servers.set_blocked(request.server, user.id, blocked=True)
    parties.take_out(user.id, request.server)
    return Screen(
        phrase(
            "{name} is blocked from this server's leaderboards, posts, prize, duels and parties. "
            "They can still play alone, in private. `/rps-admin unblock` undoes this. "
            "Remove their old messages, and the prize role if they have it, yourself.",
            name=shown_name(user.id, user.display_name),
        )
    )


async def unblock_page(request: Request, user: discord.User) -> Screen:
    name = shown_name(user.id, user.display_name)
    if await request.game.servers.set_blocked(request.server, user.id, blocked=False):
        return Screen(phrase("{name} is no longer blocked.", name=name))
    return Screen(phrase("{name} was not blocked.", name=name))


async def set_page(request: Request, **fields: bool | None) -> Screen:
    await request.game.servers.change(request.server, lambda old: old.changed(**fields))
    return await settings_page(request)


async def channel_page(request: Request, chat: Chat | None, hour: int | None) -> Screen:
    """Either option keeps the other as it was. With neither, it only shows the settings."""
    game, server = request.game, request.server
    old = (await game.servers.load(server)).channel
    if chat:
        hour = hour or (old.hour if old else POST_HOUR)
        language = request.interaction.locale.value
        await _choose(request, PostChannel(chat.id, language, hour, chat.type in _THREADS))
    elif hour and old:
        await game.posts.choose(server, replace(old, hour=hour))
    elif hour:
        raise Refused(say("The morning post is off, so give its `channel` too."))
    return await settings_page(request)


async def prize_page(request: Request, role: discord.Role | None) -> Screen:
    """What the bot itself lacks is no reason to refuse: the settings page says what to mend."""
    if role:
        guild, admin = _guild_of(request), request.interaction.user
        assert isinstance(admin, discord.Member)
        outranks = admin.id == guild.owner_id or role < admin.top_role
        # Not the interaction's permissions, where the same bit may be for one channel alone.
        if not (admin.guild_permissions.manage_roles and outranks):
            raise Refused(
                say(
                    "To make a role the prize, you must be able to give it by hand. "
                    "That takes Manage Roles, and a role of your own above it."
                )
            )
        if danger := danger_in(guild, role.id):
            raise Refused(OBSTACLES[danger])
        await request.game.posts.choose_prize(guild.id, role.id)
    return await settings_page(request)


def _guild_of(request: Request) -> discord.Guild:
    if (guild := request.interaction.client.get_guild(request.server)) is None:
        raise Refused(NOT_A_MEMBER)
    return guild


async def _choose(request: Request, channel: PostChannel) -> None:
    """Stores the choice once the greeting has shown that the bot can post there."""
    guild, interaction, posts = _guild_of(request), request.interaction, request.game.posts
    with request.in_language(public=True):
        screen = greeting_screen(posts.next_time(channel.hour))
    try:
        async with asyncio.timeout(_GREET_WITHIN_S):
            greeting = await channels.send(
                interaction.client, channel.id, screen, str(interaction.id)
            )
    except channels.DISCORD_ERRORS as error:
        if not channels.may_pass(error):
            raise Refused(explain(channels.problem_of(error), channel.id)) from None
        log.warning("Could not greet channel %d: %s", channel.id, str(error) or "no reply in time")
        raise Refused(
            say("Discord did not take my greeting, so nothing was changed. Please try again.")
        ) from None
    try:
        await posts.choose(guild.id, channel)
    except StoreError as error:
        if not isinstance(error, Unconfirmed):  # the greeting promises posts that will not come
            with suppress(*channels.DISCORD_ERRORS):
                await channels.uncancelled(greeting.delete())
        raise


BUTTONS = (
    ButtonHandler(STOP_POSTS, partial(for_managers, partial(set_page, channel=None))),
    ButtonHandler(STOP_PRIZE, partial(for_managers, partial(set_page, prize=None))),
)
