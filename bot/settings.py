"""The host's settings: a flag beats the environment, which beats `.env`."""

import os
import re
import sys
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path

import strategies
from bot.envfile import read_env_file
from bot.errors import UsageError

NAMES = ("DISCORD_TOKEN", "RPS_STRATEGY", "RPS_DATA_DIR")
GET_A_TOKEN = (
    "open https://discord.com/developers/applications, choose your application, then Bot and "
    "Reset Token, and put it in .env as DISCORD_TOKEN=..."
)


class Settings:
    """Each setting is checked when it is asked for, so a command minds only those that it uses."""

    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values

    @staticmethod
    def load() -> "Settings":
        values = read_env_file(Path(".env"))
        for name in values.keys() - NAMES:
            nearest = get_close_matches(name, NAMES, 1, 0)[0]
            print(f"rps-bot: ignoring {name} in .env; did you mean {nearest}?", file=sys.stderr)
        for name in NAMES:
            # Docker's --env-file and Windows' `set` pass quotes on as part of the value.
            if value := os.environ.get(name, "").strip().strip("\"'").strip():
                values[name] = value
        return Settings(values)

    def token(self) -> str:
        token = self._raw_token()
        if not token:
            problem = "is not set"
            if Path(".env.txt").exists():
                problem += " (your editor saved .env.txt: rename it to .env)"
        elif re.search(r"your.?(bot.?|discord.?)*token|token.?(goes.?)?here", token, re.IGNORECASE):
            problem = "is still the placeholder"
        elif token.isdigit():
            problem = "is an application id, not a token"
        elif not re.fullmatch(r"[\w-]+(\.[\w-]+)+", token, re.ASCII):
            problem = "is not a bot token (one has three parts, with dots between)"
        else:
            return token
        raise UsageError(
            f"DISCORD_TOKEN {problem}: {GET_A_TOKEN} "
            "To try the bot with no token, run `make demo` or `rps-bot demo`."
        )

    def strategy(self, flag: str | None = None) -> str:
        """The canonical spec of the host's default opponent."""
        flag = (flag or "").strip()
        try:
            spec = flag or self._values.get("RPS_STRATEGY", strategies.DEFAULT)
            return strategies.installed().canonical(spec)
        except strategies.SpecError as error:
            raise UsageError(f"{'--strategy' if flag else 'RPS_STRATEGY'}: {error}") from None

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

    def redact(self, text: str) -> str:
        """`text` without the secrets, for anything that is printed or logged."""
        token = self._raw_token()
        # A short value is no real token, and may well be an ordinary word.
        return text.replace(token, "[token]") if len(token) >= 16 else text

    def _raw_token(self) -> str:
        return re.sub(r"^bot\s+", "", self._values.get("DISCORD_TOKEN", ""), flags=re.IGNORECASE)
