"""The HTTP routes: login, command sync, interaction responses and posts."""

from __future__ import annotations

import json
import time

from aiohttp import BodyPartReader, web

from tests.loopback.limits import (
    check_choices,
    check_command,
    limit,
    require,
)
from tests.loopback.middleware import Middleware, json_response
from tests.loopback.model import (
    API,
    APP_ID,
    LOADING,
    OWNER_ID,
    V2,
    ApiError,
    Json,
    Message,
    Reply,
)
from tests.loopback.payloads import guild_of, sent_at

_NONCE_LIFE_S = 120


def _as_stored(value: object, translations: bool) -> object:
    """A command as Discord gives it back: without what is empty, or translations unless asked."""
    if isinstance(value, list):
        return [_as_stored(part, translations) for part in value]
    if not isinstance(value, dict):
        return value
    return {
        name: _as_stored(part, translations)
        for name, part in value.items()
        if part is not False and part not in (None, [], {})
        if translations or not name.endswith("_localizations")
    }


async def _read_body(request: web.Request) -> tuple[Json, dict[str, bytes]]:
    if not request.content_type.startswith("multipart/"):
        return json.loads(await request.read() or b"{}"), {}
    payload: Json = {}
    files: dict[str, bytes] = {}
    async for part in await request.multipart():
        assert isinstance(part, BodyPartReader)
        data = bytes(await part.read())
        if part.name == "payload_json":
            payload = json.loads(data)
        else:
            files[part.filename or "unknown"] = data
    return payload, files


class Rest(Middleware):
    def __init__(self) -> None:
        super().__init__()
        self.shards = 1  # what /gateway/bot recommends
        self.logins_left, self.logins_reset_after = 1000, 0.0
        self.install_types = [0, 1]  # guild and user, as ticked in the portal
        self.interactions_endpoint_url: str | None = None
        self.ack_deadline = 3.0
        self.takes_deferred_v2_files = True  # Discord's pages disagree
        self.token_life = 15 * 60.0
        self.commands: dict[int | None, list[Json]] = {}  # by guild; None is global
        self.syncs: list[int | None] = []  # the scope of each bulk overwrite, or upsert of /rps
        self.posts: list[Message] = []  # the messages that answer no interaction
        self.read_only: set[int] = set()  # channels in which the bot may not send
        self.global_limit_s = 0.0  # the next post meets a global rate limit of so long
        self._nonces: dict[object, Message] = {}

    def application(self) -> web.Application:
        app = web.Application(middlewares=[self._middleware], client_max_size=128 << 20)
        hook = API + "/webhooks/{app}/{token}"
        for method, path, handler in (
            ("GET", "/ws", self._gateway),
            ("GET", API + "/gateway{bot:(?:/bot)?}", self._get_gateway),
            ("GET", API + "/oauth2/applications/@me", self._get_application),
            ("GET", API + r"/users/{user:@me|\d+}", self._get_user),
            ("*", API + "/applications/{app}/commands", self._commands),
            ("*", API + "/applications/{app}/guilds/{guild}/commands", self._commands),
            ("POST", API + "/interactions/{id}/{token}/callback", self._callback),
            ("POST", hook, self._followup),
            ("*", hook + "/messages/{message}", self._webhook_message),
            ("POST", API + "/channels/{channel}/messages", self._post),
            ("GET", API + "/guilds/{guild}/members/{user}", self._get_member),
            ("*", API + "/guilds/{guild}/members/{user}/roles/{role}", self._member_role),
            ("*", "/{path:.*}", self._unknown),
        ):
            app.router.add_route(method, path, handler)
        return app

    async def _unknown(self, request: web.Request) -> web.Response:
        raise ApiError(404, 0, f"the stand-in lacks {request.method} {request.path}")

    async def _get_gateway(self, _: web.Request) -> web.Response:
        limit = {"total": 1000, "remaining": self.logins_left, "max_concurrency": 1}
        limit["reset_after"] = int(self.logins_reset_after * 1000)
        url = f"ws://127.0.0.1:{self.port}/ws"
        return json_response({"url": url, "shards": self.shards, "session_start_limit": limit})

    async def _get_application(self, _: web.Request) -> web.Response:
        application = {
            "id": str(APP_ID),
            "name": self.names[APP_ID],
            "description": "",
            "icon": None,
            "bot_public": True,
            "bot_require_code_grant": False,
            "owner": self._user_json(OWNER_ID),
            "verify_key": "0" * 64,
            "flags": 0,
            "approximate_guild_count": len(self.guilds),
            "integration_types_config": {str(kind): {} for kind in self.install_types},
            "interactions_endpoint_url": self.interactions_endpoint_url,
        }
        return json_response(application)

    async def _get_user(self, request: web.Request) -> web.Response:
        user = request.match_info["user"]
        return json_response(self._user_json(APP_ID if user == "@me" else int(user)))

    async def _commands(self, request: web.Request) -> web.Response:
        guild = int(request.match_info["guild"]) if "guild" in request.match_info else None
        if guild is not None and guild not in self.guilds:
            raise ApiError(403, 50001, "Missing Access")
        there = {(c["name"], c["type"]): c for c in self.commands.get(guild, ())}
        if request.method == "POST":  # replaces the command of that name and type, and no other
            command = self._accept_command(await request.json(), there, guild)
            key = command["name"], command["type"]
            self._keep_commands(guild, list((there | {key: command}).values()))
            if command["name"] == "rps":
                self.syncs.append(guild)
            return json_response(_as_stored(command, True), 200 if key in there else 201)
        if request.method == "PUT":
            commands = [self._accept_command(c, there, guild) for c in await request.json()]
            if any(kind == 4 for _, kind in there) and all(c["type"] != 4 for c in commands):
                raise ApiError(400, 50240, "You cannot remove this app's Entry Point command")
            self._keep_commands(guild, commands)
            self.syncs.append(guild)
        elif request.method != "GET":
            return await self._unknown(request)
        translations = request.method == "PUT" or request.query.get("with_localizations") == "true"
        return json_response(_as_stored(self.commands.get(guild, []), translations))

    def _accept_command(
        self, sent: Json, there: dict[tuple[str, int], Json], guild: int | None
    ) -> Json:
        """Checks a command, and adds Discord's own fields. One that it replaces gives its id."""
        command = {"type": 1, "description": ""} | sent
        if command["type"] == 1:
            limit(f"size of /{command['name']}", check_command(command), 8000)
        installs = set(command.get("integration_types") or ())
        require(installs <= set(self.install_types), "an install type that is off")
        replaced = there.get((command["name"], command["type"]))
        command["id"] = replaced["id"] if replaced else str(self._new_id())
        command |= {"application_id": str(APP_ID), "version": "1"}
        command |= {} if guild is None else {"guild_id": str(guild)}
        if command.get("default_member_permissions") is not None:
            command["default_member_permissions"] = str(command["default_member_permissions"])
        return command

    def _keep_commands(self, guild: int | None, commands: list[Json]) -> None:
        if sum(command["type"] == 1 for command in commands) > 100:
            raise ApiError(400, 30032, "Maximum number of application commands reached (100)")
        self.commands[guild] = commands

    async def _get_member(self, request: web.Request) -> web.Response:
        user = int(request.match_info["user"])
        roles = [str(role) for holder, role in self.held_roles if holder == user]
        return json_response(self._member_json(user) | {"roles": roles})

    async def _member_role(self, request: web.Request) -> web.Response:
        if int(request.match_info["guild"]) not in self.with_prize:
            raise ApiError(403, 50013, "Missing Permissions")
        held = int(request.match_info["user"]), int(request.match_info["role"])
        (self.held_roles.add if request.method == "PUT" else self.held_roles.discard)(held)
        return web.Response(status=204)

    async def _post(self, request: web.Request) -> web.Response:
        data, files = await _read_body(request)
        if seconds := self.global_limit_s:
            self.global_limit_s = 0
            return json_response({"message": "", "retry_after": seconds, "global": True}, 429)
        channel = int(request.match_info["channel"])
        if (guild := guild_of(channel)) not in self.guilds:
            raise ApiError(403, 50001, "Missing Access")
        if channel in self.read_only:
            raise ApiError(403, 50013, "Missing Permissions")
        limit("nonce", len(str(data.get("nonce", ""))), 25)
        message = self._nonces.get(data.get("nonce")) if data.get("enforce_nonce") else None
        if message is None or self.now() - sent_at(message) > _NONCE_LIFE_S:
            message = Message(self._new_id(), channel, guild)
            self._edit(message, data, files)
            self.messages[message.id] = self._nonces[data.get("nonce")] = message
            self.posts.append(message)
        return json_response(self._message_json(message))

    async def _callback(self, request: web.Request) -> web.Response:
        body, files = await _read_body(request)
        reply = self._replies.get(request.match_info["token"])
        if reply is not None and reply.ack_s is not None:
            raise ApiError(400, 40060, "Interaction has already been acknowledged.")
        if reply is None or time.perf_counter() - reply.sent_at > self.ack_deadline:
            raise ApiError(404, 10062, "Unknown interaction")
        kind, data = body["type"], body.get("data") or {}
        valid = {2: (4, 5, 9), 3: (4, 5, 6, 7, 9), 4: (8,)}[reply.event["type"]]
        require(kind in valid, f"callback type {kind} does not fit this interaction")
        message = None
        if kind == 4:
            message = self._create(reply, data, files)
        elif kind == 5:
            message = self._create(reply, {"flags": data.get("flags")}, {}, loading=True)
        elif kind in (6, 7):
            message = reply.source
            if kind == 7 and message is not None:
                self._edit(message, data, files)
        elif kind == 8:
            check_choices(data["choices"])
            reply.choices = data["choices"]
        else:
            reply.modal = data
        reply.original, reply.callback_type = message, kind
        reply.ack_s = time.perf_counter() - reply.sent_at
        if reply.deferred:
            reply._changed.set()
        else:
            reply._show(message)

        if request.query.get("with_response", "").lower() not in ("1", "true"):
            return web.Response(status=204)
        interaction: Json = {"id": str(reply.id), "type": reply.event["type"]}
        resource: Json = {"type": kind}
        if message is not None:
            interaction["response_message_id"] = str(message.id)
            interaction["response_message_loading"] = kind == 5
            interaction["response_message_ephemeral"] = message.ephemeral
            if not reply.deferred:
                resource["message"] = self._message_json(message)
        return json_response({"interaction": interaction, "resource": resource})

    def _webhook(self, request: web.Request) -> Reply:
        reply = self._replies.get(request.match_info["token"])
        if reply is None or reply.ack_s is None:
            raise ApiError(404, 10015, "Unknown Webhook")
        if time.perf_counter() - reply.sent_at > self.token_life:
            raise ApiError(401, 50027, "Invalid Webhook Token")
        return reply

    async def _webhook_body(self, request: web.Request) -> tuple[Json, dict[str, bytes]]:
        data, files = await _read_body(request)
        if files and (data.get("flags") or 0) & V2:
            require(self.takes_deferred_v2_files, "files with Components V2")
        return data, files

    async def _followup(self, request: web.Request) -> web.Response:
        data, files = await self._webhook_body(request)
        reply = self._webhook(request)
        message = reply.original
        if message is not None and message.flags & LOADING and not message.deleted:
            self._edit(message, data, files)  # replaces "thinking…" and keeps its visibility
        else:
            if reply.followups >= 5 and "0" not in reply.event["authorizing_integration_owners"]:
                raise ApiError(400, 40094, "Maximum number of follow up messages reached")
            message = self._create(reply, data, files)
            reply.followups += 1
        reply._show(message)
        return json_response(self._message_json(message))

    async def _webhook_message(self, request: web.Request) -> web.Response:
        reply, key = self._webhook(request), request.match_info["message"]
        message = reply.original if key == "@original" else self.messages.get(int(key))
        return await self._message_request(request, message, reply)

    async def _message_request(
        self, request: web.Request, message: Message | None, reply: Reply | None
    ) -> web.Response:
        if message is None or message.deleted:
            raise ApiError(404, 10008, "Unknown Message")
        if request.method == "DELETE":
            message.deleted = True
            return web.Response(status=204)
        if request.method == "PATCH":
            self._edit(message, *await self._webhook_body(request))
            if reply is not None:
                reply._show(message)
        return json_response(self._message_json(message))
