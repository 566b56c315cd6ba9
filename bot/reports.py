"""`rps-bot stats` and `rps-bot strategies`."""

import strategies
from bot import words
from bot.errors import Failure
from bot.settings import Settings
from rps.errors import Damaged
from rps.record import PlayerRecord
from storage.tinydb_store import TinyDBStore


def describe(record: PlayerRecord) -> str:
    if not record.rounds:
        return "  No rounds yet."
    lines = [
        *words.summary(record),
        "Streaks. " + ". ".join(words.streaks(record.streaks)),
        f"Throws: {words.mix(record)}",
        *(f"Against {line}" for line in words.by_opponent(record)),
        f"Predictability: {words.predictability(record)}",
        *(f"Tell: {line}" for line in words.tells(record)),
        f"Sequences ({words.SEQUENCE_KEY}): {words.sequences(record)}",
    ]
    return "\n".join(f"  {line}" for line in lines)


async def show_stats(settings: Settings, only: int | None) -> None:
    shown = damaged = 0
    folders = {"Player {}": settings.data_dir(), "Terminal player": settings.terminal_dir()}
    for heading, folder in folders.items():
        async with TinyDBStore(folder, read_only=True) as store:
            for player in await store.players() if only is None else [only]:
                try:
                    stored = await store.load(player)
                    text = stored and describe(stored.value)
                except Damaged as error:
                    damaged, text = damaged + 1, f"  {error}"
                if text:
                    print(heading.format(player), text, sep="\n")
                    shown += 1
    if damaged:
        raise Failure(f"{words.count(damaged, 'record')} could not be read, as shown above")
    if not shown:
        whose = "" if only is None else f" of player {only}"
        print(f"No record{whose} in {settings.data_dir()} yet. Try `rps-bot play`.")


def show_strategies() -> None:
    registry = strategies.installed()
    for name in registry.names():
        try:
            parameters = ",".join(f"{k}={v}" for k, v in registry.parameters(name).items())
            summary = registry.summary(name)
        except strategies.SpecError as error:
            parameters, summary = "", f"Unusable: {error}"
        print(f"{name}:{parameters}".rstrip(":") + "  (default)" * (name == strategies.DEFAULT))
        print(f"    {summary}")
    print("\nChoose one with --strategy or RPS_STRATEGY, such as markov:n=4,outcome=true.")
