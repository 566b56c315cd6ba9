"""Says why PostgreSQL failed, in its own words, and at start what the host can do about it."""

import re

from rps.errors import Unavailable

_LOG_IN = "check the user and the password, with any of @ : / ? # % in them percent-encoded"
_RIGHTS = (
    "this role may not create or change the bot's tables: have the database's owner run "
    "CREATE SCHEMA AUTHORIZATION <role> for a new bot, or see docs/hosts/databases.md"
)
# What waiting will not mend. The first match counts. A failure to connect has no SQLSTATE.
_FIXES = {
    r"^42501|^3F000": _RIGHTS,
    r"^42P07": "another program's table has that name: give the bot its own database or schema",
    r"authentication failed|no password|no such user|user not found|role .* not exist": _LOG_IN,
    r'"no-verify"|SSL required|connection is insecure': "use sslmode=require",
    r"pg_hba|permission denied": "let this role and this machine in, in the database's settings",
    r"database .* not exist|no such database": "create that database, or correct its name",
    r"certificate": "name the provider's CA file with sslrootcert=PATH, or use sslrootcert=system",
    r"invalid .*value|bad value|parameter|require": "correct the address, or the server's settings",
}
_IN_PLACE_OF = {
    "search_path": "write options=-csearch_path%3DNAME in its place",
    "schema": "remove it, or write options=-csearch_path%3DNAME in its place",
    "ssl": "write sslmode=require in its place",
}


class Misconfigured(Unavailable):
    """Trying again will not help until the host has changed something."""


def describe(error: BaseException) -> str:
    cause = str(error).partition("\n")[0] or "no answer in time"
    return f"PostgreSQL failed: {cause}"


def explain(error: BaseException) -> Unavailable:
    """For a failure to connect or to prepare the tables."""
    cause = describe(error)
    for sign, fix in _FIXES.items():
        if re.search(sign, f"{getattr(error, 'sqlstate', '')} {cause}"):
            return Misconfigured(f"{cause}; {fix}")
    fix = "check the address, that the server is running, and that it lets this machine in"
    return Unavailable(f"{cause}; {fix}")


def explain_address(url: str, error: Exception) -> Exception:
    """For an address that libpq cannot read. Its own words may quote the password."""
    unknown = re.match(r'invalid URI query parameter: "([\w.-]+)"', str(error))
    if not unknown or url.find("@") > url.find("?"):  # then the name may be a password's end
        return ValueError("not a PostgreSQL address")
    name = unknown[1]
    fix = f"remove it, or if it is a setting of the server, write options=-c{name}%3DVALUE"
    return Misconfigured(f"PostgreSQL has no parameter {name}; {_IN_PLACE_OF.get(name, fix)}")
