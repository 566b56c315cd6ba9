"""The settings page: how many play on a server, each of its settings, and what is wrong."""

from collections.abc import Iterator

import discord
from discord import ButtonStyle

from rps.records.server import PostProblem, PrizeProblem, ServerSettings
from rps.rules.sentences import Sentence, Template, say

from ...text.language import phrase, translate
from ...text.opponent_words import label_of
from ..morning.channels import is_deleted
from ..morning.prize import Obstacle, obstacle_to
from ..request import Request
from ..ui.screen import NEUTRAL, Button, Screen, mention, paragraphs, plain

STOP_POSTS, STOP_PRIZE = "rps:stop-posts", "rps:stop-prize"
NOT_A_MEMBER = say(
    "This server has my commands, but I am not a member, so I cannot post. "
    "Ask my host for my invite link."
)
OBSTACLES = {
    Obstacle.DELETED: say("That role has been deleted. Choose another with `/rps-admin prize`."),
    Obstacle.NOT_ASSIGNABLE: say(
        "Discord decides who has that role, so it cannot be a prize. Make a new one for it."
    ),
    Obstacle.GRANTS_RIGHTS: say(
        "That role has a permission to administer or moderate, in the server or in a channel, "
        "so I will not give it. Take that permission away, or choose another role."
    ),
    Obstacle.NO_PERMISSION: say("I lack Manage Roles. The link below adds it."),
    Obstacle.ABOVE_THE_BOT: say("In Server Settings, Roles, drag my role above that one."),
}
_POST_PROBLEMS = {
    PostProblem.DELETED: Template(
        "The channel has been deleted. Choose another with `/rps-admin channel`."
    ),
    PostProblem.CANNOT_VIEW: Template(
        "I cannot see {text}. Give me View Channel and Send Messages there, "
        "and in a voice channel Connect."
    ),
    PostProblem.CANNOT_SEND: Template(
        "I cannot write in {text}. Give me Send Messages there, "
        "or in a thread Send Messages in Threads."
    ),
    PostProblem.REFUSED: Template(
        "Discord refused my message in {text}. Check AutoMod, or whether the thread is locked."
    ),
}
_PRIZE_PROBLEMS = {
    PrizeProblem.WINNER_LEFT: say("One of the latest winners had left, and so did not get it."),
    PrizeProblem.TWO_FACTOR: say(
        "This server demands two-factor login for that. Ask my host to turn it on."
    ),
    PrizeProblem.FAILED: say("I could not move it to the latest winners."),
}
_WARNING = "\u26a0\ufe0f"
_BLOCKED_NAMED = 5


async def settings_page(request: Request) -> Screen:
    game, server, client = request.game, request.server, request.interaction.client
    settings, guild = await game.servers.load(server), client.get_guild(server)
    obstacle = obstacle_to(guild, settings.prize.role) if guild and settings.prize else None
    stops, links = [], []
    if settings.channel:
        stops.append(Button(STOP_POSTS, phrase("Stop the posts"), ButtonStyle.danger))
    if settings.prize:
        stops.append(Button(STOP_PRIZE, phrase("Stop the prize"), ButtonStyle.danger))
    if guild and obstacle is Obstacle.NO_PERMISSION:
        # The link replaces what the bot's own role has, so it asks for that too.
        wanted = guild.self_role.permissions if guild.self_role else discord.Permissions.none()
        wanted.manage_roles = True
        bot = request.interaction.application_id
        link = discord.utils.oauth_url(bot, permissions=wanted, guild=guild)
        links.append(Button(link, phrase("Give me Manage Roles"), ButtonStyle.link))
    text = paragraphs(
        [f"### {phrase('Server settings')}", *await _activity(request)],
        list(_post(request, settings, guild)),
        list(_prize(settings, obstacle)),
        list(_order(settings)),
        await _opponent(request, settings),
    )
    return Screen(text, colour=NEUTRAL, buttons=links, more_rows=[stops])


def explain(problem: PostProblem, channel: int) -> Sentence:
    return _POST_PROBLEMS[problem](text=f"<#{channel}>")


async def _activity(request: Request) -> list[str | None]:
    members, today = await request.game.members.of(request.server), request.game.members.today()
    week, month = (len(members.known_to_have_played(today - n + 1, today)) for n in (7, 30))
    since = f"<t:{request.game.puzzles.calendar.time_on(members.counted_since, 12)}:d>"
    return [
        phrase(
            "People who played here: **{people}** in the last 7 days, **{n}** in 30.",
            people=week,
            n=month,
        ),
        f"-# {phrase('Counted since {when}.', when=since)}"
        if members.undated(today - 29)
        else None,
    ]


def _post(request: Request, settings: ServerSettings, guild: discord.Guild | None) -> Iterator[str]:
    # Translators: The bot's daily message. The sentences that begin with "It" follow this title.
    yield f"**{phrase('The morning post')}**"
    if (channel := settings.channel) is None:
        yield phrase("It is off. Choose where it goes with `/rps-admin channel`.")
        return
    yield phrase(
        "It goes to {text} each day at {when}, if anyone here played the day before.",
        text=f"<#{channel.id}>",
        when=f"<t:{request.game.posts.next_time(channel.hour)}:t>",
    )
    if guild is None:
        yield _warning(NOT_A_MEMBER)
    elif is_deleted(guild, channel):
        yield _warning(explain(PostProblem.DELETED, channel.id))
    elif channel.problem:
        yield _warning(say("I had to skip the last post, and will try the next."))
        yield translate(explain(channel.problem, channel.id))


def _prize(settings: ServerSettings, obstacle: Obstacle | None) -> Iterator[str]:
    yield f"**{phrase('The prize')}**"
    if (prize := settings.prize) is None:
        yield phrase("There is none. Choose a role with `/rps-admin prize`.")
        return
    yield phrase("{text} moves to the week's winners each Monday.", text=f"<@&{prize.role}>")
    if prize.problem:
        yield _warning(_PRIZE_PROBLEMS[prize.problem])
    if obstacle:
        yield _warning(OBSTACLES[obstacle])
    if settings.channel is None:
        yield _warning(say("The prize goes with the morning post, so choose a channel for that."))


def _order(settings: ServerSettings) -> Iterator[str]:
    if settings.quiet:
        yield phrase("**Quiet** is on: boards, stats and leaderboards are private.")
    else:
        yield phrase("**Quiet** is off: boards, stats and leaderboards are public.")
    # Mentions, so that this page does not repeat a name for which someone was blocked.
    latest = " ".join(map(mention, settings.blocked[-_BLOCKED_NAMED:]))
    more = "… " if len(settings.blocked) > _BLOCKED_NAMED else ""
    yield f"{phrase('**Blocked**: {n}', n=len(settings.blocked))} {more}{latest}".strip()


async def _opponent(request: Request, settings: ServerSettings) -> list[str]:
    game, chosen = request.game, settings.opponent
    opponent = plain(label_of(await game.servers.default(request.server)))
    lines = [phrase("This server's default opponent is **{opponent}**.", opponent=opponent)]
    if chosen and not game.opponents.spec(chosen):
        off = say(
            "{opponent} is switched off for now, so another opponent stands in.",
            opponent=plain(label_of(chosen)),
        )
        lines.append(_warning(off))
    return lines


def _warning(sentence: Sentence) -> str:
    return f"{_WARNING} {translate(sentence)}"
