import time

import pytest

from rps import Throw
from rps.services.duel_service import DuelService
from tests.support import pick, start_duel

HOUR = 3600


class Clock:
    """Stands still until it is moved."""

    def __init__(self):
        self.now = time.time()

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def duels(store, clock):
    return DuelService(store, clock)


async def play_out(duels, key, winner, loser):
    await start_duel(duels, key, winner, loser, 1)
    await pick(duels, key, winner, 1, Throw.PAPER)
    await pick(duels, key, loser, 1, Throw.ROCK)


async def refusal(chat, who, message, label):
    before, reply = chat.text(message), await chat.press(who, message, label)
    assert reply.ephemeral
    assert chat.text(message) == before
    return chat.text(reply)


async def pings_of(pressing):
    result = await pressing
    return [message.content for message in result.followups if not message.ephemeral]
