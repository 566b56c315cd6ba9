"""Translates what Discord's command picker shows. The names that people type stay as they are."""

from discord import Locale, app_commands

from ..text.language import command_description, load_languages


def described(english: str) -> app_commands.locale_str:
    """Marks for translation a command's or an option's description, or a choice's label."""
    return app_commands.locale_str(english, rps=True)


class CommandTranslator(app_commands.Translator):
    """Translates what is `described`.

    It answers None for all other text, so a host's translator can ask it first.
    """

    async def load(self) -> None:
        await load_languages()

    async def translate(
        self,
        string: app_commands.locale_str,
        locale: Locale,
        context: app_commands.TranslationContextTypes,
    ) -> str | None:
        if "rps" not in string.extras:
            return None
        return command_description(locale.value, string.message)
