"""What Discord and the terminal both say about a puzzle, in the reader's language."""

from rps.rules import daily
from rps.rules.ladder import RUNGS
from rps.services.puzzle_board import PuzzleBoard

from .language import counted, phrase, translate


def title(board: PuzzleBoard) -> str:
    if board.rung is None:
        return phrase("Daily puzzle #{number}", number=str(daily.number_of(board.day or 0)))
    number = RUNGS.index(board.rung) + 1
    return phrase(
        "Rung {number} of {rungs}: {name}", number=number, rungs=len(RUNGS), name=board.rung.title
    )


def task(board: PuzzleBoard) -> str:
    if board.rung is None:
        return phrase("I follow one secret rule. Work it out, and win all you can.")
    if board.rung.learning:
        return phrase(
            "I learn from this match only. Get to {wins} wins before I do.",
            wins=board.rung.pass_mark,
        )
    return phrase(
        "I follow one secret rule. Work it out, and win {wins} rounds to pass.",
        wins=board.rung.pass_mark,
    )


def progress(board: PuzzleBoard) -> str:
    return phrase("Round {number} of {rounds}", number=board.next_round, rounds=board.length)


def standing(board: PuzzleBoard) -> str:
    score = board.score
    if board.rung is None:
        return counted("{count} point", "{count} points", board.points)
    if board.rung.learning:
        return phrase("You {wins}, bot {losses}", wins=score.wins, losses=score.losses)
    return phrase("Wins: {wins} of {needed}", wins=score.wins, needed=board.rung.pass_mark)


def midnight(board: PuzzleBoard) -> str | None:
    if board.rung:
        return None
    if board.past_midnight:
        return phrase("This is yesterday's puzzle. Finish it by 01:00 UTC, and then play today's.")
    return phrase(
        "One go a day. A new puzzle comes at 00:00 UTC, and you can finish this one until 01:00."
    )


def verdict(board: PuzzleBoard) -> str:
    if board.rung is None:
        finished = len(board.history) == board.length
        return phrase("Finished") if finished else phrase("Time ran out")
    if not board.passed:
        return phrase("Not passed this time")
    return phrase("You beat the whole ladder") if board.rung is RUNGS[-1] else phrase("Passed")


def figures(board: PuzzleBoard) -> list[str]:
    """For the end. They give nothing of the rule away."""
    found = [standing(board)]
    if board.hints:
        found.append(counted("{count} hint", "{count} hints", len(board.hints)))
    if board.history and not board.rung:
        found.append(counted("{count} day in a row", "{count} days in a row", board.run))
    return found


def rule(board: PuzzleBoard) -> list[str]:
    return [translate(sentence) for sentence in board.rule]
