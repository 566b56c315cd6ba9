"""What Discord and the terminal both say about a puzzle, in the reader's language."""

from collections.abc import Callable, Iterable

from rps.rules.puzzles import daily
from rps.rules.puzzles.ladder import RUNGS, STREAK_TO_PASS
from rps.rules.puzzles.puzzle import Verdict
from rps.rules.sentences import Template
from rps.services.puzzles.puzzle_board import PuzzleBoard

from .language import counted, phrase, translate

_ENDINGS = {
    Verdict.STREAK: Template("You won {n} rounds in a row, which passes at once."),
    Verdict.BOT_FIRST: Template("I got to {wins} wins first."),
    Verdict.OUT_OF_REACH: Template("Too few rounds were left for you to reach {wins} wins."),
    None: Template("You gave up this attempt."),
}


def title(board: PuzzleBoard) -> str:
    if board.rung is None:
        return phrase("Daily puzzle #{number}", number=str(daily.number_of(board.day or 0)))
    number = RUNGS.index(board.rung) + 1
    return phrase(
        "Rung {number} of {rungs}: {name}", number=number, rungs=len(RUNGS), name=board.rung.title
    )


def task(board: PuzzleBoard) -> str:
    if board.rule_changes:
        return translate(daily.kind_of_day(board.day or 0))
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


def introduction(board: PuzzleBoard) -> str | None:
    """For someone's first daily, until they have cracked a rule."""
    if board.changes or not (board.is_first_daily and board.rule_changes):
        return None
    return phrase("Work out my secret rule. Each win is a point.")


def next_change(board: PuzzleBoard) -> str | None:
    """Which of a daily's rules is in force, and for how long."""
    if not board.rule_changes:
        return None
    number = len(board.changes) + 1
    if board.wins_to_change is None:
        return phrase("Rule {number} stays to the end.", number=number)
    return counted(
        "Rule {number} ends after {count} more win.",
        "Rule {number} ends after {count} more wins.",
        board.wins_to_change,
        number=number,
    )


def cracked(board: PuzzleBoard) -> tuple[str, str] | None:
    """The news that the last round ended a rule, and what that rule was."""
    if len(board.history) not in board.changes:
        return None
    news = phrase("You cracked rule {number}! A new one begins.", number=len(board.changes))
    return news, phrase('It was: "{text}"', text=" ".join(map(translate, board.ended_rules[-1])))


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
    if board.verdict is Verdict.STREAK:
        return counted("{count} win", "{count} wins", score.wins)
    return phrase("Wins: {wins} of {needed}", wins=score.wins, needed=board.rung.pass_mark)


def points_sum(board: PuzzleBoard) -> str | None:
    """Why a daily's points are fewer than its wins."""
    if board.rung or not board.hints_taken:
        return None
    cost = daily.HINT_COST * board.hints_taken
    return phrase("Wins: {wins}, less {points} for hints.", wins=board.score.wins, points=cost)


def deadline(board: PuzzleBoard, day_and_time: Callable[[int], str]) -> str | None:
    """Until when a daily can be played. `day_and_time` words seconds since 1970."""
    if board.midnight is None:
        return None
    if board.past_midnight:
        return phrase(
            "This is yesterday's puzzle. Finish it by {when}, and then play today's.",
            when=day_and_time(board.midnight + daily.GRACE_S),
        )
    if board.history:
        closes_at = board.midnight + daily.GRACE_S
        return phrase("One go a day. Finish by {when}.", when=day_and_time(closes_at))
    last_minute = board.midnight - 60  # midnight itself would be shown with tomorrow's date
    return phrase("One go a day. Start by {when}.", when=day_and_time(last_minute))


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
    why = _ENDINGS.get(board.verdict)
    return translate(why(wins=board.rung.pass_mark, n=STREAK_TO_PASS)) if why else None


def figures(board: PuzzleBoard) -> list[str]:
    """For the end, and to share."""
    found = [standing(board)]
    if board.hints_taken:
        found.append(counted("{count} hint", "{count} hints", board.hints_taken))
    if board.history and not board.rung:
        found.append(counted("{count} day in a row", "{count} days in a row", board.run))
    return found


def rules(board: PuzzleBoard) -> dict[str, list[str]]:
    """Each rule that has ended, by its heading."""
    texts = [list(map(translate, rule)) for rule in board.ended_rules]
    if not board.rule_changes:
        return {phrase("My rule"): text for text in texts}
    return {phrase("Rule {number}", number=n): text for n, text in enumerate(texts, 1)}


def with_changes(board: PuzzleBoard, cells: Iterable[str], mark: str) -> list[str]:
    """Takes a cell for each round, and adds the `mark` wherever the rule changed."""
    marked = list(cells)
    for change in reversed(board.changes):
        marked.insert(change, mark)
    return marked
