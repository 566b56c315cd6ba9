"""Phrases that Discord and the terminal share, in the reader's language."""

from collections.abc import Callable

from rps import Outcome
from rps.records.player import PlayerRecord
from rps.records.puzzles import PuzzleRecord
from rps.rules.matches import GLANCE
from rps.rules.puzzles.daily import ROUNDS
from rps.rules.puzzles.ladder import RUNGS
from rps.rules.seals import Reveal, Seal
from rps.rules.sentences import say
from rps.rules.tallies import Streaks, Tally
from rps.rules.throws import BY_LETTER
from rps.services.board import Board

from .language import counted, phrase, translate
from .read_words import counted_in

RESULTS = {Outcome.WIN: say("You win"), Outcome.LOSS: say("You lose"), Outcome.DRAW: say("Draw")}
MATCH_RESULTS = {Outcome.WIN: say("You win the match"), Outcome.LOSS: say("You lose the match")}
_OPPONENTS_LISTED = 8


def count(number: int, noun: str, plural: str = "") -> str:
    """For the host, who reads English."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float, whole: int) -> str:
    return phrase("{percent}%", percent=round(100 * part / whole)) if whole else "-"


def tally(results: Tally) -> str:
    draws = counted("{count} draw", "{count} draws", results.draws)
    return ", ".join([_wins(results.wins), _losses(results.losses), draws])


def score(results: Tally) -> str:
    return phrase(
        "You {wins}, bot {losses}, draws {draws}",
        wins=results.wins,
        losses=results.losses,
        draws=results.draws,
    )


def totals(results: Tally) -> list[str]:
    rounds = counted("{count} round", "{count} rounds", results.rounds)
    rate = phrase("Win rate: {rate}", rate=percent(results.wins, results.rounds))
    return [f"{rounds}: {tally(results)}", rate]


def streaks(runs: Streaks) -> list[str]:
    now = _wins(runs.current) if runs.current > 0 else _losses(-runs.current)
    return [
        f"{phrase('Now')}: {now if runs.current else '-'}",
        f"{phrase('Longest')}: {_wins(runs.most_wins)}, {_losses(runs.most_losses)}",
    ]


def mix(record: PlayerRecord) -> str:
    thrown = record.habits.throws
    return ", ".join(
        phrase("{throw} {share}", throw=throw, share=percent(thrown.get(letter, 0), record.rounds))
        for letter, throw in BY_LETTER.items()
    )


def summary(record: PlayerRecord) -> list[str]:
    """The totals that anyone may see."""
    return totals(record.totals) + contests(phrase("Matches"), record.match_totals)


def contests(kind: str, results: Tally) -> list[str]:
    return [f"{kind}: {won_and_lost(results)}"] if results.rounds else []


def won_and_lost(results: Tally) -> str:
    return phrase("{won} won, {lost} lost", won=results.wins, lost=results.losses)


def puzzle_totals(record: PuzzleRecord, days_in_a_row: int) -> list[str]:
    """What anyone may see of a player's dailies and their ladder."""
    dailies, lines = record.daily_totals, []
    if dailies.finished:
        lines.append(phrase("Dailies finished: {n}", n=dailies.finished))
    if kept := [puzzle.points for puzzle in record.dailies if puzzle.finished]:
        average = round(sum(kept) / len(kept), 1)
        lines.append(phrase("Recent average: {points} out of {most}", points=average, most=ROUNDS))
    if dailies.best_run:
        lines += [
            counted("Best daily: {count} point", "Best daily: {count} points", dailies.best_points),
            phrase("Days in a row: {n}. Best run: {most}", n=days_in_a_row, most=dailies.best_run),
        ]
    if record.attempts or any(p.rung is not None and p.player for p in record.puzzles):
        lines.append(
            phrase(
                "Rungs passed: {passed} of {rungs}", passed=record.rungs_passed, rungs=len(RUNGS)
            )
        )
    return lines


def reason(board: Board) -> str | None:
    """Why the bot threw as it did in the round that the board shows.

    Just after a return to an opponent, "your last throws" in its reason would mean older ones.
    """
    if board.last is None:
        return None
    expected, since_return = board.last.seal.predicted, board.rounds_since_return
    if expected and since_return and since_return <= GLANCE:
        return phrase("I expected {expected}, from our earlier rounds.", expected=expected)
    return translate(board.last.seal.sentence)


def left_out(board: Board) -> str | None:
    """Says so if the reason does not count all of the player's rounds."""
    if board.last and board.last.seal.predicted and board.rounds_since_return:
        return phrase("My reasons leave out rounds that you played against other opponents.")
    return None


def how_it_read(board: Board) -> list[str]:
    """For the end of a match."""
    match, tell = board.match, board.tell
    if match is None or not match.guesses:
        guesses = phrase("I made no guess at your throws in this match.")
    else:
        guesses = counted(
            "I made {count} guess at your throw, and got {right} right.",
            "I made {count} guesses at your throws, and got {right} right.",
            match.guesses,
            right=match.right_guesses,
        )
    if tell is None:
        return [guesses]
    rounds = counted_in(tell.first_round, tell.last_round)
    return [guesses, f"{translate(tell.pattern.sentence)} {rounds}"]


def proof(reveal: Reveal) -> str:
    if reveal.seal.shown:
        return phrase("proven")
    return phrase("no proof (you threw before its seal was shown)")


def check_command(seal: Seal) -> str:
    return f"printf '{seal.text}' | sha256sum"


def powershell_command(seal: Seal) -> str:
    stream = f"[IO.MemoryStream][byte[]][char[]]'{seal.text}'"
    return f"(Get-FileHash -InputStream ({stream})).Hash.ToLower()"


def by_opponent(record: PlayerRecord, label: Callable[[str], str] = str) -> list[str]:
    """The most played first. `label` says what to call a spec."""
    ordered = sorted(record.by_opponent.items(), key=lambda item: -item[1].rounds)
    lines = [f"{label(spec)}: {tally(results)}" for spec, results in ordered[:_OPPONENTS_LISTED]]
    if (others := len(ordered) - _OPPONENTS_LISTED) > 0:
        lines.append(counted("and {count} more", "and {count} more", others))
    return lines


def _wins(number: int) -> str:
    return counted("{count} win", "{count} wins", number)


def _losses(number: int) -> str:
    return counted("{count} loss", "{count} losses", number)
