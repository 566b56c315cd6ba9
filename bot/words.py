"""Phrases that Discord and the terminal share."""

from rps import Outcome
from rps.record import PlayerRecord
from rps.tally import Streaks, Tally
from rps.throws import THROWS

RESULTS = {Outcome.WIN: "You win", Outcome.LOSS: "You lose", Outcome.DRAW: "Draw"}
SEQUENCE_KEY = "your throw, mine, yours, mine, yours"
_LISTED = 8


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def percent(part: float, whole: int) -> str:
    return f"{part / whole:.0%}" if whole else "-"


def tally(results: Tally) -> str:
    return ", ".join(
        [
            count(results.wins, "win"),
            count(results.losses, "loss", "losses"),
            count(results.draws, "draw"),
        ]
    )


def score(results: Tally) -> str:
    return f"You {results.wins:,}, bot {results.losses:,}, draws {results.draws:,}"


def totals(results: Tally) -> list[str]:
    rate = percent(results.wins, results.rounds)
    return [f"{count(results.rounds, 'round')}: {tally(results)}", f"Win rate: {rate}"]


def streaks(runs: Streaks) -> list[str]:
    now = count(runs.current, "win") if runs.current > 0 else count(-runs.current, "loss", "losses")
    longest = f"{count(runs.most_wins, 'win')}, {count(runs.most_losses, 'loss', 'losses')}"
    return [f"Now: {now if runs.current else '-'}", f"Longest: {longest}"]


def mix(record: PlayerRecord) -> str:
    return ", ".join(
        f"{throw} {percent(record.habits.throws.get(throw.letter, 0), record.rounds)}"
        for throw in THROWS
    )


def by_opponent(record: PlayerRecord) -> list[str]:
    """The most played first."""
    ordered = sorted(record.by_opponent.items(), key=lambda item: -item[1].rounds)
    lines = [f"{spec}: {tally(results)}" for spec, results in ordered[:_LISTED]]
    return lines + [f"and {len(ordered) - _LISTED} more"] * (len(ordered) > _LISTED)


def sequences(record: PlayerRecord) -> str:
    return ", ".join(f"{run} ({n:,})" for run, n in record.habits.most_frequent(5)) or "-"
