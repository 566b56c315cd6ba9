"""A server with a channel for the morning post, and the game's clock in the test's hands."""

import discord
import pytest

from bot.chat.client import RpsBot
from bot.chat.morning.poster import CHECK_EVERY_S
from rps.errors import Unavailable
from rps.records.kinds import PUZZLE, SERVER
from rps.records.puzzles import PuzzleRecord
from rps.records.store import ANY_REVISION
from rps.rules.calendar import Calendar
from tests.rps.puzzles.playing import MONDAY
from tests.support import attended, new_game

SUNDAY, TUESDAY, WEDNESDAY = MONDAY - 1, MONDAY + 1, MONDAY + 2


class Mornings:
    def __init__(self, chat):
        self.chat, self.calendar, self.results = chat, Calendar(), []
        self.prize = chat.server.create_role("Champion")
        rights = discord.Permissions(manage_guild=True, manage_roles=True)
        role = chat.server.create_role("Host", permissions=rights, position=5)
        self.admin = chat.member("admin", roles=[role])
        self.news = chat.server.create_text_channel("news")
        self._adopt(chat.env.bot)

    @classmethod
    async def on_monday_noon(cls, chat):
        """The bot has started by the real clock, so it must look at ours before a test begins."""
        mornings = cls(chat)
        await mornings.at(MONDAY, 12)
        return mornings

    def _adopt(self, bot):
        async def on_rps_result(result):
            self.results.append(result)

        self.game = bot.game
        self.game.puzzles.clock = lambda: self.now
        self.game.puzzles.calendar = self.calendar
        bot.add_listener(on_rps_result)
        return bot

    def set_time(self, day, hour):
        self.now = self.calendar.time_on(day, int(hour)) + hour % 1 * 3600

    async def at(self, day, hour=8):
        """Returns the text of each post that the time brings."""
        before = len(self.news.history())
        self.set_time(day, hour)
        await self.chat.env.advance_time(CHECK_EVERY_S + 1)
        return [text_of(post) for post in self.news.history()[before:]]

    async def restart(self, day, hour):
        self.set_time(day, hour)
        await self.chat.env.restart_bot(self._adopt(RpsBot(new_game(self.chat.store))))
        await self.at(day, hour)

    async def command(self, which="channel", /, **options):
        result = await self.admin.slash(self.chat.channel, f"rps-admin {which}", **options)
        assert result.response.ephemeral
        return result.response

    async def choose(self, channel=None, **options):
        return self.chat.text(await self.command(channel=channel or self.news, **options))

    async def settings(self):
        return self.chat.text(await self.command())

    async def stored(self):
        return await self.chat.store.load_document(SERVER, self.chat.server.id)

    async def scored(self, player, points, name=None, server=None):
        """`points` is by day."""
        record = PuzzleRecord(0, points=tuple(sorted(points.items())))
        await self.chat.store.save_document(PUZZLE, player, record, ANY_REVISION)
        await attended(
            self.chat.store, player, server or self.chat.server.id, name or f"p{player}", points
        )

    def channel(self):
        return self.chat.env.bot.get_channel(self.news.id)


@pytest.fixture
async def mornings(tinydb_chat):
    return await Mornings.on_monday_noon(tinydb_chat)


@pytest.fixture
async def chosen(mornings):
    """The channel was chosen on Monday at noon, and someone plays every day."""
    await mornings.choose()
    await mornings.scored(1, dict.fromkeys(range(SUNDAY, MONDAY + 6), 20))
    return mornings


def text_of(post):
    items = discord.ui.LayoutView.from_message(post).walk_children()
    return "\n".join(item.content for item in items if isinstance(item, discord.ui.TextDisplay))


async def unavailable(*_):
    raise Unavailable("the disk is gone")
