"""Discord's objects, as JSON."""

from __future__ import annotations

import mimetypes
import secrets
import time
import zlib
from datetime import UTC, datetime

from tests.loopback.model import (
    APP_ID,
    DEFAULT_GUILD,
    DISCORD_EPOCH_MS,
    JOINED,
    MANAGE_ROLES,
    MEMBER,
    OWNER_ID,
    Json,
    Message,
)


def channel_of(guild: int | None, user: int = 0) -> int:
    """Every guild has one text channel, and every user one DM channel."""
    return user + 2 if guild is None else guild + 1


def prize_of(guild: int) -> int:
    return guild + 2


def guild_of(channel: int) -> int:
    return channel - 1


def sent_at(message: Message) -> float:
    """In seconds since 1970, by Discord's clock."""
    return ((message.id >> 22) + DISCORD_EPOCH_MS) / 1000


def attachment_id(message: Message, name: str) -> str:
    return str(message.id + zlib.crc32(name.encode()))


class Payloads:
    def __init__(self) -> None:
        self.port = 0
        self.token = f"loopback.{secrets.token_hex(8)}.fake"
        self.reject_token = False  # REST answers 401, the gateway closes with 4004
        self.guilds = {DEFAULT_GUILD}
        self.names: dict[int, str] = {APP_ID: "Bot"}  # display names by user id
        self.bots = {APP_ID}
        self.community_locales: dict[int, str] = {}  # by guild, as the gateway tells them
        self.with_prize: set[int] = set()  # guilds that have a `prize_of`, which the bot may give
        self.held_roles: set[tuple[int, int]] = set()  # user and role
        self.set_clock(0)

    def set_clock(self, offset: float) -> None:
        """Puts Discord's clock, as ids show it, that many seconds ahead of this machine's."""
        self._clock_offset, self._last_id = offset, 0

    def now(self) -> float:
        return time.time() + self._clock_offset

    def _new_id(self) -> int:
        now = (int(self.now() * 1000) - DISCORD_EPOCH_MS) << 22
        self._last_id = max(self._last_id + 1, now)
        return self._last_id

    def _user_json(self, user: int) -> Json:
        return {
            "id": str(user),
            "username": f"user{user}",
            "global_name": self.names.get(user),
            "discriminator": "0",
            "avatar": None,
            "bot": user in self.bots,
        }

    def _member_json(self, user: int, permissions: int = MEMBER) -> Json:
        return {
            "user": self._user_json(user),
            "roles": [],
            "joined_at": JOINED,
            "flags": 0,
            "permissions": str(permissions),
        }

    @staticmethod
    def _role_json(role: int, name: str = "role") -> Json:
        return {"id": str(role), "name": name, "permissions": str(MEMBER), "position": 0}

    def _channel_json(self, guild: int | None, user: int = 0) -> Json:
        channel = {"id": str(channel_of(guild, user))}
        if guild is None:
            return channel | {"type": 1, "recipients": [self._user_json(user)]}
        return channel | {
            "type": 0,
            "guild_id": str(guild),
            "name": "general",
            "position": 0,
            "permissions": str(MEMBER),
            "permission_overwrites": [],
        }

    def _guild_json(self, guild: int) -> Json:
        roles, me = [self._role_json(guild, "@everyone")], self._member_json(APP_ID)
        if guild in self.with_prize:
            own = self._role_json(guild + 3) | {"position": 2, "permissions": str(MANAGE_ROLES)}
            roles += [self._role_json(prize_of(guild)) | {"position": 1}, own]
            me["roles"] = [own["id"]]
        return {
            "id": str(guild),
            "name": f"Guild {guild}",
            "owner_id": str(OWNER_ID),
            "member_count": 1,
            "joined_at": JOINED,
            "preferred_locale": self.community_locales.get(guild, "en-US"),
            "features": ["COMMUNITY"] if guild in self.community_locales else [],
            "roles": roles,
            "channels": [self._channel_json(guild)],
            "members": [me],
        }

    def _message_json(self, message: Message) -> Json:
        attachments = []
        for name, data in message.files.items():
            url = f"http://127.0.0.1:{self.port}/cdn/attachments/{message.id}/{name}"
            attachments.append(
                {"id": attachment_id(message, name), "filename": name, "size": len(data)}
                | {"url": url, "proxy_url": url, "content_type": mimetypes.guess_type(name)[0]}
            )
        created = datetime.fromtimestamp(sent_at(message), UTC)
        payload = {
            "id": str(message.id),
            "channel_id": str(message.channel),
            "type": 20 if message.origin else 0,
            "author": self._user_json(APP_ID),
            "content": message.content,
            "embeds": message.embeds,
            "components": message.components,
            "attachments": attachments,
            "flags": message.flags,
            "timestamp": created.isoformat(),
            "edited_timestamp": None,
            "tts": False,
            "pinned": False,
            "mention_everyone": False,
            "mentions": [],
            "mention_roles": [],
        }
        if message.origin:
            payload |= {"interaction_metadata": message.origin, "webhook_id": str(APP_ID)}
        return payload
