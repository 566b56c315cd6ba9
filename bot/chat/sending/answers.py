"""Gives every interaction one answer in time, and keeps errors private."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Hashable
from contextlib import nullcontext
from typing import NamedTuple
from weakref import WeakValueDictionary

import discord

from rps.errors import Damaged, NewerFormat, Refused, Unavailable, Unconfirmed
from rps.rules.sentences import say
from rps.services.cache import Cache
from rps.services.last_call import LAST_CALL

from ...text.language import phrase, speaking, translate
from ..ui.screen import Screen
from .backlog import Backlog
from .clock import ANSWER_WITHIN_S
from .delivery import Conditions, Delivery, Line, Sent
from .delivery import Mode as Mode

log = logging.getLogger(__name__)

Work = Callable[[], Awaitable[Screen]]
_Outcome = tuple[Screen, Exception | None, bool]
"""The middle three fields of `Answered`."""

# Discord allows 3 s. Deferring sooner would show "thinking" and cost a second request.
DEFER_AFTER_S = 2.0
_FINISH_WITHIN_S = 8.0
_BUSY = say("I am too busy right now, so that throw did not count. Try again in a moment.")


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
        return self.is_throw and not self.error and _shows_a_new_round(self.screen)


def _shows_a_new_round(screen: Screen) -> bool:
    """A throw on someone else's board, or on a deleted one, gets no board back."""
    return not (screen.aside or screen.replaces or screen.only_redraws)


class Answers:
    def __init__(self) -> None:
        self.observer: Callable[[Answered], None] | None = None
        self._in_hand = 0
        self._idle = asyncio.Event()
        self._idle.set()
        self._stopping = False
        self._seen: Cache[int, bool] = Cache(2000)
        self._lines: WeakValueDictionary[Hashable, Line] = WeakValueDictionary()
        self._conditions = Conditions()
        self._backlog = Backlog()

    async def give(
        self,
        interaction: discord.Interaction,
        mode: Mode,
        work: Work,
        *,
        is_throw: bool = False,
        queue: Hashable = None,
        is_pick: bool = False,
    ) -> None:
        """Sends what `work` returns, or says privately why it failed.

        Answers in one `queue` are worked out and sent one at a time, so an older cannot land last.
        Work that could no longer be answered is not done. Throws, and picks in a duel, are refused
        when too many are waiting.
        """
        # A repeat must not play a round that the player has been told did not count.
        repeated = self._seen.take(interaction.id)
        self._seen.put(interaction.id, True)
        if repeated:
            return
        began, plays = time.monotonic(), is_throw or is_pick
        age = self._conditions.clock.age(interaction.id, began)
        # In doubt, a throw is deferred before it is played: Discord's reply settles it.
        in_doubt, age = plays and (age is None or self._conditions.cut_off), age or 0.0
        self._in_hand += 1
        self._idle.clear()
        try:
            with speaking(interaction.locale.value):
                player = interaction.user.id if plays else None
                if player is None or self._backlog.enter(player):
                    defer_in = 0 if in_doubt else max(0, DEFER_AFTER_S - age)
                    delivery = Delivery(interaction, mode, self._conditions, age, defer_in)
                    outcome = await self._serve(delivery, work, is_throw, queue, player)
                else:
                    outcome = await self._refuse(interaction, began - age)
            if self.observer:
                self.observer(Answered(is_throw, *outcome, time.monotonic() - began))
        finally:
            self._in_hand -= 1
            if not self._in_hand:
                self._idle.set()

    async def _refuse(self, interaction: discord.Interaction, made_at: float) -> _Outcome:
        text = translate(_BUSY)
        shown = await self._backlog.refuse(interaction, text, made_at + ANSWER_WITHIN_S)
        return Screen(text, aside=True), Refused(_BUSY), shown

    async def _serve(
        self, delivery: Delivery, work: Work, is_throw: bool, queue: Hashable, player: int | None
    ) -> _Outcome:
        """`player` has a place in the backlog. It is freed before sending, which may be slow."""
        line = None if queue is None else self._lines.setdefault(queue, Line())
        try:
            async with line.lock if line else nullcontext():
                screen, error = await self._screen(delivery, work, is_throw)
                sending = await line.turn_to_send() if line else None
        finally:
            if player is not None:
                self._backlog.leave(player)
        try:
            sent = await delivery.send(screen, line)
        finally:
            if sending:
                sending.set_result(None)
        if sent is Sent.FAULTY:
            counted = is_throw and _shows_a_new_round(screen)
            await delivery.send(Screen(_counted_unseen() if counted else _went_wrong(), aside=True))
        return screen, error, sent in (Sent.YES, Sent.BEFORE)

    async def _screen(
        self, delivery: Delivery, work: Work, is_throw: bool
    ) -> tuple[Screen, Exception | None]:
        earlier = LAST_CALL.set(delivery.require_in_time)
        try:
            await delivery.require_in_time()
            if self._stopping:
                raise Refused(say("I am restarting, so that did not count. Try again shortly."))
            return await work(), None
        except Exception as error:
            return Screen(explain(error, is_throw=is_throw), aside=True), error
        finally:
            LAST_CALL.reset(earlier)

    async def finish(self) -> None:
        """Takes no more work, and waits for the answers in hand."""
        self._stopping = True
        try:
            await asyncio.wait_for(self._idle.wait(), _FINISH_WITHIN_S)
        except TimeoutError:
            log.warning("Stopping with %d answers unsent", self._in_hand)


def explain(error: Exception, *, is_throw: bool = False) -> str:
    """What to tell the player. The host gets the details in the log."""
    if isinstance(error, Refused):
        return translate(error.sentence)
    if not isinstance(error, Damaged | Unavailable):
        log.error("An interaction failed", exc_info=error)
        if is_throw:
            return phrase(
                "Something went wrong on my side, and it is in the host's log. Your throw may "
                "have counted, so check your score before you throw again."
            )
        return _went_wrong()
    log.error("%s", error)
    if isinstance(error, Unconfirmed):
        return phrase(
            "My storage failed while saving, so that may not have counted. Check `/rps stats`."
        )
    if isinstance(error, NewerFormat):
        cause = phrase("That record is from a newer version of me. Ask the host to upgrade me.")
    elif isinstance(error, Damaged):
        cause = phrase(
            "That record is damaged, so I have left it as it is. Ask the host to restore it or, "
            "if it is yours, start afresh with `/rps forget`."
        )
    else:
        cause = phrase("I cannot use my storage right now. Please try again soon.")
    result = phrase("That round did not count.") if is_throw else phrase("Nothing was changed.")
    return f"{result}\n{cause}"


def _went_wrong() -> str:
    return phrase("Something went wrong on my side, and it is in the host's log. Please try again.")


def _counted_unseen() -> str:
    return phrase(
        "Your throw counted, but something went wrong as I showed it. It is in the host's log."
    )
