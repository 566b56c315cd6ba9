"""Deals with the duels that have expired, without reading all the others each time."""

import logging
from bisect import bisect_right
from contextlib import suppress

from rps.errors import Damaged, Unreadable
from rps.records.duels import Sweep
from rps.records.kinds import DUEL, SWEEP
from rps.records.store import ANY_REVISION, Store
from rps.rules.duels import Duel
from rps.services.documents import update_document

log = logging.getLogger(__name__)


async def sweep_duels(store: Store, now: float) -> None:
    """Deletes the lapsed duels, and stores who won by expiry.

    It reads a duel only when it is new, and when it is due.
    """

    async def expire(duel: Duel | None) -> Duel | None:
        return None if duel is None or duel.lapsed(now) else duel.settled(now)

    before = Sweep()
    with suppress(Damaged):
        if stored := await store.load_document(SWEEP, 0):
            before = stored.value
    keys = await store.document_keys(DUEL)
    known = before if bisect_right(keys, before.last_key) <= before.duels_read else Sweep()
    waiting, kept = {}, []
    for key in keys:
        expires_at = known.waiting.get(str(key))
        if key > known.last_key or (expires_at is not None and now >= expires_at):
            try:
                if (duel := (await update_document(store, DUEL, key, expire)).after) is None:
                    continue
                expires_at = duel.expires_at if duel.is_open(now) else None
            except (Damaged, Unreadable) as error:
                log.error("%s", error)
                expires_at = now  # the host may mend it
        kept.append(key)
        if expires_at is not None:
            waiting[str(key)] = expires_at
    if (after := Sweep(max(kept, default=-1), len(kept), waiting)) != before:
        await store.save_document(SWEEP, 0, after, ANY_REVISION)
