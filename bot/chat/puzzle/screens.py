"""Draws a puzzle: its board, its end, and the result that a player shares."""

from discord import ButtonStyle, Colour

from rps import Outcome
from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.rankings import Ranking
from rps.rules.seals import SEAL_DIGITS
from rps.services.puzzles.puzzle_board import PuzzleBoard

from ...text import puzzle_words, words
from ...text.language import phrase, translate
from ..board import pair_line, seal_line, steady, throw_buttons
from ..ui.names import name_or_mention
from ..ui.navigation import go_button, home_button
from ..ui.screen import COLOURS, NEUTRAL, SIGNS, Button, Screen, glance, paragraphs

_COLUMNS = 10
_NOT_PLAYED = "\u2796"
NEW_RULE = "\U0001f195"


def board_screen(board: PuzzleBoard, seal: str, *, confirming: bool = False) -> Screen:
    """Every round takes the same rows, so that the buttons stay put.

    A phone shows the bottom of a long message, so the throws stand below all that can grow.
    With `confirming`, it asks whether the player means to give up.
    """
    colour, result, throws = _last_round(board)
    if confirming:
        colour, result = NEUTRAL, phrase("Give up this attempt?")
        throws = phrase("It will count as a try.")
    figures = f"{puzzle_words.progress(board)} · **{puzzle_words.standing(board)}**"
    cracked, next_change = puzzle_words.cracked(board), puzzle_words.next_change(board)
    deadline = puzzle_words.deadline(board, lambda seconds: f"<t:{seconds}:f>")
    return Screen(
        paragraphs(
            [
                f"### {puzzle_words.title(board)}",
                puzzle_words.introduction(board),
                puzzle_words.task(board),
                _reason(board),
            ],
            [f"{NEW_RULE} **{cracked[0]}**", cracked[1]] if cracked else None,
            [f"💡 {translate(hint)}" for hint in board.hints],
            [*_table(board), f"-# {_legend(board)}"],
            [f"**{result}**", throws, figures, puzzle_words.points_sum(board), next_change],
        ),
        colour=colour,
        buttons=throw_buttons(f"{_id('throw', board)}:{seal[:SEAL_DIGITS]}"),
        more_rows=[_confirm_row(board) if confirming else _aids_row(board)],
        small_print=paragraphs([deadline, seal_line(board.next_round, seal)]),
        only_redraws=board.stale,
    )


def _reason(board: PuzzleBoard) -> str | None:
    """Why a learner threw as it did. A fixed rule is secret."""
    if not (board.rung and board.rung.learner):
        return None
    if board.last:
        return steady(translate(board.last.seal.sentence))
    return steady(phrase("After each round I will tell you what I expected you to throw, and why."))


def _legend(board: PuzzleBoard) -> str:
    if board.is_first_daily:
        return phrase(
            "The rows are my throws, yours, and the results, where {text} is a win for you. "
            "The latest round is on the right.",
            text=glance([Outcome.WIN]),
        )
    return phrase("The latest round is on the right.")


def _table(board: PuzzleBoard) -> list[str]:
    """Emoji are all as wide, and the labels come last, so the columns line up in any language."""

    def row(cells: list[str]) -> str:
        marked = puzzle_words.with_changes(board, cells, NEW_RULE)
        return "".join(([_NOT_PLAYED] * _COLUMNS + marked)[-_COLUMNS:])

    return [
        f"{row([SIGNS[mine] for _, mine, _ in board.history])} {phrase('Bot')}",
        f"{row([SIGNS[yours] for yours, _, _ in board.history])} {phrase('You')}",
        row(_marks(board)),
    ]


def _marks(board: PuzzleBoard) -> list[str]:
    return [glance([outcome]) for outcome in board.history.outcomes(len(board.history))]


def _last_round(board: PuzzleBoard) -> tuple[Colour, str, str]:
    """The board's colour, who won, and the line of throws."""
    if board.missed:
        return NEUTRAL, phrase("That tap did not count"), phrase("It is ready now: throw again.")
    if not board.history:
        return NEUTRAL, phrase("Your throw"), phrase("I have already picked mine.")
    [(yours, mine, _)] = board.history.cut(-1)
    outcome = yours.against(mine)
    return COLOURS[outcome], translate(words.RESULTS[outcome]), pair_line(yours, mine, SIGNS)


def _aids_row(board: PuzzleBoard) -> list[Button]:
    """When the hints run out, no other button moves under the finger."""

    def hint(label: str) -> Button:
        custom_id = f"{_id('hint', board)}:{board.next_hint or 0}"
        return Button(custom_id, label, ButtonStyle.secondary, disabled=not board.next_hint)

    home = home_button(board.player, on_board=True)
    if board.rung:
        row = [Button(_id("ask", board), phrase("Give up"), ButtonStyle.secondary), home]
        return [*row, hint(phrase("Hint"))] if board.next_hint else row
    if board.next_hint:
        return [hint(phrase("Hint (costs {points} points)", points=daily.HINT_COST)), home]
    return [hint(phrase("No more hints")), home]


def _confirm_row(board: PuzzleBoard) -> list[Button]:
    """Play on takes the place of Give up, so that a double tap costs nothing either."""
    return [
        # Translators: A short button that goes back to the game instead of giving up.
        Button(_id("resume", board), phrase("Play on"), ButtonStyle.secondary),
        home_button(board.player, on_board=True),
        # Translators: It answers "Give up this attempt?", and shares a phone's row with two others.
        Button(_id("quit", board), phrase("Yes, give up"), ButtonStyle.danger),
    ]


def end_screen(board: PuzzleBoard, ranking: Ranking | None) -> Screen:
    """Its buttons open new messages, so that one tap too many cannot wipe out the rule."""
    if board.rung:
        colour = COLOURS[Outcome.WIN if board.passed else Outcome.LOSS]
        picture, outlook, buttons = _ladder(board), _next_rung(board), _after_rung(board)
    else:
        colour = NEUTRAL
        picture, outlook, buttons = _grid(board), _next_daily(board), _after_daily(board)
    return Screen(
        paragraphs(
            [
                f"### {puzzle_words.title(board)}",
                f"**{puzzle_words.verdict(board)}**",
                puzzle_words.why_it_ended(board),
                " · ".join(puzzle_words.figures(board)),
                puzzle_words.points_sum(board),
                _place(ranking),
                *picture,
            ],
            *([f"**{heading}**", *rule] for heading, rule in puzzle_words.rules(board).items()),
            _table(board) if board.history else None,
            outlook,
        ),
        colour=colour,
        buttons=[*buttons, home_button(board.player, on_board=True)],
        only_redraws=board.stale,
    )


def _place(ranking: Ranking | None) -> str | None:
    if ranking is None or ranking.own is None:
        return None
    place, players = ranking.own.place, ranking.players
    if ranking.own_is_tied:
        return phrase(
            "On this server today, you are tied for place {place} of {n}.", place=place, n=players
        )
    return phrase("On this server today, you are in place {place} of {n}.", place=place, n=players)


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
    return phrase("Next puzzle: {when}", when=f"<t:{board.midnight}:R>")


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
        *_grid(board),
    ]
    return Screen(paragraphs(rows), colour=NEUTRAL, buttons=[play])


def _grid(board: PuzzleBoard) -> list[str]:
    """Ten rounds to a row. A change of rule is marked beside the win that brought it."""
    cells = [mark + NEW_RULE * (n in board.changes) for n, mark in enumerate(_marks(board), 1)]
    return ["".join(cells[n : n + _COLUMNS]) for n in range(0, len(cells), _COLUMNS)]


def _id(action: str, board: PuzzleBoard) -> str:
    return f"rps:puzzle-{action}:{board.player}:{board.key}"
