"""Decides whether an answer may be public. No other module does.

A command or a button asks for a kind of reply, by where it was used. What its asker may do there
can make that private, as can the server's settings. So can Discord, which says so only afterwards.
"""

import asyncio
from enum import Enum, auto

import discord

from rps.errors import Refused, StoreError
from rps.rules.sentences import Sentence, say

from .request import Request

_SETTINGS_WITHIN_S = 1.5
HIDDEN_BY_DISCORD = say(
    "Discord showed that to you alone, as it does in slowmode, so I dropped it. "
    "Try again in a moment, or in another channel."
)
Person = discord.User | discord.Member


class Reply(Enum):
    PRIVATE = auto()
    PUBLIC = auto()
    """The player's own game or figures, which are private where they may not be public."""
    EVERYONE = auto()
    """A duel, a party or a share, which is refused where it may not be public."""
    EDIT = auto()
    """Replace the message whose button was pressed."""


async def allowed_reply(request: Request, wanted: Reply, *, is_pick: bool) -> Reply:
    """The kind of reply to give. Raises Refused if there is none that would be of use.

    It also reads the server's settings into the request. `is_pick` is for a duel or a party.
    """
    is_post = wanted in (Reply.PUBLIC, Reply.EVERYONE)
    why = why_no_post(request.interaction) if is_post else None
    servers, server = request.game.servers, request.interaction.guild_id
    try:
        async with asyncio.timeout(_SETTINGS_WITHIN_S):
            request.settings = await servers.settings(server)
    except (StoreError, TimeoutError):  # so the server may have asked for privacy
        request.settings = servers.last_known(server)
        why = why or say("I cannot use my storage right now. Please try again soon.")
    if request.is_blocked:
        why = say(
            "This server has blocked you from duels, parties and sharing. You can play alone."
        )
        if is_pick:
            raise Refused(why)
        if wanted is Reply.EDIT and not request.pressed_in_private:
            return Reply.PRIVATE
    if why and wanted is Reply.EVERYONE:
        raise Refused(why)
    return Reply.PRIVATE if wanted is Reply.PUBLIC and (why or request.settings.quiet) else wanted


def why_no_post(interaction: discord.Interaction) -> Sentence | None:
    """Why the asker may not put a new message before the channel. None if they may."""
    if interaction.guild_id is None:
        return None
    held = interaction.permissions
    in_thread = isinstance(interaction.channel, discord.Thread)
    may_write = held.send_messages_in_threads if in_thread else held.send_messages
    if not (may_write or held.administrator):
        return say("You cannot write in this channel, so I cannot post for you. Try another one.")
    if _is_guest(interaction) and not (held | interaction.app_permissions).use_external_apps:
        return say(
            "This server shows my answers only to you, so nobody else would see that. "
            "Ask an admin to add me or to allow Use External Apps."
        )
    return None


def _is_guest(interaction: discord.Interaction) -> bool:
    """Whether it answers through someone's user install, who need not be the one who pressed."""
    return not interaction.is_guild_integration() and (
        interaction.is_user_integration()
        or interaction.client.get_guild(interaction.guild_id or 0) is None
    )


def require_reach(interaction: discord.Interaction, rival: Person | None = None) -> None:
    """Raises Refused with the reason. With no `rival`, anyone else will do."""
    if rival and rival.bot:
        raise Refused(say("A bot cannot press buttons. To play me, use `/rps play`."))
    if interaction.context.dm_channel:
        raise Refused(say("Your rival cannot see this DM. Start the duel where you both are."))
    if interaction.guild_id is None:
        _in_private_chat(interaction, rival)
    elif rival:
        _in_server(rival)


def _in_private_chat(interaction: discord.Interaction, rival: Person | None) -> None:
    channel = interaction.channel
    listed = (
        channel.recipients if isinstance(channel, discord.DMChannel | discord.GroupChannel) else []
    )
    others = [person for person in listed if person.id != interaction.user.id]
    if not others:  # Discord need not say who is here
        return
    if rival and rival.id not in [interaction.user.id, *(person.id for person in others)]:
        raise Refused(say("Your rival is not in this chat. Start the duel where you both are."))
    if all(person.bot for person in others):
        raise Refused(say("Nobody else can see this chat. Start the duel where your friends are."))


def _in_server(rival: Person) -> None:
    if not isinstance(rival, discord.Member):
        raise Refused(say("Your rival is not in this server. Start the duel where you both are."))
    if rival.resolved_permissions is not None and not rival.resolved_permissions.view_channel:
        raise Refused(say("Your rival cannot see this channel. Start the duel where you both are."))
