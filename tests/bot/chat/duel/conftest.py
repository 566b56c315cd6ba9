import time

import pytest

from rps import Throw
from rps.services.duels.duel_service import DuelService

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
    await duels.start(key, winner, loser, 1)
    await duels.pick(key, winner, 1, Throw.PAPER)
    await duels.pick(key, loser, 1, Throw.ROCK)


async def refusal(chat, who, message, label):
    before, reply = chat.text(message), await chat.press(who, message, label)
    assert reply.ephemeral
    assert chat.text(message) == before
    return chat.text(reply)


async def pings_of(pressing):
    result = await pressing
    return [message.content for message in result.followups if not message.ephemeral]
