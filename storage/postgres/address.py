"""Turns a database's address, as libpq and the providers write it, into one for asyncpg.

asyncpg sends each parameter that it does not know to the server as a setting, and the server
refuses those that were meant for a client.
"""

import logging
import os
import ssl
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

log = logging.getLogger(__name__)

# They tune what the bot manages by itself, or offer the server something that it can do without.
_NEEDLESS = {
    *("client_encoding", "fallback_application_name", "load_balance_hosts", "tcp_user_timeout"),
    *("keepalives", "keepalives_count", "keepalives_idle", "keepalives_interval"),
    *("gssdelegation", "sslcompression", "sslkeylogfile", "max_protocol_version"),
    # Not libpq's, but providers add them for Prisma, node-postgres and their own dashboards.
    *("connection_limit", "pool_timeout", "socket_timeout", "statement_cache_size"),
    *("pool_mode", "supa", "uselibpqcompat", "workaround"),
}
# What asyncpg cannot do, each with the values that demand nothing of it.
_BEYOND_ASYNCPG = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "min_protocol_version": ("3.0",),
    "sslaccept": ("accept_invalid_certs",),
    "sslcertmode": ("allow",),
    "sslsni": ("1",),
    **dict.fromkeys(("hostaddr", "require_auth", "requirepeer", "sslcrldir"), ()),
    **dict.fromkeys(("scram_client_key", "scram_server_key"), ()),
    **dict.fromkeys(("oauth_client_id", "oauth_client_secret", "oauth_issuer", "oauth_scope"), ()),
}
_NEED_ENCRYPTION = ("channel_binding", "gssencmode", "sslaccept")
_YES = ("1", "on", "require", "true", "yes")


class BadParameter(ValueError):
    """Unlike other complaints about an address, its text never holds the password."""


@dataclass(frozen=True, slots=True, repr=False)
class Address:
    url: str
    tls: ssl.SSLContext | None
    """None leaves it to the parameters in `url`."""
    timeout_s: float | None
    names_a_pooler: bool


def read_address(url: str) -> Address:
    """Warns of what it cannot honour. Raises ValueError."""
    base, _, query = url.partition("?")
    given = {name: value for name, value in parse_qsl(query) if name not in _NEEDLESS}
    if "hostaddr" in given and not (urlsplit(base).hostname or "host" in given):
        given["host"] = given.pop("hostaddr")
    if (schema := given.pop("schema", "public")) != "public":  # Prisma's word
        given["search_path"] = schema
    unmet = [
        name
        for name, harmless in _BEYOND_ASYNCPG.items()
        if name in given and given.pop(name) not in harmless
    ]
    _settle_sslmode(given, encrypt=any(name in _NEED_ENCRYPTION for name in unmet))
    for name in unmet:
        log.warning(
            "The database's address has %s, which the driver asyncpg cannot honour, so it is "
            "ignored. To be sure of the server, use sslmode=verify-full in its place.",
            name,
        )
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if given.get(name, "system") != "system":
            given[name] = _readable(name, given[name])
    timeout = given.pop("connect_timeout", "0")
    if not timeout.removeprefix("-").isdecimal():
        raise BadParameter("connect_timeout must be a whole number of seconds")
    names_a_pooler = given.pop("pgbouncer", "").lower() in _YES
    tls = _trusting_the_system(given) if _relies_on_the_system(given) else None
    return Address(f"{base}?{urlencode(given)}", tls, max(int(timeout), 0) or None, names_a_pooler)


def _settle_sslmode(given: dict[str, str], *, encrypt: bool) -> None:
    older = [given.pop(name, "").lower() for name in ("ssl", "requiressl")]
    mode = _parameter(given, "sslmode") or "prefer"
    encrypt = encrypt or any(value in _YES for value in older)
    if mode == "no-verify" or (encrypt and mode in ("allow", "prefer")):
        given["sslmode"] = "require"


def _relies_on_the_system(given: dict[str, str]) -> bool:
    if root := _parameter(given, "sslrootcert"):
        return root == "system"
    verifies = _parameter(given, "sslmode") in ("verify-ca", "verify-full")
    return verifies and not os.access(_expanded("~/.postgresql/root.crt"), os.F_OK)


def _trusting_the_system(given: dict[str, str]) -> ssl.SSLContext:
    """It always checks the host's name, since a public authority signs for anyone."""
    context = ssl.create_default_context()
    context.set_alpn_protocols(["postgresql"])
    try:
        if certificate := _parameter(given, "sslcert"):
            key, password = _parameter(given, "sslkey"), given.get("sslpassword", "")
            context.load_cert_chain(certificate, key, lambda: password)
        if revoked := _parameter(given, "sslcrl"):
            context.load_verify_locations(revoked)
            context.verify_flags |= ssl.VERIFY_CRL_CHECK_CHAIN
    except OSError as error:
        raise BadParameter(f"sslcert, sslkey or sslcrl is no usable PEM file ({error})") from None
    try:
        if lowest := _parameter(given, "ssl_min_protocol_version"):
            context.minimum_version = ssl.TLSVersion[lowest.replace(".", "_")]
        if highest := _parameter(given, "ssl_max_protocol_version"):
            context.maximum_version = ssl.TLSVersion[highest.replace(".", "_")]
    except KeyError:
        raise BadParameter("write a TLS version as TLSv1.2 or TLSv1.3") from None
    return context


def _parameter(given: dict[str, str], name: str) -> str | None:
    """From the address, or else from libpq's variable for it."""
    return given.get(name) or os.environ.get(f"PG{name.replace('_', '').upper()}") or None


def _readable(name: str, typed: str) -> str:
    path = _expanded(typed)
    try:
        Path(path).open("rb").close()
    except OSError as error:
        raise BadParameter(
            f"{name} names {path}, which cannot be read ({error.strerror}); give its full path"
        ) from None
    return path


def _expanded(path: str) -> str:
    return os.path.expanduser(path)  # noqa: PTH111 (Path's raises for a user with no home)
