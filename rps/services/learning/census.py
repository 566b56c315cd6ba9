"""Finds the first rounds of the players who were there before the crowd."""

from contextlib import suppress

from rps.errors import Damaged, Unreadable
from rps.records.player import PlayerRecord
from rps.records.store import Store
from rps.rules.crowds import FIRST_ROUNDS, Move, first_moves
from rps.services.scheduling.threads import pause

MOST_PLAYERS = 500
"""More would teach next to nothing, and a large store must not take longer."""


async def take_census(store: Store, until: float) -> list[list[Move]]:
    """Each player's moves up to that time. Later ones count where they are played."""
    found = []
    for player in await store.some_players(MOST_PLAYERS):
        with suppress(Damaged, Unreadable):
            stored = await store.load(player)
            if stored and (rounds := min(FIRST_ROUNDS, _rounds_until(stored.value, until))):
                history = stored.value.recent
                if stored.value.archived_parts:
                    [history] = await store.load_parts(player, range(1))
                found.append(first_moves(history.player[:rounds], history.bot))
        await pause()
    return found


def played_at(record: PlayerRecord) -> float:
    """The time of the last round, which is when the next seal was made."""
    return record.pending.made_at if record.pending else 0.0


def _rounds_until(record: PlayerRecord, until: float) -> int:
    """0 if more rounds came since than the record has times for, so that none counts twice."""
    times = [*(reveal.seal.made_at for reveal in record.reveals), played_at(record)]
    since = sum(time > until for time in times)
    return 0 if since == len(times) else record.rounds - since
