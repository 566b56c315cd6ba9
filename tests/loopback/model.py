"""Constants of the protocol, and what a test gets back."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

API = "/api/v10"
APP_ID = 900_000_000_000_000_001  # also the bot's user id
OWNER_ID = 900_000_000_000_000_002
DEFAULT_USER = 123
DEFAULT_GUILD = 456
FILE_LIMIT = 10 * 1024 * 1024

ADMINISTRATOR = 1 << 3
MANAGE_GUILD = 1 << 5
MANAGE_ROLES = 1 << 28
# View channel, send messages, embed links, attach files, read history, use commands.
MEMBER = 1 << 10 | 1 << 11 | 1 << 14 | 1 << 15 | 1 << 16 | 1 << 31

EPHEMERAL, LOADING, V2 = 1 << 6, 1 << 7, 1 << 15  # message flags
GUILDS_INTENT, PRIVILEGED_INTENTS = 1, 1 << 1 | 1 << 8 | 1 << 15
SUBCOMMAND, GROUP, STRING, INTEGER, BOOLEAN, USER = 1, 2, 3, 4, 5, 6  # option types
CHANNEL, ROLE, MENTIONABLE, NUMBER = 7, 8, 9, 10
ROW, BUTTON = 1, 2  # component types
DISCORD_EPOCH_MS = 1_420_070_400_000
JOINED = "2024-01-01T00:00:00+00:00"


class Refused(Exception):
    """Discord's own client would not let a user do this."""


class ApiError(Exception):
    """An error answer to one of the bot's requests."""

    def __init__(self, status: int, code: int, message: str) -> None:
        super().__init__(f"{status} ({code}) {message}")
        self.status, self.code, self.message = status, code, message


@dataclass
class Message:
    """A message as it stands now: later edits change it in place."""

    id: int
    channel: int
    guild: int | None
    user: int | None = None  # whose interaction created it
    content: str = ""
    embeds: list[Json] = field(default_factory=list)
    components: list[Json] = field(default_factory=list)
    files: dict[str, bytes] = field(default_factory=dict)
    allowed_mentions: Json | None = None
    flags: int = 0
    deleted: bool = False
    origin: Json | None = field(default=None, repr=False)  # interaction_metadata
    # What each user still sees chosen in a menu, until the message is edited.
    chosen: dict = field(default_factory=dict, repr=False)

    @property
    def ephemeral(self) -> bool:
        return bool(self.flags & EPHEMERAL)

    @property
    def buttons(self) -> list[Json]:
        return [c for c in walk(self.components) if c["type"] == BUTTON]

    @property
    def text(self) -> str:
        """All visible text: content, embeds, text displays, labels and placeholders."""
        parts = [self.content]
        for embed in self.embeds:
            parts += [text for _, text, _ in embed_texts(embed)]
        for component in walk(self.components):
            parts += [component.get(key) or "" for key in ("content", "label", "placeholder")]
        return "\n".join(part for part in parts if part)


@dataclass
class Reply:
    """All that the bot did about one interaction. Later follow-ups keep arriving in it."""

    id: int
    sent_at: float
    event: Json = field(repr=False)
    source: Message | None = field(default=None, repr=False)  # the clicked message
    original: Message | None = field(default=None, repr=False)
    messages: list[Message] = field(default_factory=list)  # created or edited, in order
    callback_type: int | None = None
    ack_s: float | None = None  # None: the user saw "The application did not respond"
    final_s: float | None = None  # to the latest content; None: none came
    choices: list[Json] = field(default_factory=list)
    modal: Json | None = None
    errors: list[ApiError] = field(default_factory=list)
    followups: int = 0
    _changed: asyncio.Event = field(default_factory=asyncio.Event, repr=False)

    @property
    def ok(self) -> bool:
        return self.final_s is not None

    @property
    def deferred(self) -> bool:
        return self.callback_type in (5, 6)

    @property
    def message(self) -> Message:
        """The first message created or edited; the shortcuts below read it."""
        if not self.messages:
            raise LookupError(f"the bot showed no message: {self!r}")
        return self.messages[0]

    @property
    def content(self) -> str:
        return self.message.content

    @property
    def embeds(self) -> list[Json]:
        return self.message.embeds

    @property
    def components(self) -> list[Json]:
        return self.message.components

    @property
    def buttons(self) -> list[Json]:
        return self.message.buttons

    @property
    def ephemeral(self) -> bool:
        return self.message.ephemeral

    @property
    def allowed_mentions(self) -> Json | None:
        return self.message.allowed_mentions

    @property
    def files(self) -> dict[str, bytes]:
        """The files of all its messages, by name."""
        return {name: data for m in self.messages for name, data in m.files.items()}

    @property
    def text(self) -> str:
        """The visible text of all its messages."""
        return "\n".join(m.text for m in self.messages if not m.deleted)

    def _show(self, message: Message | None) -> None:
        if message is not None and all(m is not message for m in self.messages):
            self.messages.append(message)
        self.final_s = time.perf_counter() - self.sent_at
        self._changed.set()


def walk(components: Iterable[Json]) -> Iterator[Json]:
    for component in components:
        yield component
        yield from walk(component.get("components", ()))
        if "accessory" in component:
            yield component["accessory"]


def embed_texts(embed: Json) -> Iterator[tuple[str, str, int]]:
    """Each text of an embed in reading order, with its name and its limit."""
    yield "author.name", embed.get("author", {}).get("name") or "", 256
    yield "title", embed.get("title") or "", 256
    yield "description", embed.get("description") or "", 4096
    for item in embed.get("fields", ()):
        yield "field.name", item.get("name") or "", 256
        yield "field.value", item.get("value") or "", 1024
    yield "footer.text", embed.get("footer", {}).get("text") or "", 2048
