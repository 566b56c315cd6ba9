"""Keeps the servers and names of someone who has no record yet, and hands them over to it.

Duels and puzzles make no record, so until the first throw a profile says where someone has played.
"""

import logging
import time
from collections.abc import Callable, Collection

from rps.errors import StoreError
from rps.records.kinds import PROFILE
from rps.records.player import PlayerRecord
from rps.records.profile import MemberProfile
from rps.records.store import Store
from rps.services.documents import update_document

log = logging.getLogger(__name__)

Names = dict[str, str]
"""What a player is called on each server, by the server's id."""


async def edit_names(store: Store, player: int, edit: Callable[[Names], Names]) -> bool:
    """Changes the names in the player's profile. False if nothing changed."""
    retrying = False

    async def edit_profile(profile: MemberProfile | None) -> MemberProfile | None:
        nonlocal retrying
        if retrying and profile is None:  # another process has just forgotten them
            return None
        retrying = True
        before = profile.names if profile else {}
        if (names := edit(before)) == before:
            return profile
        return MemberProfile(names, time.time()) if names else None

    return (await update_document(store, PROFILE, player, edit_profile)).changed


async def read_names(store: Store, player: int) -> Names:
    """The names in the player's profile. A failure is only logged, so that it costs no round."""
    try:
        profile = await store.load_document(PROFILE, player)
    except StoreError as error:
        log.warning("Could not read the profile of player %d: %s", player, error)
        return {}
    return profile.value.names if profile else {}


def with_servers(record: PlayerRecord, names: Names) -> PlayerRecord:
    """The record, on these servers too. An opponent's board is made from records alone."""
    for server, name in names.items():
        if server not in record.names:
            record = record.seen(int(server), name)
    return record


async def drop_names(store: Store, player: int, servers: Collection[str]) -> None:
    """Removes the servers that the record has taken over, so that no old name is kept."""
    try:
        await edit_names(
            store, player, lambda names: {s: name for s, name in names.items() if s not in servers}
        )
    except StoreError as error:
        log.warning("Could not tidy the profile of player %d: %s", player, error)
