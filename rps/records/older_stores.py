"""Lets a program's own store work that was written when duels and servers had their own methods."""

from typing import Any

from rps.errors import Unavailable
from rps.records.kinds import DUEL, SERVER, Kind
from rps.records.store import ANY_REVISION, Store, Stored


class MethodsPerKind:
    """The document methods, over a store that has only those six. Other kinds read as empty."""

    _UNKNOWN_REVISION = -2
    """`save_duel` tells none. A save that names this one conflicts, so its caller loads again."""

    def __init__(self, store: Any) -> None:
        self._store = store

    async def load_document(self, kind: Kind[Any], key: int) -> Any:
        if self._keeps(kind, DUEL):
            return await self._store.load_duel(key)
        if self._keeps(kind, SERVER) and (settings := await self._store.load_server(key)):
            return Stored(settings, ANY_REVISION)
        return None

    async def save_document(
        self, kind: Kind[Any], key: int, value: Any, revision: int | None
    ) -> int:
        if self._keeps(kind, DUEL):
            await self._store.save_duel(key, value, revision)
        elif self._keeps(kind, SERVER):
            await self._store.save_server(key, value)
        else:
            raise self._lacks("save_document", kind)
        return self._UNKNOWN_REVISION

    async def document_keys(self, kind: Kind[Any], player: int | None = None) -> Any:
        if self._keeps(kind, DUEL):
            return await self._store.duels(player)
        return await self._store.servers() if self._keeps(kind, SERVER) and player is None else []

    async def delete_document(self, kind: Kind[Any], key: int, revision: int) -> bool:
        if await self.load_document(kind, key):
            raise self._lacks("delete_document", kind)
        return False

    def _keeps(self, kind: Kind[Any], released: Kind[Any]) -> bool:
        # Store's own `load_duel` would lead back here.
        classes = [cls for cls in type(self._store).__mro__ if cls is not Store]
        return kind is released and any(f"load_{kind.name}" in vars(cls) for cls in classes)

    def _lacks(self, method: str, kind: Kind[Any]) -> Unavailable:
        return Unavailable(f"{type(self._store).__name__} needs `{method}` for {kind.plural}")
