"""One party while it is played: its state, its timer and its message."""

import asyncio
import logging
import time
from collections.abc import Callable
from typing import NamedTuple

from rps.rules.party import BotThrow, Party
from rps.rules.results import Result
from rps.rules.throws import Throw
from rps.services.party_bot import PartyBot

from ...text.language import speaking
from ..request import Request
from ..ui.screen import Screen
from .screens import party_screen
from .writer import Writer

log = logging.getLogger(__name__)

_WAIT_OUT_OUTAGES_S = 5 * 60.0


class Waits(NamedTuple):
    """How long a round stays open, in seconds.

    If nobody picks, the first wait and three later ones must end within the 15 minutes for which
    Discord lets the message be edited.
    """

    first: float = 120
    later: float = 20


class LiveParty:
    """A press changes the state at once, and the writer shows that soon after."""

    def __init__(
        self, request: Request, bot: PartyBot, waits: Waits, on_end: Callable[[], object]
    ) -> None:
        """`request` is the one that begins it, and whose answer will be its message."""
        interaction = request.interaction
        self._request, self._bot, self._waits, self._on_end = request, bot, waits, on_end
        self.channel = interaction.channel_id
        self._language = request.server_language or interaction.locale.value
        self.party = Party(request.player, bot.first_throw())
        self._names = {request.player: interaction.user.display_name}
        self._shows_names = True
        self._shards_down: set[int | None] = set()
        self.writer = Writer(interaction, self._draw, self._hide_names, self.call_off)
        # A countdown goes by Discord's clock, since the host's may be wrong.
        self._discords_lead = interaction.created_at.timestamp() - time.monotonic()
        self._start_timer(waits.first)

    def screen(self) -> Screen:
        prefix = f"rps:party:{self._request.interaction.id}:{self._language}"
        names = self._names if self._shows_names else dict.fromkeys(self._names, "")
        with speaking(self._language):
            return party_screen(prefix, self.party, names, self._closes_at)

    def pick(self, request: Request, number: int, throw: Throw) -> Screen:
        self._change(self.party.pick(request.player, number, throw))
        self._names.setdefault(request.player, request.interaction.user.display_name)
        return self._accept(request)

    def start(self, request: Request) -> Screen:
        self._change(self.party.start(request.player))
        return self._accept(request)

    def call_off(self) -> None:
        if not self.party.is_over:
            self._change(self.party.call_off())
            self.writer.redraw()

    async def discard(self) -> None:
        """Ends a party whose message could not be posted."""
        self._change(self.party.call_off())

    def disconnected(self, shard: int | None) -> None:
        self._shards_down.add(shard)
        self._may_miss_presses = True

    def reconnected(self, shard: int | None) -> None:
        self._shards_down.discard(shard)

    def _accept(self, request: Request) -> Screen:
        """Shows a press, whatever becomes of the acknowledgement that this returns."""

        async def keep_its_token() -> None:  # which can edit only once Discord has the answer
            self.writer.interactions.append(request.interaction)

        self.writer.redraw()
        return Screen(unchanged=True, if_sent=keep_its_token)

    def _hide_names(self) -> None:
        """Shows players by number from now on, since AutoMod may be blocking one's name."""
        self._shows_names = False

    def _change(self, party: Party) -> None:
        was_over, self.party = self.party.is_over, party
        if party.bot is None:
            self._timer.cancel()
        if party.is_over and not was_over:
            self._on_end()
            if party.winners is not None:
                server = self._request.interaction.guild_id
                self._request.announce(Result("party", tuple(party.lives), party.winners, server))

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
        """Opens the next round if none is open, and returns what the message should show."""
        if self.party.bot is None and not self.party.is_over:
            try:
                throw = await asyncio.to_thread(self._next_throw, self.party)
                self._change(self.party.open(throw))
            except Exception:
                log.exception("Could not choose a throw, so a party is called off")
                self._change(self.party.call_off())
        if self.party.rounds and not self.party.is_over and not self._is_round_shown():
            # Its time runs from the edit that gets through, so that a fault costs nobody a life.
            self._timer.cancel()
            self._start_timer(self._waits.later)
        return self.screen()

    def _next_throw(self, party: Party) -> BotThrow:
        played = party.rounds[-1]
        self._bot.learn(played.bot.seal.throw, played.picks)
        return self._bot.choose(party.standing)

    def _is_round_shown(self) -> bool:
        """Each round has buttons of its own."""
        shown = self.writer.shown
        return shown is not None and shown.buttons == self.screen().buttons
