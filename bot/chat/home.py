"""`/rps home`: where a player stands, with a button to play each game and to open each page."""

import re
from functools import partial
from itertools import islice

from discord import ButtonStyle

from rps.errors import Refused
from rps.records.puzzles import PuzzleRecord
from rps.rules.duels import Duel
from rps.rules.matches import Match
from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.sentences import say
from rps.services.puzzles.puzzle_service import PuzzleService

from ..text import words
from ..text.language import counted, phrase
from ..text.opponent_words import label_of
from .buttons import with_visibility
from .party import START_ID
from .request import Request
from .ui.names import shown_name
from .ui.navigation import go_button
from .ui.screen import NEUTRAL, Button, Screen, paragraphs, plain

MATCH_LENGTHS = (3, 5, 10)
ALLOW_PINGS = "rps:pings:on"
_TROPHY, _SWORDS = "\U0001f3c6", "\u2694\ufe0f"
_DUELS_SHOWN, _ROOM_FOR_A_RIVAL = 3, 8.0


async def home_page(request: Request) -> Screen:
    game, player = request.game, request.player
    record, duels = await game.record(player), await game.duels.results(player)
    puzzles = await game.puzzles.record(player)
    owner = player if record.rounds or puzzles else None
    no_daily_until = await game.puzzles.no_daily_until(player)
    match = record.matches.get(record.open_match or "")
    rivals = _rivals_waiting(player, await game.duels.open_of(player))

    button = partial(go_button, owner=owner)
    play = partial(button, style=ButtonStyle.primary)
    if record.rounds:
        score = words.score(record.totals)
    else:
        opponent = await game.opponent(request.visit, record)
        score = phrase("Your opponent: {opponent}", opponent=plain(label_of(opponent)))
    duel_record = words.won_and_lost(duels) if duels.rounds else phrase("Take on anyone here.")
    text = [
        f"### {phrase('Home')}",
        f"-# {request.name}",
        f"**{phrase('Against the bot')}**",
        score,
        _match_line(match) if match else None,
        *_daily_lines(game.puzzles, puzzles, no_daily_until),
        f"**{phrase('Ladder')}**",
        _rung_line(puzzles),
        f"**{phrase('Duels')}**",
        duel_record,
        phrase("Waiting for your pick: {names}", names=", ".join(rivals.values()))
        if rivals
        else None,
    ]
    shortest, *longer = MATCH_LENGTHS
    # In rows that fit a phone, since a button beside each line would take twice the room.
    rows = [
        [
            play("play", phrase("Play")),
            # Translators: A short button that opens the daily puzzle.
            play("daily", phrase("Daily"))._replace(disabled=no_daily_until is not None),
            play("ladder", phrase("Ladder")),
        ],
        [play("duel", phrase("Duel")), Button(START_ID, phrase("Party"))],
        [
            button(f"match-{shortest}", phrase("Match to {wins}", wins=shortest)),
            # Translators: Short for "Match to {wins}", on the buttons that follow that one.
            *(button(f"match-{n}", phrase("to {wins}", wins=n)) for n in longer),
        ],
        [
            button("read", phrase("Your read")),
            button("stats", phrase("Stats")),
            button("leaderboard", phrase("Leaderboard")),
            button("opponent", phrase("Opponent")),
        ],
        [button("verify", phrase("Proof")), button("help", phrase("Help"))],
    ]
    if await game.duels.pings.is_muted(player):
        rows.append([Button(ALLOW_PINGS, phrase("Turn duel pings on"), ButtonStyle.secondary)])
    if _beat_the_ladder(puzzles):
        rows[1].append(button("share-ladder", phrase("Share my ladder")))
    go_on = ButtonStyle.success
    waiting = [
        [go_button("open-match", phrase("Go on with the match"), owner, style=go_on)]
        if match
        else [],
        [Button(f"rps:duel:{key}:show", _as_label(name), go_on) for key, name in rivals.items()],
    ]
    return with_visibility(
        request, Screen(paragraphs(text), more_rows=[*waiting, *rows], colour=NEUTRAL)
    )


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
            name=request.name,
            rungs=len(RUNGS),
        )
        offer = go_button(
            "ladder", phrase("Climb the ladder"), player, on_board=True, style=ButtonStyle.primary
        )
        screen = Screen(f"{_TROPHY} {boast}", buttons=[offer], colour=NEUTRAL)
    return request.share("ladder", screen)


def _match_line(match: Match) -> str:
    return phrase(
        "Your match to {needed} stands at **{wins} : {losses}**.",
        needed=match.first_to,
        wins=match.score.wins,
        losses=match.score.losses,
    )


def _rivals_waiting(player: int, duels: dict[int, Duel]) -> dict[int, str]:
    """The rival's name in each of the newest duels that wait for the player's pick, by its key."""
    names = {}
    for key, duel in reversed(duels.items()):
        side = duel.side_of(player)
        if (rival := duel.players[1 - side]) is not None and duel.picks[side] is None:
            names[key] = shown_name(rival, duel.names[1 - side], _ROOM_FOR_A_RIVAL)
    return dict(islice(names.items(), _DUELS_SHOWN))


def _as_label(name: str) -> str:
    """A button shows no markdown, so it would show the backslashes that guard against that."""
    return f"{_SWORDS} " + re.sub(r"\\(.)", r"\1", name)


def _daily_lines(
    service: PuzzleService, record: PuzzleRecord | None, none_until: int | None
) -> list[str]:
    """The title and the state of the puzzle that the Daily button opens."""
    puzzle = record.daily_at(service.clock(), service.calendar) if record else None
    if none_until:
        state = phrase("Next puzzle: {when}", when=f"<t:{none_until}:R>")
    elif puzzle is None or not puzzle.player:
        state = phrase("Work out my secret rules.")
    elif puzzle.over:
        state = counted("Done today: {count} point", "Done today: {count} points", puzzle.points)
    else:
        next_round = len(puzzle.player) + 1
        state = phrase("Round {number} of {rounds}", number=next_round, rounds=puzzle.length)
    if run := service.days_in_a_row(record) if record else 0:
        state += f" · {counted('{count} day in a row', '{count} days in a row', run)}"
    number = daily.number_of(puzzle.day if puzzle and puzzle.day else service.today())
    return [f"**{phrase('Daily puzzle #{number}', number=str(number))}**", state]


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
