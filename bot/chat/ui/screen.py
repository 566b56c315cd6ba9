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
# A row of hands is all one colour, and a pattern in it is hard to see.
SIGNS = {Throw.ROCK: "\U0001faa8", Throw.PAPER: "\U0001f4c4", Throw.SCISSORS: "\u2702\ufe0f"}
NEW_TEXT = "\f"
"""As a line of a screen's content, it begins another text. Of each, Discord's client draws only
the first 199 emoji, bold spans, timestamps and small lines."""
# They differ in shape, not only in colour.
_MARKS = {Outcome.WIN: "\u2705", Outcome.LOSS: "\u274c", Outcome.DRAW: "\u26aa"}
# But for a lone no-break space, which holds a French colon or a Russian "1 000" together.
_SPACES = re.compile(r"\s{2,}|[^\S\xa0\u202f]")
_MARKDOWN = re.compile(r"[\\*_~`|\[\]<>#]")


class Button(NamedTuple):
    """A button. The `ButtonHandler` that fits `custom_id` answers it; a link has its address."""

    custom_id: str
    label: str
    style: discord.ButtonStyle = discord.ButtonStyle.primary
    disabled: bool = False


class Menu(NamedTuple):
    """A select menu. A `ButtonHandler` answers it too."""

    custom_id: str
    placeholder: str
    options: Sequence[discord.SelectOption]


@dataclass(frozen=True, slots=True)
class Screen:
    """From the top: content, file, buttons, menus, more rows and small print."""

    content: str | None = None
    buttons: Sequence[Button] = ()
    file: tuple[str, bytes] | None = None
    """A PNG is shown, and anything else is offered for download."""
    aside: bool = False
    """Send it as a new private message, whatever kind of answer was planned."""
    if_lost: Callable[[], Awaitable[object]] | None = None
    """Called when Discord would not take the message, or hid one that was for everyone."""
    colour: discord.Colour | None = None
    """With one, it is drawn as a card."""
    menus: Sequence[Menu] = ()
    """Only for a private message that a choice edits: a menu keeps its choice until an edit."""
    small_print: str | None = None
    replaces: bool = False
    """Put it in place of the pressed message, whatever kind of answer was planned."""
    more_rows: Sequence[Sequence[Button]] = ()
    only_redraws: bool = False
    """It answers a tap that played no round."""
    unchanged: bool = False
    """Only acknowledge the press, and leave its message as it is."""
    if_sent: Callable[[], Awaitable[None]] | None = None
    """Called once Discord has taken the answer. It handles its own failures."""
    undone_if_lost: bool = False
    """`if_lost` takes back all that the request did."""

    @property
    def shows_a_change(self) -> bool:
        """False for a refusal, a failure, a cleared message, and a tap that played no round."""
        return not (self.aside or self.replaces or self.only_redraws)


def mention(user: int) -> str:
    """Discord draws the name, or a bare number if the reader's client has not met that user."""
    return f"<@{user}>"


def glance(outcomes: Sequence[Outcome]) -> str:
    return " ".join(_MARKS[outcome] for outcome in outcomes)


def plain(text: str) -> str:
    """Text from a plug-in or a user, made so that Discord shows it as it is."""
    escaped = _SPACES.sub(" ", text).strip()
    if escaped.startswith(("- ", "+ ")):  # a list item
        return "\\" + escaped[:2] + plain(escaped[2:])
    escaped = _MARKDOWN.sub(r"\\\g<0>", escaped)
    return escaped.replace("@", "@\u200b").replace("://", ":\u200b//")


def paragraphs(*blocks: str | Sequence[str | None] | None) -> str:
    """Each block is a line or some lines. What is empty is left out."""
    texts = (b if isinstance(b, str) else "\n".join(filter(None, b or ())) for b in blocks)
    return "\n\n".join(filter(None, texts))


def lines(texts: Sequence[str], limit: int = 1024) -> str:
    """As many of the lines as fit `limit` characters."""
    kept: list[str] = []
    for text in texts:
        if sum(map(len, kept)) + len(kept) + len(text) <= limit:
            kept.append(text)
    return "\n".join(kept) or "-"
