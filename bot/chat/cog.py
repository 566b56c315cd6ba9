"""The slash commands. Each reads its input, calls the game and names a screen."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import discord
from discord import Interaction, app_commands
from discord.ext import commands

from rps import Throw
from rps.errors import Refused
from rps.rules.matches import MAX_FIRST_TO
from rps.rules.scores import DUELS, LADDER
from rps.rules.sentences import say
from rps.services.game import Game
from rps.services.ranking_service import WEEK

from ..text.language import prepare, speaking
from ..text.opponent_words import name_for
from . import pages
from .board import RematchButton, StartButton, ThrowButton, show_board
from .buttons import COG_NAME, GameButton
from .duel import DUEL_BUTTONS, duel_page
from .leaderboard import LeaderboardMenu, leaderboard_page, remove_page
from .opponent import OpponentMenu, server_default_screen, suggestions
from .privacy import ForgetButton
from .puzzle import PUZZLE_BUTTONS, daily_page, ladder_page
from .request import Request, visit_of
from .sending.answers import Answers, Mode
from .stats import totals_screen
from .sweeper import Sweeper
from .translator import described
from .ui.screen import Screen

FirstTo = app_commands.Range[int, 1, MAX_FIRST_TO]
_PRIVATE = described("Show it to you alone")
_FIRST_TO = described("Play a match to this many wins")
_BOARDS = [
    app_commands.Choice(name=described("week"), value=WEEK),
    app_commands.Choice(name=described("ladder"), value=LADDER),
    app_commands.Choice(name=described("duels"), value=DUELS),
]
_BUTTONS: tuple[type[GameButton], ...] = (
    ThrowButton,
    StartButton,
    RematchButton,
    pages.PageButton,
    OpponentMenu,
    LeaderboardMenu,
    *DUEL_BUTTONS,
    ForgetButton,
    *PUZZLE_BUTTONS,
)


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
    admin = app_commands.Group(
        name="rps-admin",
        description=described("This server's settings for rock, paper, scissors"),
        allowed_contexts=app_commands.AppCommandContext(guild=True),
        allowed_installs=app_commands.AppInstallationType(guild=True),
        default_permissions=discord.Permissions(manage_guild=True),
    )

    def __init__(self, game: Game, answers: Answers) -> None:
        self.game = game
        self.answers = answers
        # One thread, so that a crowd asking for charts leaves the processor to the throws.
        self._painter = ThreadPoolExecutor(1, "chart")
        self._sweeper = Sweeper(game.duels)

    def request(self, interaction: Interaction) -> Request:
        return Request(self.game, self._painter, interaction)

    async def cog_load(self) -> None:
        await self.game.opponents.load()
        self._sweeper.start()

    async def cog_unload(self) -> None:
        await self._sweeper.stop()

    async def interaction_check(self, interaction: Interaction) -> bool:
        """discord.py calls it before each command."""
        await _prepare_languages(interaction)
        return True

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        """Routes each press by its id.

        discord.py's own routing drops a press whose button an edit has just taken off the message.
        """
        if interaction.type is discord.InteractionType.component and interaction.data:
            custom_id = str(interaction.data.get("custom_id"))
            for button in _BUTTONS:
                if button.pattern.fullmatch(custom_id):
                    await _prepare_languages(interaction)
                    await button(discord.ui.Button(custom_id=custom_id)).callback(interaction)

    @rps.command(description=described("Open a board: one tap a round"))
    @app_commands.describe(first_to=_FIRST_TO, private=_PRIVATE)
    async def play(
        self, interaction: Interaction, first_to: FirstTo | None = None, private: bool = False
    ) -> None:
        await self._answer(interaction, _mode(private), partial(pages.play, first_to=first_to))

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

    @rps.command(description=described("Today's puzzle: work out my secret rule"))
    async def daily(self, interaction: Interaction) -> None:
        await self._answer(interaction, Mode.PRIVATE, daily_page)

    @rps.command(description=described("Beat ten opponents, each harder than the last"))
    async def ladder(self, interaction: Interaction) -> None:
        await self._answer(interaction, Mode.PRIVATE, ladder_page)

    @rps.command(description=described("Your score, and how I read you"))
    @app_commands.describe(user=described("See this player's totals instead"), private=_PRIVATE)
    async def stats(
        self, interaction: Interaction, user: discord.User | None = None, private: bool = False
    ) -> None:
        async def page(request: Request) -> Screen:
            if user and user.id != request.player:
                return await totals_screen(self.game, user.id, user.display_name)
            return await pages.stats(request)

        await self._answer(interaction, _mode(private), page)

    @rps.command(description=described("Check that I chose before you threw"))
    async def verify(self, interaction: Interaction) -> None:
        await self._answer(interaction, Mode.PRIVATE, pages.verify)

    @rps.command(description=described("See or choose your opponent"))
    @app_commands.describe(name=described("Leave it out to see them all"))
    async def opponent(self, interaction: Interaction, name: str | None = None) -> None:
        await self._answer(interaction, Mode.PRIVATE, partial(pages.opponent, typed=name))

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
        page = partial(leaderboard_page, typed=opponent, board=board, public=not private)
        await self._answer(interaction, _mode(private), page)

    @rps.command(description=described("Play against another person"))
    @app_commands.describe(
        user=described("Your rival. Leave it out to take on anyone"), first_to=_FIRST_TO
    )
    async def duel(
        self, interaction: Interaction, user: discord.User | None = None, first_to: FirstTo = 1
    ) -> None:
        page = partial(duel_page, rival=user, first_to=first_to)
        await self._answer(interaction, Mode.PUBLIC, page)

    @rps.command(description=described("Get all that is stored about you, as a file"))
    async def export(self, interaction: Interaction) -> None:
        await self._answer(interaction, Mode.PRIVATE, pages.export)

    @rps.command(description=described("Delete all that is stored about you"))
    async def forget(self, interaction: Interaction) -> None:
        await self._answer(interaction, Mode.PRIVATE, pages.forget)

    @rps.command(description=described("How to play, the opponents, and what is stored"))
    async def help(self, interaction: Interaction) -> None:
        await self._answer(interaction, Mode.PRIVATE, pages.how_to_play)

    @admin.command(description=described("Set the opponent for players here who chose none"))
    @app_commands.describe(name=described("Leave it out for the host's default"))
    async def default(self, interaction: Interaction, name: str | None = None) -> None:
        async def work() -> Screen:
            server = self.request(interaction).server
            if not _manages_server(interaction):
                raise Refused(
                    say("That takes Manage Server. `/rps opponent` sets your own opponent.")
                )
            chosen = name_for(self.game.opponents, name)
            return server_default_screen(await self.game.servers.set_default(server, chosen))

        await self.answers.give(interaction, Mode.PRIVATE, work)

    @admin.command(
        description=described("Take someone off this server's leaderboards until they play again")
    )
    @app_commands.describe(user=described("Their record stays"))
    async def remove(self, interaction: Interaction, user: discord.User) -> None:
        async def page(request: Request) -> Screen:
            if not _manages_server(interaction):
                raise Refused(say("That takes Manage Server. Ask someone who runs this server."))
            return await remove_page(request, user)

        await self._answer(interaction, Mode.PRIVATE, page)

    @opponent.autocomplete("name")
    @leaderboard.autocomplete("opponent")
    @default.autocomplete("name")
    async def _suggest(
        self, interaction: Interaction, typed: str
    ) -> list[app_commands.Choice[str]]:
        await prepare(interaction.locale.value)
        with speaking(interaction.locale.value):
            return suggestions(self.game.opponents, typed)

    async def _throw(self, interaction: Interaction, throw: Throw, private: bool) -> None:
        async def work() -> Screen:
            visit = visit_of(interaction)
            return await show_board(self.game, await self.game.throw(visit, throw), visit.name)

        await self.answers.give(interaction, _mode(private), work, is_throw=True)

    async def _answer(self, interaction: Interaction, mode: Mode, page: pages.Page) -> None:
        await self.answers.give(interaction, mode, partial(page, self.request(interaction)))


async def _prepare_languages(interaction: Interaction) -> None:
    await prepare(interaction.locale.value)
    if interaction.guild_locale:
        await prepare(interaction.guild_locale.value)


def _manages_server(interaction: Interaction) -> bool:
    """A server can show an admin's command to anyone, so Discord's own filter is not enough."""
    return interaction.permissions.manage_guild or interaction.permissions.administrator


def _mode(private: bool) -> Mode:
    return Mode.PRIVATE if private else Mode.PUBLIC
