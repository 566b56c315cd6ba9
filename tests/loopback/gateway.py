"""The WebSocket side: sessions, shards, resuming and dropped connections."""

from __future__ import annotations

import asyncio
import contextlib
import json
import secrets
import time
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from aiohttp import WSMsgType, web

from tests.loopback.model import (
    APP_ID,
    GUILDS_INTENT,
    PRIVILEGED_INTENTS,
    Json,
)
from tests.loopback.payloads import Payloads

WEB_PAGE = "<!DOCTYPE html>\n<html>\n<title>Attention Required! | Cloudflare</title>\n</html>"


@dataclass
class _Link:
    """One WebSocket connection."""

    ws: web.WebSocketResponse
    transport: asyncio.Transport | None
    deflate: zlib._Compress | None

    async def send(self, frame: str) -> None:
        with contextlib.suppress(ConnectionError):
            if self.deflate is None:
                await self.ws.send_str(frame)
            else:
                data = self.deflate.compress(frame.encode())
                await self.ws.send_bytes(data + self.deflate.flush(zlib.Z_SYNC_FLUSH))


@dataclass
class _Session:
    """One shard's gateway session. It outlives its connection, so it can be resumed."""

    id: str
    link: _Link | None
    seq: int = 0
    sent: deque[tuple[int, str]] = field(default_factory=lambda: deque(maxlen=10_000))

    async def dispatch(self, name: str, data: Json) -> None:
        self.seq += 1
        frame = json.dumps({"op": 0, "t": name, "s": self.seq, "d": data})
        self.sent.append((self.seq, frame))
        if self.link is not None:
            await self.link.send(frame)


class Gateway(Payloads):
    def __init__(self) -> None:
        super().__init__()
        self.allow_privileged_intents = False  # as in a new application; asking closes with 4014
        self.most_guilds = 2500  # on one shard
        self.heartbeat_interval = 41.25
        self.intents = self.identifies = self.resumes = 0
        self._sessions: dict[int, _Session] = {}
        self._links: list[_Link] = []
        self._shard_count = 1
        self._resume_after = 0.0
        self.identified: list[int] = []  # the shard of each login
        self.dials = 0
        self._dial_faults: Iterator[int | str] = iter(())
        self._session_faults: dict[int, Iterator[int | str]] = {}

    def fail_dials(self, ways: Iterable[int | str]) -> None:
        """Spoils the next connections before HELLO, each in one way.

        A number is an HTTP status with a web page. The others are "close", "silence" and "garbage".
        """
        self._dial_faults = iter(ways)

    def fail_sessions(self, ways: Iterable[int | str], shard: int = 0) -> None:
        """Spoils a shard's next IDENTIFYs and RESUMEs, each in one way.

        A number is a close code. "invalid" is Invalid Session, "reconnect" asks for one, "silence"
        answers only heartbeats, and "brief" lets it succeed and then closes.
        """
        self._session_faults[shard] = iter(ways)

    def connected(self, shards: Iterable[int] = (0,)) -> bool:
        return all(s in self._sessions and self._sessions[s].link is not None for s in shards)

    def end_sessions(self, shards: Iterable[int]) -> None:
        """A new process does not resume, so what is sent to a dead one is lost."""
        for shard in shards:
            self._sessions.pop(shard, None)

    async def join_guild(self, guild: int) -> None:
        self.guilds.add(guild)
        if self.intents & GUILDS_INTENT:
            await self.dispatch("GUILD_CREATE", self._guild_json(guild), guild)

    async def leave_guild(self, guild: int) -> None:
        self.guilds.discard(guild)
        await self.dispatch("GUILD_DELETE", {"id": str(guild)}, guild)

    async def dispatch(self, name: str, data: Json, guild: int | None = None) -> None:
        """Sends any gateway event to the guild's shard. With no session, it is lost."""
        if session := self._sessions.get(self._shard_of(guild)):
            await session.dispatch(name, data)

    def drop_gateway(
        self, *, resumable: bool = True, outage: float = 0, shard: int | None = None
    ) -> None:
        """Cuts one shard's connection, or all. RESUME is answered after ``outage`` seconds.

        Events sent meanwhile are replayed, or lost if the session is not ``resumable``.
        """
        self._resume_after = time.monotonic() + outage
        shards = list(self._sessions) if shard is None else [shard]
        for session in map(self._sessions.__getitem__, shards):
            if session.link is not None and session.link.transport is not None:
                session.link.transport.abort()
            session.link = None
        if not resumable:
            self.end_sessions(shards)

    def stop_reading_gateway(self) -> None:
        """The open connections stay open, but nothing that the bot sends on them is answered."""
        for link in self._links:
            if link.transport is not None:
                link.transport.pause_reading()

    def _shard_of(self, guild: int | None) -> int:
        return ((guild or 0) >> 22) % self._shard_count

    async def _gateway(self, request: web.Request) -> web.StreamResponse:
        self.dials += 1
        fault = next(self._dial_faults, None)
        if isinstance(fault, int):
            return web.Response(status=fault, text=WEB_PAGE, content_type="text/html")
        ws = web.WebSocketResponse(compress=False)
        await ws.prepare(request)
        # A client that asks for zstd gets text frames, which discord.py also accepts.
        deflate = zlib.compressobj(1) if request.query.get("compress") == "zlib-stream" else None
        link = _Link(ws, request.transport, deflate)
        self._links.append(link)
        try:
            hello = {"heartbeat_interval": int(self.heartbeat_interval * 1000)}
            if fault == "close":
                await ws.close(code=1001)
            elif fault != "silence":
                await link.send(WEB_PAGE if fault else json.dumps({"op": 10, "d": hello}))
            async for frame in ws:
                if frame.type is WSMsgType.TEXT:
                    packet = json.loads(frame.data)
                    await self._on_packet(link, packet["op"], packet["d"])
        finally:
            self._links.remove(link)
            for session in self._sessions.values():
                if session.link is link:
                    session.link = None
        return ws

    async def _on_packet(self, link: _Link, op: int, data: Any) -> None:
        if op == 1:
            await link.send('{"op": 11}')
        elif op in (2, 6) and (self.reject_token or data["token"] != self.token):
            await link.ws.close(code=4004)
        elif op in (2, 6):
            await self._begin_session(link, op, data)
        elif op == 8:
            members = [self._member_json(int(user)) for user in data.get("user_ids") or [APP_ID]]
            chunk = {"guild_id": str(data["guild_id"]), "nonce": data.get("nonce")}
            chunk |= {"members": members, "chunk_index": 0, "chunk_count": 1}
            await self.dispatch("GUILD_MEMBERS_CHUNK", chunk, int(data["guild_id"]))

    async def _begin_session(self, link: _Link, op: int, data: Json) -> None:
        self.identifies += op == 2
        resumed = (n for n, s in self._sessions.items() if s.id == data.get("session_id"))
        shard = data["shard"][0] if "shard" in data else next(resumed, 0)
        fault = next(self._session_faults.get(shard, iter(())), None)
        if fault in (None, "brief"):
            await (self._identify if op == 2 else self._resume)(link, data)
        if fault == "brief" or isinstance(fault, int):
            await link.ws.close(code=4000 if fault == "brief" else fault)
        elif fault in ("invalid", "reconnect"):
            await link.send('{"op": 9, "d": false}' if fault == "invalid" else '{"op": 7}')

    async def _identify(self, link: _Link, data: Json) -> None:
        self.intents = data.get("intents", 0)
        if self.intents & PRIVILEGED_INTENTS and not self.allow_privileged_intents:
            await link.ws.close(code=4014)
            return
        shard, self._shard_count = data.get("shard", (0, 1))
        guilds = sorted(guild for guild in self.guilds if self._shard_of(guild) == shard)
        if len(guilds) > self.most_guilds:
            await link.ws.close(code=4011)
            return
        self.identified.append(shard)
        session = self._sessions[shard] = _Session(secrets.token_hex(16), link)
        ready = {
            "v": 10,
            "user": self._user_json(APP_ID),
            "guilds": [{"id": str(guild), "unavailable": True} for guild in guilds],
            "session_id": session.id,
            "resume_gateway_url": f"ws://127.0.0.1:{self.port}/ws",
            "shard": [shard, self._shard_count],
            "application": {"id": str(APP_ID), "flags": 0},
        }
        await session.dispatch("READY", ready)
        for guild in guilds if self.intents & GUILDS_INTENT else ():
            await session.dispatch("GUILD_CREATE", self._guild_json(guild) | {"unavailable": False})

    async def _resume(self, link: _Link, data: Json) -> None:
        await asyncio.sleep(self._resume_after - time.monotonic())
        session = next((s for s in self._sessions.values() if s.id == data["session_id"]), None)
        seen = data["seq"] or 0
        if session is None or session.sent[0][0] > seen + 1:
            await link.send('{"op": 9, "d": false}')
            return
        while missed := [entry for entry in session.sent if entry[0] > seen]:
            for _, frame in missed:
                await link.send(frame)
            seen = missed[-1][0]
        session.link = link
        self.resumes += 1
        await session.dispatch("RESUMED", {})
