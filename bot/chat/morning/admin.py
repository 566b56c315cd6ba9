"""`/rps-admin channel`: choosing the morning post's channel, seeing it, and stopping the posts."""

import logging
from contextlib import suppress

import discord
from discord import app_commands

from rps.errors import Refused, StoreError, Unconfirmed
from rps.records.server import PostChannel, StopReason
from rps.rules.sentences import Sentence, say

from ...text.language import phrase, translate
from ...text.opponent_words import label_of
from ..buttons import ButtonHandler
from ..request import Request
from ..ui.screen import NEUTRAL, Button, Screen, paragraphs, plain
from . import channels
from .screens import greeting_screen

log = logging.getLogger(__name__)

_STOP = "rps:stop-posts"


class _TextChannel(app_commands.Transformer):
    """discord.py's own `TextChannel` option fails on a server of which the bot is no member."""

    @property
    def type(self) -> discord.AppCommandOptionType:
        return discord.AppCommandOptionType.channel

    @property
    def channel_types(self) -> list[discord.ChannelType]:
        return [discord.ChannelType.text, discord.ChannelType.news]

    async def transform(
        self, interaction: discord.Interaction, value: app_commands.AppCommandChannel
    ) -> app_commands.AppCommandChannel:
        return value


ChannelOption = app_commands.Transform[app_commands.AppCommandChannel, _TextChannel]


async def channel_page(request: Request, channel: discord.abc.Snowflake | None) -> Screen:
    """With no channel it only shows the settings."""
    _require_manager(request)
    if channel:
        await _choose(request, channel.id)
    return await _settings_screen(request)


async def _stop(request: Request) -> Screen:
    _require_manager(request)
    await request.game.posts.turn_off(request.server)
    return await _settings_screen(request)


def _require_manager(request: Request) -> None:
    if not request.manages_server:
        raise Refused(say("That takes Manage Server. Ask someone who runs this server."))


async def _choose(request: Request, channel: int) -> None:
    """Stores the choice once the greeting has shown that the bot can post there."""
    interaction, posts = request.interaction, request.game.posts
    if interaction.client.get_guild(request.server) is None:
        raise Refused(
            say(
                "This server has my commands, but I am not a member, so I cannot post. "
                "Ask my host for my invite link."
            )
        )
    with request.in_language(public=True):
        screen = greeting_screen(posts.next_time())
    try:
        greeting = await channels.send(interaction.client, channel, screen, str(interaction.id))
    except channels.DISCORD_ERRORS as error:
        if reason := channels.refusal(error):
            raise Refused(_explain(reason, channel)) from None
        log.warning("Could not greet channel %d: %s", channel, str(error) or "no reply in time")
        raise Refused(
            say("Discord did not take my greeting, so nothing was changed. Please try again.")
        ) from None
    chosen = PostChannel(channel, interaction.locale.value, interaction.created_at.timestamp())
    try:
        await posts.choose(request.server, chosen)
    except StoreError as error:
        if not isinstance(error, Unconfirmed):  # the greeting promises posts that will not come
            with suppress(*channels.DISCORD_ERRORS):
                await greeting.delete()
        raise


async def _settings_screen(request: Request) -> Screen:
    game, server = request.game, request.server
    channel = await game.posts.channel(server)
    opponent = plain(label_of(await game.servers.default(server)))
    guild = request.interaction.client.get_guild(server)
    buttons = []
    if channel is None:
        state = [
            phrase(
                "It is off. To turn it on, say where it should go, "
                "as in `/rps-admin channel channel:#games`."
            )
        ]
    elif reason := (guild and channels.lost_channel(guild, channel)) or channel.stopped:
        state = [phrase("It has stopped."), translate(_explain(reason, channel.id))]
    else:
        state = [
            phrase(
                "It goes to {text} each day at {when}, if anyone here played the day before.",
                text=f"<#{channel.id}>",
                when=f"<t:{game.posts.next_time()}:t>",
            )
        ]
        buttons = [Button(_STOP, phrase("Stop the posts"), discord.ButtonStyle.danger)]
    # Translators: The bot's daily message. The sentences that begin with "It" follow this title.
    title = phrase("The morning post")
    return Screen(
        paragraphs(
            [f"### {title}", *state],
            phrase("This server's default opponent is **{opponent}**.", opponent=opponent),
        ),
        colour=NEUTRAL,
        buttons=buttons,
    )


def _explain(reason: StopReason, channel: int) -> Sentence:
    mention = f"<#{channel}>"
    return {
        StopReason.DELETED: say(
            "The channel has been deleted. Choose another with `/rps-admin channel`."
        ),
        StopReason.CANNOT_VIEW: say(
            "I cannot see {text}. Give me View Channel and Send Messages there, "
            "then choose it again with `/rps-admin channel`.",
            text=mention,
        ),
        StopReason.CANNOT_SEND: say(
            "I cannot write in {text}. Give me Send Messages there, "
            "then choose it again with `/rps-admin channel`.",
            text=mention,
        ),
        StopReason.LEFT: say(
            "I was removed from this server. Choose a channel again with `/rps-admin channel`."
        ),
    }[reason]


BUTTONS = (ButtonHandler(_STOP, _stop),)
