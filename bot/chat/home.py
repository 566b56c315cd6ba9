"""`/rps home`: where a player stands, with a button to play each game and to open each page."""

from discord import ButtonStyle

from rps.errors import Refused
from rps.records.puzzles import PuzzleRecord
from rps.rules import daily
from rps.rules.ladder import RUNGS
from rps.rules.sentences import say

from ..text import words
from ..text.language import counted, phrase
from ..text.opponent_words import label_of
from .buttons import with_audience
from .party import START_ID
from .request import Request
from .ui.names import name_or_mention
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, Button, Screen, Section, paragraphs, plain

MATCH_LENGTHS = (3, 5, 10)
_TROPHY = "\U0001f3c6"


async def home_page(request: Request) -> Screen:
    game, player = request.game, request.player
    record, duels = await game.record(player), await game.duels.results(player)
    puzzles, today = await game.puzzles.record(player), game.puzzles.today()
    owner = player if record.rounds or puzzles or duels.rounds else None
    opponent = plain(label_of(await game.opponent(request.visit, record)))

    def play(page: str, label: str) -> Button:
        return go_button(page, label, owner, style=ButtonStyle.primary)

    def button(page: str, label: str) -> Button:
        return go_button(page, label, owner)

    score = words.score(record.totals) if record.rounds else phrase("I learn your habits.")
    duel_record = words.won_and_lost(duels) if duels.rounds else phrase("Take on anyone here.")
    sections = [
        _section(
            phrase("Against the bot"),
            [score, f"-# {phrase('Your opponent: {opponent}', opponent=opponent)}"],
            play("play", phrase("Play")),
        ),
        _section(
            phrase("Daily puzzle #{number}", number=str(daily.number_of(today))),
            _daily_lines(puzzles, today),
            # Translators: A short button that opens the daily puzzle.
            play("daily", phrase("Daily")),
        ),
        _section(phrase("Ladder"), [_rung_line(puzzles)], play("ladder", phrase("Ladder"))),
        _section(phrase("Duels"), [duel_record], play("duel", phrase("Duel"))),
        _section(
            phrase("Party"),
            [phrase("Everyone here against me.")],
            Button(START_ID, phrase("Party")),
        ),
    ]
    rows = [
        [button(f"match-{n}", phrase("First to {wins}", wins=n)) for n in MATCH_LENGTHS],
        [
            button("read", phrase("Your read")),
            button("stats", phrase("Stats")),
            button("leaderboard", phrase("Leaderboard")),
        ],
        [
            button("opponent", phrase("Opponent")),
            button("verify", phrase("Proof")),
            button("help", phrase("Help")),
        ],
        [button("share-ladder", phrase("Share my ladder"))] if _beat_the_ladder(puzzles) else [],
    ]
    screen = Screen(f"### {phrase('Home')}", sections=sections, more_rows=rows, colour=NEUTRAL)
    return with_audience(request, screen)


async def share_ladder_page(request: Request) -> Screen:
    """Tells the channel that the player has beaten the whole ladder."""
    player, puzzles = request.player, await request.game.puzzles.record(request.player)
    if puzzles is None or not _beat_the_ladder(puzzles):
        raise Refused(say("Beat the whole ladder first: `/rps ladder`."))
    with request.in_language(public=True):
        boast = counted(
            "**{name}** beat all {rungs} rungs of the ladder in {count} try.",
            "**{name}** beat all {rungs} rungs of the ladder in {count} tries.",
            puzzles.attempts_at_last_pass,
            name=name_or_mention(player, request.visit.name),
            rungs=len(RUNGS),
        )
        offer = go_button(
            "ladder", phrase("Climb the ladder"), player, on_board=True, style=ButtonStyle.primary
        )
        screen = Screen(f"{_TROPHY} {boast}", buttons=[offer], colour=NEUTRAL)
    return request.share("ladder", screen)


def _section(title: str, lines: list[str], button: Button) -> Section:
    return Section(paragraphs([f"**{title}**", *lines]), button)


def _daily_lines(puzzles: PuzzleRecord | None, today: int) -> list[str]:
    dailies = puzzles.puzzles if puzzles else ()
    played = next((p for p in dailies if p.day == today and p.player), None)
    if played is None:
        state = phrase("Work out today's secret rule.")
    elif played.over:
        state = counted("Done today: {count} point", "Done today: {count} points", played.points)
    else:
        state = phrase(
            "Round {number} of {rounds}", number=len(played.player) + 1, rounds=played.length
        )
    if run := puzzles.run_until(today) if puzzles else 0:
        return [state, f"-# {counted('{count} day in a row', '{count} days in a row', run)}"]
    return [state]


def _rung_line(puzzles: PuzzleRecord | None) -> str:
    if _beat_the_ladder(puzzles):
        return f"{_TROPHY} {phrase('You beat the whole ladder')}"
    passed = puzzles.rungs_passed if puzzles else 0
    return phrase(
        "Rung {number} of {rungs}: {name}",
        number=passed + 1,
        rungs=len(RUNGS),
        name=RUNGS[passed].title,
    )


def _beat_the_ladder(puzzles: PuzzleRecord | None) -> bool:
    return puzzles is not None and puzzles.rungs_passed == len(RUNGS)
