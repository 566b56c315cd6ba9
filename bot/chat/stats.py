"""`/rps stats`: all that a player has played, and under More stats how they throw."""

from dataclasses import replace

import discord

from rps import THROWS
from rps.rules.habits import Habits
from rps.rules.throws import BY_LETTER

from ..text import words
from ..text.language import phrase
from ..text.opponent_words import label_of
from .buttons import with_home
from .read import no_read_screen, read_screen
from .request import Request
from .ui.names import name_or_mention
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, SIGNS, Screen, lines, paragraphs, plain

_RUNS_SHOWN = 5
_FIGURE_SPACE = "\u2007"  # as wide as a digit, so that the columns line up


async def stats_page(request: Request, user: discord.User | None = None) -> Screen:
    """The player's own totals and read. Of another `user`, nothing of how they throw."""
    person = user or request.interaction.user
    player, name = person.id, name_or_mention(person.id, person.display_name)
    totals = await _totals(request, player)
    top = [f"### {phrase('Stats: {player}', player=name)}", *totals]
    if player != request.player and totals:
        screen = Screen(paragraphs(top), colour=NEUTRAL)
    elif player != request.player:
        screen = Screen(phrase("{player} has not played yet.", player=name))
    elif read := await read_screen(request, top):
        screen = replace(read, more_rows=[[go_button("details", phrase("More stats"), player)]])
    elif totals:
        screen = no_read_screen(top, player)
    else:
        screen = replace(
            no_read_screen(), content=phrase("No rounds yet. Play a few, and I will read you.")
        )
    screen = replace(screen, aside=player != request.player and player in request.settings.blocked)
    return with_home(request, screen, player if totals else None)


async def details_page(request: Request) -> Screen:
    record = await request.game.record(request.player)
    if not record.rounds:
        return with_home(request, no_read_screen())
    opponents = [plain(row) for row in words.by_opponent(record, label_of)]
    text = paragraphs(
        f"### {phrase('Stats: {player}', player=request.name)}",
        [f"**{phrase('Streaks')}**", *words.streaks(record.streaks)],
        [f"**{phrase('Your throws')}**", words.mix(record)],
        [f"**{phrase('By opponent')}**", lines(opponents)],
        _frequency_table(record.habits),
    )
    back = go_button("stats", phrase("Stats"), request.player)
    return with_home(request, Screen(text, colour=NEUTRAL, more_rows=[[back]]), request.player)


def _frequency_table(habits: Habits) -> list[str]:
    """A row for each of the commonest runs of two rounds, with what the player threw next."""
    if not (frequencies := habits.frequencies()[:_RUNS_SHOWN]):
        return []
    digits = len(str(max(max(followers) for _, followers in frequencies)))
    rows = []
    for letters, followers in frequencies:
        run = [SIGNS[BY_LETTER[letter]] for letter in letters]
        counts = (
            SIGNS[throw] + str(count).ljust(digits + 1, _FIGURE_SPACE)
            for throw, count in zip(THROWS, followers, strict=True)
        )
        rows.append(f"{run[0]}{run[1]} · {run[2]}{run[3]} → {' '.join(counts)}")
    key = phrase(
        "Left: two rounds in a row, you against me. Right: what you threw next, and how often."
    )
    return [f"**{phrase('What you did most often')}**", f"-# {key}", *rows]


async def _totals(request: Request, player: int) -> list[str]:
    """A line or two for each kind of game that they have played."""
    game = request.game
    weeks = await game.awards.weeks_won(player, request.interaction.guild_id)
    record, puzzles = await game.record(player), await game.puzzles.record(player)
    return [
        *(words.summary(record) if record.rounds else []),
        *(words.puzzle_totals(puzzles, game.puzzles.days_in_a_row(puzzles)) if puzzles else []),
        *([f"\U0001f3c6 {phrase('Weeks won: {n}', n=weeks)}"] if weeks else []),
        *words.contests(phrase("Duels"), await game.duels.results(player)),
    ]
