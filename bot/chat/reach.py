"""Whether a duel's message can reach its rival, as far as the interaction tells."""

import discord

from rps.errors import Refused
from rps.rules.sentences import say

Person = discord.User | discord.Member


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
