"""Finds the proxy that this machine is set to use, which discord.py does not do by itself."""

from functools import cache
from typing import Any
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp.connector import Connection
from yarl import URL

from ..errors import UsageError

# Discord is all TLS, so the first of these is meant for it. The others stand in for it.
_SCHEMES = ("https", "all", "http")
_DISCORD_HOSTS = ("discord.com", "gateway.discord.gg")
_bypassed = cache(proxy_bypass)


def proxy_from_environment() -> URL | None:
    proxies = getproxies()
    named = [scheme for scheme in _SCHEMES if scheme in proxies]
    for scheme in named:
        if url := _http_proxy(proxies[scheme].strip("\"' ")):
            return url
    # Going direct instead would show an address that the host may have meant to hide.
    if named and not all(map(_bypassed, _DISCORD_HOSTS)):
        raise UsageError(
            f"{named[0].upper()}_PROXY is not an HTTP proxy (SOCKS is not supported): write "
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
