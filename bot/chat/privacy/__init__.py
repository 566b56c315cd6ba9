"""`/rps export` and `/rps forget`."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from discord import ButtonStyle

from rps.errors import Refused
from rps.records.kinds import DUEL, PLAYER, PROFILE, PUZZLE
from rps.rules.sentences import say
from rps.services.game import Game

from ...text.language import counted, phrase
from ..buttons import ButtonHandler
from ..request import Request
from ..ui.screen import Button, Screen, paragraphs
from .export_file import write_export

# Rounds exported in the time that replaying one takes. It is set low, because a job that outlasts
# its estimate goes before all others.
_WRITTEN_FOR_ONE_REPLAYED = 20


async def export_page(request: Request) -> Screen:
    return await export_screen(request.game, request.player, request.interaction.filesize_limit)


async def forget_page(request: Request) -> Screen:
    return forget_screen(request.player)


async def export_screen(game: Game, player: int, size_limit: int) -> Screen:
    with game.heavy.request(player):
        export, history = await game.export_apart(player)
        async with game.heavy.job(player, len(history) // _WRITTEN_FOR_ONE_REPLAYED) as turn:
            file = await write_export(export, history, size_limit, turn)
    contents = ", ".join(_contents(export, len(history)))
    if missing := Counter(gap["kind"] for gap in export["missing"]):
        lines = [
            phrase("Some of your data is damaged or lost. The host may have a backup of it."),
            *_gaps(missing),
            phrase("The file has the rest: {text}.", text=contents) if contents else "",
        ]
        return Screen("\n".join(filter(None, lines)), file=file)
    text = phrase("Here is all that I have stored about you: {text}.", text=contents or _rounds(0))
    return Screen(text, file=file)


def _contents(export: Mapping[str, Any], rounds: int) -> Iterator[str]:
    if rounds:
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
    if missing[PROFILE.name]:
        yield phrase("The list of your servers and your names there is missing.")


def forget_screen(player: int) -> Screen:
    question = phrase(
        "Delete your rounds, puzzles, duels and rankings, and all that I have learnt about you, "
        "everywhere? This cannot be undone. `/rps export` gives you a copy first."
    )
    return Screen(
        paragraphs(question, _what_else()),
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


async def answer_forget(game: Game, player: int, fields: Mapping[str, str]) -> Screen:
    """Answers a press on one of the two buttons of `forget_screen`."""
    if player != int(fields["owner"]):
        raise Refused(say("That button is someone else's. Use `/rps forget` for your own data."))
    if fields["answer"] == "no":
        return Screen(phrase("Nothing was deleted."))
    await game.forget(player)
    return Screen(paragraphs(phrase("Deleted. I have nothing stored about you."), _what_else()))


BUTTONS = (
    ButtonHandler(
        r"rps:forget:(?P<owner>\d+):(?P<answer>yes|no)",
        lambda request: answer_forget(request.game, request.player, request.fields),
    ),
)
