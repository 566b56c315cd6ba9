"""The real cog and a real store, on a simulated Discord."""

import json
import re
from contextlib import asynccontextmanager

import pytest
import simcord

from bot.chat.client import RpsBot
from tests.loopback.model import BUTTON, walk
from tests.support import new_game


class Chat:
    def __init__(self, env, store):
        self.env, self.store = env, store
        self.server = env.create_guild()
        self.channel = self.server.create_text_channel("general")
        self.a, self.b = self.member("a"), self.member("b")

    def member(self, name, **options):
        return self.server.add_member(self.env.create_user(name), **options)

    async def restart(self, spec="sequence"):
        await self.env.restart_bot(RpsBot(new_game(self.store, spec)))

    async def rps(self, who, command, **options):
        return self._answer(await who.slash(self.channel, f"rps {command}", **options))

    async def press(self, who, message, label):
        return self._answer(await who.click(message, label=label))

    async def via_home(self, who, message, label):
        """Presses Home, and then that button on it."""
        return await self.press(who, await self.press(who, message, "Home"), label)

    async def export(self, who):
        reply = await self.rps(who, "export")
        assert reply.ephemeral
        return json.loads(await reply.attachments[0].read())

    async def forget(self, who):
        return await self.press(who, await self.rps(who, "forget"), "Delete my data")

    async def all_stats(self, who):
        stats = await self.rps(who, "stats")
        return self.text(stats) + self.text(await self.press(who, stats, "More stats"))

    async def record(self, who):
        return await self.env.bot.game.record(who.id)

    async def choose(self, who, message, label):
        """Picks from a menu."""
        [(menu, option)] = [
            (menu, option)
            for menu in walk(message.components)
            for option in menu.get("options", ())
            if option["label"].startswith(label)
        ]
        return self._answer(
            await who.select(message, [option["value"]], custom_id=menu["custom_id"])
        )

    @staticmethod
    def text(message):
        """What a reader sees who has turned embeds off."""
        assert message.flags.components_v2
        return "\n".join(part["content"] for part in walk(message.components) if "content" in part)

    def title(self, message):
        return re.search("^### (.*)", self.text(message), re.MULTILINE)[1]

    def seal(self, message):
        [digest] = re.findall(r"\b[0-9a-f]{64}\b", self.text(message))
        return digest

    @staticmethod
    def buttons(message):
        return {b["label"]: b for b in walk(message.components) if b["type"] == BUTTON}

    @staticmethod
    def _answer(result):
        assert result.acknowledged
        return result.response


@asynccontextmanager
async def chat_on(store):
    # Not simcord.run: pytest ends a fixture in another context than it began in.
    env = simcord.Env(RpsBot(new_game(store)))
    await env.start()
    yield Chat(env, store)
    await env.shutdown()
    env.raise_errors()


@pytest.fixture
async def chat(store):
    async with chat_on(store) as opened:
        yield opened


@pytest.fixture
async def tinydb_chat(tinydb):
    """For tests that touch the files."""
    async with chat_on(tinydb) as opened:
        yield opened
