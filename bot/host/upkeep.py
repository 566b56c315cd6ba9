"""The host's commands: `backup`, `restore`, `migrate`, `check` and `forget`."""

import asyncio
import os
import sys
import time
from collections import Counter
from pathlib import Path

from rps.errors import Damaged
from rps.records.deletion import Deletion
from rps.records.kinds import DELETION, DUEL, PLAYER, SERVER
from storage.files import make_folder
from storage.transfer import items
from storage.transfer.backup import read_backup, write_backup
from storage.transfer.move import Marks, Moved, move
from storage.transfer.restore import Clash, restore_items

from ..errors import Failure, UsageError
from ..settings import Settings
from ..stores import STOP_FIRST, open_database, open_folder, open_to_read, open_to_write
from ..text import words


async def backup(settings: Settings, typed: str) -> None:
    path = Path(typed).expanduser()
    if path.is_dir() or typed.endswith(("/", os.sep)):
        path /= time.strftime("rps-backup-%Y%m%d-%H%M%S.jsonl.gz", time.gmtime())
    if path.exists():
        raise UsageError(f"{path} exists; name a new file, or a folder")
    _require_data(settings)
    async with await open_to_read(settings) as store:
        try:
            make_folder(path.parent)
            saved, damaged = await write_backup(store, path)
        except OSError as error:
            raise UsageError(f"cannot write {path} ({error.strerror}); name another") from None
    print(f"Saved {_listed(saved)} to {path}")
    if settings.database_url() is None and path.resolve().is_relative_to(settings.data_dir()):
        print(
            "Warning: that is inside the data folder, and would be lost with it. Move it.",
            file=sys.stderr,
        )
    _fail_on(damaged, "could not be read, and the backup is without them")


async def restore(
    settings: Settings, path: Path, *, replace: bool, missing: bool, player: int | None = None
) -> None:
    marks = await _check_backup(path, player)
    async with await open_to_write(settings, STOP_FIRST) as store:
        try:
            moved = await restore_items(store, path, marks, player, replace, missing)
        except Clash as clash:
            raise UsageError(
                f"the bot's data differs from this backup in {words.count(clash.args[0], 'record')}"
                ", so nothing was restored; add --missing to restore only what is lost or damaged, "
                "or --replace to undo all play since the backup"
            ) from None
    print(f"Restored {_listed(moved.copied)}, without their sealed throws and hidden picks.")
    _finish(moved, "not restored, as shown above")


async def _check_backup(path: Path, player: int | None) -> Marks:
    """Reads the whole file before any of it is used, and returns its marks of deletions."""
    marks, found = {}, player is None
    try:
        for key, value in read_backup(path):
            if key.kind == DELETION.name:
                marks[key.id] = value
            found = found or player in items.players_of(key, value)
            await asyncio.sleep(0)  # where a signal can stop it
    except OSError as error:
        raise UsageError(f"cannot read {path} ({error.strerror}); name a backup") from None
    except Damaged as error:
        raise UsageError(f"{error}; nothing was changed") from None
    if not found:
        raise UsageError(f"{path} has nothing of player {player}; check the id, or try another")
    return marks


async def migrate(settings: Settings, to: str) -> None:
    url, folder = settings.database_url(), settings.data_dir()
    if url is None:
        raise UsageError("RPS_DATABASE_URL is not set: set it to the database to copy to or from")
    if to == "postgresql":
        _require_folder(folder)
    async with await open_database(url) as database, open_folder(folder, STOP_FIRST) as files:
        if await database.running_bots():
            raise UsageError(
                f"a bot is using the database; {STOP_FIRST}. If it was killed, wait "
                "half an hour, or run DELETE FROM rps_running in the database"
            )
        moved = await (move(files, database) if to == "postgresql" else move(database, files))
    print(f"Copied and verified {_listed(moved.copied)}. Already there: {moved.already_there:,}.")
    _finish(moved, "not copied, as shown above")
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
    print(f"Undamaged: {_listed(whole)}. {settings.storage()}")
    _fail_on(damaged, "damaged; see `rps-bot restore --missing` and `rps-bot forget`")


async def forget(settings: Settings, player: int) -> None:
    _require_data(settings)
    async with await open_to_write(settings, STOP_FIRST) as store:
        existed = await store.forget(player, Deletion(time.time()))
    print(f"Deleted player {player}." if existed else f"Nothing is stored about player {player}.")


def _require_data(settings: Settings) -> None:
    if settings.database_url() is None:
        _require_folder(settings.data_dir())


def _require_folder(folder: Path) -> None:
    """A mistyped folder must not pass for an empty one."""
    if not folder.is_dir():
        raise UsageError(
            f"there is no data in {folder}; if the bot has run, use this command in the folder "
            "where it runs, or set RPS_DATA_DIR to its data folder"
        )


def _listed(counts: Counter[str]) -> str:
    """Names the kinds of record that a host knows from the game, and adds up the rest."""
    named = [kind.name for kind in (PLAYER, DUEL, SERVER)]
    others = counts.total() - sum(counts[name] for name in named)
    listed = ", ".join(words.count(counts[name], name) for name in named)
    return f"{listed} and {words.count(others, 'other record')}"


def _finish(moved: Moved, summary: str) -> None:
    if moved.forgotten:
        print(f"Forgotten, and not brought back: {words.count(len(moved.forgotten), 'player')}.")
    _fail_on(moved.problems, summary)


def _fail_on(problems: list[str] | list[Damaged], summary: str) -> None:
    for problem in problems:
        print(problem)
    if problems:
        raise Failure(f"{words.count(len(problems), 'record')} {summary}")
