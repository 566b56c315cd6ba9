"""A screen as Components V2, which no reader's setting hides."""

import zlib
from collections.abc import Iterator
from pkgutil import resolve_name

import discord
from discord import ui

from .screen import Button, Menu, Screen

_MOST_COMPONENTS, _MOST_SPARE = 40, 64


def layout(screen: Screen) -> ui.LayoutView:
    view = ui.LayoutView(timeout=None)
    if screen.colour is None:
        for item in _items(screen):
            view.add_item(item)
    else:
        view.add_item(ui.Container(*_items(screen), accent_colour=screen.colour))
    # The cog routes presses by id. discord.py would keep a running view in memory.
    view.stop()
    return view


class BoardLayout:
    """A board's layout that is used again, since every throw needs one and building it is slow.

    `take` one for a screen, and `give_back` once that has been sent.
    """

    def __init__(self, screen: Screen) -> None:
        self.view = layout(screen)
        parts = list(self.view.walk_children())
        [self._card] = (part for part in parts if isinstance(part, ui.Container))
        [self._menu] = (part for part in parts if isinstance(part, ui.Select))
        self._buttons = [part for part in parts if isinstance(part, ui.Button)]
        self._text, self._small_print = (p for p in parts if isinstance(p, ui.TextDisplay))

    @staticmethod
    def take(screen: Screen) -> "BoardLayout | None":
        """None unless it is a card of text, three primary buttons, a menu and small print."""
        if not (
            screen.content
            and screen.small_print
            and screen.colour is not None
            and len(screen.menus) == 1
            and [button.style for button in screen.buttons] == _THROW_STYLES
            and not (screen.file or screen.embed or screen.lower_buttons)
        ):
            return None
        return _spare.pop()._refill(screen) if _spare else BoardLayout(screen)

    def give_back(self) -> None:
        if len(_spare) < _MOST_SPARE:
            _spare.append(self)

    def _refill(self, screen: Screen) -> "BoardLayout":
        self._card.accent_colour = screen.colour
        self._text.content = screen.content or ""
        for button, (custom_id, label, _) in zip(self._buttons, screen.buttons, strict=True):
            button.custom_id, button.label = custom_id, label
        menu, [(custom_id, placeholder, options)] = self._menu, screen.menus
        menu.custom_id, menu.placeholder, menu.id = custom_id, placeholder, _first_number(screen)
        if menu.options != options:
            menu.options = list(options)
        self._small_print.content = _small(screen.small_print or "")
        return self


_THROW_STYLES = [discord.ButtonStyle.primary] * 3
_spare: list[BoardLayout] = []


def _items(screen: Screen) -> Iterator[ui.Item[ui.LayoutView]]:
    if screen.content:
        yield ui.TextDisplay(screen.content)
    if screen.embed:
        yield ui.TextDisplay(resolve_name("rps_bot.legacy:embed_as_text")(screen.embed))
    if screen.file:
        upload = f"attachment://{screen.file[0]}"
        is_picture = upload.endswith(".png")
        yield ui.MediaGallery(discord.MediaGalleryItem(upload)) if is_picture else ui.File(upload)
    if screen.buttons:
        yield ui.ActionRow(*map(_button, screen.buttons))
    for number, menu in enumerate(screen.menus, _first_number(screen)):
        yield ui.ActionRow(_select(menu, number))
    if screen.lower_buttons:
        yield ui.ActionRow(*map(_button, screen.lower_buttons))
    if screen.small_print:
        yield ui.TextDisplay(_small(screen.small_print))


def _first_number(screen: Screen) -> int:
    """For its menus. A client may show the last pick for as long as a menu keeps its number."""
    text = (screen.content or "").encode(errors="replace")
    return _MOST_COMPONENTS + 1 + zlib.crc32(text) % 10**6


def _small(text: str) -> str:
    return "-# " + "\n-# ".join(text.splitlines())


def _button(button: Button) -> ui.Button[ui.LayoutView]:
    if button.style is discord.ButtonStyle.link:
        return ui.Button(url=button.custom_id, label=button.label)
    return ui.Button(custom_id=button.custom_id, label=button.label, style=button.style)


def _select(menu: Menu, number: int) -> ui.Select[ui.LayoutView]:
    custom_id, placeholder, options = menu
    return ui.Select(custom_id=custom_id, placeholder=placeholder, options=list(options), id=number)
