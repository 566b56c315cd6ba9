"""The host's settings: a flag beats the environment, which beats `.env`."""

import os
import re
import sys
from collections.abc import Mapping
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

import strategies
from rps.rules.calendar import UTC_CALENDAR, Calendar
from rps.services.opponents import Opponents, name_of, nearest_first, normal_name
from strategies.plugins.files import as_plug_in

from .envfile import read_env_file, read_secret_file
from .errors import UsageError

NAMES = (
    "DISCORD_TOKEN",
    "DISCORD_TOKEN_FILE",
    "RPS_STRATEGY",
    "RPS_OPPONENTS",
    "RPS_TIMEZONE",
    "RPS_DATA_DIR",
    "RPS_DATABASE_URL",
    "RPS_DATABASE_URL_FILE",
    "RPS_SHARD_COUNT",
    "RPS_SHARD_IDS",
    "RPS_HTTP_ADDRESS",
)
_SECRETS = ("DISCORD_TOKEN", "RPS_DATABASE_URL")
MAX_SHARDS = 4096
BAD_DATABASE_URL = (
    "RPS_DATABASE_URL is not a PostgreSQL address: write postgresql://user:password@host/database, "
    "with any of @ : / ? # in the password percent-encoded"
)
GET_A_TOKEN = (
    "open https://discord.com/developers/applications, choose your application, then Bot and "
    "Reset Token, and put it in .env as DISCORD_TOKEN=..."
)


class Settings:
    """Each setting is checked when it is asked for, so a command minds only those that it uses."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._from_files: dict[str, str] = {}

    @staticmethod
    def load() -> "Settings":
        values = read_env_file(Path(".env"))
        for name in values.keys() - NAMES:
            nearest = get_close_matches(name, NAMES, 1, 0)[0]
            print(f"rps-bot: ignoring {name} in .env; did you mean {nearest}?", file=sys.stderr)
        for name in _SECRETS:  # the environment beats .env, whichever form each gives
            if any(os.environ.get(form, "").strip("\"' ") for form in (name, f"{name}_FILE")):
                values.pop(name, None)
                values.pop(f"{name}_FILE", None)
        for name in NAMES:
            # Docker's --env-file and Windows' `set` pass quotes on as part of the value.
            if value := os.environ.get(name, "").strip().strip("\"'").strip():
                values[name] = value
        return Settings(values)

    def token(self) -> str:
        token = self._raw_token()
        if not token:
            problem = "is not set"
        elif re.search(r"your.?(bot.?|discord.?)*token|token.?(goes.?)?here", token, re.IGNORECASE):
            problem = "is still the placeholder"
        elif token.isdigit():
            problem = "is an application id, not a token"
        elif not re.fullmatch(r"[\w-]+(\.[\w-]+)+", token, re.ASCII):
            problem = "is not a bot token (one has three parts, with dots between)"
        else:
            return token
        if "DISCORD_TOKEN_FILE" in self._values:
            fix = GET_A_TOKEN.replace(".env as DISCORD_TOKEN=...", "that file.")
            raise UsageError(f"the token in DISCORD_TOKEN_FILE {problem}: {fix}")
        if Path(".env.txt").exists():
            problem += " (your editor saved .env.txt: rename it to .env)"
        raise UsageError(
            f"DISCORD_TOKEN {problem}: {GET_A_TOKEN} "
            "To try the bot with no token, run `make demo` or `rps-bot demo`."
        )

    def opponents(self, flag: str | None = None) -> Opponents:
        """The default and those on offer. A plug-in that is neither is never loaded."""
        flag = (flag or "").strip()
        spec = flag or self._values.get("RPS_STRATEGY", strategies.DEFAULT)
        try:
            files, spec = as_plug_in(spec, strategies.names())
            allowed = _opponent_names(
                self._values.get("RPS_OPPONENTS", ""), [f.name for f in files]
            )
            catalog = strategies.isolated(allowed and [*allowed, normal_name(name_of(spec))], files)
            return Opponents(catalog, spec, allowed)
        except strategies.SpecError as error:
            raise UsageError(f"{'--strategy' if flag else 'RPS_STRATEGY'}: {error}") from None

    def calendar(self) -> Calendar:
        """The host's days, which the daily, the week and the morning post follow."""
        typed = self._values.get("RPS_TIMEZONE", "UTC")
        key = typed.lower().replace(" ", "_").replace("\\", "/")
        if key == "utc":
            return UTC_CALENDAR
        # Only Area/City: the database also has EST, which would ignore daylight saving.
        zones = {z.lower(): z for z in sorted(available_timezones()) if re.match("[A-Z].*/", z)}
        if key in zones:
            return Calendar(ZoneInfo(zones[key]))
        # Not Etc/, whose GMT+2 is two hours behind UTC.
        cities = {k.rpartition("/")[2]: z for k, z in zones.items() if not k.startswith("etc/")}
        near = get_close_matches(key.rpartition("/")[2], cities, 1, 0.9)
        example = cities[near[0]] if near else "America/New_York or Europe/Berlin"
        raise UsageError(
            f"RPS_TIMEZONE: cannot use {typed[:100]!r}; write a zone of the tz database as "
            f"Area/City, such as {example}, or leave it empty for UTC"
        )

    def is_set(self, name: str) -> bool:
        return name in self._values

    def data_dir(self) -> Path:
        try:
            folder = Path(self._values.get("RPS_DATA_DIR", "data")).expanduser().resolve()
            if folder.exists() and not folder.is_dir():
                raise UsageError(f"RPS_DATA_DIR: {folder} is a file; name a folder")
        except (OSError, RuntimeError, ValueError) as error:
            raise UsageError(f"RPS_DATA_DIR is no usable path ({error}); name a folder") from None
        return folder

    def terminal_dir(self) -> Path:
        """The terminal game has a folder of its own, so it works while the bot holds the other."""
        return self.data_dir() / "terminal"

    def database_url(self) -> str | None:
        url = self._secret("RPS_DATABASE_URL")
        if url is None:
            return None
        url = re.sub(r"^psql\s+['\"]?(.*?)['\"]?$", r"\1", url)  # as a dashboard offers it to copy
        if "[YOUR-PASSWORD]" in url.upper():
            raise UsageError("RPS_DATABASE_URL still has [YOUR-PASSWORD]: put the password there")
        try:
            parts = urlsplit(url)
            # An @ anywhere else is the end of a password, which an error about the host would show.
            stray = "@" in parts.path + parts.fragment or parts.netloc.count("@") > 1
            stray = stray or ("@" in parts.query and "=" not in parts.query.partition("@")[0])
        except ValueError:
            raise UsageError(BAD_DATABASE_URL) from None
        if stray or not url.lower().startswith(("postgresql://", "postgres://")):
            raise UsageError(BAD_DATABASE_URL)
        return url

    def storage(self) -> str:
        """Where the records are, for the log."""
        if url := self.database_url():
            parts = urlsplit(url)
            return f"Database: PostgreSQL at {parts.netloc.rpartition('@')[2]}{parts.path}"
        return f"Data folder: {self.data_dir()}"

    def shards(self) -> tuple[int | None, list[int] | None]:
        """How many shards there are (None: ask Discord), and this process's (None: all)."""
        count_text = self._values.get("RPS_SHARD_COUNT")
        ids_text = self._values.get("RPS_SHARD_IDS")
        if count_text is None:
            if ids_text:
                raise UsageError("RPS_SHARD_IDS needs RPS_SHARD_COUNT, the total of all processes")
            return None, None
        if not re.fullmatch("[0-9]{1,4}", count_text) or not 1 <= int(count_text) <= MAX_SHARDS:
            raise UsageError(f"RPS_SHARD_COUNT must be a whole number from 1 to {MAX_SHARDS}")
        count = int(count_text)
        ids = None if ids_text is None else _shard_ids(ids_text, count)
        if ids and len(ids) < count and self.database_url() is None:
            raise UsageError(
                "RPS_SHARD_IDS leaves shards to other processes, and a TinyDB folder has room for "
                "one writer, so throws would be lost: set RPS_DATABASE_URL, or unset RPS_SHARD_IDS"
            )
        return count, ids

    def http_address(self) -> tuple[str | None, int] | None:
        """Where to serve health and metrics. A host of None is every interface."""
        text = self._values.get("RPS_HTTP_ADDRESS")
        if text is None:
            return None
        found = re.fullmatch(r"(?:http://)?(?:\[([\w:.%]+)\]|([\w.-]*)):([0-9]{1,5})/?", text)
        if not found or not 0 < int(found[3]) < 2**16:
            raise UsageError("RPS_HTTP_ADDRESS must be host:port, such as 127.0.0.1:8080")
        return found[1] or found[2] or None, int(found[3])

    def redact(self, text: str) -> str:
        """`text` without the secrets, for anything that is printed or logged."""
        secrets: list[str] = []
        for read in (self._raw_token, self.database_url):
            with suppress(UsageError):
                secrets.append(read() or "")
        for secret in (*secrets, *(self._values.get(name, "") for name in _SECRETS)):
            # A short value is no real secret, and may well be an ordinary word.
            text = text.replace(secret, "[secret]") if len(secret) >= 16 else text
        return text

    def _raw_token(self) -> str:
        return re.sub(r"^bot\s+", "", self._secret("DISCORD_TOKEN") or "", flags=re.IGNORECASE)

    def _secret(self, name: str) -> str | None:
        """The setting itself, or what the file holds that its `_FILE` form names."""
        path = self._values.get(f"{name}_FILE")
        if path is None:
            return self._values.get(name)
        if name in self._values:
            raise UsageError(f"{name} and {name}_FILE are both set; remove one")
        if name not in self._from_files:
            self._from_files[name] = read_secret_file(name, path)
        return self._from_files[name]


def _opponent_names(text: str, files: list[str]) -> list[str] | None:
    """None if it lists nothing."""
    known = strategies.names() + files
    names = [normal_name(item) for item in text.split(",") if item.strip()]
    for name in names:
        if name not in known:
            fix = "list names only, and give parameters in RPS_STRATEGY"
            if name_of(name) not in known:
                fix = f"list any of: {nearest_first(name[:100], known)}, with commas between"
            raise UsageError(f"RPS_OPPONENTS: no opponent is called {name[:100]!r}; {fix}")
    return names or None


def _shard_ids(text: str, count: int) -> list[int]:
    ids: set[int] = set()
    for item in text.split(","):
        span = re.fullmatch("([0-9]{1,4})(?:-([0-9]{1,4}))?", item.strip())
        if not span or not int(span[1]) <= int(span[2] or span[1]) < count:
            raise UsageError(f"RPS_SHARD_IDS must list shards from 0 to {count - 1}, as 0,1 or 0-3")
        ids.update(range(int(span[1]), int(span[2] or span[1]) + 1))
    return sorted(ids)
