"""Reads the proxy from the environment, which discord.py does not do by itself."""

import os
from functools import cache
from typing import Any
from urllib.request import proxy_bypass

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from ..errors import UsageError

# Discord is all TLS, so the first of these is meant for it. The others stand in for it.
_PROXY_VARIABLES = ("https_proxy", "all_proxy", "http_proxy")
_DISCORD_HOSTS = ("discord.com", "gateway.discord.gg")
_bypassed = cache(proxy_bypass)


def proxy_from_environment() -> URL | None:
    unusable = []
    for name in (cased for lower in _PROXY_VARIABLES for cased in (lower, lower.upper())):
        if value := os.environ.get(name, "").strip().strip("\"'"):
            if url := _http_proxy(value):
                return url
            unusable.append(name)
    # Going direct instead would show an address that the host may have meant to hide.
    if unusable and not all(map(_bypassed, _DISCORD_HOSTS)):
        raise UsageError(
            f"{unusable[0]} is not an HTTP proxy (SOCKS is not supported): write "
            "http://user:password@host:port, with any of @ : / ? # in the password "
            "percent-encoded, or set NO_PROXY=* to go direct"
        )
    return None


def _http_proxy(value: str) -> URL | None:
    try:
        url = URL(value if "://" in value else f"http://{value}")
        # An @ past the host ends a password, whose start would be logged as the host's name.
        stray = "@" in url.path + url.query_string + url.fragment
        usable = url.scheme in ("http", "https") and url.host and url.port and not stray
        return url if usable and ":" not in (url.user or "") else None
    except ValueError:
        return None


def proxy_options(proxy: URL | None) -> dict[str, Any]:
    """A client's arguments for this proxy."""
    if proxy is None:
        return {}
    # The password goes apart from the address, which aiohttp quotes in its errors.
    options: dict[str, Any] = {"proxy": str(proxy.origin())}
    if proxy.user or proxy.password:
        options["proxy_auth"] = aiohttp.BasicAuth(proxy.user or "", proxy.password or "", "utf8")
    return options


class Connector(aiohttp.TCPConnector):
    """Goes direct to the hosts in NO_PROXY, since discord.py has one proxy for all hosts."""

    def __init__(self) -> None:
        super().__init__(limit=0)

    async def connect(self, req: aiohttp.ClientRequest, *args: Any, **kwargs: Any) -> Connection:
        if req.proxy and _bypassed(f"{req.url.host}:{req.url.port}"):
            req.proxy = None
        return await super().connect(req, *args, **kwargs)
