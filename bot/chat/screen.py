"""One message, as a command or a button hands it over for sending."""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import discord

from rps import Outcome, Throw

NEUTRAL = discord.Colour(0x5865F2)
COLOURS = {
    Outcome.WIN: discord.Colour(0x2E9E5B),
    Outcome.LOSS: discord.Colour(0xD83C3E),
    Outcome.DRAW: discord.Colour(0x99A0A8),
}
HANDS = {Throw.ROCK: "\u270a", Throw.PAPER: "\u270b", Throw.SCISSORS: "\u270c\ufe0f"}
# They differ in shape, not only in colour.
_MARKS = {Outcome.WIN: "\u2705", Outcome.LOSS: "\u274c", Outcome.DRAW: "\u26aa"}


class Button(NamedTuple):
    """A `GameButton` whose template fits `custom_id` handles the press."""

    custom_id: str
    label: str
    style: discord.ButtonStyle = discord.ButtonStyle.primary


@dataclass(frozen=True, slots=True)
class Screen:
    content: str | None = None
    embed: discord.Embed | None = None
    buttons: Sequence[Button] = ()
    file: tuple[str, bytes] | None = None
    aside: bool = False
    """Send it as a new private message, whatever kind of answer was planned."""
    if_lost: Callable[[], Awaitable[None]] | None = None
    """Called when Discord would not take the message."""


def mention(user: int) -> str:
    """Discord draws the name, so nobody's own text passes through the bot. It never pings.

    Put it in a message's content: in an embed it can show as a bare number.
    """
    return f"<@{user}>"


def glance(outcomes: Sequence[Outcome]) -> str:
    return " ".join(_MARKS[outcome] for outcome in outcomes)


def plain(text: str) -> str:
    """Text from a plug-in or a user, made so that Discord shows it as it is."""
    escaped = re.sub(r"[\\*_~`|\[\]<>#]", r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("@", "@\u200b").replace("://", ":\u200b//")


def lines(texts: Sequence[str], limit: int = 1024) -> str:
    """As many of the lines as fit an embed's field."""
    kept: list[str] = []
    for text in texts:
        if sum(map(len, kept)) + len(kept) + len(text) <= limit:
            kept.append(text)
    return "\n".join(kept) or "-"
