"""Translates what Discord's command picker shows. The names that people type stay as they are."""

import json
import logging
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from discord import Locale, app_commands

from ..text.language import file_of

log = logging.getLogger(__name__)

COMMAND = "command"
"""The role of these texts in a language's file."""
LONGEST_DESCRIPTION = 100
_STRING = r'(".*(?:\n".*)*)'
_ENTRY = re.compile(rf'^msgctxt "{COMMAND}"\nmsgid {_STRING}\nmsgstr {_STRING}', re.MULTILINE)
_FUZZY = re.compile(r"^#,.*\bfuzzy\b", re.MULTILINE)
_UNFIT = re.compile(r"[{}\x00-\x1f\ud800-\udfff]")


def described(english: str) -> app_commands.locale_str:
    """The description of a command or an option, or the label of a choice."""
    return app_commands.locale_str(english, rps=True)


class CommandTranslator(app_commands.Translator):
    """It answers None for all text but the game's, so a host's translator can ask it first."""

    async def translate(
        self,
        string: app_commands.locale_str,
        locale: Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        path = file_of(locale.value) if "rps" in string.extras else None
        return _descriptions(path).get(string.message) if path else None


@cache
def _descriptions(path: Path) -> dict[str, str]:
    """Picks out just these entries. Every start needs them in every language, and reading whole
    files with Babel would slow down even a bot whose players all speak English.
    """
    try:
        source = path.read_text(encoding="utf-8")
    except (OSError, ValueError) as error:
        log.warning("%s is broken, so its commands are described in English: %s", path, error)
        return {}
    found = {}
    for block in source.split("\n\n"):
        if f'"{COMMAND}"' in block and (entry := _ENTRY.search(block)) and not _FUZZY.search(block):
            with suppress(ValueError):
                english, text = map(_unquote, entry.groups())
                # Discord would refuse the whole list for one that it does not like.
                if 0 < len(text) <= LONGEST_DESCRIPTION and not _UNFIT.search(text):
                    found[english] = text
    return found


def _unquote(lines: str) -> str:
    return "".join(map(json.loads, lines.strip().split("\n"))).strip()


def discord_locale(typed: str) -> Locale:
    """Reads `DE`, `pt_br` and `es` too. Raises ValueError."""
    code = typed.strip().lower().replace("_", "-")
    by_code = {locale.value.lower(): locale for locale in Locale}
    language = code.partition("-")[0]
    kindred = (locale for name, locale in by_code.items() if name.partition("-")[0] == language)
    if found := by_code.get(code) or next(kindred, None):
        return found
    codes = ", ".join(sorted(locale.value for locale in Locale))
    raise ValueError(f"Discord has no language {typed[:40]!r}. Its codes are {codes}")
