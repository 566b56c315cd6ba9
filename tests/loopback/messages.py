"""Creating and editing messages, all or nothing."""

from __future__ import annotations

from tests.loopback.gateway import Gateway
from tests.loopback.limits import (
    check_message,
)
from tests.loopback.model import (
    EPHEMERAL,
    LOADING,
    Json,
    Message,
    Reply,
)
from tests.loopback.payloads import attachment_id


class Messages(Gateway):
    def __init__(self) -> None:
        super().__init__()
        self.messages: dict[int, Message] = {}
        self.slowmode = False  # which makes the answers of a user install private

    def _create(
        self, reply: Reply, data: Json, files: dict[str, bytes], *, loading: bool = False
    ) -> Message:
        event = reply.event
        author = event["member"]["user"] if "member" in event else event["user"]
        guild = int(event["guild_id"]) if "guild_id" in event else None
        message = Message(self._new_id(), int(event["channel_id"]), guild, int(author["id"]))
        message.origin = {k: event[k] for k in ("id", "type", "authorizing_integration_owners")}
        message.origin["user"] = author
        message.flags = (data.get("flags") or 0) & EPHEMERAL
        if self.slowmode and "0" not in event["authorizing_integration_owners"]:
            message.flags |= EPHEMERAL
        if loading:
            message.flags |= LOADING
        else:
            self._edit(message, data, files)
        self.messages[message.id] = message
        return message

    @staticmethod
    def _edit(message: Message, data: Json, files: dict[str, bytes]) -> None:
        """Applies a payload, all or nothing. Fields left out keep their value."""
        new = Message(**vars(message))
        if "content" in data:
            new.content = data["content"] or ""
        for key in ("embeds", "components"):
            if key in data:
                setattr(new, key, data[key] or [])
        if "attachments" in data:
            kept = {str(attachment["id"]) for attachment in data["attachments"] or ()}
            new.files = {n: d for n, d in new.files.items() if attachment_id(new, n) in kept}
        new.files, new.chosen = new.files | files, {}
        new.allowed_mentions = data.get("allowed_mentions")
        new.flags = new.flags & ~LOADING | (data.get("flags") or 0) & ~EPHEMERAL
        check_message(new)
        vars(message).update(vars(new))
