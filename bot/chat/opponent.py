"""`/rps opponent`, and the choices that it suggests."""

from discord import ButtonStyle, SelectOption
from discord.app_commands import Choice

from rps.services.opponents import DEFAULT_WORD, Opponents, name_of, normal_name

from ..text.language import phrase, speaking
from ..text.opponent_words import (
    default_label,
    difficulty_of,
    label_of,
    line_of,
    name_for,
    title_of,
)
from .buttons import ButtonHandler, with_home
from .request import Request
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, Menu, Screen, paragraphs, plain

_MOST_CHOICES, _LONGEST_CHOICE = 25, 100


async def opponent_page(request: Request, typed: str | None = None) -> Screen:
    """`/rps opponent`. With nothing typed it only shows the choice."""
    game, visit = request.game, request.visit
    if typed and typed.strip():
        spec = await game.choose_opponent(visit, name_for(game.opponents, typed))
    else:
        spec = await game.opponent(visit, await game.record(visit.player))
    title = phrase("Your opponent: {opponent}", opponent=plain(label_of(spec)))
    line = plain(line_of(game.opponents, name_of(spec))[:200])
    level = phrase("Difficulty: **{level}**", level=difficulty_of(name_of(spec)))
    options = [
        SelectOption(
            label=title_of(other)[:_LONGEST_CHOICE],
            value=other,
            description=line_of(game.opponents, other)[:_LONGEST_CHOICE],
        )
        for other in _choosable(game.opponents)[: _MOST_CHOICES - 1]
    ]
    options.append(SelectOption(label=default_label(), value=DEFAULT_WORD))
    screen = Screen(
        paragraphs([f"### {title}", line, level]),
        colour=NEUTRAL,
        buttons=[go_button("play", phrase("Play"), style=ButtonStyle.primary)],
        menus=[Menu("rps:opponent", phrase("Pick another opponent"), options)],
        small_print=technical_name(spec),
    )
    return with_home(request, screen)


def suggestions(opponents: Opponents, code: str, typed: str) -> list[Choice[str]]:
    with speaking(code):
        titles = {name: title_of(name) for name in _choosable(opponents)}
        titles[DEFAULT_WORD] = default_label()
    wanted = normal_name(name_of(typed))
    return [
        Choice(name=title[:_LONGEST_CHOICE], value=name)
        for name, title in titles.items()
        if wanted in name or wanted in normal_name(title)
    ][:_MOST_CHOICES]


def technical_name(spec: str) -> str:
    return phrase("Technical name: {name}", name=plain(spec))


def _choosable(opponents: Opponents) -> list[str]:
    return [name for name in opponents.summaries() if len(name) <= _LONGEST_CHOICE]


BUTTONS = (ButtonHandler("rps:opponent", lambda request: opponent_page(request, request.chosen)),)
