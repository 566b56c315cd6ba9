"""One interaction, with what a page needs to answer it."""

import time
from collections.abc import Awaitable, Callable, Hashable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from typing import Any

import discord
from cachetools import TTLCache

from rps.errors import Refused
from rps.records.server import NO_SETTINGS, ServerSettings
from rps.rules.results import Result
from rps.rules.sentences import say
from rps.services.game import Game, Visit
from rps.services.visit import Deadline

from ..text.language import speaking
from .ui.names import shown_name
from .ui.screen import Screen

SHARE_AGAIN_AFTER_S = 600


@dataclass(slots=True)
class Request:
    game: Game
    interaction: discord.Interaction
    shared: TTLCache[Hashable, bool]
    """The results that were shared lately, by anyone, each with its player and channel."""
    fields: Mapping[str, str] = field(default_factory=dict)
    """The named parts of the pressed button's id."""
    arrived_at: float = field(default_factory=lambda: time.time())
    deadline: Deadline = field(default_factory=Deadline)
    settings: ServerSettings = NO_SETTINGS
    """Those of the server, if it came from one."""
    is_public: bool = False
    """Whether the answer is a new message for everyone in the channel."""
    follow_up: discord.WebhookMessage | None = None
    """The answer, if it had to be sent after a press was acknowledged."""

    @property
    def player(self) -> int:
        return self.interaction.user.id

    @property
    def name(self) -> str:
        """The player's, as a screen may show it."""
        return shown_name(self.player, self.interaction.user.display_name)

    @property
    def visit(self) -> Visit:
        interaction = self.interaction
        return Visit(
            self.player,
            interaction.guild_id,
            str(interaction.id),
            interaction.user.display_name,
            interaction.message.id if interaction.message else None,
            self.arrived_at,
            self.deadline,
        )

    @property
    def server(self) -> int:
        if self.interaction.guild_id is None:
            raise Refused(say("That belongs to a server, so use it in one."))
        return self.interaction.guild_id

    @property
    def manages_server(self) -> bool:
        """A server can show an admin's command to anyone, so Discord's filter is not enough."""
        held = self.interaction.permissions
        return held.manage_guild or held.administrator

    @property
    def is_blocked(self) -> bool:
        return self.player in self.settings.blocked

    @property
    def pressed_in_private(self) -> bool:
        return self.interaction.message is not None and self.interaction.message.flags.ephemeral

    @property
    def chosen(self) -> str:
        """The value that was picked in a menu. Empty for a button."""
        match self.interaction.data:
            case {"values": [str(value), *_]}:
                return value
        return ""

    @property
    def server_language(self) -> str | None:
        return language_of(self.interaction.guild, self.interaction.guild_locale)

    async def edit_answer(self, **fields: Any) -> None:
        """Edits the message that answered this request, or else the one that was pressed."""
        edit = self.follow_up.edit if self.follow_up else self.interaction.edit_original_response
        await edit(**fields)

    def in_language(self, *, public: bool) -> AbstractContextManager[None]:
        """Speaks the player's language, but for a public message on a server that has set one."""
        shared = self.server_language if public else None
        return speaking(shared or self.interaction.locale.value)

    def share(self, result: Hashable, screen: Screen) -> Screen:
        """Returns the screen, or raises Refused if the player has just shared that result here."""
        if (key := (self.interaction.channel_id, self.player, result)) in self.shared:
            raise Refused(say("You shared that here in the last ten minutes."))
        self.shared[key] = True

        async def allow_again() -> None:
            self.shared.pop(key, None)

        return replace(screen, if_lost=allow_again, undone_if_lost=True)

    def announce(self, result: Result) -> None:
        """Tells the bot's `on_rps_result` listeners. Each runs in a task of its own."""
        self.interaction.client.dispatch("rps_result", result)


def language_of(guild: discord.Guild | None, locale: discord.Locale | None) -> str | None:
    """The language that a Community server has set. Discord calls every other one American."""
    is_community = guild is not None and "COMMUNITY" in guild.features
    is_set = is_community or locale is not discord.Locale.american_english
    return locale.value if locale and is_set else None


Page = Callable[[Request], Awaitable[Screen]]
"""What a command or a button does: it calls the game, and returns the screen to show."""
