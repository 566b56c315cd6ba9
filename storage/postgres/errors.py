"""Says why PostgreSQL failed, and at start what the host can do about it."""

import errno
import re
import socket
import ssl

import asyncpg

from rps.errors import Unavailable

ERRORS = (
    OSError,
    asyncpg.PostgresError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.TargetServerAttributeNotMatched,
)

_LOG_IN = "check the user and the password, with any of @ : / ? # % in them percent-encoded"
_ENCRYPT = "add ?sslmode=require to the address"
_REMOVE = "remove or correct that parameter of the address"
_RIGHTS = (
    "this role may not create or change the bot's tables: have the database's owner run "
    "CREATE SCHEMA AUTHORIZATION <role> for a new bot, or see docs/hosts/databases.md"
)
# The first that matches the SQLSTATE and the text. A pooler gives 08P01 for everything.
_FIXES = {
    r"^28P01|authentication failed|no such user|user not found|role .* does not exist": _LOG_IN,
    r"SSL required|connection is insecure": _ENCRYPT,
    r"pg_hba": "allow this machine in the database's settings, and use sslmode=require",
    r"^28": _LOG_IN,
    r"^3D000|no such database": "create that database, or correct its name in the address",
    r"^42704|^22023|unsupported startup parameter": _REMOVE,
    r"permission denied for database": "have its owner grant this role CONNECT",
    r"^42501|^3F000": _RIGHTS,
    r"^42P07": "another program's table has that name: give the bot its own database or schema",
    r"rejected SSL upgrade": "the server has no TLS: turn it on, or remove sslmode",
}


class Misconfigured(Unavailable):
    """Trying again will not help until the host has changed something."""


def describe(error: BaseException) -> str:
    cause = str(error).partition("\n")[0] or "no answer in time"
    return f"PostgreSQL failed: {cause}"


def connection_lost(error: BaseException) -> bool:
    """Otherwise the server has answered, and so has changed nothing."""
    return (getattr(error, "sqlstate", None) or "08").startswith(("08", "57", "25P03"))


def explain(error: BaseException) -> Unavailable:
    """For a failure to connect or to prepare the tables."""
    cause, state = describe(error), getattr(error, "sqlstate", "")
    if isinstance(error, ssl.SSLCertVerificationError):
        return Misconfigured(
            f"PostgreSQL's certificate is not trusted ({error.verify_message}); use the host name "
            "that it was made for, and name your provider's CA file with sslrootcert=PATH"
        )
    if isinstance(error, ssl.SSLError) and error.library in ("X509", "PEM"):
        return Misconfigured(f"{cause}; sslrootcert, sslcert and sslkey must name PEM files")
    for sign, fix in _FIXES.items():
        if re.search(sign, f"{state} {cause}"):
            return Misconfigured(f"{cause}; {fix}")
    if isinstance(error, socket.gaierror):
        fix = "check the host's name; a provider's internal name works only on its own machines"
    elif isinstance(error, OSError) and error.errno == errno.ENETUNREACH:
        fix = "check the network; if the host has only IPv6, use the provider's pooler"
    elif state == "53300":
        fix = "close other connections, or use the provider's pooler"
    elif state == "25006" or isinstance(error, asyncpg.TargetServerAttributeNotMatched):
        fix = "use the address of the primary server, and check that its disk is not full"
    else:
        fix = "check the address, that the server is running, and that it lets this machine in"
    return Unavailable(f"{cause}; {fix}")
