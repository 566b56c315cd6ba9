"""The read: how the bot sees a player, in words and with a picture of their strongest habit."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from discord import ButtonStyle

from rps.rules.read.reads import Read

from ..text import read_words
from ..text.language import phrase
from .buttons import with_home
from .request import Request
from .ui.names import name_or_mention
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, Screen, paragraphs

_PICTURE = "stats.png"


async def read_page(request: Request) -> Screen:
    player = request.player
    if (screen := await _titled_read(request)) is None:
        return with_home(request, no_read_screen())
    share = go_button("share-read", phrase("Show everyone"), player)
    return with_home(request, replace(screen, more_rows=[[share]]), player)


async def share_read_page(request: Request) -> Screen:
    with request.in_language(public=True):
        screen = await _titled_read(request)
        offer = go_button("play", phrase("Can it read you?"), request.player, on_board=True)
    if screen is None:
        return replace(no_read_screen(), aside=True)
    return request.share("read", replace(screen, buttons=[offer]))


async def _titled_read(request: Request) -> Screen | None:
    title = phrase(
        "The read on {player}", player=name_or_mention(request.player, request.visit.name)
    )
    return await read_screen(request, [f"### {title}"])


async def read_screen(request: Request, top: list[str]) -> Screen | None:
    """The read under the lines of `top`. None before their first round against the bot."""
    game, player = request.game, request.player
    with game.heavy.request(player):
        read, picture = await game.read(player), None
        if read.habit:
            async with game.heavy.job(player) as turn, turn:
                picture = await asyncio.to_thread(_draw, read)
    if not read.rounds:
        return None
    advice = read_words.advice(read)
    text = paragraphs(
        top,
        [f"**{read_words.headline(read)}**", read_words.verdict(read), read_words.band(read)],
        read_words.habit(read),
        advice and f"💡 {advice}",
        [f"- {tell}" for tell in read_words.other_tells(read)],
        read_words.progress(read),
    )
    return Screen(
        text,
        file=(_PICTURE, picture) if picture else None,
        colour=NEUTRAL,
        small_print=read_words.stretch(read),
    )


def no_read_screen(top: Sequence[str] = (), owner: int | None = None) -> Screen:
    return Screen(
        paragraphs(top, phrase("Play a few rounds against me, and I will read you.")),
        colour=NEUTRAL,
        more_rows=[[go_button("play", phrase("Play"), owner, style=ButtonStyle.primary)]],
    )


def _draw(read: Read) -> bytes:
    # Imported here, off the event loop, so that neither start-up nor a throw waits for Pillow.
    from .ui.chart import draw_read

    return draw_read(read)
