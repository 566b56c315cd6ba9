"""How the morning post and its greeting look. No press redraws either, or shows a name again."""

from collections.abc import Iterator

from discord import ButtonStyle

from rps.rules.puzzles import daily
from rps.rules.scores import BEST_DAYS
from rps.services.post_service import Morning
from rps.services.ranking_service import View

from ...text.language import counted, phrase, translate
from ..leaderboard.screens import fitted_row, tied_line
from ..ui.navigation import go_button
from ..ui.screen import NEUTRAL, Screen, paragraphs


def greeting_screen(next_time: int) -> Screen:
    title = phrase("The daily puzzle")
    about = phrase("Each day you get secret rules of your own. Work them out, and win all you can.")
    promise = phrase(
        "Each day at {when}, I post yesterday's best five here.", when=f"<t:{next_time}:t>"
    )
    return _card(paragraphs([f"### {title}", about], promise))


def post_screen(morning: Morning) -> Screen:
    blocks = []
    if best := morning.yesterday:
        title = phrase("Yesterday's best")
        played = counted(
            "{count} person played daily puzzle #{number}.",
            "{count} people played daily puzzle #{number}.",
            best.ranking.players,
            number=str(daily.number_of(morning.day - 1)),
        )
        blocks.append([f"### {title}", f"-# {played}", *_rows(best)])
    if best := morning.last_week:
        title = phrase("Last week's best")
        about = phrase("Daily puzzle points, from each player's best {n} days.", n=BEST_DAYS)
        blocks.append([f"### \U0001f3c6 {title}", f"-# {about}", *_rows(best)])
    today = phrase("Today's puzzle")
    return _card(paragraphs(*blocks, [f"**{today}**", translate(daily.kind_of_day(morning.day))]))


def _card(text: str) -> Screen:
    label = phrase("Play today's puzzle")
    play = go_button("daily", label, on_board=True, style=ButtonStyle.primary)
    return Screen(text, colour=NEUTRAL, buttons=[play])


def _rows(best: View) -> Iterator[str | None]:
    for row in best.ranking.top:
        points = counted("{count} point", "{count} points", row.figure)
        yield fitted_row(best, row, f"**{points}**")
    yield tied_line(best.ranking)
