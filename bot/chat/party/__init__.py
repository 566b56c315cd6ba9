"""`/rps party`: the whole channel against the bot. A party lives in memory, and stores nothing."""

import asyncio
from contextlib import suppress
from random import Random, SystemRandom

import discord
from cachetools import LRUCache

from rps import Throw
from rps.errors import NotYours, Refused
from rps.rules.sentences import say
from rps.services.game import Game
from rps.services.party_bot import PartyBot

from ...text.language import speaking
from ..buttons import THROW_FIELD, ButtonHandler
from ..request import Request
from ..sending.answers import ThrowKind
from ..ui.navigation import has_button
from ..ui.screen import Screen
from ..verify import party_proof_page
from ..visibility import Reply, require_reach
from .live import LiveParty, Waits
from .screens import PROOF_ID, interrupted_screen
from .screens import START_ID as START_ID

MOST_PARTIES = 100
_PARTY_FIELDS = r"rps:party:(?P<key>\d+):(?P<language>[\w-]+)"
_KEEP_UNSHOWN_END_S = 15 * 60.0
_CLOSE_WITHIN_S = 4.0


class Parties:
    """The parties of this process, by the id of each interaction that began or moved one."""

    def __init__(self, game: Game) -> None:
        self.waits = Waits()
        self.rng: Random = SystemRandom()
        self._game = game
        self._parties: dict[int, LiveParty] = {}
        # A press that was made before the end may arrive after it, and must not call the party off.
        self._ended: LRUCache[int, bool] = LRUCache(2000)
        game.forget_listeners.append(self.take_out)
        pick = rf"{_PARTY_FIELDS}:(?P<round>\d+):{THROW_FIELD}"
        proof = rf"{PROOF_ID}:(?P<round>\d+):(?P<text>{THROW_FIELD}:\w+)"
        self.buttons = (
            ButtonHandler(START_ID, self.begin, Reply.EVERYONE),
            ButtonHandler(pick, self._press, throw_kind=ThrowKind.PICK, queued=False),
            ButtonHandler(f"{_PARTY_FIELDS}:(?P<action>start|ask|off)", self._press, queued=False),
            ButtonHandler(proof, party_proof_page, Reply.PRIVATE),
        )

    async def begin(self, request: Request) -> Screen:
        """Begins a party, or moves the channel's own to a new message."""
        interaction = request.interaction
        _require_company(interaction)
        going = {live.channel: live for live in self.all() if not live.party.is_over}
        if live := going.get(interaction.channel_id):
            if interaction.message:  # half a room may tap Play again at once
                raise Refused(say("This channel has a party already. `/rps party` brings it here."))
            screen = await live.move(request)
            self._parties[interaction.id] = live
            return screen
        if any(live.party.starter == request.player for live in going.values()):
            why = say("You have a party in another channel. Call it off, or wait for its end.")
            raise Refused(why)
        if len(going) >= MOST_PARTIES:
            raise Refused(say("I have too many parties going. Try again in a few minutes."))
        bot = PartyBot(self._game.opponents.catalog, self.rng)
        live = self._parties[interaction.id] = LiveParty(request, bot, self.waits, self._on_end)
        return live.first_screen(request)

    async def close(self) -> None:
        """Calls off every party, on screen."""
        with suppress(ValueError):
            self._game.forget_listeners.remove(self.take_out)
        await asyncio.gather(*(live.close(_CLOSE_WITHIN_S) for live in self.all()))

    def all(self) -> set[LiveParty]:
        return set(self._parties.values())

    def take_out(self, player: int, server: int | None = None) -> None:
        """Of that server's parties, or with None, of all."""
        for live in self.all():
            if server in (None, live.server):
                live.forget(player)

    def _on_end(self, live: LiveParty) -> None:
        """Lets a party go, unless its message has yet to show the end, which a press can do."""
        if live.writer.requests and live.writer.is_behind(live.screen()):
            asyncio.get_running_loop().call_later(_KEEP_UNSHOWN_END_S, self._release, live)
        else:
            self._release(live)

    def _release(self, live: LiveParty) -> None:
        for key in [key for key, other in self._parties.items() if other is live]:
            del self._parties[key]
            if live.writer.requests:  # else a message may stand that was never edited
                self._ended[key] = True

    async def _press(self, request: Request) -> Screen:
        fields, key = request.fields, int(request.fields["key"])
        if key in self._ended:
            raise NotYours(say("This party is over."))
        if (live := self._parties.get(key)) is None:
            return await _lost_party(request)
        if live.party.is_over and live.writer.is_behind(live.screen()):
            return live.screen()
        if "throw" in fields:
            return live.pick(request, int(fields["round"]), Throw(fields["throw"]))
        if fields["action"] == "start":
            return live.start(request)
        return live.press_call_off(request, is_sure=fields["action"] == "off")


def _require_company(interaction: discord.Interaction) -> None:
    """Refuses a party wherever an open duel is refused."""
    try:
        require_reach(interaction)
    except Refused:
        why = say("Nobody else can see this chat. Start the party where your friends are.")
        raise Refused(why) from None


async def _lost_party(request: Request) -> Screen:
    """Calls off a party that went down with its process, unless its message shows the end."""
    message, language = request.interaction.message, request.fields["language"]
    if message is None or has_button(message, START_ID):
        raise NotYours(say("This party is over."))
    with speaking(language):
        return interrupted_screen()
