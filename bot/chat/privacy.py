"""`/rps export` and `/rps forget`."""

import asyncio
import gzip
import re
from typing import Any, Self

import discord
import msgspec

from bot import words
from bot.chat.answers import Mode
from bot.chat.context import services
from bot.chat.screen import Screen
from rps.errors import Refused
from rps.game import Game


async def export_screen(game: Game, player: int, size_limit: int) -> Screen:
    export = await game.export(player)
    file = await asyncio.to_thread(_pack, export, size_limit)
    rounds = words.count(len(export["rounds"]), "round")
    return Screen(f"Here is all that I have stored about you: {rounds}.", file=file)


def _pack(export: dict[str, Any], size_limit: int) -> tuple[str, bytes]:
    data = msgspec.json.format(msgspec.json.encode(export), indent=0)
    if len(data) <= size_limit:
        return "rps-export.json", data
    data = gzip.compress(data, 6)
    if len(data) <= size_limit:
        return "rps-export.json.gz", data
    raise Refused("Your record is too large for Discord to attach. Ask the host for a copy.")


def forget_screen(player: int) -> Screen:
    return Screen(
        "Delete all your rounds and all that I have learnt about you, on every server? "
        "This cannot be undone. `/rps export` gives you a copy first.",
        buttons=[ForgetButton(player, confirm=True), ForgetButton(player, confirm=False)],
    )


class ForgetButton(
    discord.ui.DynamicItem[discord.ui.Button[Any]],
    template=r"rps:forget:(?P<owner>\d+):(?P<answer>yes|no)",
):
    def __init__(self, owner: int, *, confirm: bool) -> None:
        super().__init__(
            discord.ui.Button(
                label="Delete my data" if confirm else "Cancel",
                style=discord.ButtonStyle.danger if confirm else discord.ButtonStyle.secondary,
                custom_id=f"rps:forget:{owner}:{'yes' if confirm else 'no'}",
            )
        )
        self._owner = owner
        self._confirm = confirm

    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction, item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(int(match["owner"]), confirm=match["answer"] == "yes")

    async def callback(self, interaction: discord.Interaction) -> None:
        bot = services(interaction)

        async def work() -> Screen:
            if interaction.user.id != self._owner:
                raise Refused("That button is someone else's. Use `/rps forget` for your own data.")
            if not self._confirm:
                return Screen("Nothing was deleted.")
            await bot.game.forget(self._owner)
            return Screen("Deleted. I have nothing stored about you.")

        await bot.answers.give(interaction, Mode.EDIT, work)
