"""Changes one stored document safely beside other writers."""

import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from rps.errors import Conflict, Damaged, Unreadable
from rps.records.kinds import Kind
from rps.records.store import Store

log = logging.getLogger(__name__)
T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Update(Generic[T]):
    """What an edit was given, and what it returned. None stands for no document."""

    before: T | None
    after: T | None

    @property
    def changed(self) -> bool:
        return self.after is not self.before


async def update_document(
    store: Store, kind: Kind[T], key: int, edit: Callable[[T | None], Awaitable[T | None]]
) -> Update[T]:
    """Stores `edit(document)`. The edit runs again if another writer came first.

    It is given None if there is no document. It returns a new document to save that, None to
    delete the document, or its argument to store nothing.
    """
    while True:
        stored = await store.load_document(kind, key)
        before, revision = (stored.value, stored.revision) if stored else (None, None)
        after = await edit(before)
        with suppress(Conflict):
            if after is not None and after is not before:
                await store.save_document(kind, key, after, revision)
            elif after is None and revision is not None:
                await store.delete_document(kind, key, revision)
            return Update(before, after)


async def update_each(
    store: Store, kind: Kind[T], keys: list[int], edit: Callable[[T | None], Awaitable[T | None]]
) -> None:
    """Updates each document. One that cannot be read is logged, and holds up no other."""
    for key in keys:
        try:
            await update_document(store, kind, key, edit)
        except (Damaged, Unreadable) as error:
            log.error("%s", error)
