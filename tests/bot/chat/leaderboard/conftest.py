"""A stored kind of the tests' own, which stands for any that earns points."""

import time
from dataclasses import dataclass

import pytest

from rps import Decision, Throw
from rps.records import kinds
from rps.records.kinds import Kind
from rps.records.player import NEW_PLAYER
from rps.records.store import ANY_REVISION
from rps.rules.scores import DAY_S, Score, day_board, week_board
from rps.rules.seals import Seal
from tests.support import attended

MONDAY = 20_458  # 5 January 2026


SPEC = "fixed:throws=R"


@dataclass(frozen=True)
class Card:
    rows: tuple[Score, ...]


CARD = Kind(
    "card",
    Card,
    players=lambda player, card: (player,),
    export=lambda player, cards: len(cards),
    scores=lambda player, card: card.rows,
)


@pytest.fixture(autouse=True)
def _declared(monkeypatch):
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, CARD])


def at(monkeypatch, day, seconds=0):
    monkeypatch.setattr(time, "time", lambda: day * DAY_S + seconds)


def dailies(points_by_day):
    rows = [(week_board(day), points, 1) for day, points in points_by_day.items()]
    return rows + [(day_board(day), points) for day, points in points_by_day.items()]


async def earn(chat, player, name, *rows, today=None):
    card = Card(tuple(Score(board, player, *numbers) for board, *numbers in rows))
    await chat.store.save_document(CARD, player, card, ANY_REVISION)
    today = today or chat.env.bot.game.members.today()
    await attended(chat.store, player, chat.server.id, name, range(today - 14, today + 8))


async def played(chat, player, name, wins, losses, spec=SPEC, server=None):
    """With no name, it is a record as the first release left it."""
    record, server = NEW_PLAYER, server or chat.server.id
    seal = Seal.of(Decision(Throw.ROCK), spec, 0, shown=False)
    for throw in [Throw.PAPER] * wins + [Throw.SCISSORS] * losses:
        record = record.play(throw, seal, server)
    await chat.store.save(
        player,
        record.seen(server, name, chat.env.bot.game.members.today()) if name else record,
        None,
        {},
    )


async def shown(chat, who=None, **options):
    return chat.text(await chat.rps(who or chat.a, "leaderboard", **options))


def rows_of(text):
    return [line.replace("**", "") for line in text.splitlines() if " · " in line]
