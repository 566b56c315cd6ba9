"""What each HTTP request passes through: latency, the token check, logs and injected faults."""

from __future__ import annotations

import asyncio
import json
import re
from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from aiohttp import web

from tests.loopback.breaks import break_connection
from tests.loopback.gateway import WEB_PAGE
from tests.loopback.messages import Messages
from tests.loopback.model import (
    API,
    ApiError,
    Reply,
)


@dataclass
class _Fault:
    status: int | str
    path: re.Pattern[str]
    times: int
    retry_after: float
    applied: bool
    code: int
    web_page: bool
    delay: float


def json_response(body: object, status: int = 200) -> web.Response:
    # discord.py parses only this exact content type, and takes a 429 without Via for a ban.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
    return web.Response(body=json.dumps(body).encode(), status=status, headers=headers)


class Middleware(Messages):
    def __init__(self) -> None:
        super().__init__()
        self.latency = 0.0  # added to each call: half going in, half coming back
        self.requests: deque[tuple[str, str, int]] = deque(maxlen=10_000)  # method, path, status
        self.errors: list[ApiError] = []  # every rejected request, but not injected faults
        self.limited_at: list[float] = []  # when each request came that the global limit counts
        self._replies: dict[str, Reply] = {}
        self._faults: list[_Fault] = []

    def inject(
        self,
        status: int | str,
        *,
        path: str = "/callback",
        times: int = 1,
        retry_after: float = 0.2,
        applied: bool = False,
        code: int = 0,
        web_page: bool = False,
        delay: float = 0,
    ) -> _Fault:
        """Answers the next requests whose "METHOD /path" matches the regex with ``status``.

        With ``applied`` the request takes effect first, as when only the answer is lost.
        With ``web_page`` Cloudflare answers. ``delay`` holds the answer back.
        In place of a status, "drop" closes the connection, "reset" resets it, "cut" closes it in
        mid-answer, and "hang" is silent until the bot gives up. "slow" takes the request in and
        acts on it after ``delay``.
        """
        fault = _Fault(status, re.compile(path), times, retry_after, applied, code, web_page, delay)
        self._faults.append(fault)
        return fault

    def clear_faults(self) -> None:
        self._faults.clear()

    @web.middleware
    async def _middleware(
        self, request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
    ) -> web.StreamResponse:
        if not request.path.startswith(API):
            return await handler(request)
        path, delay = request.path.removeprefix(API), self.latency / 2
        line = f"{request.method} {path}"
        if "token" not in request.match_info:
            self.limited_at.append(self.now())
        fault = next((f for f in self._faults if f.times > 0 and f.path.search(line)), None)
        if fault is not None:
            fault.times -= 1
        if delay:
            await asyncio.sleep(delay)
        try:
            if fault is not None and fault.status == "slow":
                await request.read()
                await asyncio.sleep(fault.delay)
                fault = None
            if fault is None or fault.applied:
                authorised = request.headers.get("Authorization") == f"Bot {self.token}"
                if "token" not in request.match_info and (self.reject_token or not authorised):
                    raise ApiError(401, 0, "401: Unauthorized")
                response = await handler(request)
        except ApiError as error:
            self.errors.append(error.with_traceback(None))
            if reply := self._replies.get(request.match_info.get("token", "")):
                reply.errors.append(error)
            response = json_response({"code": error.code, "message": error.message}, error.status)
        except ConnectionError:  # the bot died in mid-request
            return web.Response(status=499)
        if fault is not None:
            if isinstance(fault.status, str):
                return await break_connection(request, fault.status)
            body = {"message": "Injected fault", "code": fault.code, "global": False}
            response = json_response(body | {"retry_after": fault.retry_after}, fault.status)
            if fault.web_page:
                response = web.Response(
                    status=fault.status, text=WEB_PAGE, content_type="text/html"
                )
                if fault.status == 429:
                    response.headers["Retry-After"] = str(round(fault.retry_after))
            await asyncio.sleep(fault.delay)
        if delay:
            await asyncio.sleep(delay)
        self.requests.append((request.method, path, response.status))
        return response
