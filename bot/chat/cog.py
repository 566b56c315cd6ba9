"""The cog: the slash commands, and the way in for every button.

Each command reads its options and names the page that answers it.
"""

import asyncio
import logging
import re
from collections.abc import Hashable
from functools import partial

import discord
from cachetools import TTLCache
from discord import Interaction, app_commands
from discord.ext import commands, tasks

from rps import Throw
from rps.errors import StoreError
from rps.rules.matches import MAX_FIRST_TO
from rps.rules.scores import DUELS, LADDER
from rps.services.game import Game
from rps.services.ranking_service import WEEK

from ..text.language import load_languages
from . import admin as admin_pages
from . import board, duel, leaderboard, opponent, pages, privacy, puzzle
from .admin import ChatOption
from .admin.settings import settings_page
from .board import play_page, typed_throw
from .buttons import COG_NAME
from .duel import duel_page
from .help import help_page
from .home import home_page
from .leaderboard import leaderboard_page
from .morning.poster import Poster
from .opponent import opponent_page, suggestions
from .party import Parties
from .privacy import export_page, forget_page
from .puzzle import daily_page, ladder_page
from .request import SHARE_AGAIN_AFTER_S, Page, Request
from .sending.answers import Answers, ThrowKind
from .stats import stats_page
from .translator import described
from .verify import verify_page
from .visibility import Reply

log = logging.getLogger(__name__)

FirstTo = app_commands.Range[int, 1, MAX_FIRST_TO]
_PRIVATE = described("Show it to you alone")
_FIRST_TO = described("Play a match to this many wins")
_BOARDS = [
    app_commands.Choice(name=described("week"), value=WEEK),
    app_commands.Choice(name=described("ladder"), value=LADDER),
    app_commands.Choice(name=described("duels"), value=DUELS),
]
_FEATURES = (board, pages, puzzle, duel, leaderboard, opponent, privacy, admin_pages)


class RpsCog(commands.Cog, name=COG_NAME):
    rps = app_commands.Group(
        name="rps",
        description=described("Rock, paper, scissors against a bot that learns you"),
        allowed_contexts=app_commands.AppCommandContext(
            guild=True, dm_channel=True, private_channel=True
        ),
        allowed_installs=app_commands.AppInstallationType(guild=True, user=True),
    )
    # A command of its own, because Discord hides only whole commands by permission.
    # Every flag is given, since one left out takes the default of a host's own tree.
    admin = app_commands.Group(
        name="rps-admin",
        description=described("This server's settings for rock, paper, scissors"),
        allowed_contexts=app_commands.AppCommandContext(
            guild=True, dm_channel=False, private_channel=False
        ),
        allowed_installs=app_commands.AppInstallationType(guild=True, user=False),
        default_permissions=discord.Permissions(manage_guild=True),
    )

    def __init__(self, game: Game, answers: Answers, client: discord.Client) -> None:
        self.game = game
        self.answers = answers
        self.parties = Parties(game)
        self.morning_posts = Poster(game, client)
        self._shared: TTLCache[Hashable, bool] = TTLCache(10_000, SHARE_AGAIN_AFTER_S)
        self._buttons = [
            (re.compile(handler.pattern), handler)
            for handlers in (*(feature.BUTTONS for feature in _FEATURES), self.parties.buttons)
            for handler in handlers
        ]

    def request(self, interaction: Interaction) -> Request:
        return Request(self.game, interaction, self._shared)

    async def cog_load(self) -> None:
        await load_languages()
        self._sweep.start()
        self.morning_posts.start()

    async def cog_unload(self) -> None:
        """Returns once its background work has stopped, so that the store can be closed."""
        self._sweep.cancel()
        await asyncio.gather(self.parties.close(), self.morning_posts.stop())
        if task := self._sweep.get_task():
            await asyncio.wait([task])

    @commands.Cog.listener()
    async def on_guild_remove(self, guild: discord.Guild) -> None:
        try:
            await self.game.servers.left(guild.id)
        except StoreError as error:
            log.warning("Could not delete the settings of server %d: %s", guild.id, error)

    # A sharded bot has both kinds of event, and only the second says which connection it means.
    @commands.Cog.listener("on_disconnect")
    @commands.Cog.listener("on_shard_disconnect")
    async def _disconnected(self, shard: int | None = None) -> None:
        for live in self.parties.all():
            live.disconnected(shard)

    @commands.Cog.listener("on_connect")
    @commands.Cog.listener("on_resumed")
    @commands.Cog.listener("on_shard_connect")
    @commands.Cog.listener("on_shard_resumed")
    async def _reconnected(self, shard: int | None = None) -> None:
        for live in self.parties.all():
            live.reconnected(shard)

    @tasks.loop(minutes=30)
    async def _sweep(self) -> None:
        try:
            await self.game.members.start()
            await self.game.duels.sweep()
        except StoreError as error:
            log.warning("Could not clear up expired duels and pings: %s", error)
        except Exception:  # which would end the loop for good
            log.exception("Could not clear up expired duels and pings")

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        """Routes each press by its id.

        discord.py's own routing drops a press whose button an edit has just taken off the message.
        """
        if interaction.type is not discord.InteractionType.component or not interaction.data:
            return
        custom_id = str(interaction.data.get("custom_id"))
        for pattern, handler in self._buttons:
            if found := pattern.fullmatch(custom_id):
                request = self.request(interaction)
                request.fields = found.groupdict("")
                reply, message = handler.reply, interaction.message
                reply = reply if isinstance(reply, Reply) else reply(request)
                queue = message.id if message and reply is Reply.EDIT and handler.queued else None
                await self.answers.answer(request, reply, handler.page, handler.throw_kind, queue)
                return

    @rps.command(description=described("Open a board: one tap a round"))
    @app_commands.describe(first_to=_FIRST_TO, private=_PRIVATE)
    async def play(
        self, interaction: Interaction, first_to: FirstTo | None = None, private: bool = False
    ) -> None:
        await self._answer(interaction, _reply(private), partial(play_page, first_to=first_to))

    @rps.command(description=described("Throw rock"))
    @app_commands.describe(private=_PRIVATE)
    async def rock(self, interaction: Interaction, private: bool = False) -> None:
        await self._throw(interaction, Throw.ROCK, private)

    @rps.command(description=described("Throw paper"))
    @app_commands.describe(private=_PRIVATE)
    async def paper(self, interaction: Interaction, private: bool = False) -> None:
        await self._throw(interaction, Throw.PAPER, private)

    @rps.command(description=described("Throw scissors"))
    @app_commands.describe(private=_PRIVATE)
    async def scissors(self, interaction: Interaction, private: bool = False) -> None:
        await self._throw(interaction, Throw.SCISSORS, private)

    @rps.command(description=described("Where you stand, and a button for everything"))
    async def home(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, home_page)

    @rps.command(description=described("Today's puzzle: work out my secret rules"))
    async def daily(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, daily_page)

    @rps.command(description=described("Beat ten opponents, one by one"))
    async def ladder(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, ladder_page)

    @rps.command(description=described("Your score, and how I read you"))
    @app_commands.describe(user=described("See this player's totals instead"), private=_PRIVATE)
    async def stats(
        self, interaction: Interaction, user: discord.User | None = None, private: bool = False
    ) -> None:
        await self._answer(interaction, _reply(private), partial(stats_page, user=user))

    @rps.command(description=described("Check that I chose before you threw"))
    async def verify(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, verify_page)

    @rps.command(description=described("See or choose your opponent"))
    @app_commands.describe(name=described("Leave it out to see them all"))
    async def opponent(self, interaction: Interaction, name: str | None = None) -> None:
        await self._answer(interaction, Reply.PRIVATE, partial(opponent_page, typed=name))

    @rps.command(description=described("This server's best players"))
    @app_commands.describe(
        opponent=described("The best against this opponent"),
        private=_PRIVATE,
        board=described("This week's daily puzzles, the ladder, or duels"),
    )
    @app_commands.choices(board=_BOARDS)
    async def leaderboard(
        self,
        interaction: Interaction,
        opponent: str | None = None,
        private: bool = False,
        board: str | None = None,
    ) -> None:
        page = partial(leaderboard_page, typed=opponent, board=board)
        await self._answer(interaction, _reply(private), page)

    @rps.command(description=described("Play against another person"))
    @app_commands.describe(
        user=described("Your rival. Leave it out to take on anyone"), first_to=_FIRST_TO
    )
    async def duel(
        self, interaction: Interaction, user: discord.User | None = None, first_to: FirstTo = 1
    ) -> None:
        page = partial(duel_page, rival=user, first_to=first_to)
        await self._answer(interaction, Reply.EVERYONE, page)

    @rps.command(description=described("The whole channel against me: the last one standing wins"))
    async def party(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.EVERYONE, self.parties.begin)

    @rps.command(description=described("Get all that is stored about you, as a file"))
    async def export(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, export_page)

    @rps.command(description=described("Delete all that is stored about you"))
    async def forget(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, forget_page)

    @rps.command(description=described("How to play, the opponents, and what is stored"))
    async def help(self, interaction: Interaction) -> None:
        await self._answer(interaction, Reply.PRIVATE, help_page)

    @admin.command(description=described("Set the opponent for players here who chose none"))
    @app_commands.describe(name=described("Leave it out for the host's default"))
    async def default(self, interaction: Interaction, name: str | None = None) -> None:
        await self._manage(interaction, partial(admin_pages.default_page, typed=name))

    @admin.command(description=described("See this server's settings, and how many people play"))
    async def settings(self, interaction: Interaction) -> None:
        await self._manage(interaction, settings_page)

    @admin.command(description=described("Choose where I post the daily puzzle's results"))
    @app_commands.describe(
        channel=described("Leave it out to see this server's settings"),
        hour=described("The post's hour in my host's time zone. The default is 8"),
    )
    async def channel(
        self,
        interaction: Interaction,
        channel: ChatOption | None = None,
        hour: app_commands.Range[int, 1, 23] | None = None,
    ) -> None:
        await self._manage(interaction, partial(admin_pages.channel_page, chat=channel, hour=hour))

    @admin.command(description=described("Choose a role for each week's winners"))
    @app_commands.describe(role=described("Leave it out to see this server's settings"))
    async def prize(self, interaction: Interaction, role: discord.Role | None = None) -> None:
        await self._manage(interaction, partial(admin_pages.prize_page, role=role))

    @admin.command(description=described("Make boards, stats and leaderboards private here"))
    @app_commands.describe(on=described("True makes them private, and False public again"))
    async def quiet(self, interaction: Interaction, on: bool) -> None:
        await self._manage(interaction, partial(admin_pages.set_page, quiet=on))

    @admin.command(description=described("Keep someone out of this server's contests"))
    @app_commands.describe(user=described("They can still play alone, in private"))
    async def block(self, interaction: Interaction, user: discord.User) -> None:
        await self._manage(interaction, partial(admin_pages.block_page, self.parties, user))

    @admin.command(description=described("Let someone who is blocked take part again"))
    @app_commands.describe(user=described("They come back with all their results"))
    async def unblock(self, interaction: Interaction, user: discord.User) -> None:
        await self._manage(interaction, partial(admin_pages.unblock_page, user=user))

    @opponent.autocomplete("name")
    @default.autocomplete("name")
    async def _suggest(
        self, interaction: Interaction, typed: str
    ) -> list[app_commands.Choice[str]]:
        return suggestions(self.game.opponents, interaction.locale.value, typed)

    @leaderboard.autocomplete("opponent")
    async def _suggest_played(
        self, interaction: Interaction, typed: str
    ) -> list[app_commands.Choice[str]]:
        """Offers only the opponents whose leaderboards have anyone on them here."""
        server = interaction.guild_id
        played = await self.game.rankings.opponents_played(server) if server else []
        offered = suggestions(self.game.opponents, interaction.locale.value, typed)
        return [choice for choice in offered if choice.value in played]

    async def _manage(self, interaction: Interaction, page: Page) -> None:
        await self._answer(interaction, Reply.PRIVATE, partial(admin_pages.for_managers, page))

    async def _throw(self, interaction: Interaction, throw: Throw, private: bool) -> None:
        page = partial(typed_throw, throw=throw)
        await self.answers.answer(self.request(interaction), _reply(private), page, ThrowKind.ROUND)

    async def _answer(self, interaction: Interaction, reply: Reply, page: Page) -> None:
        await self.answers.answer(self.request(interaction), reply, page)


def _reply(private: bool) -> Reply:
    return Reply.PRIVATE if private else Reply.PUBLIC
