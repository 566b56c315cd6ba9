"""One party while it is played: its state, its timer and its message."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from rps.errors import Refused, StoreError
from rps.rules.party import BotThrow, Party
from rps.rules.results import Result
from rps.rules.sentences import say
from rps.rules.throws import Throw
from rps.services.party_bot import PartyBot

from ...text.language import phrase, speaking
from ..request import Request
from ..ui.screen import Screen
from .screens import call_off_question, moved_screen, party_screen
from .writer import Writer

log = logging.getLogger(__name__)

_WAIT_OUT_OUTAGES_S = 5 * 60.0


class Waits(NamedTuple):
    """How long a round stays open, in seconds.

    If nobody picks, each must end within the 15 minutes for which the message can be edited.
    """

    first: float = 120
    later: float = 20


class LiveParty:
    """A press changes the state at once, and the writer shows that soon after."""

    def __init__(
        self, request: Request, bot: PartyBot, waits: Waits, on_end: Callable[["LiveParty"], None]
    ) -> None:
        """`on_end` is called when it is over and its writer has stopped, maybe more than once."""
        interaction = request.interaction
        self._bot, self._waits, self._on_end = bot, waits, on_end
        self._game, self._client = request.game, interaction.client
        self.server, self.channel = interaction.guild_id, interaction.channel_id
        self._language = request.server_language or interaction.locale.value
        self.party = Party(request.player, bot.first_throw())
        self._names: dict[int, str] = {}
        self._named_at: dict[int, float] = {}
        self._note_name(request)
        self._shows_names = True
        self._movers: set[int] = set()
        self._shards_down: set[int | None] = set()
        self._opening = asyncio.Lock()
        self._check: asyncio.Task[None] | None = None
        self._write_to(interaction.id)
        # A countdown goes by Discord's clock, since the host's may be wrong.
        self._discords_lead = interaction.created_at.timestamp() - time.monotonic()
        self._start_timer(waits.first)

    def screen(self, key: int | None = None) -> Screen:
        names = self._names if self._shows_names else dict.fromkeys(self._names, "")
        with speaking(self._language):
            return party_screen(self._prefix(key), self.party, names, self._closes_at)

    def first_screen(self, request: Request) -> Screen:
        async def discard() -> None:
            self._change(self.party.call_off())
            self._on_end(self)

        sent = self._keeps_token(self.screen(), request)
        return replace(sent, if_lost=discard, undone_if_lost=True)

    async def move(self, request: Request) -> Screen:
        """Returns the party for a new message, which takes over once everyone can see it.

        So that nobody can keep it from under the others' fingers, each may do so once a round.
        """
        player, party = request.player, self.party
        has_a_part = player in (party.starter, *party.standing) or request.manages_server
        if party.rounds and not has_a_part:
            raise Refused(say("This party has started without you. Join the next one."))
        if player in self._movers:
            raise Refused(say("You have already moved this party in this round."))
        self._movers.add(player)

        async def take_over() -> None:
            with speaking(self._language):
                self.writer.retire(moved_screen())
            self._write_to(request.interaction.id)
            self.writer.requests.append(request)
            self.writer.redraw()

        async def stay() -> None:
            self._movers.discard(player)

        await self._open_round()
        screen = self.screen(request.interaction.id)
        return replace(screen, if_sent=take_over, if_lost=stay, undone_if_lost=True)

    def pick(self, request: Request, number: int, throw: Throw) -> Screen:
        party = self.party.pick(request.player, number, throw)
        self._note_name(request)
        return self._accept(request, party)

    def start(self, request: Request) -> Screen:
        party = self.party.start(request.player, is_manager=request.manages_server)
        return self._accept(request, party)

    def press_call_off(self, request: Request, *, is_sure: bool) -> Screen:
        self.party.require_in_charge(request.player, is_manager=request.manages_server)
        if not is_sure:
            return call_off_question(self._prefix())
        self._note_name(request)
        self._show(self.party.call_off(request.player))
        return Screen(phrase("This party is over."))

    def call_off(self) -> None:
        if not self.party.is_over:
            self._show(self.party.call_off())

    def forget(self, player: int) -> None:
        """Takes someone out. A result stands, so a party that is over only loses their name."""
        self._movers.discard(player)
        for request in [kept for kept in self.writer.requests if kept.player == player]:
            self.writer.drop(request)
        if self._named_at.pop(player, None) is None:
            return
        self._bot.forget(player)
        if self.party.is_over:
            self._names[player] = ""
            self.writer.redraw()
        else:
            del self._names[player]
            self._show(self.party.without(player))

    async def close(self, within_s: float) -> None:
        """Calls it off, and waits for that to be shown."""
        self.call_off()
        await self.writer.finish(within_s)
        if self._check:
            self._check.cancel()

    def disconnected(self, shard: int | None) -> None:
        """No round closes on time until `reconnected`, since presses cannot arrive."""
        self._shards_down.add(shard)
        self._may_miss_presses = True

    def reconnected(self, shard: int | None) -> None:
        self._shards_down.discard(shard)

    def _prefix(self, key: int | None = None) -> str:
        return f"rps:party:{key or self._key}:{self._language}"

    def _write_to(self, key: int) -> None:
        """`key` is the id of the interaction whose answer is the party's message from now on."""
        self._key = key
        self.writer = Writer(self._draw, self._hide_names, self.call_off, self._end_if_over)

    def _note_name(self, request: Request) -> None:
        self._names.setdefault(request.player, request.interaction.user.display_name)
        self._named_at.setdefault(request.player, request.arrived_at)

    def _accept(self, request: Request, party: Party) -> Screen:
        """Shows a press, whatever becomes of the acknowledgement that this returns."""
        self._show(party)
        screen = Screen(unchanged=True)
        # A press on a message that the party has left counts, but could edit only that message.
        is_here = int(request.fields["key"]) == self._key
        return self._keeps_token(screen, request) if is_here else screen

    def _keeps_token(self, screen: Screen, request: Request) -> Screen:
        writer = self.writer

        async def keep() -> None:  # it can edit only once Discord has the answer
            writer.requests.append(request)

        return replace(screen, if_sent=keep)

    def _hide_names(self) -> None:
        """Shows players by number from now on, since AutoMod may be blocking one's name."""
        self._shows_names = False

    def _show(self, party: Party) -> None:
        self._change(party)
        self.writer.redraw()

    def _change(self, party: Party) -> None:
        was_over, self.party = self.party.is_over, party
        if party.bot is None:
            self._timer.cancel()
            self._movers.clear()
        if party.winners is not None and not was_over:
            result = Result("party", tuple(party.lives), party.winners, self.server)
            self._client.dispatch("rps_result", result)

    def _end_if_over(self) -> None:
        if self.party.is_over:
            self._on_end(self)

    def _start_timer(self, seconds: float, waited: float = 0) -> None:
        self._may_miss_presses = bool(self._shards_down)
        self._closes_at = time.monotonic() + self._discords_lead + seconds
        loop = asyncio.get_running_loop()
        self._timer = loop.call_later(seconds, self._time_is_up, seconds, waited + seconds)

    def _time_is_up(self, seconds: float, waited: float) -> None:
        """Closes the round, unless an outage may have kept someone's pick from arriving."""
        if not self._may_miss_presses:
            self._change(self.party.close())
        elif waited < _WAIT_OUT_OUTAGES_S:
            self._start_timer(seconds, waited)
        else:
            self._change(self.party.call_off())
        self.writer.redraw()

    async def _draw(self) -> Screen:
        if not self._check or self._check.done():
            self._check = asyncio.create_task(self._check_for_deletions())
        await self._open_round()
        if self.party.rounds and not self.party.is_over and not self._is_round_shown():
            # Its time runs from the edit that gets through, so that a fault costs nobody a life.
            self._timer.cancel()
            self._start_timer(self._waits.later)
        return self.screen()

    async def _check_for_deletions(self) -> None:
        """For those made by another process. Nothing waits for it, since the store may stall."""
        with suppress(StoreError):
            for player in list(self._named_at):
                mark = await self._game.deletion_of(player)
                if mark and mark.at > self._named_at.get(player, math.inf):
                    self.forget(player)

    async def _open_round(self) -> None:
        """Opens the next round if none is open."""
        async with self._opening:
            if self.party.bot is None and not self.party.is_over:
                try:
                    throw = await asyncio.to_thread(self._next_throw, self.party)
                    self._change(self.party.open(throw))
                except Exception:
                    log.exception("Could not choose a throw, so a party is called off")
                    self._change(self.party.call_off())

    def _next_throw(self, party: Party) -> BotThrow:
        played = party.rounds[-1]
        self._bot.learn(played.bot.seal.throw, played.picks)
        return self._bot.choose(party.standing)

    def _is_round_shown(self) -> bool:
        """Each round has buttons of its own."""
        shown = self.writer.shown
        return shown is not None and shown.buttons == self.screen().buttons
