"""What a player is shown of their game. It holds no secret, so no front end can leak one."""

from dataclasses import dataclass

from rps.records.player import PlayerRecord
from rps.rules.matches import GLANCE, Match
from rps.rules.read.reads import Tell
from rps.rules.seals import Reveal
from rps.rules.tallies import Tally
from rps.rules.throws import Outcome


@dataclass(frozen=True, slots=True)
class Board:
    player: int
    last: Reveal | None
    """The round to show. A board that has just been opened has none."""
    score: Tally
    """Of the match, or else of the sitting."""
    latest: tuple[Outcome, ...]
    next_round: int
    next_seal: str
    next_opponent: str
    match_key: str | None
    match: Match | None
    stale: bool = False
    """The press was for a round that is already played, so this only redraws."""
    repeated: bool = False
    """The stale press was a second tap for a round that this very board has played."""
    tell: Tell | None = None
    """The player's strongest, on the board of a finished match."""
    chosen: str | None = None
    """The name of the opponent that the player chose, which may not be on offer any more."""
    ended_match: bool = False
    """This very press finished the match. Of all the boards of a match, one says so."""
    rounds_since_return: int | None = None
    """The rounds in a row against `last`'s opponent, if it has missed some that others played."""

    @staticmethod
    def of(player: int, record: PlayerRecord, number: int, key: str | None) -> "Board":
        """Shows round `number` (0 for none), within the match `key` if that still exists."""
        assert record.pending is not None
        match = record.matches.get(key or "")
        if match:
            number, score, latest = match.last_round, match.score, match.latest
        else:
            score = record.sitting.score
            shown = min(GLANCE, score.rounds)
            latest = tuple(record.recent.outcomes(shown)) if shown else ()
        last = next((reveal for reveal in record.reveals if reveal.number == number), None)
        return Board(
            player=player,
            last=last,
            score=score,
            latest=latest,
            next_round=record.rounds + 1,
            next_seal=record.pending.digest,
            next_opponent=record.pending.strategy,
            match_key=key if match else None,
            match=match,
            chosen=record.opponent,
            rounds_since_return=_rounds_since_return(record, last) if last else None,
        )


def _rounds_since_return(record: PlayerRecord, last: Reveal) -> int | None:
    """None if the player has faced nobody else since they first met that round's opponent."""
    if len(record.by_opponent) == 1:
        return None
    runs = record.recent.cut(0, last.number - record.archived_rounds).strategies
    spec, in_a_row = runs[-1]
    later = record.recent.cut(last.number - record.archived_rounds).strategies
    until_then = record.by_opponent[spec].rounds - sum(n for other, n in later if other == spec)
    return in_a_row if until_then > in_a_row else None
