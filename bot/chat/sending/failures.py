"""What a player is told when their request is refused or fails."""

import logging
from dataclasses import replace

from rps.errors import Damaged, Deleted, NewerFormat, NotYours, Refused, Unavailable, Unconfirmed

from ...text.language import phrase, translate
from ..request import Request
from ..ui.navigation import go_button
from ..ui.screen import Button, Screen, paragraphs

log = logging.getLogger(__name__)


def failure_screen(request: Request, error: Exception, *, is_throw: bool) -> Screen:
    """A private message, but for a press on something deleted, which clears that message."""
    if isinstance(error, Deleted) and request.interaction.message:
        with request.in_language(public=not request.pressed_in_private):
            offer = go_button("play", phrase("Start my own game"), on_board=True)
            return Screen(translate(error.sentence), buttons=[offer], replaces=True)
    if isinstance(error, NotYours):
        offer = Button(f"rps:start:{request.player}:", phrase("Start my own game"))
        lines = translate(error.sentence), phrase("Play me here, or use `/rps play`.")
        return Screen("\n".join(lines), buttons=[offer], aside=True)
    return Screen(explain(error, is_throw=is_throw), aside=True)


def without_its_file(screen: Screen) -> Screen:
    """For when Discord would not take a file, as on a server whose uploads are limited."""
    note = phrase("Discord would not take my file here. Ask me again in a DM.")
    if screen.file and screen.file[0].endswith(".png"):  # the text says all that a picture shows
        return replace(screen, file=None, content=paragraphs(screen.content, f"-# {note}"))
    return Screen(note, aside=True)


def unsent_screen(unsent: Screen, *, played: bool) -> Screen:
    """For when Discord would not take the real answer. Says whether what it showed still stands."""
    if unsent.undone_if_lost or not unsent.shows_a_change:
        text = _went_wrong()
    elif played:
        text = phrase(
            "Your throw counted, but something went wrong as I showed it. It is in the host's log."
        )
    else:
        text = phrase(
            "Any change that you made has counted, but something went wrong as I showed it. "
            "It is in the host's log."
        )
    return Screen(text, aside=True)


def explain(error: Exception, *, is_throw: bool = False) -> str:
    """What to tell the player. The host gets the details in the log."""
    if isinstance(error, Refused):
        return translate(error.sentence)
    if not isinstance(error, Damaged | Unavailable):
        log.error("An interaction failed", exc_info=error)
        if is_throw:
            return phrase(
                "Something went wrong on my side, and it is in the host's log. Your throw may "
                "have counted, so check your score before you throw again."
            )
        return _went_wrong()
    log.error("%s", error)
    if isinstance(error, Unconfirmed):
        return phrase(
            "My storage failed while saving, so that may not have counted. Check `/rps stats`."
        )
    if isinstance(error, NewerFormat):
        cause = phrase("That record is from a newer version of me. Ask the host to upgrade me.")
    elif isinstance(error, Damaged):
        cause = phrase(
            "That record is damaged, so I have left it as it is. Ask the host to restore it or, "
            "if it is yours, start afresh with `/rps forget`."
        )
    else:
        cause = phrase("I cannot use my storage right now. Please try again soon.")
    result = phrase("That round did not count.") if is_throw else phrase("Nothing was changed.")
    return f"{result}\n{cause}"


def _went_wrong() -> str:
    return phrase("Something went wrong on my side, and it is in the host's log. Please try again.")
