"""Keeps one message showing the newest state of something that many people change."""

import asyncio
import logging
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from http import HTTPStatus

from ..request import Request
from ..sending import wire
from ..sending.delivery import SEND_ERRORS
from ..ui.screen import Screen

log = logging.getLogger(__name__)

_EDIT_EVERY_S = 1.0
_OVERTAKE_AFTER_S = 2.0
_EDIT_TIMEOUT_S = 20.0
_KEEP_TRYING_S = 30.0
_TOKENS_KEPT = 5
_AUTOMOD = 200000


class Writer:
    """Edits a message at most once a second, through the token of the latest of `requests`.

    A slow edit is overtaken, but not cancelled: its reply tells when it has landed on a newer one.
    """

    def __init__(
        self,
        draw: Callable[[], Awaitable[Screen]],
        on_blocked: Callable[[], None],
        on_give_up: Callable[[], None],
        on_idle: Callable[[], None],
    ) -> None:
        """A refused edit is drawn again, after `on_blocked` if its text may be the cause.

        `on_give_up` is called when Discord refuses that too, or has failed for too long.
        """
        self.requests: deque[Request] = deque(maxlen=_TOKENS_KEPT)
        """Append each once Discord has taken its answer, which made or updated the message."""
        self._in_use: list[Request] = []
        self.shown: Screen | None = None
        """What the latest edit that Discord confirmed has put there."""
        self._draw, self._on_blocked = draw, on_blocked
        self._on_give_up, self._on_idle = on_give_up, on_idle
        self._newest: Screen | None = None
        self._is_stale = self._is_writing = self._was_refused = False
        self._sent_at, self._failing_since = -math.inf, math.inf
        self._tasks: set[asyncio.Task[None]] = set()

    def is_behind(self, screen: Screen) -> bool:
        """Whether it has stopped without showing this screen."""
        return not self._tasks and self.shown != screen

    def redraw(self) -> None:
        self._is_stale = True
        if not self._is_writing:
            self._is_writing = True
            self._spawn(self._write())

    def retire(self, last: Screen) -> None:
        """Leaves the message showing this, if it can, and calls back no more."""
        self._draw = lambda: asyncio.sleep(0, last)
        self._on_blocked = self._on_give_up = self._on_idle = lambda: None
        self.redraw()

    def drop(self, request: Request) -> None:
        """Stops using its token, unless there is no other."""
        if request in self.requests and len(self.requests) > 1:
            self.requests.remove(request)

    async def finish(self, within_s: float) -> None:
        """Waits for the edits in hand, and cancels those that take longer."""
        deadline = time.monotonic() + within_s
        while self._tasks and (left := deadline - time.monotonic()) > 0:
            await asyncio.wait(self._tasks, timeout=left)
        for task in self._tasks:
            task.cancel()

    def _spawn(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._done)
        return task

    def _done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not self._tasks:
            self._on_idle()

    async def _write(self) -> None:
        while self._is_stale:
            await asyncio.sleep(self._sent_at + _EDIT_EVERY_S - time.monotonic())
            self._is_stale = False
            self._newest = await self._draw()
            self._sent_at = time.monotonic()
            edit = self._spawn(self._edit(self._newest))
            await asyncio.wait([edit], timeout=_OVERTAKE_AFTER_S)
            if not edit.done() and self.shown != self._newest and self._may_retry():
                self._is_stale = True  # it may hang
        self._is_writing = False

    async def _edit(self, screen: Screen) -> None:
        if not self.requests:
            self._failed(TimeoutError(), None, is_last_try=False)
            return
        # discord.py sends one request at a time for each token, so overtaking takes another.
        request = min(reversed(self.requests), key=self._in_use.count)
        self._in_use.append(request)
        is_last_try = self._was_refused
        try:
            async with asyncio.timeout(_EDIT_TIMEOUT_S):
                await request.edit_answer(**wire.as_edit(screen))
        except SEND_ERRORS as error:
            self._failed(error, request, is_last_try)
            return
        finally:
            self._in_use.remove(request)
        self.shown, self._failing_since, self._was_refused = screen, math.inf, False
        if screen != self._newest:
            self.redraw()

    def _may_retry(self) -> bool:
        return time.monotonic() < self._failing_since + _KEEP_TRYING_S

    def _failed(self, error: Exception, through: Request | None, is_last_try: bool) -> None:
        self._failing_since = min(self._failing_since, time.monotonic())
        status, code = getattr(error, "status", None), getattr(error, "code", None)
        is_blocked = status == HTTPStatus.BAD_REQUEST or code == _AUTOMOD
        is_refusal = is_blocked or status in (HTTPStatus.UNAUTHORIZED, HTTPStatus.NOT_FOUND)
        if through and is_refusal and not is_last_try:
            log.warning("Drawing a party again: %s", error)
            self._was_refused = True
            self.drop(through)
            if is_blocked:
                self._on_blocked()
            self.redraw()
        elif is_refusal or not self._may_retry():
            log.warning("Could not draw a party: %s", str(error) or "no reply in time")
            self._on_give_up()
        else:
            self.redraw()
