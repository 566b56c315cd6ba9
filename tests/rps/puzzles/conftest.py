import pytest

from tests.rps.puzzles.playing import set_time
from tests.support import new_game


@pytest.fixture
def game(store):
    game = new_game(store)
    set_time(game)
    return game


@pytest.fixture
def quick_game(tinydb):
    """For rules in which the store has no say."""
    game = new_game(tinydb)
    set_time(game)
    return game
