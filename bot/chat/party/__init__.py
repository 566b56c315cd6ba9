"""`/rps party`: the whole channel against the bot. A party lives in memory, and stores nothing."""

import asyncio
from dataclasses import replace
from random import Random, SystemRandom

import discord

from rps import Throw
from rps.errors import NotYours, Refused
from rps.rules.sentences import say
from rps.services.game import Game
from rps.services.party_bot import PartyBot

from ...text.language import prepare, speaking
from ..buttons import THROW_FIELD, ButtonHandler
from ..reach import require_reach
from ..request import Request
from ..sending.answers import ThrowKind
from ..ui.pressed import has_button
from ..ui.screen import Screen
from ..visibility import Reply
from .live import LiveParty, Waits
from .screens import START_ID as START_ID
from .screens import called_off_screen

MOST_PARTIES = 100
_PARTY_FIELDS = r"rps:party:(?P<key>\d+):(?P<language>[\w-]+)"
# A press that was made before the end may arrive after it, and must not call the party off.
_KEEP_ENDED_S = 15 * 60.0
_CLOSE_WITHIN_S = 4.0


class Parties:
    """The parties of this process, by the id of the interaction that began each."""

    def __init__(self, game: Game) -> None:
        self.waits = Waits()
        self.rng: Random = SystemRandom()
        self._catalog = game.opponents.catalog
        self._parties: dict[int, LiveParty] = {}
        pick = rf"{_PARTY_FIELDS}:(?P<round>\d+):{THROW_FIELD}"
        self.buttons = (
            ButtonHandler(START_ID, self.begin, Reply.EVERYONE),
            ButtonHandler(pick, self._press, throw_kind=ThrowKind.PICK, queued=False),
            ButtonHandler(f"{_PARTY_FIELDS}:start", self._press, queued=False),
        )

    async def begin(self, request: Request) -> Screen:
        _require_company(request.interaction)
        channels = [live.channel for live in self._parties.values() if not live.party.is_over]
        if request.interaction.channel_id in channels:
            raise Refused(say("This channel has a party already. Join it, or wait for its end."))
        if len(channels) >= MOST_PARTIES:
            raise Refused(say("I have too many parties going. Try again in a few minutes."))
        key, loop = request.interaction.id, asyncio.get_running_loop()
        bot = PartyBot(self._catalog, self.rng)
        live = self._parties[key] = LiveParty(
            request, bot, self.waits, lambda: loop.call_later(_KEEP_ENDED_S, self._parties.pop, key)
        )
        return replace(live.screen(), if_lost=live.discard, undone_if_lost=True)

    def disconnected(self, shard: int | None) -> None:
        """No round closes on time until `reconnected`, since presses cannot arrive."""
        for live in self._parties.values():
            live.disconnected(shard)

    def reconnected(self, shard: int | None) -> None:
        for live in self._parties.values():
            live.reconnected(shard)

    async def close(self) -> None:
        """Calls off every party, on screen."""
        parties = list(self._parties.values())
        for live in parties:
            live.call_off()
        await asyncio.gather(*(live.writer.finish(_CLOSE_WITHIN_S) for live in parties))

    async def _press(self, request: Request) -> Screen:
        fields = request.fields
        if (live := self._parties.get(int(fields["key"]))) is None:
            return await _lost_party(request)
        if live.party.is_over and live.writer.is_behind(live.screen()):
            return live.screen()
        if "throw" in fields:
            return live.pick(request, int(fields["round"]), Throw(fields["throw"]))
        return live.start(request)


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
    await prepare(language)
    with speaking(language):
        return called_off_screen()
