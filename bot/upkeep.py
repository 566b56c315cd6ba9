"""The host's commands: `backup`, `restore`, `migrate`, `check` and `forget`."""

import sys
import time
from collections import Counter
from pathlib import Path

from bot import words
from bot.errors import Failure, UsageError
from bot.settings import Settings
from bot.stores import STOP_FIRST, open_database, open_folder, open_to_read, open_to_write
from rps.errors import Damaged, NewerFormat
from rps.store import Store
from storage import items
from storage.backup import read_backup, write_backup
from storage.move import move


async def backup(settings: Settings, path: Path | None) -> None:
    name = time.strftime("rps-backup-%Y%m%d-%H%M%S.jsonl.gz", time.gmtime())
    path = (path or Path()).expanduser()
    path = path / name if path.is_dir() else path
    if path.exists():
        raise UsageError(f"{path} exists; name a new file, or a folder")
    _require_data(settings)
    async with await open_to_read(settings) as store:
        try:
            saved, damaged = await write_backup(store, path)
        except OSError as error:
            raise UsageError(f"cannot write {path} ({error.strerror}); name another") from None
    print(f"Saved {_listed(saved)} to {path}")
    _fail_on(damaged, "could not be read, and the backup is without them")


async def restore(settings: Settings, path: Path, *, replace: bool, missing: bool) -> None:
    try:
        # The whole file is checked before any of it is used.
        keys = {key for key, _ in read_backup(path)}
    except OSError as error:
        raise UsageError(f"cannot read {path} ({error.strerror}); name a backup") from None
    except Damaged as error:
        raise UsageError(f"{error}; nothing was changed") from None
    restored: Counter[str] = Counter()
    async with await open_to_write(settings, STOP_FIRST) as store:
        if not (replace or missing) and (clashes := keys & set(await items.keys(store))):
            raise UsageError(
                f"the store already has {words.count(len(clashes), 'record')} of this backup: add "
                "--replace to take them back to it, or --missing for only the lost or damaged ones"
            )
        for key, value in read_backup(path):
            if not (missing and await _is_readable(store, key)):
                await items.write(store, key, value)
                restored[key.kind] += 1
    print(f"Restored {_listed(restored)}. Their pending seals and hidden picks were discarded.")
    print(
        "Warning: players who were deleted after this backup was made have returned. "
        "Run `rps-bot forget USER_ID` for each.",
        file=sys.stderr,
    )


async def migrate(settings: Settings, to: str) -> None:
    url, folder = settings.database_url(), settings.data_dir()
    if url is None:
        raise UsageError("RPS_DATABASE_URL is not set: set it to the database to copy to or from")
    if to == "postgresql":
        _require_folder(folder)
    async with await open_database(url) as database, open_folder(folder, STOP_FIRST) as files:
        if await database.running_bots():
            raise UsageError(f"a bot is using the database; {STOP_FIRST}")
        moved = await (move(files, database) if to == "postgresql" else move(database, files))
    print(f"Copied and verified {_listed(moved.copied)}. Already there: {moved.already_there:,}.")
    if moved.only_in_target:
        print(
            f"Warning: {words.count(moved.only_in_target, 'player')} had a record only at the "
            "destination, and keep it. If one had asked to be deleted, run `rps-bot forget`.",
            file=sys.stderr,
        )
    _fail_on(moved.problems, "not copied, as shown above")
    then = "Keep RPS_DATABASE_URL set" if to == "postgresql" else "Unset RPS_DATABASE_URL"
    print(f"{then} and start the bot. Then delete the old copy: /rps forget does not reach it.")


async def check(settings: Settings) -> None:
    _require_data(settings)
    whole: Counter[str] = Counter()
    damaged = []
    async with await open_to_read(settings) as store:
        async for key, value in items.read_all(store):
            if isinstance(value, Damaged):
                damaged.append(f"{key}: {value}")
            else:
                whole[key.kind] += 1
    print(f"Whole: {_listed(whole)}.")
    _fail_on(damaged, "damaged; see `rps-bot restore --missing` and `rps-bot forget`")


async def forget(settings: Settings, player: int) -> None:
    _require_data(settings)
    async with await open_to_write(settings, STOP_FIRST) as store:
        existed = await store.delete(player)
    print(f"Deleted player {player}." if existed else f"Nothing is stored about player {player}.")


def _require_data(settings: Settings) -> None:
    if settings.database_url() is None:
        _require_folder(settings.data_dir())


def _require_folder(folder: Path) -> None:
    """A mistyped folder must not pass for an empty one."""
    if not folder.is_dir():
        raise UsageError(f"RPS_DATA_DIR: {folder} does not exist; name the bot's data folder")


async def _is_readable(store: Store, key: items.Key) -> bool:
    try:
        return await items.read(store, key) is not None
    except NewerFormat:
        return True  # by the version that wrote it
    except Damaged:
        return False


def _listed(counts: Counter[str]) -> str:
    return ", ".join(words.count(counts[kind], kind) for kind in items.KINDS)


def _fail_on(problems: list[str] | list[Damaged], summary: str) -> None:
    for problem in problems:
        print(problem)
    if problems:
        raise Failure(f"{words.count(len(problems), 'record')} {summary}")
