"""`/rps export` and `/rps forget`."""

import asyncio
import gzip
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from discord import ButtonStyle

from rps.errors import Refused
from rps.records.kinds import DUEL, PLAYER, PUZZLE
from rps.rules.sentences import say
from rps.services.game import Game

from ..text.language import counted, phrase
from .buttons import ButtonHandler
from .request import Request
from .ui.screen import Button, Screen, paragraphs

# Some players may be sent far more, but the file is in memory until Discord has it.
_LARGEST_UNPACKED = 10 * 1024 * 1024


async def export_page(request: Request) -> Screen:
    return await export_screen(request.game, request.player, request.interaction.filesize_limit)


async def export_screen(game: Game, player: int, size_limit: int) -> Screen:
    with game.heavy.request(player):
        export = await game.export(player)
        async with game.heavy.job(player) as turn, turn:
            file = await asyncio.to_thread(_as_file, export, size_limit)
    contents = ", ".join(_contents(export))
    if missing := Counter(gap["kind"] for gap in export["missing"]):
        lines = [
            phrase("Some of your data is damaged or lost. The host may have a backup of it."),
            *_gaps(missing),
            phrase("The file has the rest: {text}.", text=contents) if contents else "",
        ]
        return Screen("\n".join(filter(None, lines)), file=file)
    text = phrase("Here is all that I have stored about you: {text}.", text=contents or _rounds(0))
    return Screen(text, file=file)


def _as_file(export: Mapping[str, Any], size_limit: int) -> tuple[str, bytes]:
    data = msgspec.json.format(msgspec.json.encode(export), indent=0)
    if len(data) <= min(size_limit, _LARGEST_UNPACKED):
        return "rps-export.json", data
    if len(packed := gzip.compress(data, 6)) <= size_limit:
        return "rps-export.json.gz", packed
    raise Refused(say("Your record is too large for Discord to attach. Ask the host for a copy."))


def _contents(export: Mapping[str, Any]) -> Iterator[str]:
    if rounds := len(export["rounds"]):
        yield _rounds(rounds)
    if puzzles := len(export["puzzles"]):
        yield counted("{count} puzzle", "{count} puzzles", puzzles)
    if duels := len(export["duels"]):
        yield counted("{count} duel", "{count} duels", duels)


def _rounds(rounds: int) -> str:
    return counted("{count} round", "{count} rounds", rounds)


def _gaps(missing: Counter[str]) -> Iterator[str]:
    if missing[PLAYER.name]:
        yield phrase("Your rounds against me are missing.")
    if missing[PUZZLE.name]:
        yield phrase("Your puzzles are missing.")
    if duels := missing[DUEL.name]:
        yield counted("{count} duel is missing.", "{count} duels are missing.", duels)


async def forget_page(request: Request) -> Screen:
    player = request.player
    question = phrase(
        "Delete your rounds, puzzles, duels and rankings, and all that I have learnt about you, "
        "everywhere? This cannot be undone. `/rps export` gives you a copy first."
    )
    return Screen(
        paragraphs(question, _what_else(), phrase("You will get no daily puzzle until tomorrow.")),
        buttons=[
            Button(f"rps:forget:{player}:yes", phrase("Delete my data"), ButtonStyle.danger),
            Button(f"rps:forget:{player}:no", phrase("Cancel"), ButtonStyle.secondary),
        ],
    )


def _what_else() -> str:
    return phrase(
        "Your rivals lose those duels too. Messages that I have already posted stay in Discord, "
        "but a press on one of your old boards or duels clears it."
    )


async def _answer_forget(request: Request) -> Screen:
    if request.player != int(request.fields["owner"]):
        raise Refused(say("That button is someone else's. Use `/rps forget` for your own data."))
    game, question = request.game, request.interaction.message
    if request.fields["answer"] == "yes":
        await game.forget(request.player, request.interaction.id)
    else:  # Cancel may follow Delete before the question is redrawn
        mark = await game.deletion_of(request.player)
        if not (mark and question and (mark.event or 0) > question.id):
            return Screen(phrase("Nothing was deleted."))
    return Screen(
        paragraphs(
            phrase(
                "Deleted. I keep only the time of that, under a hash of your id, "
                "so that no backup brings you back."
            ),
            _what_else(),
        )
    )


BUTTONS = (ButtonHandler(r"rps:forget:(?P<owner>\d+):(?P<answer>yes|no)", _answer_forget),)
