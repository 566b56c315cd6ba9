"""Works out a player's read on request, from a bounded stretch of their rounds."""

import asyncio
import time
from collections.abc import Iterator
from random import Random

from rps.records.player import PlayerRecord
from rps.records.store import Store
from rps.rules.history import History
from rps.rules.read.progress import LATEST, find_habits
from rps.rules.read.readability import Bettor, counts_give_away, stretch_level
from rps.rules.read.reads import HABIT_FROM, STRETCH_STEP, Read, Tell, band_of, stretch_of
from rps.rules.throws import THROWS
from rps.services.opponents import Catalog
from rps.services.threads import HeavyWork, pause
from rps.strategy import Strategy

FORECASTER = "adaptive"
"""With its defaults, whichever opponent played: the bands were measured with it."""
_SLICE_S = 0.002


class ReadService:
    """It stores nothing."""

    def __init__(self, store: Store, catalog: Catalog, heavy: HeavyWork | None = None) -> None:
        self._store = store
        self._catalog = catalog
        self._heavy = heavy or HeavyWork()

    async def of(self, player: int, record: PlayerRecord, *, with_band: bool = True) -> Read:
        """Without the band, forecasts stop as soon as the player is readable, which is quicker."""
        async with self._heavy.job(player) as turn:
            stretch = stretch_of(record.rounds)
            start = stretch * STRETCH_STEP
            history = await self._store.history(player, record, start)
            # On a thread, as the first call imports the forecaster and builds the tells' tables.
            async with turn:
                forecaster, readable, found = await asyncio.to_thread(
                    lambda: (
                        self._catalog.create(FORECASTER),
                        counts_give_away(record.habits, history),
                        find_habits(history, record.habits),
                    )
                )
            band, with_band = None, with_band and not found.changes
            if with_band or not readable:
                bettor = Bettor(stretch_level(stretch))
                bets = bet_on(history, forecaster, bettor)
                while await self._slice(bets, turn) and (with_band or not bettor.has_won):
                    pass
                readable = readable or bettor.has_won
                band = (
                    band_of(bettor.log_loss, len(history), readable=readable) if with_band else None
                )
            return Read(
                rounds=record.rounds,
                first_round=record.rounds - len(found.rounds) + 1,
                throws=found.rounds.player,
                readable=readable,
                tells=found.tells,
                habit=found.habit if found.tells or len(history) >= HABIT_FROM else None,
                band=band,
                changes=found.changes,
            )

    async def _slice(self, bets: Iterator[None], turn: asyncio.Lock) -> bool:
        """False when no round is left. It pauses in its turn, or another would take the pause."""
        async with turn:
            end = time.perf_counter() + _SLICE_S
            for _ in bets:
                if time.perf_counter() > end:
                    await pause()
                    return True
            return False


async def strongest_tell(record: PlayerRecord) -> Tell | None:
    """The read's first tell. It loads nothing.

    If part of the stretch is archived, it goes by the latest rounds, which show no dropped tell.
    """
    start = stretch_of(record.rounds) * STRETCH_STEP - record.archived_rounds
    history = record.recent.cut(start if start >= 0 else -LATEST)
    found = await asyncio.to_thread(find_habits, history, record.habits)
    first = record.rounds - len(found.rounds) + 1
    return Tell(found.tells[0], first, record.rounds) if found.tells else None


def bet_on(history: History, forecaster: Strategy, bettor: Bettor) -> Iterator[None]:
    """Plays one round of bets at each step. The forecaster must be new."""
    rng = Random(0)  # for the forecaster's own throws, which are not used
    for played in history.for_bot():
        forecast = forecaster.choose(rng).forecast or dict.fromkeys(THROWS, 1 / 3)
        bettor.bet([forecast[throw] for throw in THROWS], played.opponent.number)
        forecaster.learn(played)
        yield
