"""Moves the prize role to the week's winners, if that is safe and allowed."""

from collections.abc import Awaitable, Callable, Collection
from enum import Enum, auto

import discord

from rps.records.server import PrizeProblem
from rps.services.award_service import AwardService

from .channels import may_pass, uncancelled

_TO_MODERATE = discord.Permissions.elevated() | discord.Permissions(
    manage_nicknames=True,
    manage_events=True,
    mute_members=True,
    deafen_members=True,
    move_members=True,
    pin_messages=True,
    bypass_slowmode=True,
    view_audit_log=True,
    view_guild_insights=True,
)
_UNKNOWN_MEMBER, _UNKNOWN_ROLE, _TWO_FACTOR = 10007, 10011, 60003
_REASON = "rps-bot: the weekly prize"


class Obstacle(Enum):
    """Why the bot will not, or cannot, give a role."""

    DELETED = auto()
    NOT_ASSIGNABLE = auto()
    GRANTS_RIGHTS = auto()
    NO_PERMISSION = auto()
    ABOVE_THE_BOT = auto()


def danger_in(guild: discord.Guild, role_id: int) -> Obstacle | None:
    """Why that role must be nobody's prize."""
    if (role := guild.get_role(role_id)) is None:
        return Obstacle.DELETED
    if role.managed or role.is_default():
        return Obstacle.NOT_ASSIGNABLE
    granted = role.permissions
    for channel in guild.channels:
        granted |= channel.overwrites_for(role).pair()[0]
    # A new role copies this from @everyone, who often has it.
    pings_all = granted.mention_everyone and not guild.default_role.permissions.mention_everyone
    return Obstacle.GRANTS_RIGHTS if pings_all or (granted & _TO_MODERATE).value else None


def obstacle_to(guild: discord.Guild, role_id: int) -> Obstacle | None:
    """The danger in that role, or else what the bot lacks to give it."""
    if (danger := danger_in(guild, role_id)) or (role := guild.get_role(role_id)) is None:
        return danger
    if not guild.me.guild_permissions.manage_roles:
        return Obstacle.NO_PERMISSION
    return None if role < guild.me.top_role else Obstacle.ABOVE_THE_BOT


async def move_role(
    guild: discord.Guild,
    role: int,
    winners: Collection[int],
    awards: AwardService,
    take_turn: Callable[[], Awaitable[None]],
) -> PrizeProblem | None:
    """Takes the last winners' role, and gives this one. Raises a failure that may pass.

    A role that grants rights is only taken. Each step is stored, so another try does only what
    is left. `take_turn` paces the requests.
    """
    problem = PrizeProblem.FAILED if (obstacle := obstacle_to(guild, role)) else None
    if obstacle and obstacle is not Obstacle.GRANTS_RIGHTS:
        return problem
    holders, winners = await awards.holders(guild.id), () if obstacle else winners
    steps = [(p, held, False) for p, held in holders.items() if p not in winners or held != role]
    for player, moved, gives in [*steps, *((winner, role, True) for winner in winners)]:
        try:
            await take_turn()
            member = await uncancelled(guild.fetch_member(player))
            if (member.get_role(moved) is None) == gives:
                await take_turn()
                change = member.add_roles if gives else member.remove_roles
                await uncancelled(change(discord.Object(moved), reason=_REASON))
        except discord.HTTPException as error:
            if may_pass(error):
                raise
            if gives or error.code not in (_UNKNOWN_MEMBER, _UNKNOWN_ROLE):
                problem = _problem_of(error)
                continue
        await awards.set_role(player, guild.id, moved if gives else None)
    return problem


def _problem_of(error: discord.HTTPException) -> PrizeProblem:
    problems = {_UNKNOWN_MEMBER: PrizeProblem.WINNER_LEFT, _TWO_FACTOR: PrizeProblem.TWO_FACTOR}
    return problems.get(error.code, PrizeProblem.FAILED)
