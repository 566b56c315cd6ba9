"""Gives every interaction one answer in time, and keeps errors private."""

import asyncio
import logging
import time
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager, nullcontext
from enum import Enum, auto
from typing import NamedTuple
from weakref import WeakValueDictionary

import discord

from rps.errors import Refused
from rps.rules.sentences import say
from rps.services.cache import Cache

from ...text.language import speaking, translate
from ..request import Page, Request
from ..ui.screen import Screen
from .backlog import Backlog
from .clock import ANSWER_WITHIN_S
from .delivery import Conditions, Delivery, EditQueue, Sent
from .delivery import Reply as Reply
from .failures import failure_screen, unsent_screen, without_its_file

log = logging.getLogger(__name__)

# Discord allows 3 s. Deferring sooner would show "thinking" and cost a second request.
DEFER_AFTER_S = 2.0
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
        self.observer: Callable[[Answered], None] | None = None
        self._in_hand = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._stopping = False
        self._seen: Cache[int, bool] = Cache(2000)
        self._queues: WeakValueDictionary[Hashable, EditQueue] = WeakValueDictionary()
        self._conditions = Conditions()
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
        interaction, is_throw, began = (
            request.interaction,
            throw_kind is ThrowKind.ROUND,
            time.monotonic(),
        )
        if self._is_repeat(interaction):
            return
        age = self._conditions.clock.age(interaction.id, began)
        with self._counted(), speaking(interaction.locale.value):
            if throw_kind and not self._backlog.enter(request.player):
                await self._turn_away(interaction, is_throw, began, age or 0.0)
                return
            delivery = self._delivery(interaction, reply, age, throw_kind)
            request.require_in_time = delivery.require_in_time
            edits = None if queue is None else self._queues.setdefault(queue, EditQueue())
            try:
                async with edits.lock if edits else nullcontext():
                    screen, error = await self._run(page, request, throw_kind)
                    turn = await edits.turn_to_send() if edits else nullcontext()
            finally:
                if throw_kind:  # before sending, which may be slow
                    self._backlog.leave(request.player)
            with turn:
                sent = await delivery.send(screen, edits)
            if sent is Sent.FAULTY and screen.file:
                sent = await delivery.send(without_its_file(screen))
            if sent is Sent.FAULTY:
                await delivery.send(unsent_screen(screen, played=throw_kind is not None))
            shown = sent in (Sent.YES, Sent.BEFORE)
            self._report(Answered(is_throw, screen, error, shown, time.monotonic() - began))
            if screen.if_sent and sent is Sent.YES:
                await screen.if_sent()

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
        self, page: Page, request: Request, throw_kind: ThrowKind | None
    ) -> tuple[Screen, Exception | None]:
        try:
            await request.require_in_time()
            if self._stopping:
                raise Refused(_RESTARTING)
            return await page(request), None
        except Exception as error:
            return failure_screen(request, error, is_throw=throw_kind is not None), error

    def _is_repeat(self, interaction: discord.Interaction) -> bool:
        """A repeat must not play a round that the player has been told did not count."""
        repeated = self._seen.peek(interaction.id)
        self._seen.put(interaction.id, True)
        return bool(repeated)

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

    def _delivery(
        self,
        interaction: discord.Interaction,
        reply: Reply,
        age: float | None,
        throw_kind: ThrowKind | None,
    ) -> Delivery:
        # In doubt, a throw is deferred before it is played: Discord's reply settles it.
        in_doubt = throw_kind and (age is None or self._conditions.cut_off)
        defer_in = 0 if in_doubt else max(0, DEFER_AFTER_S - (age or 0))
        return Delivery(interaction, reply, self._conditions, age or 0, defer_in)

    async def _turn_away(
        self, interaction: discord.Interaction, is_throw: bool, began: float, age: float
    ) -> None:
        text = translate(_BUSY)
        shown = await self._backlog.refuse(interaction, text, began - age + ANSWER_WITHIN_S)
        screen, seconds = Screen(text, aside=True), time.monotonic() - began
        self._report(Answered(is_throw, screen, Refused(_BUSY), shown, seconds))

    def _report(self, answered: Answered) -> None:
        if self.observer:
            self.observer(answered)
