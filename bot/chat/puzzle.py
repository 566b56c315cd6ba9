"""`/rps daily` and `/rps ladder`. Their boards are always private, since they show the rule."""

from discord import ButtonStyle, Colour

from rps import Outcome, Throw
from rps.rules import daily
from rps.rules.history import History
from rps.rules.ladder import RUNGS
from rps.services.puzzle_board import PuzzleBoard

from ..text import puzzle_words, words
from ..text.language import phrase, translate
from .board import SEAL_DIGITS, pair_line, seal_line, steady, throw_buttons
from .buttons import THROW_FIELD, ButtonHandler, require_owner
from .request import Request
from .sending.answers import Mode, Play
from .ui.names import name_or_mention
from .ui.navigation import go_button, home_button
from .ui.screen import COLOURS, NEUTRAL, SIGNS, Button, Screen, glance, paragraphs

_COLUMNS = 10
_NOT_PLAYED = "\u2796"
_PUZZLE_FIELDS = r"(?P<owner>\d+):(?P<key>[0-9a-f]+)"


async def daily_page(request: Request) -> Screen:
    return puzzle_screen(await request.game.open_daily(request.visit))


async def ladder_page(request: Request) -> Screen:
    return puzzle_screen(await request.game.puzzles.ladder(request.player, request.visit.event))


async def _throw(request: Request) -> Screen:
    key, seal = await _own_key(request), request.fields["seal"]
    throw = Throw(request.fields["throw"])
    return puzzle_screen(await request.game.press_in_puzzle(request.visit, throw, key, seal))


async def _hint(request: Request) -> Screen:
    key, number = await _own_key(request), int(request.fields["number"])
    return puzzle_screen(await request.game.puzzles.hint(request.player, key, number))


async def _give_up(request: Request) -> Screen:
    key = await _own_key(request)
    return puzzle_screen(await request.game.puzzles.give_up(request.player, key))


async def _share(request: Request) -> Screen:
    board = await request.game.puzzles.board(request.player, await _own_key(request))
    with request.in_language(public=True):
        return request.share(board.key, share_screen(board, request.visit.name))


async def _own_key(request: Request) -> str:
    """The key of the pressed puzzle. Raises NotYours if that is someone else's."""
    await require_owner(request.game, request.player, int(request.fields["owner"]))
    return request.fields["key"]


def puzzle_screen(board: PuzzleBoard) -> Screen:
    """Every round takes the same rows, so that the buttons stay put."""
    if board.next_seal is None:
        return _end_screen(board)
    colour, result, throws = _last_round(board)
    figures = f"{puzzle_words.progress(board)} · **{puzzle_words.standing(board)}**"
    seal = seal_line(board.next_round, board.next_seal)
    return Screen(
        paragraphs(
            [f"### {puzzle_words.title(board)}", _task_or_reason(board)],
            [*_table(board.history), f"-# {phrase('The latest round is on the right.')}"],
            [f"💡 {translate(hint)}" for hint in board.hints],
            [f"**{result}**", throws, figures],
        ),
        colour=colour,
        buttons=throw_buttons(f"{_id('throw', board)}:{board.next_seal[:SEAL_DIGITS]}"),
        more_rows=[[*_aids(board), home_button(board.player, on_board=True)]],
        small_print="\n".join(filter(None, [puzzle_words.midnight(board), seal])),
        only_redraws=board.stale,
    )


def _task_or_reason(board: PuzzleBoard) -> str:
    task = puzzle_words.task(board)
    if board.rung and board.rung.learning:
        return steady(translate(board.last.seal.sentence) if board.last else task)
    return task


def _table(history: History) -> list[str]:
    """Emoji are all as wide, and the labels come last, so the columns line up in any language."""
    recent = history.cut(-_COLUMNS)
    blanks = _NOT_PLAYED * (_COLUMNS - len(recent))
    rows = {
        phrase("Bot"): "".join(SIGNS[mine] for _, mine, _ in recent),
        phrase("You"): "".join(SIGNS[yours] for yours, _, _ in recent),
    }
    lines = [f"{blanks}{marks} {label}" for label, marks in rows.items()]
    return [*lines, blanks + _marks(recent)]


def _marks(history: History) -> str:
    return "".join(glance([outcome]) for outcome in history.outcomes(len(history)))


def _last_round(board: PuzzleBoard) -> tuple[Colour, str, str]:
    """The board's colour, who won, and the line of throws."""
    if board.missed:
        return NEUTRAL, phrase("That tap did not count"), phrase("It is ready now: throw again.")
    if not board.history:
        return NEUTRAL, phrase("Your throw"), phrase("I have already picked mine.")
    [(yours, mine, _)] = board.history.cut(-1)
    outcome = yours.against(mine)
    return COLOURS[outcome], translate(words.RESULTS[outcome]), pair_line(yours, mine, SIGNS)


def _aids(board: PuzzleBoard) -> list[Button]:
    """The hint's button stays when the hints run out, so that no other moves under the finger."""
    if not board.hints_left:
        label = phrase("No more hints")
    elif board.rung:
        label = phrase("Hint")
    else:
        label = phrase("Hint (costs {points} points)", points=daily.HINT_COST)
    hint = Button(f"{_id('hint', board)}:{len(board.hints) + 1}", label, ButtonStyle.secondary)
    give_up = Button(_id("quit", board), phrase("Give up"), ButtonStyle.secondary)
    return [hint, give_up] if board.rung else [hint]


def _end_screen(board: PuzzleBoard) -> Screen:
    """Its buttons open new messages, so that one tap too many cannot wipe out the rule."""
    if board.rung:
        colour = COLOURS[Outcome.WIN if board.passed else Outcome.LOSS]
        picture, outlook, buttons = _ladder(board), _next_rung(board), _after_rung(board)
    else:
        colour = NEUTRAL
        picture, outlook, buttons = _grid(board.history), _next_daily(board), _after_daily(board)
    return Screen(
        paragraphs(
            [
                f"### {puzzle_words.title(board)}",
                f"**{puzzle_words.verdict(board)}**",
                " · ".join(puzzle_words.figures(board)),
                *picture,
            ],
            [f"**{phrase('My rule')}**", *puzzle_words.rule(board)],
            _table(board.history) if board.history else None,
            outlook,
        ),
        colour=colour,
        buttons=[*buttons, home_button(board.player, on_board=True)],
        only_redraws=board.stale,
    )


def _ladder(board: PuzzleBoard) -> list[str]:
    climbed = board.rungs_passed
    return [
        phrase("Rungs passed: {passed} of {rungs}", passed=climbed, rungs=len(RUNGS)),
        "🟩" * climbed + "⬜" * (len(RUNGS) - climbed),
    ]


def _next_rung(board: PuzzleBoard) -> str | None:
    if board.passed and board.rungs_passed < len(RUNGS):
        return phrase("Next up: {name}", name=RUNGS[board.rungs_passed].title)
    if not board.passed and board.rung and board.rung.rules:
        return phrase("Next time my rule will be of this kind, but the details may change.")
    return None


def _after_rung(board: PuzzleBoard) -> list[Button]:
    onward = board.passed and board.rung is not RUNGS[-1]
    label = phrase("Next rung") if onward else phrase("Play again")
    return [go_button("ladder", label, board.player, on_board=True, style=ButtonStyle.primary)]


def _next_daily(board: PuzzleBoard) -> str | None:
    if board.past_midnight:
        return None
    # Discord shows this as "in 5 hours", in the reader's language.
    return phrase("Next puzzle: {when}", when=f"<t:{daily.midnight_after(board.day or 0)}:R>")


def _after_daily(board: PuzzleBoard) -> list[Button]:
    if board.past_midnight:
        onward = go_button("daily", phrase("Today's puzzle"), board.player, on_board=True)
    else:
        onward = go_button("ladder", phrase("Ladder"), board.player, on_board=True)
    return [Button(_id("share", board), phrase("Share")), onward]


def share_screen(board: PuzzleBoard, name: str | None) -> Screen:
    play = go_button(
        "daily", phrase("Play the daily"), board.player, on_board=True, style=ButtonStyle.primary
    )
    rows = [
        f"### {puzzle_words.title(board)}",
        f"**{name_or_mention(board.player, name)}**",
        " · ".join(puzzle_words.figures(board)),
        *_grid(board.history),
    ]
    return Screen(paragraphs(rows), colour=NEUTRAL, buttons=[play])


def _grid(history: History) -> list[str]:
    return [_marks(history.cut(n, n + _COLUMNS)) for n in range(0, len(history), _COLUMNS)]


def _id(action: str, board: PuzzleBoard) -> str:
    return f"rps:puzzle-{action}:{board.player}:{board.key}"


BUTTONS = (
    ButtonHandler(
        rf"rps:puzzle-throw:{_PUZZLE_FIELDS}:(?P<seal>[0-9a-f]+):{THROW_FIELD}",
        _throw,
        play=Play.THROW,
    ),
    ButtonHandler(rf"rps:puzzle-hint:{_PUZZLE_FIELDS}:(?P<number>\d)", _hint),
    ButtonHandler(rf"rps:puzzle-quit:{_PUZZLE_FIELDS}", _give_up),
    ButtonHandler(rf"rps:puzzle-share:{_PUZZLE_FIELDS}", _share, Mode.PUBLIC),
)
