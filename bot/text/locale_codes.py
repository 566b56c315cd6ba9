"""Reads the code of a language as people type it."""

from discord import Locale


def discord_locale(typed: str) -> Locale:
    """Finds Discord's locale for a code, even `DE`, `pt_br` or `es`. Raises ValueError."""
    code = typed.strip().lower().replace("_", "-")
    by_code = {locale.value.lower(): locale for locale in Locale}
    language = code.partition("-")[0]
    kindred = (locale for name, locale in by_code.items() if name.partition("-")[0] == language)
    if found := by_code.get(code) or next(kindred, None):
        return found
    codes = ", ".join(sorted(locale.value for locale in Locale))
    raise ValueError(f"Discord has no language {typed[:40]!r}. Its codes are {codes}")
