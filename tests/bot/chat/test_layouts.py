from dataclasses import replace

from discord import Colour, SelectOption

from bot.chat.board import board_screen
from bot.chat.ui.layouts import BoardLayout, layout
from bot.chat.ui.screen import Button, Menu, plain
from rps.services.game import Visit
from tests.support import new_game


async def test_a_layout_that_is_used_again_keeps_nothing_of_its_last_board(tinydb):
    game = new_game(tinydb)
    first = board_screen(game, await game.open(Visit(1)), "first")
    other = replace(
        first,
        content="Other",
        colour=Colour.red(),
        buttons=[Button(name, name) for name in "abc"],
        menus=[Menu("menu", "Pick", [SelectOption(label="One")])],
        small_print="Two\nlines",
    )
    used, in_flight = BoardLayout.take(first), BoardLayout.take(first)
    used.give_back()
    assert BoardLayout.take(other) is used is not in_flight
    assert used.view.to_components() == layout(other).to_components()
    assert in_flight.view.to_components() == layout(first).to_components()
    assert BoardLayout.take(replace(first, file=("a.png", b""))) is None


def test_a_name_cannot_begin_a_list():
    assert plain("- a-b *c*") == r"\- a-b \*c\*"
