"""The board: one message on which a player throws, round after round."""

from contextlib import suppress
from functools import cache
from math import ceil

from discord import Colour

from rps import THROWS, Outcome, Throw
from rps.errors import StoreError
from rps.rules.read.reads import OFFERED_AT
from rps.rules.results import Result
from rps.rules.seals import SEAL_DIGITS
from rps.rules.sentences import Template
from rps.services.board import Board
from rps.services.game import Game
from rps.services.opponents import name_of

from ..text import words
from ..text.language import phrase, sample_reasons, translate
from ..text.opponent_words import gives_reasons, label_of, line_of
from .buttons import THROW_FIELD, ButtonHandler, as_pressed, require_not_forgotten, require_owner
from .request import Request
from .sending.answers import ThrowKind
from .ui.names import name_or_mention, width
from .ui.navigation import go_button, home_button
from .ui.screen import COLOURS, HANDS, NEUTRAL, Button, Screen, glance, paragraphs, plain

_THROW_LABELS = {
    # Translators: The three share one row on a phone: about 20 letters in all.
    Throw.ROCK: Template("Rock", "button")(),
    Throw.PAPER: Template("Paper", "button")(),
    Throw.SCISSORS: Template("Scissors", "button")(),
}
_STEADY_LENGTH = 108
_BLANK_WORD = " " + "\u00a0" * 7  # about as wide as four letters
_BLANK_WIDTH = width(" ") * len(_BLANK_WORD)
# What a line holds at 390 px, in the units of `width`: of blanks, and of words that wrap.
_FULL_LINE, _WRAPPED_LINE = 17.0, 15.5


async def play_page(request: Request, first_to: int | None = None) -> Screen:
    """`/rps play`: a new board, for a match if `first_to` is given."""
    game, visit = request.game, request.visit
    return await _show(game, await game.open(visit, first_to), visit.name)


async def open_match_page(request: Request) -> Screen:
    """A new board for the match that Home shows. If that is over by now, one for free play."""
    game, visit = request.game, request.visit
    return await _show(game, await game.resume(visit), visit.name)


async def typed_throw(request: Request, throw: Throw) -> Screen:
    """`/rps rock`, `paper` and `scissors`."""
    game, visit = request.game, request.visit
    return await _show(game, await game.throw(visit, throw), visit.name)


async def pressed_throw(request: Request) -> Screen:
    """One of the three buttons on a board."""
    game, visit, fields = request.game, request.visit, request.fields
    await require_owner(request, int(fields["owner"]))
    board = await game.press(visit, Throw(fields["throw"]), fields["seal"], fields["match"] or None)
    if board.ended_match and board.match:
        winners = (visit.player,) if board.match.result is Outcome.WIN else ()
        request.announce(Result("match", (visit.player,), winners, visit.server))
    return await _show(game, board, visit.name)


async def _start(request: Request) -> Screen:
    owner, first_to = int(request.fields["owner"]), request.fields["first_to"]
    await require_owner(request, owner)
    return await play_page(request, int(first_to) if first_to else None)


async def _rematch(request: Request) -> Screen:
    await require_not_forgotten(request, int(request.fields["owner"]))
    return await _start(request)


async def _show(game: Game, board: Board, name: str | None = None) -> Screen:
    try:
        return board_screen(game, board, name)
    except Exception:
        with suppress(StoreError):  # which would tell the player that the round did not count
            await game.never_shown(board)
        raise


def board_screen(game: Game, board: Board, name: str | None = None) -> Screen:
    """`name` is the player's. Every round takes the same rows, so that the buttons stay put."""
    match = board.match
    finished = match if match and match.result else None
    colour, title, throws, why = _headline(game, board)
    notes = _next_opponent_note(board), _stand_in_note(game, board), words.left_out(board)
    rows = [
        _sides(board, name),
        f"### {title}",
        throws,
        why and (plain(why) if finished else steady(why)),
        f"**{words.score(board.score)}**",
        glance(board.latest) or phrase("A new game"),
        *(f"-# {note}" for note in notes if note),
    ]
    ending = [f"**{phrase('How I read you')}**", *words.how_it_read(board)] if finished else None
    this_round = f"{board.player}:{board.next_seal[:SEAL_DIGITS]}:{board.match_key or ''}"
    second_row = [home_button(board.player, on_board=True)]
    if finished or board.next_round > OFFERED_AT:
        second_row.append(go_button("read", phrase("Your read"), board.player, on_board=True))
    return Screen(
        paragraphs(rows, ending),
        colour=colour,
        buttons=[Button(f"rps:rematch:{board.player}:{finished.first_to}", phrase("Rematch"))]
        if finished
        else throw_buttons(f"rps:throw:{this_round}"),
        more_rows=[second_row],
        small_print=seal_line(board.next_round, board.next_seal),
        if_lost=lambda: game.never_shown(board),
        only_redraws=board.stale,
    )


def _headline(game: Game, board: Board) -> tuple[Colour, str, str | None, str | None]:
    """The board's colour and title, the line of throws, and the line that says why."""
    last, result = board.last, board.match and board.match.result
    throws = pair_line(last.player, last.seal.throw, HANDS) if last else None
    why = words.reason(board)
    if result:
        return COLOURS[result], translate(words.MATCH_RESULTS[result]), throws, why
    if board.stale and not board.repeated:
        why = phrase("This board was out of date: you threw elsewhere, or your opponent changed.")
        return (
            NEUTRAL,
            phrase("That tap did not count"),
            phrase("It is ready now: throw again."),
            why,
        )
    if last:
        return COLOURS[last.outcome], translate(words.RESULTS[last.outcome]), throws, why
    if gives_reasons(board.next_opponent):
        why = phrase("After each round I will tell you what I expected you to throw, and why.")
    else:
        name = name_of(board.next_opponent)
        # Translators: An opponent's name, and a sentence that describes how it plays.
        why = phrase("{name}: {text}", name=label_of(name), text=line_of(game.opponents, name))
        why = why[:_STEADY_LENGTH]
    return NEUTRAL, phrase("Your throw"), phrase("I have already picked mine."), why


def throw_buttons(prefix: str) -> list[Button]:
    """With no emoji, since those would wrap the row on a phone."""
    return [Button(f"{prefix}:{throw}", translate(_THROW_LABELS[throw])) for throw in THROWS]


def pair_line(yours: Throw, mine: Throw, signs: dict[Throw, str]) -> str:
    return phrase(
        "You {your_hand} **{yours}** · Bot {my_hand} **{mine}**",
        your_hand=signs[yours],
        yours=yours,
        my_hand=signs[mine],
        mine=mine,
    )


def seal_line(number: int, seal: str) -> str:
    return phrase("Next throw locked. Seal for round {number}: {seal}", number=number, seal=seal)


def steady(text: str) -> str:
    """Plain text, filled with blanks so that a short one wraps to as many lines as a long one."""
    if reasons := sample_reasons():
        blanks = int((_steady_width(reasons) - width(text)) / _BLANK_WIDTH)
    else:
        blanks = (_STEADY_LENGTH - len(text)) // 4
    # Discord trims blanks at the end of a line, but not up to a zero-width space.
    return plain(text) + (_BLANK_WORD * blanks + "\u200b" if blanks > 0 else "")


@cache
def _steady_width(reasons: tuple[str, ...]) -> float:
    """To the middle of the last line that the widest takes, so that every reason ends on it."""
    return (ceil(max(map(width, reasons)) / _WRAPPED_LINE) - 0.5) * _FULL_LINE


def _sides(board: Board, name: str | None) -> str:
    """Whose board it is, and who played the round that it shows."""
    player = f"**{name_or_mention(board.player, name)}**"
    opponent = plain(label_of(_opponent_shown(board)))
    if board.match is None:
        return phrase("{player} against {opponent}", player=player, opponent=opponent)
    return phrase(
        "{player} against {opponent}, first to {wins}",
        player=player,
        opponent=opponent,
        wins=board.match.first_to,
    )


def _opponent_shown(board: Board) -> str:
    shows_a_round = not board.stale or board.repeated or (board.match and board.match.result)
    return board.last.seal.strategy if board.last and shows_a_round else board.next_opponent


def _stand_in_note(game: Game, board: Board) -> str | None:
    chosen = board.chosen
    if not chosen or game.opponents.spec(chosen) or chosen == name_of(board.next_opponent):
        return None
    return phrase(
        "{opponent} is switched off for now, so another opponent stands in.",
        opponent=plain(label_of(chosen)),
    )


def _next_opponent_note(board: Board) -> str | None:
    if name_of(_opponent_shown(board)) == name_of(board.next_opponent):
        return None
    return phrase(
        "Your next round is against {opponent}.", opponent=plain(label_of(board.next_opponent))
    )


BUTTONS = (
    ButtonHandler(
        rf"rps:throw:(?P<owner>\d+):(?P<seal>[0-9a-f]+):(?P<match>\w*):{THROW_FIELD}",
        pressed_throw,
        throw_kind=ThrowKind.ROUND,
    ),
    ButtonHandler(r"rps:start:(?P<owner>\d+):(?P<first_to>\d*)", _start),
    # A rematch is a new message, so that one tap too many cannot wipe out the result.
    ButtonHandler(r"rps:rematch:(?P<owner>\d+):(?P<first_to>\d+)", _rematch, as_pressed),
)
