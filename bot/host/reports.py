"""`rps-bot stats` and `rps-bot strategies`."""

import strategies
from rps.errors import Damaged, Unreadable
from rps.records.player import PlayerRecord
from rps.rules.reads import Read
from rps.rules.tells import tells
from rps.services.read_service import ReadService
from storage.tinydb_store import TinyDBStore

from ..errors import Failure
from ..settings import Settings
from ..stores import open_to_read
from ..text import read_words, words

_TERMINAL = "Terminal player"


def describe(record: PlayerRecord, read: Read | None = None) -> str:
    """With no `read`, it gives the tells that the record's own counts show."""
    if not record.rounds:
        return "  No rounds yet."
    lines = [
        *words.summary(record),
        *(_read_lines(read) if read else (f"Tell: {tell}" for tell in tells(record.habits))),
        "Streaks. " + ". ".join(words.streaks(record.streaks)),
        f"Throws: {words.mix(record)}",
        *(f"Against {line}" for line in words.by_opponent(record)),
        *words.sequence_lines(record),
    ]
    return _indented(lines)


def describe_read(read: Read) -> str:
    return _indented(_read_lines(read))


def _read_lines(read: Read) -> list[str]:
    lines = [
        f"{read_words.headline(read)}. {read_words.verdict(read)}",
        read_words.band(read),
        read_words.habit(read),
        read_words.advice(read),
        *(f"Another tell: {tell}" for tell in read_words.other_tells(read)),
        read_words.stretch(read),
    ]
    return [line for line in lines if line]


def _indented(lines: list[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)


async def show_stats(settings: Settings, only: int | None) -> None:
    shown = damaged = 0
    stores = {
        "Player {}": await open_to_read(settings),
        _TERMINAL: TinyDBStore(settings.terminal_dir(), read_only=True),
    }
    for heading, store in stores.items():
        reads = ReadService(store, strategies.installed())
        # The band takes most of a read's time, so a list of everyone goes without it.
        with_band = only is not None or heading == _TERMINAL
        async with store:
            for player in await store.players() if only is None else [only]:
                try:
                    text = None
                    if stored := await store.load(player):
                        read = await reads.of(player, stored.value, with_band=with_band)
                        text = describe(stored.value, read)
                except (Damaged, Unreadable) as error:
                    damaged, text = damaged + 1, f"  {error}"
                if text:
                    print(heading.format(player), text, sep="\n")
                    shown += 1
    if damaged:
        raise Failure(f"{words.count(damaged, 'record')} could not be read, as shown above")
    if not shown:
        whose = "" if only is None else f" of player {only}"
        print(f"No record{whose} yet. {settings.storage()}")


def show_strategies() -> None:
    registry = strategies.isolated()
    for name in registry.names():
        try:
            defaults = registry.parameters(name).items()
            parameters = ",".join(f"{key}={text}" for key, text in defaults if text is not None)
            others = (f"\n    Also takes {key}=..." for key, text in defaults if text is None)
            summary = registry.summary(name) + "".join(others)
        except strategies.SpecError as error:
            parameters, summary = "", f"Unusable: {error}"
        print(f"{name}:{parameters}".rstrip(":") + "  (default)" * (name == strategies.DEFAULT))
        print(f"    {summary}")
    print("\nChoose one with --strategy or RPS_STRATEGY, such as markov:n=4,outcome=true.")
