"""Starts the log, which never holds a secret, and writes its first lines."""

import logging
import os
import re
from importlib.metadata import version

from .settings import Settings

log = logging.getLogger(__name__)

# discord.py puts the whole body of an error in its text, and Cloudflare's is a web page.
_WEB_PAGE = re.compile(r"<(!doctype html|html)\b.*?(</html>|\Z)", re.IGNORECASE | re.DOTALL)
# The bot has no voice to install libraries for, and says more about an endpoint by itself.
_NEEDLESS = re.compile("voice will|interaction endpoint URL")
# discord.py drops a socket that fails before its session, and aiohttp complains as it closes that.
_ABANDONED = re.compile("Unclosed (connection|response)")


class _Redacting(logging.Formatter):
    def __init__(self, settings: Settings) -> None:
        super().__init__("{asctime} {levelname:<7} {message}", "%Y-%m-%d %H:%M:%S", "{")
        self._settings = settings

    def format(self, record: logging.LogRecord) -> str:
        return self._settings.redact(without_web_pages(super().format(record)))


def without_web_pages(text: str) -> str:
    return _WEB_PAGE.sub("[a web page]", text)


def start_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Redacting(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    for package in ("bot", "rps", "storage"):
        logging.getLogger(package).setLevel(logging.INFO)
    logging.getLogger("discord.client").addFilter(lambda line: not _NEEDLESS.search(str(line.msg)))
    logging.getLogger("asyncio").addFilter(lambda line: not _ABANDONED.match(str(line.msg)))


def log_set_up(settings: Settings, strategy: str) -> None:
    log.info("rps-bot %s", version("rps-bot"))
    log.info("Strategy: %s", strategy)
    log.info("%s", settings.storage())
    log.info("Time zone: %s", settings.calendar().zone)
    machine_is_on_utc = os.environ.get("TZ", "") in ("", "UTC", "Etc/UTC")
    if not (machine_is_on_utc or settings.is_set("RPS_TIMEZONE")):
        log.warning(
            "TZ is set, but the game's day is UTC's. To change it, set RPS_TIMEZONE to a zone "
            "such as America/New_York."
        )
