"""`/rps stats`, and the read: how the bot sees a player."""

from concurrent.futures import Executor
from dataclasses import replace
from functools import partial

import discord

from rps.rules.reads import Read
from rps.services.game import Game

from ..text import read_words, words
from ..text.language import phrase
from ..text.opponent_words import label_of
from .request import Request, paint
from .ui.menu import go_button, main_menu
from .ui.screen import NEUTRAL, Screen, lines, name_or_mention, paragraphs, plain

_PICTURE = "stats.png"


async def stats_page(request: Request, user: discord.User | None = None) -> Screen:
    """`/rps stats`: the player's own, or the totals of another `user`."""
    if user and user.id != request.player:
        return await totals_screen(request.game, user.id, user.display_name)
    return await stats_screen(request.game, request.player, request.painter, request.visit.name)


async def totals_screen(game: Game, player: int, name: str | None = None) -> Screen:
    """What anyone may see of a player: nothing of how they throw."""
    who, totals = name_or_mention(player, name), await _totals(game, player)
    if not totals:
        return Screen(phrase("{player} has not played yet.", player=who))
    title = phrase("Stats: {player}", player=who)
    return Screen(paragraphs([f"### {title}", *totals]), colour=NEUTRAL)


async def stats_screen(
    game: Game, player: int, painter: Executor, name: str | None = None
) -> Screen:
    read, picture = await _read_and_picture(game, player, painter)
    totals = await _totals(game, player)
    if not read.rounds:
        return _no_rounds(totals)
    title = phrase("Stats: {player}", player=name_or_mention(player, name))
    screen = _with_read([f"### {title}", *totals], read, picture, player)
    return replace(screen, buttons=[go_button("details", phrase("More stats"), player)])


async def read_screen(request: Request, *, shared: bool) -> Screen:
    with request.in_language(public=shared):
        return await _read_screen(request, shared)


async def _read_screen(request: Request, shared: bool) -> Screen:
    player = request.player
    read, picture = await _read_and_picture(request.game, player, request.painter)
    if not read.rounds:
        return _no_rounds([])
    title = phrase("The read on {player}", player=name_or_mention(player, request.visit.name))
    screen = _with_read([f"### {title}"], read, picture, player)
    if shared:
        button = go_button("play", phrase("Can it read you?"), player, on_board=True)
    else:
        button = go_button("share-read", phrase("Show everyone"), player)
    return replace(screen, buttons=[button])


async def details_screen(request: Request) -> Screen:
    record = await request.game.record(request.player)
    if not record.rounds:
        return _no_rounds([])
    opponents = [plain(row) for row in words.by_opponent(record, label_of)]
    sequences = [f"- {row}" for row in words.sequence_lines(record)]
    return Screen(
        paragraphs(
            [f"**{phrase('Streaks')}**", *words.streaks(record.streaks)],
            [f"**{phrase('Your throws')}**", words.mix(record)],
            [f"**{phrase('By opponent')}**", lines(opponents)],
            sequences and [f"**{phrase('What you did most often')}**", *sequences],
        ),
        colour=NEUTRAL,
        menus=[main_menu(request.player)],
    )


async def _totals(game: Game, player: int) -> list[str]:
    record, duels = await game.record(player), await game.duels.results(player)
    against_bot = words.summary(record) if record.rounds else []
    return against_bot + words.contests(phrase("Duels"), duels)


def _no_rounds(totals: list[str]) -> Screen:
    text = paragraphs([phrase("No rounds yet. Play a few, and I will read you."), *totals])
    return Screen(text, buttons=[go_button("play", phrase("Play"))], menus=[main_menu()])


async def _read_and_picture(
    game: Game, player: int, painter: Executor
) -> tuple[Read, bytes | None]:
    with game.heavy.request(player):
        read = await game.read(player)
        if not read.habit:
            return read, None
        return read, await paint(game, player, painter, partial(_draw, read))


def _with_read(top: list[str], read: Read, picture: bytes | None, player: int) -> Screen:
    advice = read_words.advice(read)
    text = paragraphs(
        top,
        [f"**{read_words.headline(read)}**", read_words.verdict(read), read_words.band(read)],
        read_words.habit(read),
        advice and f"💡 {advice}",
        [f"- {tell}" for tell in read_words.other_tells(read)],
    )
    return Screen(
        text,
        file=(_PICTURE, picture) if picture else None,
        colour=NEUTRAL,
        menus=[main_menu(player)],
        small_print=read_words.stretch(read),
    )


def _draw(read: Read) -> bytes:
    # Imported here, on the painter's thread, so that neither start-up nor a throw waits for Pillow.
    from .ui.chart import draw_read

    return draw_read(read)
