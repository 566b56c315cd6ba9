"""Gives every interaction one answer in time, and keeps errors private."""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import Enum, auto
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from cachetools import LRUCache

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.visit import TooLate

from ...text.language import speaking, translate
from ..request import Page, Request
from ..ui.screen import Screen
from ..visibility import HIDDEN_BY_DISCORD, Reply, allowed_reply
from .backlog import Backlog
from .delivery import Delivery, EditQueue, NetworkStatus, Sent
from .failures import failure_screen, unsent_screen, without_its_file
from .follow_ups import replace_answer

log = logging.getLogger(__name__)

_FINISH_WITHIN_S = 8.0
_BUSY = say("I am too busy right now, so that throw did not count. Try again in a moment.")
_RESTARTING = say("I am restarting, so that did not count. Try again shortly.")


class ThrowKind(Enum):
    """What an interaction plays. These are turned away when too many are waiting."""

    ROUND = auto()
    """A round against the bot, in a puzzle too."""
    PICK = auto()
    """A hidden throw in a game with other people."""


class Answered(NamedTuple):
    """What became of one interaction. It says nothing about who sent it."""

    is_throw: bool
    screen: Screen
    error: Exception | None
    """Why the work was not done: `Refused`, or a fault."""
    shown: bool
    seconds: float

    @property
    def is_round(self) -> bool:
        return self.is_throw and self.screen.shows_a_change


class Answers:
    def __init__(self) -> None:
        self.observers: list[Callable[[Answered], None]] = []
        self._in_hand = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._stopping = False
        self._seen: LRUCache[int, bool] = LRUCache(2000)
        self._queues: WeakValueDictionary[Hashable, EditQueue] = WeakValueDictionary()
        self._network = NetworkStatus()
        self._backlog = Backlog()

    async def answer(
        self,
        request: Request,
        reply: Reply,
        page: Page,
        throw_kind: ThrowKind | None = None,
        queue: Hashable = None,
    ) -> None:
        """Sends the screen that `page` returns, or says privately why it failed.

        Answers in one `queue` are worked out and sent one at a time, so an older cannot land last.
        A page that could no longer be answered is not run.
        """
        interaction, began = request.interaction, time.monotonic()
        is_throw, is_round = throw_kind is not None, throw_kind is ThrowKind.ROUND
        if interaction.id in self._seen:  # it must not play a round that was said not to count
            return
        self._seen[interaction.id] = True
        with self._counted(), speaking(interaction.locale.value):
            if is_throw and not self._backlog.enter(request.player):
                screen = Screen(text := translate(_BUSY), aside=True)
                shown = await self._backlog.refuse(interaction, text)
                seconds = time.monotonic() - began
                self._report(Answered(is_round, screen, Refused(_BUSY), shown, seconds))
                return
            try:
                reply = await allowed_reply(request, reply, is_pick=throw_kind is ThrowKind.PICK)
            except Refused as refusal:
                reply, page = Reply.PRIVATE, partial(_refuse, refusal)
            request.is_public = reply in (Reply.PUBLIC, Reply.EVERYONE)
            delivery = Delivery(request, reply, self._network, is_throw=is_throw)
            edits = None if queue is None else self._queues.setdefault(queue, EditQueue())
            try:
                async with edits.lock if edits else nullcontext():
                    screen, error = await self._run(page, request, delivery, is_throw)
                    turn = await edits.turn_to_send() if edits else nullcontext()
            finally:
                if is_throw:  # before sending, which may be slow
                    self._backlog.leave(request.player)
            with turn:
                sent = await delivery.send(screen, edits)
            if sent is Sent.FAULTY and screen.file:
                sent = await delivery.send(without_its_file(screen))
            if sent is Sent.FAULTY:
                await delivery.send(unsent_screen(screen, played=is_throw))
            if sent is Sent.HIDDEN:
                await replace_answer(request, Screen(translate(HIDDEN_BY_DISCORD)))
            shown = sent not in (Sent.LOST, Sent.FAULTY)
            self._report(Answered(is_round, screen, error, shown, time.monotonic() - began))
            if screen.if_sent and sent is Sent.YES:
                await screen.if_sent()
            if is_throw and not (is_round and screen.shows_a_change):  # a round stores the name
                await request.game.members.rename(request.visit)

    async def finish(self) -> None:
        """Takes no more work, and waits for the answers in hand."""
        self._stopping = True
        try:
            await asyncio.wait_for(self._idle.wait(), _FINISH_WITHIN_S)
        except TimeoutError:
            log.warning("Stopping with %d answers unsent", self._in_hand)

    def reopen(self) -> None:
        """Takes work again after `finish`, for a client that replaces a closed one."""
        self._stopping = False

    async def _run(
        self, page: Page, request: Request, delivery: Delivery, is_throw: bool
    ) -> tuple[Screen, Exception | None]:
        try:
            if not is_throw:
                await request.game.members.rename(request.visit)
            while True:
                await delivery.require_in_time()
                if self._stopping:
                    raise Refused(_RESTARTING)
                # Discord is asked for more time out here, where no player's lock is held.
                with suppress(TooLate):
                    return await page(request), None
        except Exception as error:
            return failure_screen(request, error, is_throw=is_throw), error

    @contextmanager
    def _counted(self) -> Iterator[None]:
        """Counts an answer as in hand, so that `finish` waits for it."""
        self._in_hand += 1
        self._idle.clear()
        try:
            yield
        finally:
            self._in_hand -= 1
            if not self._in_hand:
                self._idle.set()

    def _report(self, answered: Answered) -> None:
        for observe in self.observers:
            observe(answered)


async def _refuse(refusal: Refused, request: Request) -> Screen:
    raise refusal
