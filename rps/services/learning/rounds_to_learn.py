"""Which of a player's rounds an opponent learns: all until they first meet, then only its own.

A round counts on the board of the opponent that played it. If others learnt it too, a player could
teach them a false habit where losing costs nothing, as often as they liked.
"""

from rps.records.player import PART_SIZE, PlayerRecord
from rps.records.store import Store
from rps.rules.history import History
from rps.rules.tallies import NO_ROUNDS

_MOST_PARTS_AT_ONCE = 32


def own_rounds(history: History, spec: str) -> int:
    return sum(count for played_by, count in history.strategies if played_by == spec)


def rounds_against(record: PlayerRecord, spec: str) -> int:
    return record.by_opponent.get(spec, NO_ROUNDS).rounds


def rounds_to_learn(history: History, spec: str, *, met: bool) -> History:
    """The rounds that `spec` learns. `met` says that it has played one before these."""
    if len(history.strategies) == 1 and history.strategies[0][0] == spec:
        return history
    kept, start = [], 0
    for played_by, count in history.strategies:
        met = met or played_by == spec
        if played_by == spec or not met:
            rounds = slice(start, start + count)
            kept.append(History(history.player[rounds], history.bot[rounds], ((played_by, count),)))
        start += count
    return History.join(kept)


async def latest_rounds_to_learn(
    store: Store, player: int, record: PlayerRecord, spec: str, most: int | None
) -> History:
    """The last `most` rounds that `spec` learns, or all. It reads no further back than those."""
    if most is None or record.rounds <= most:
        return rounds_to_learn(await store.history(player, record), spec, met=False)
    found: list[History] = []
    missing, own_earlier = most, rounds_against(record, spec)
    stretches, unread = [record.recent], record.archived_parts
    while True:
        for stretch in reversed(stretches):
            own_earlier -= own_rounds(stretch, spec)
            found.append(rounds_to_learn(stretch, spec, met=own_earlier > 0))
            missing -= len(found[-1])
        if missing <= 0 or not unread:
            return History.join(reversed(found)).cut(max(0, -missing))
        # More at a time the longer the search goes on, since each read has a cost of its own.
        wanted = max(-(-missing // PART_SIZE), len(found) // 2)
        numbers = range(max(0, unread - min(wanted, _MOST_PARTS_AT_ONCE)), unread)
        stretches, unread = await store.load_parts(player, numbers), numbers.start
