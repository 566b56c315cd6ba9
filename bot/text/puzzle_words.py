"""What Discord and the terminal both say about a puzzle, in the reader's language."""

from collections.abc import Callable

from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS, STREAK_TO_PASS
from rps.rules.puzzles.puzzle import Verdict
from rps.services.puzzles.puzzle_board import PuzzleBoard

from .language import counted, phrase, translate


def title(board: PuzzleBoard) -> str:
    if board.rung is None:
        return phrase("Daily puzzle #{number}", number=str(daily.number_of(board.day or 0)))
    number = RUNGS.index(board.rung) + 1
    return phrase(
        "Rung {number} of {rungs}: {name}", number=number, rungs=len(RUNGS), name=board.rung.title
    )


def task(board: PuzzleBoard) -> str:
    if board.is_first_daily:
        return phrase(
            "I follow one secret rule: it may be a loop, or depend on your last throws or on who "
            "won. Work it out. Each win is a point."
        )
    if board.rung is None:
        return phrase("I follow one secret rule. Work it out, and win all you can.")
    if board.rung.learner:
        return phrase(
            "I learn from this match only. Get to {wins} wins before I do.",
            wins=board.rung.pass_mark,
        )
    if board.rung.pass_mark > STREAK_TO_PASS:
        return phrase(
            "I follow one secret rule. To pass, win {wins} rounds, or {n} in a row.",
            wins=board.rung.pass_mark,
            n=STREAK_TO_PASS,
        )
    return phrase(
        "I follow one secret rule. Work it out, and win {wins} rounds to pass.",
        wins=board.rung.pass_mark,
    )


def progress(board: PuzzleBoard) -> str:
    return phrase("Round {number} of {rounds}", number=board.next_round, rounds=board.length)


def standing(board: PuzzleBoard) -> str:
    score = board.score
    if board.rung is None and board.over:
        return counted(
            "{count} point out of {most}",
            "{count} points out of {most}",
            board.points,
            most=board.length,
        )
    if board.rung is None:
        return counted("{count} point", "{count} points", board.points)
    if board.rung.learner:
        return phrase("You {wins}, bot {losses}", wins=score.wins, losses=score.losses)
    return phrase("Wins: {wins} of {needed}", wins=score.wins, needed=board.rung.pass_mark)


def points_sum(board: PuzzleBoard) -> str | None:
    """Why a daily's points are fewer than its wins."""
    if board.rung or not board.hints:
        return None
    cost = daily.HINT_COST * len(board.hints)
    return phrase("Wins: {wins}, less {points} for hints.", wins=board.score.wins, points=cost)


def deadline(board: PuzzleBoard, clock_time: Callable[[int], str]) -> str | None:
    """Until when a daily can be played. `clock_time` words a time in seconds since 1970."""
    if board.midnight is None:
        return None
    if board.past_midnight:
        return phrase(
            "This is yesterday's puzzle. Finish it by {when}, and then play today's.",
            when=clock_time(board.midnight + daily.GRACE_S),
        )
    return phrase(
        "One go a day. Start by {when}, and finish by {until}.",
        when=clock_time(board.midnight),
        until=clock_time(board.midnight + daily.GRACE_S),
    )


def verdict(board: PuzzleBoard) -> str:
    if board.rung is None:
        finished = len(board.history) == board.length
        return phrase("Finished") if finished else phrase("Time ran out")
    if not board.passed:
        return phrase("Not passed this time")
    return phrase("You beat the whole ladder") if board.rung is RUNGS[-1] else phrase("Passed")


def why_it_ended(board: PuzzleBoard) -> str | None:
    """For an attempt that ended short of its pass mark."""
    if board.rung is None:
        return None
    wins = board.rung.pass_mark
    match board.verdict:
        case Verdict.PASS_MARK:
            return None
        case Verdict.STREAK:
            return phrase("You won {n} rounds in a row, which passes at once.", n=STREAK_TO_PASS)
        case Verdict.BOT_FIRST:
            return phrase("I got to {wins} wins first.", wins=wins)
        case Verdict.OUT_OF_REACH:
            return phrase("Too few rounds were left for you to reach {wins} wins.", wins=wins)
        case None:
            return phrase("You gave up this attempt.")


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
