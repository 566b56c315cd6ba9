"""Names what went wrong between the bot and Discord, and says whether it can pass."""

import logging
import math
import os
import socket
import sys
from http import HTTPStatus

import aiohttp
import discord

from ..errors import Failure, UsageError
from ..settings import GET_A_TOKEN
from .pacing import LONGEST_WAIT_S

log = logging.getLogger(__name__)

CLOSED = "Discord or the network closed the connection"
_LONGEST_BAN_S = 24 * 3600
_REJECTED = f"DISCORD_TOKEN was rejected by Discord: {GET_A_TOKEN}"
_UPGRADE = "upgrade rps-bot and discord.py"
_SHARDS = "set RPS_SHARD_COUNT to one shard for every 1,000 servers, the same in every process"
_FINAL_CLOSES = {
    4004: _REJECTED,
    4010: f"Discord does not accept this number of shards: {_SHARDS}",
    4011: f"the bot is in too many servers for its number of shards: {_SHARDS}",
    4012: f"Discord no longer serves this version of its gateway: {_UPGRADE}",
    4013: f"Discord does not know the intents that the bot asks for: {_UPGRADE}",
    4014: "Discord refused the bot's intents: look for a notice on the application's Bot page, "
    f"or {_UPGRADE}",
}


class Offline(Exception):
    """Says why a client was given up, where discord.py raised nothing."""


def raise_if_final(error: Exception) -> None:
    """Ends the bot with the cause and the fix, if no wait would help."""
    if isinstance(error, Failure):
        raise error
    if isinstance(error, discord.LoginFailure):
        raise UsageError(_REJECTED) from None
    if (code := _close_code(error)) in _FINAL_CLOSES:
        raise UsageError(_FINAL_CLOSES[code]) from None


def is_wrong_shard_count(error: BaseException) -> bool:
    return _close_code(error) in (4010, 4011)


def status_of(error: BaseException) -> int | None:
    error = _root(error)
    is_answer = isinstance(error, discord.HTTPException | aiohttp.ClientResponseError)
    return getattr(error, "status", None) if is_answer else None


def cause(error: BaseException) -> str:
    """Names the cause in one line, with no web page, and no address that may hold a password."""
    error, status = _root(error), status_of(error)
    if isinstance(error, Offline):
        return str(error)
    if is_wrong_shard_count(error):
        return "Discord asks for another number of shards"
    if (code := _close_code(error)) in _FINAL_CLOSES:
        return _FINAL_CLOSES[code]
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return "the proxy refused its user name and password; correct them in HTTPS_PROXY"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"the proxy answered {status}"
    if isinstance(error, discord.RateLimited) or status == HTTPStatus.TOO_MANY_REQUESTS:
        return "Discord is rate limiting this address (429), which other bots may share"
    if isinstance(error, discord.HTTPException) and error.code:
        return f"Discord answered {status}, code {error.code}: {one_line(error.text)}"
    if status == HTTPStatus.FORBIDDEN:
        return "Cloudflare or a firewall blocks this address (403); if it lasts, use another"
    if status is not None:
        return f"Discord answered {status}"
    if isinstance(error, aiohttp.ClientConnectorError):
        return _why_unreachable(error)
    if isinstance(error, TimeoutError):
        return "Discord did not answer in time"
    if isinstance(error, aiohttp.ClientError | OSError | discord.ConnectionClosed):
        return "the connection was cut"
    if isinstance(error, ValueError | LookupError | TypeError):  # from reading it
        return f"the answer was not one of Discord's ({type(error).__name__})"
    return f"the connection ended unexpectedly ({type(error).__name__})"


def one_line(text: str) -> str:
    return " ".join(text.split())[:300]


def wait_asked(error: BaseException) -> float:
    """The seconds that a rate limit or a ban says to stay away."""
    error = _root(error)
    if isinstance(error, discord.RateLimited):
        return min(error.retry_after, _LONGEST_BAN_S)
    headers = getattr(getattr(error, "response", error), "headers", None) or {}
    try:
        return min(math.ceil(abs(float(headers["Retry-After"]))), _LONGEST_BAN_S)
    except (KeyError, ValueError, OverflowError):
        # Each refused request counts toward a longer ban.
        return LONGEST_WAIT_S / 12 if status_of(error) == HTTPStatus.TOO_MANY_REQUESTS else 0


def log_retry(what: str, why: str, wait: float) -> None:
    when = "now" if wait < 0.5 else f"in {wait:,.0f} s"
    log.warning("%s: %s. Trying again %s.", what, why, when)


def _close_code(error: BaseException) -> int:
    if isinstance(error, discord.PrivilegedIntentsRequired):
        return 4014
    return error.code if isinstance(error, discord.ConnectionClosed) else 0


def _root(error: BaseException) -> BaseException:
    return error.__cause__ or error if isinstance(error, discord.GatewayNotFound) else error


def _why_unreachable(error: aiohttp.ClientConnectorError) -> str:
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        fix = "check this machine's clock and CA certificates, or set SSL_CERT_FILE"
        if sys.platform == "darwin":  # python.org's Python comes with no certificates
            fix = f"run `Install Certificates.command` in Python's folder in Applications, {fix}"
        return f"the TLS certificate of {error.host} is not trusted; if it lasts, {fix}"
    if isinstance(error, aiohttp.ClientSSLError):
        return f"the TLS handshake with {error.host} failed"
    if isinstance(error.os_error, socket.gaierror):
        return f"DNS cannot find {error.host}"
    place = "the proxy at " if isinstance(error, aiohttp.ClientProxyConnectionError) else ""
    # Windows words the cause itself, and its errno is EINVAL for most. Elsewhere asyncio's words
    # are only "Connect call failed".
    if sys.platform == "win32":
        reason = one_line(error.os_error.strerror or "no address answered").rstrip(".")
    else:
        reason = os.strerror(error.errno) if error.errno else "no address answered"
    return f"no connection to {place}{error.host}:{error.port} ({reason})"
