"""What people do: type commands and press buttons."""

from __future__ import annotations

import asyncio
import contextlib
import secrets
import time
from collections.abc import Mapping, Sequence
from typing import Any

from tests.loopback.limits import (
    option_value,
)
from tests.loopback.model import (
    ADMINISTRATOR,
    APP_ID,
    CHANNEL,
    DEFAULT_GUILD,
    DEFAULT_USER,
    FILE_LIMIT,
    GROUP,
    MEMBER,
    MENTIONABLE,
    ROLE,
    USER,
    Json,
    Message,
    Refused,
    Reply,
    walk,
)
from tests.loopback.payloads import channel_of
from tests.loopback.rest import Rest


class Users(Rest):
    locale = guild_locale = "en-US"
    event_delay = 0.0
    """How long an interaction takes to reach the gateway. Its three seconds are running."""
    latest_interaction = 0

    async def slash(
        self,
        line: str,
        *,
        user: int = DEFAULT_USER,
        guild: int | None = DEFAULT_GUILD,
        options: Mapping[str, Any] | None = None,
        permissions: int = MEMBER,
        name: str | None = None,
        user_install: bool = False,
        force: bool = False,
        focused: str | None = None,
        duplicate: bool = False,
        timeout: float = 15,
        linger: float = 0,
    ) -> Reply:
        """Runs a command and returns at its first real content, or when none came in time.

        Words left after the subcommands fill the options in order. User options take an id.
        ``guild=None`` is a DM with the bot; with ``user_install``, a DM between people.
        ``force`` skips the client's checks of permissions, context and values.
        ``focused`` names an option to autocomplete. ``duplicate`` delivers the event twice.
        ``linger`` waits until the bot has been quiet for that many seconds.
        """
        first, *words = line.removeprefix("/").split()
        # A new bot connects without waiting for its commands to be sent.
        end = time.monotonic() + timeout
        while not self._knows_command(first) and time.monotonic() < end:
            await asyncio.sleep(0.01)
        command = self._find_command(first, None if user_install else guild)
        if not force:
            self._check_access(command, guild, permissions, user_install)
        data: Json = {k: command[k] for k in ("id", "name", "type", "guild_id") if k in command}
        node, parent = command, data
        while branches := {o["name"]: o for o in node.get("options") or () if o["type"] <= GROUP}:
            if not words or words[0] not in branches:
                raise Refused(f"/{line}: needs one of the subcommands {sorted(branches)}")
            node = branches[words.pop(0)]
            parent["options"] = [{"name": node["name"], "type": node["type"], "options": []}]
            parent = parent["options"][0]

        schema = {option["name"]: option for option in node.get("options") or ()}
        values = dict(options or {})
        free = [key for key in schema if key not in values]
        if len(words) > len(free) or values.keys() - schema.keys():
            raise Refused(f"/{line}: takes only the options {list(schema)}")
        values |= zip(free, words, strict=False)
        missing = [k for k, option in schema.items() if option.get("required") and k not in values]
        if missing and not (force or focused):
            raise Refused(f"/{line}: needs {missing}")
        parent["options"] = []
        for key, value in values.items():
            item = {"name": key, "type": schema[key]["type"]}
            if key == focused:
                item |= {"value": str(value), "focused": True}
            else:
                item["value"] = value if force else option_value(schema[key], value)
                self._resolve(data, item, guild)
            parent["options"].append(item)

        event = self._event(4 if focused else 2, data, user, guild, permissions, name, user_install)
        return await self._interact(event, None, duplicate, timeout, linger)

    async def click(
        self,
        message: Message | Reply,
        target: str,
        *,
        user: int = DEFAULT_USER,
        values: Sequence[str] | None = None,
        as_seen: Message | None = None,
        permissions: int = MEMBER,
        name: str | None = None,
        duplicate: bool = False,
        timeout: float = 15,
        linger: float = 0,
    ) -> Reply:
        """Presses a button by custom_id, label or emoji; ``values`` picks from a string select.

        ``as_seen`` is an earlier copy of the message, on a client that an edit has not reached.
        """
        candidates = message.messages if isinstance(message, Reply) else [message]
        found = [
            (shown, c)
            for shown in candidates
            for c in walk((as_seen or shown).components)
            if "custom_id" in c
            and target in (c["custom_id"], c.get("label"), (c.get("emoji") or {}).get("name"))
        ]
        if not found:
            raise Refused(f"no component {target!r} in {[m.components for m in candidates]}")
        shown, component = found[0]
        if component.get("disabled") or shown.deleted or (shown.ephemeral and shown.user != user):
            raise Refused(f"{target!r} is disabled, deleted or invisible to user {user}")
        data = {"custom_id": component["custom_id"], "component_type": component["type"]}
        if values is not None:
            if shown.chosen.get((user, component["custom_id"])) == list(values):
                raise Refused(f"{values} is still chosen in {target!r}, so nothing is sent")
            data["values"] = shown.chosen[user, component["custom_id"]] = list(values)
        owners = (shown.origin or {}).get("authorizing_integration_owners", {})
        event = self._event(3, data, user, shown.guild, permissions, name, "1" in owners)
        event["authorizing_integration_owners"] = owners or event["authorizing_integration_owners"]
        event["channel_id"] = event["channel"]["id"] = str(shown.channel)
        event["message"] = self._message_json(shown)
        return await self._interact(event, shown, duplicate, timeout, linger)

    async def redeliver(self, reply: Reply) -> None:
        """Sends an earlier interaction's event again."""
        guild = reply.event.get("guild_id")
        await self.dispatch("INTERACTION_CREATE", reply.event, guild and int(guild))

    def _knows_command(self, name: str) -> bool:
        return any(command["name"] == name for scope in self.commands.values() for command in scope)

    def _find_command(self, name: str, guild: int | None) -> Json:
        visible = self.commands.get(guild, []) + self.commands.get(None, [])
        for command in visible:
            if command["name"] == name and command["type"] == 1:
                return command
        raise Refused(f"/{name} is not synced here; there is {[c['name'] for c in visible]}")

    @staticmethod
    def _check_access(command: Json, guild: int | None, held: int, user_install: bool) -> None:
        context = 0 if guild is not None else 2 if user_install else 1
        contexts = command.get("contexts") or (
            [0, 1, 2] if command.get("dm_permission", True) else [0]
        )
        installs = command.get("integration_types") or [0]
        if context not in contexts or int(user_install) not in installs:
            raise Refused(f"/{command['name']} is not offered in this context")
        needed = command.get("default_member_permissions")
        if guild is None or needed is None or held & ADMINISTRATOR:
            return
        if int(needed) == 0 or int(needed) & ~held:
            raise Refused(f"/{command['name']} is hidden from members without permission {needed}")

    def _resolve(self, data: Json, option: Json, guild: int | None) -> None:
        entries: Json = {}
        if option["type"] in (USER, MENTIONABLE):
            entries["users"] = self._user_json(int(option["value"]))
            if guild is not None:
                entries["members"] = self._member_json(int(option["value"]))
                del entries["members"]["user"]
        elif option["type"] == ROLE:
            entries["roles"] = self._role_json(int(option["value"]))
        elif option["type"] == CHANNEL:
            entries["channels"] = self._channel_json(guild) | {"id": str(option["value"])}
        for kind, entry in entries.items():
            option["value"] = str(option["value"])
            data.setdefault("resolved", {}).setdefault(kind, {})[option["value"]] = entry

    def _event(
        self,
        kind: int,
        data: Json,
        user: int,
        guild: int | None,
        permissions: int,
        name: str | None,
        user_install: bool,
    ) -> Json:
        if name is not None:
            self.names[user] = name
        event = {
            "id": str(self._new_id()),
            "application_id": str(APP_ID),
            "type": kind,
            "data": data,
            "token": secrets.token_hex(32),
            "version": 1,
            "channel": self._channel_json(guild, user),
            "channel_id": str(channel_of(guild, user)),
            "app_permissions": str(MEMBER),
            "locale": self.locale,
            "entitlements": [],
            "attachment_size_limit": FILE_LIMIT,
            "authorizing_integration_owners": (
                {"1": str(user)} if user_install else {"0": str(guild or 0)}
            ),
        }
        if guild is None:
            return event | {"context": 2 if user_install else 1, "user": self._user_json(user)}
        return event | {
            "context": 0,
            "guild_id": str(guild),
            "guild": {"id": str(guild), "locale": self.guild_locale, "features": []},
            "guild_locale": self.guild_locale,
            "member": self._member_json(user, permissions),
        }

    async def _interact(
        self, event: Json, source: Message | None, duplicate: bool, timeout: float, linger: float
    ) -> Reply:
        guild = int(event["guild_id"]) if "guild_id" in event else None
        if guild and guild not in self.guilds and "0" in event["authorizing_integration_owners"]:
            await self.join_guild(guild)
        reply = Reply(int(event["id"]), time.perf_counter(), event, source)
        self._replies[event["token"]] = reply
        self.latest_interaction = reply.id
        if self.event_delay:
            await asyncio.sleep(self.event_delay)
        for _ in range(2 if duplicate else 1):
            await self.dispatch("INTERACTION_CREATE", event, guild)
        while not reply.ok:
            allowed = self.ack_deadline if reply.ack_s is None else timeout
            if not await self._changes(reply, reply.sent_at + allowed - time.perf_counter()):
                break
        while linger and await self._changes(reply, linger):
            if time.perf_counter() - reply.sent_at > timeout:
                break
        return reply

    @staticmethod
    async def _changes(reply: Reply, within: float) -> bool:
        reply._changed.clear()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(within):
                await reply._changed.wait()
        return reply._changed.is_set()
