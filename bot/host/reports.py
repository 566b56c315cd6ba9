"""`rps-bot stats` and `rps-bot strategies`."""

from collections.abc import Iterator

import strategies
from rps import THROWS
from rps.errors import Damaged, Unreadable
from rps.records.player import PlayerRecord
from rps.rules.habits import Habits
from rps.rules.read.reads import Read
from rps.rules.throws import BY_LETTER
from rps.services.read_service import ReadService
from storage.folder.layout import Layout
from storage.tinydb_store import TinyDBStore

from ..errors import Failure
from ..settings import Settings
from ..stores import open_to_read
from ..text import read_words, words

_TERMINAL = "Terminal player"
_RUNS_LISTED, _SEQUENCES_LISTED = 10, 2
_HOW_TO_READ = (
    "A run is two rounds, the player's letter first: RSPS is rock against scissors, then paper "
    "against scissors."
)


def describe(record: PlayerRecord, read: Read) -> str:
    """A player's figures and tells."""
    if not record.rounds:
        return "  No rounds yet."
    lines = [
        "Streaks. " + ". ".join(words.streaks(record.streaks)),
        f"Throws: {words.mix(record)}",
        *(f"Against {line}" for line in words.by_opponent(record)),
        *_commonest_sequences(record.habits),
    ]
    return "\n".join([_indented(words.summary(record)), describe_read(read), _indented(lines)])


def describe_read(read: Read) -> str:
    lines = [
        f"{read_words.headline(read)}. {read_words.verdict(read)}",
        read_words.band(read),
        read_words.habit(read),
        read_words.advice(read),
        *(f"Another tell: {tell}" for tell in read_words.other_tells(read)),
        *read_words.progress(read),
        read_words.stretch(read),
    ]
    return _indented([line for line in lines if line])


def _indented(lines: list[str]) -> str:
    return "\n".join(f"  {line}" for line in lines)


def _commonest_sequences(habits: Habits) -> Iterator[str]:
    line = "After your {} against my {}, then your {} against my {}, you threw {} {:,} times."
    commonest = sorted(habits.sequences.items(), key=lambda item: (-item[1], item[0]))
    for run, times in commonest[:_SEQUENCES_LISTED]:
        if times > 1:
            yield line.format(*map(BY_LETTER.get, run), times)


def _frequency_table(habits: Habits) -> list[str]:
    rows = habits.frequencies()
    if not rows:
        return ["No frequencies yet: they begin with the third round."]
    cells = [
        ["Run", *(throw.title() for throw in THROWS)],
        *([run, *(f"{n:,}" for n in followers)] for run, followers in rows[:_RUNS_LISTED]),
    ]
    listed = f"the {_RUNS_LISTED} commonest of {len(rows)} runs"
    return [
        f"What they threw next, after {listed if len(rows) > _RUNS_LISTED else 'each run'}:",
        *(f"  {run:<4}" + "".join(f" {cell:>9}" for cell in counts) for run, *counts in cells),
        _HOW_TO_READ,
    ]


async def show_stats(settings: Settings, only: int | None) -> None:
    """Prints every player's figures, or `only` one's, with their file and their frequencies."""
    shown = damaged = 0
    data_dir = None if settings.database_url() else settings.data_dir()
    terminal_dir = settings.terminal_dir()
    for heading, folder, store in (
        ("Player {}", data_dir, await open_to_read(settings)),
        (_TERMINAL, terminal_dir, TinyDBStore(terminal_dir, read_only=True)),
    ):
        reads = ReadService(store, strategies.installed())
        # A list of everyone stays brief, and goes without the band, which is most of a read's time.
        in_full = only is not None or heading == _TERMINAL
        async with store:
            for player in await store.players() if only is None else [only]:
                try:
                    if not (stored := await store.load(player)):
                        continue
                    read = await reads.of(player, stored.value, with_band=in_full)
                    parts = [describe(stored.value, read)]
                    if in_full:
                        location = f"{settings.storage()}, table players, id {player}"
                        if folder:
                            location = f"TinyDB file: {Layout(folder).player(player)}"
                        parts += ["", _indented([location, *_frequency_table(stored.value.habits)])]
                except (Damaged, Unreadable) as error:
                    damaged, parts = damaged + 1, [f"  {error}"]
                print(heading.format(player), *parts, sep="\n")
                shown += 1
    if damaged:
        raise Failure(f"{words.count(damaged, 'record')} could not be read, as shown above")
    if not shown:
        whose = "" if only is None else f" of player {only}"
        print(f"No rounds{whose} against the bot are stored. {settings.storage()}")
        print("Puzzles and duels are not shown here.")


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
