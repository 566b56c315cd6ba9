"""Gets one answer to Discord: in time, in order, and through a network that fails."""

import asyncio
import logging
import math
import time
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, ExitStack, suppress
from dataclasses import replace
from enum import Enum, auto
from http import HTTPStatus
from typing import Any

import aiohttp
import discord

from rps.errors import Refused, StoreError
from rps.rules.sentences import say
from rps.services.visit import Deadline

from ..request import Request
from ..ui.screen import Screen
from ..visibility import Reply
from . import wire

log = logging.getLogger(__name__)

_FirstAnswer = Callable[[], Awaitable[discord.InteractionCallbackResponse | None]]

# A time-out is an OSError. discord.py sets none, and hardly ever retries a dropped connection.
_PASSING_ERRORS = (discord.DiscordServerError, aiohttp.ClientError, OSError)
SEND_ERRORS = (discord.HTTPException, *_PASSING_ERRORS)
_ALREADY_ACKNOWLEDGED, _UNKNOWN_MESSAGE = 40060, 10008
_BAD_MESSAGE = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)

ANSWER_WITHIN_S = 3.0
"""Discord's limit for the first answer, from when it made the interaction."""
# Deferring sooner would show "thinking" and cost a second request.
DEFER_AFTER_S = 2.0
_CLOCK_SLACK_S = 0.5
_SHORTEST_TRY_S, _LONG_TRY_S = 0.4, 3.0
_KEEP_EDITING_S = 20.0
_FIRST_RETRY_OF_LIBRARY_S = 1.0
_OVERTAKE_AFTER_S = 0.5
_SLOWEST_BYTES_A_SECOND = 20_000


class Sent(Enum):
    YES = auto()
    BEFORE = auto()
    """Another process has answered it: an earlier one, or a second copy of the bot."""
    LOST = auto()
    """Discord or the network failed, and another message would fare no better."""
    FAULTY = auto()
    """Discord refused this message, as AutoMod may, or drawing it failed. Another may do."""
    HIDDEN = auto()
    """It was for everyone, and Discord showed it to its asker alone."""


class NetworkStatus:
    """What earlier answers have shown about the way to Discord."""

    def __init__(self) -> None:
        self.cut_off = False
        """A retry has failed too, and no first answer has got through since."""
        self._started_at = discord.utils.utcnow()
        self._warned_of_a_copy = False

    def answered_elsewhere(self, interaction: discord.Interaction) -> None:
        """Warns, once, of a second copy of the bot. An event from before the start is a repeat."""
        if interaction.created_at > self._started_at and not self._warned_of_a_copy:
            self._warned_of_a_copy = True
            log.warning(
                "Another process answered a command first, so a second copy of the bot is running "
                "on the same token, and rounds count unseen: stop one of them"
            )


def age_of(interaction: discord.Interaction) -> float | None:
    """In seconds, by the host's clock. None if that looks wrong."""
    age = (discord.utils.utcnow() - interaction.created_at).total_seconds()
    return max(age, 0) if -_CLOCK_SLACK_S < age < ANSWER_WITHIN_S else None


class EditQueue:
    """Keeps the answers that edit one message in order. Each is worked out under `lock`."""

    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.latest: dict[int, Screen] = {}
        """What each pressed message should show by now."""
        self._sending: asyncio.Future[None] | None = None

    async def turn_to_send(self) -> AbstractContextManager[object]:
        """Waits for the answer before, unless that hangs. Send this one inside the result."""
        if self._sending and not self._sending.done():
            await asyncio.wait([self._sending], timeout=_OVERTAKE_AFTER_S)
        self._sending = asyncio.get_running_loop().create_future()
        turn = ExitStack()
        turn.callback(self._sending.set_result, None)
        return turn


class Delivery:
    """The reply to one interaction. It defers by itself when time runs short."""

    def __init__(
        self, request: Request, reply: Reply, network: NetworkStatus, *, is_throw: bool
    ) -> None:
        self._request, self._interaction = request, request.interaction
        self._reply, self._network = reply, network
        self._is_private = False
        """What Discord said that it made of the new message."""
        now, age = time.monotonic(), age_of(request.interaction)
        # In doubt, a throw is deferred before it is played: Discord's reply settles it.
        in_doubt = is_throw and (age is None or network.cut_off)
        defer_in = 0 if in_doubt else max(0, DEFER_AFTER_S - (age or 0))
        self._play_by = request.deadline = Deadline(now + defer_in)
        # Its age is only an estimate, so even one that looks too old gets more than one try.
        self._deadline = now + max(ANSWER_WITHIN_S - (age or 0), 2.5 * _SHORTEST_TRY_S)
        self._deferral: asyncio.Task[Sent] | None = None
        self._timer = asyncio.get_running_loop().call_later(defer_in, self._defer)

    async def require_in_time(self) -> None:
        """Raises Refused unless an answer can still be shown. Near the limit, Discord decides."""
        if time.monotonic() >= self._play_by.at and await self._defer() is not Sent.YES:
            raise Refused(say("That reached me too late, so it did not count."))

    async def send(self, screen: Screen, edits: EditQueue | None = None) -> Sent:
        self._timer.cancel()
        message = self._interaction.message
        if screen.unchanged:
            sent = await self._defer()
        elif edits and message and self._reply is Reply.EDIT and not screen.aside:
            sent = await self._redraw(screen, edits.latest, message.id)
        else:
            sent = await self._deliver(lambda: screen)
        if sent is Sent.YES and self._is_private and self._reply is Reply.EVERYONE:
            sent = Sent.HIDDEN if screen.shows_a_change else sent
        goes_again = sent is Sent.FAULTY and screen.file  # without its file
        if screen.if_lost and sent not in (Sent.YES, Sent.BEFORE) and not goes_again:
            with suppress(StoreError, Refused):
                await screen.if_lost()
        return sent

    async def _redraw(self, screen: Screen, latest: dict[int, Screen], message: int) -> Sent:
        latest[message] = screen
        sent = await self._deliver(lambda: latest[message])
        # If a newer answer has overtaken this one, there is no telling which landed last.
        while sent is Sent.YES and latest[message] is not screen:
            screen = latest[message]
            await self._log_failure(self._after_defer(lambda: latest[message]))
        return sent

    async def _deliver(self, screen: Callable[[], Screen]) -> Sent:
        """Each try asks `screen` anew."""
        # A slow upload would outlast its try, and then share the line with its own retry.
        upload_s = _size(screen()) / _SLOWEST_BYTES_A_SECOND
        if self._deferral is None and upload_s <= max(0, self._deadline - time.monotonic()) / 3:
            return await self._log_failure(self._first_answer(lambda: self._respond(screen())))
        if (deferred := await self._defer()) is not Sent.YES:
            return Sent.LOST if deferred is Sent.FAULTY else deferred
        return await self._log_failure(self._after_defer(screen))

    def _defer(self) -> asyncio.Task[Sent]:
        if self._deferral is None:
            self._deferral = asyncio.create_task(self._log_failure(self._acknowledge()))
        return self._deferral

    async def _log_failure(self, sending: Awaitable[Sent]) -> Sent:
        try:
            return await sending
        except SEND_ERRORS as error:
            why = str(error) or "no reply in time"
            log.warning("Could not answer interaction %d: %s", self._interaction.id, why)
            return Sent.FAULTY if getattr(error, "status", None) in _BAD_MESSAGE else Sent.LOST
        except Exception:
            log.exception("Could not answer interaction %d", self._interaction.id)
            return Sent.FAULTY

    async def _first_answer(self, request: _FirstAnswer) -> Sent:
        """A try gets half of the time that is left. A retry is safe: only one answer is taken."""
        pause, network = 0.0, self._network
        while True:
            sent = time.monotonic()
            half = (self._deadline - sent) / 2
            try:
                async with asyncio.timeout(half if half >= _SHORTEST_TRY_S else _LONG_TRY_S):
                    taken = await request()
            except _PASSING_ERRORS:
                network.cut_off |= pause > 0
                if half < 0:  # this try was only to learn whether an earlier one got through
                    raise
            except discord.HTTPException as error:
                if error.code != _ALREADY_ACKNOWLEDGED:
                    raise
                network.cut_off = False
                if pause or time.monotonic() - sent >= _FIRST_RETRY_OF_LIBRARY_S:
                    return Sent.YES  # an earlier try got through
                network.answered_elsewhere(self._interaction)
                return Sent.BEFORE
            else:
                network.cut_off = False
                self._is_private = bool(taken and taken.is_ephemeral())
                return Sent.YES
            await asyncio.sleep(pause)
            pause = min(2 * pause + 0.05, _SHORTEST_TRY_S)

    async def _acknowledge(self) -> Sent:
        """A press shows no "thinking", so its answer can still be an edit or a new message."""
        private, thinking = self._reply is Reply.PRIVATE, self._interaction.message is None
        defer = self._interaction.response.defer
        sent = await self._first_answer(lambda: defer(ephemeral=private, thinking=thinking))
        if sent is Sent.YES:
            self._play_by.at = math.inf
        return sent

    def _is_edit(self, screen: Screen) -> bool:
        return screen.replaces or (self._reply is Reply.EDIT and not screen.aside)

    def _is_for_asker(self, screen: Screen) -> bool:
        return screen.aside or self._reply is Reply.PRIVATE

    async def _respond(self, screen: Screen) -> discord.InteractionCallbackResponse | None:
        edit, private = self._is_edit(screen), self._is_for_asker(screen)
        return await wire.respond(self._interaction, screen, edit=edit, private=private)

    async def _after_defer(self, screen: Callable[[], Screen]) -> Sent:
        try:
            await self._replace_placeholder(screen)
        except discord.HTTPException as error:
            # Discord's pages disagree on whether Components V2 take a file after a defer.
            if not screen().file or error.status != HTTPStatus.BAD_REQUEST:
                raise
            await _keep_trying(lambda: self._upload_plainly(screen()), _size(screen()))
        return Sent.YES

    async def _replace_placeholder(self, screen: Callable[[], Screen]) -> None:
        interaction, size = self._interaction, _size(screen())
        is_command = interaction.message is None
        fits_placeholder = is_command and (self._reply is Reply.PRIVATE or not screen().aside)
        if fits_placeholder or self._is_edit(screen()):
            edit = interaction.edit_original_response
            await _keep_trying(lambda: edit(**wire.as_edit(screen())), size)
            return
        if is_command:
            # Otherwise the follow-up would take the placeholder's place, and be public like it.
            await _keep_trying(self._delete_placeholder)
        # A retry may show this message twice, which is better than not at all.
        await _keep_trying(lambda: self._follow_up(screen(), wire.as_new(screen())), size)

    async def _follow_up(self, screen: Screen, fields: dict[str, Any]) -> None:
        send, private = self._interaction.followup.send, self._is_for_asker(screen)
        message = self._request.follow_up = await send(**fields, ephemeral=private, wait=True)
        self._is_private = message.flags.ephemeral

    async def _delete_placeholder(self) -> None:
        try:
            await self._interaction.delete_original_response()
        except discord.NotFound as error:
            if error.code != _UNKNOWN_MESSAGE:  # else an earlier try got through
                raise

    async def _upload_plainly(self, screen: Screen) -> None:
        upload = wire.as_plain_upload(screen)
        if self._interaction.message:  # that message cannot go back from Components V2
            await self._follow_up(
                replace(screen, aside=screen.aside or self._is_edit(screen)), upload
            )
        else:
            upload["attachments"] = upload.pop("files")
            await self._interaction.edit_original_response(**upload)


async def _keep_trying(request: Callable[[], Awaitable[object]], size: int = 0) -> None:
    """For what follows a defer. Each try may take as long as all before it."""
    began, upload_s = time.monotonic(), size / _SLOWEST_BYTES_A_SECOND
    while True:
        spent = time.monotonic() - began
        try:
            async with asyncio.timeout(max(_LONG_TRY_S, spent) + upload_s):
                await request()
            return
        except _PASSING_ERRORS:
            if spent > _KEEP_EDITING_S:
                raise
        await asyncio.sleep(min(spent + 0.05, _LONG_TRY_S))


def _size(screen: Screen) -> int:
    return len(screen.file[1]) if screen.file else 0
