"""Names what went wrong between the bot and Discord, and says whether it can pass."""

import logging
import math
import sys
from http import HTTPStatus
from json import JSONDecodeError

import aiohttp
import discord
from discord.gateway import ReconnectWebSocket

from ..logs import without_web_pages
from ..settings import GET_A_TOKEN
from .pacing import LONGEST_WAIT_S

log = logging.getLogger(__name__)

CLOSED = "Discord or the network closed the connection"
_LONGEST_BAN_S = 24 * 3600
_REJECTED = f"DISCORD_TOKEN was rejected by Discord: {GET_A_TOKEN}"
_WRONG_SHARDS = (
    "Discord asks for another number of shards. If RPS_SHARD_COUNT is set, make it one for every "
    "1,000 servers, the same in every process"
)
_OUTDATED = "Discord no longer takes this version's login: upgrade rps-bot and discord.py"
_FINAL_CLOSES = {
    4004: _REJECTED,
    4010: _WRONG_SHARDS,
    4011: _WRONG_SHARDS,
    4012: _OUTDATED,
    4013: _OUTDATED,
    4014: "Discord refused the bot's intents: look for a notice on the application's Bot page",
}


class Offline(Exception):
    """Says why a client was given up, where discord.py raised nothing."""


def is_final(error: BaseException) -> bool:
    """Whether no wait would help. `cause` then names the fix too."""
    return _close_code(error) in _FINAL_CLOSES


def is_expected(error: BaseException) -> bool:
    """Whether it is one of the ways in which connections end, and not a fault in the code."""
    from_discord = discord.DiscordException | ReconnectWebSocket | JSONDecodeError
    return isinstance(error, Offline | OSError | aiohttp.ClientError | from_discord)


def is_wrong_shard_count(error: BaseException) -> bool:
    return _close_code(error) in (4010, 4011)


def status_of(error: BaseException) -> int | None:
    error = _root(error)
    is_answer = isinstance(error, discord.HTTPException | aiohttp.ClientResponseError)
    return getattr(error, "status", None) if is_answer else None


def cause(error: BaseException) -> str:
    """Names the cause in one line: with a fix if a host is likely to meet it, else in its words."""
    error, status = _root(error), status_of(error)
    if is_final(error):
        return _FINAL_CLOSES[_close_code(error)]
    if status == HTTPStatus.PROXY_AUTHENTICATION_REQUIRED:
        return "the proxy refused its user name and password; correct them in HTTPS_PROXY"
    if isinstance(error, discord.RateLimited) or status == HTTPStatus.TOO_MANY_REQUESTS:
        return "Discord is rate limiting this address (429), which other bots may share"
    if isinstance(error, discord.Forbidden) and not error.code:
        return "Cloudflare or a firewall blocks this address (403); if it lasts, use another"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        fix = "check this machine's clock and CA certificates, or set SSL_CERT_FILE"
        if sys.platform == "darwin":  # python.org's Python comes with no certificates
            fix = f"run `Install Certificates.command` in Python's folder in Applications, {fix}"
        return f"the TLS certificate of {error.host} is not trusted; if it lasts, {fix}"
    words = " ".join(without_web_pages(str(error)).split())[:300].rstrip(".")
    if isinstance(error, Offline | discord.HTTPException):
        return words
    return f"{type(error).__name__} ({words})" if words else type(error).__name__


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


def log_retry(what: str, why: str, wait: float, traceback_of: Exception | None = None) -> None:
    when = "now" if wait < 0.5 else f"in {wait:,.0f} s"
    log.warning("%s: %s. Trying again %s.", what, why, when, exc_info=traceback_of)


def shorten_traceback(line: logging.LogRecord) -> bool:
    """Puts one plain line in place of the traceback that discord.py logs before it redials."""
    if line.exc_info and (error := line.exc_info[1]):
        line.msg, line.args = "Cannot connect to the gateway: %s. Trying again.", (cause(error),)
        line.exc_info, line.levelno, line.levelname = None, logging.WARNING, "WARNING"
    return True


def _close_code(error: BaseException) -> int:
    """The gateway's code for this error, or 0."""
    if isinstance(error, discord.LoginFailure):
        return 4004
    if isinstance(error, discord.PrivilegedIntentsRequired):
        return 4014
    return error.code if isinstance(error, discord.ConnectionClosed) else 0


def _root(error: BaseException) -> BaseException:
    return error.__cause__ or error if isinstance(error, discord.GatewayNotFound) else error
