"""`/rps daily` and `/rps ladder`. Their boards are always private."""

from contextlib import suppress
from functools import partial

from rps import Throw
from rps.errors import StoreError
from rps.rules.results import Result
from rps.services.puzzles.puzzle_board import PuzzleBoard

from ..buttons import THROW_FIELD, ButtonHandler, require_owner
from ..request import Request
from ..sending.answers import ThrowKind
from ..ui.screen import Screen
from ..visibility import Reply
from .screens import board_screen, end_screen, share_screen

# The first tap redraws the button for the next hint, so a slow double tap would buy that too.
_BETWEEN_HINTS_S = 3.0
_PUZZLE_FIELDS = r"(?P<owner>\d+):(?P<key>[0-9a-f]+)"


async def daily_page(request: Request) -> Screen:
    return await _show(request, await request.game.open_daily(request.visit))


async def ladder_page(request: Request) -> Screen:
    return await _show(request, await request.game.puzzles.ladder(request.player))


async def _throw(request: Request) -> Screen:
    key, seal = await _own_key(request), request.fields["seal"]
    throw = Throw(request.fields["throw"])
    board = await request.game.press_in_puzzle(request.visit, throw, key, seal)
    return await _show(request, board)


async def _hint(request: Request) -> Screen:
    key, number = await _own_key(request), int(request.fields["number"])
    board = await request.game.puzzles.hint(request.player, key, number, _BETWEEN_HINTS_S)
    return await _show(request, board)


async def _redraw(request: Request, *, confirming: bool = False) -> Screen:
    board = await request.game.puzzles.board(request.player, await _own_key(request))
    return await _show(request, board, confirming=confirming)


async def _give_up(request: Request) -> Screen:
    key = await _own_key(request)
    return await _show(request, await request.game.puzzles.give_up(request.player, key))


async def _share(request: Request) -> Screen:
    board = await request.game.puzzles.board(request.player, await _own_key(request))
    with request.in_language(public=True):
        return request.share(board.key, share_screen(board, request.visit.name))


async def _own_key(request: Request) -> str:
    """The key of the pressed puzzle. Raises NotYours if that is someone else's."""
    await require_owner(request, int(request.fields["owner"]))
    return request.fields["key"]


async def _show(request: Request, board: PuzzleBoard, *, confirming: bool = False) -> Screen:
    """Draws the board or its end, and announces a puzzle that this request has finished."""
    if board.next_seal:
        return board_screen(board, board.next_seal, confirming=confirming)
    player, server, ranking = board.player, request.interaction.guild_id, None
    if board.just_finished and board.rung:
        request.announce(Result("rung", (player,), (player,) if board.passed else (), server))
    elif board.just_finished:
        request.announce(Result("daily", (player,), (), server, board.points))
    if server is not None and board.day is not None and not board.past_midnight:
        with suppress(StoreError):  # the last round has counted, and must be shown
            ranking = await request.game.rankings.of_day(board.day, server, player)
    return end_screen(board, ranking)


BUTTONS = (
    ButtonHandler(
        rf"rps:puzzle-throw:{_PUZZLE_FIELDS}:(?P<seal>[0-9a-f]+):{THROW_FIELD}",
        _throw,
        throw_kind=ThrowKind.ROUND,
    ),
    ButtonHandler(rf"rps:puzzle-hint:{_PUZZLE_FIELDS}:(?P<number>\d)", _hint),
    ButtonHandler(rf"rps:puzzle-ask:{_PUZZLE_FIELDS}", partial(_redraw, confirming=True)),
    ButtonHandler(rf"rps:puzzle-resume:{_PUZZLE_FIELDS}", _redraw),
    ButtonHandler(rf"rps:puzzle-quit:{_PUZZLE_FIELDS}", _give_up),
    ButtonHandler(rf"rps:puzzle-share:{_PUZZLE_FIELDS}", _share, Reply.EVERYONE),
)
