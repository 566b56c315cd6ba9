"""Sets up the log, which never holds a secret."""

import logging
import re

from .settings import Settings

# discord.py puts the whole body of an error in its text, and Cloudflare's is a web page.
_WEB_PAGE = re.compile(r"<(!doctype html|html)\b.*?(</html>|\Z)", re.IGNORECASE | re.DOTALL)
# The bot has no voice to install libraries for, and says more about an endpoint by itself.
_NEEDLESS = re.compile("voice will|interaction endpoint URL")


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
