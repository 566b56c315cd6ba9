"""Opens the store that the settings name, or says in one line why it cannot or will not last."""

import logging
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from rps.errors import NewerFormat, StoreError, Unavailable, missing_extra
from rps.records.store import Store
from storage.tinydb_store import FolderInUse, TinyDBStore

from .errors import Failure, UsageError
from .settings import BAD_DATABASE_URL, Settings

if TYPE_CHECKING:
    from storage.postgres_store import PostgresStore

log = logging.getLogger(__name__)

STOP_FIRST = "stop the bot first"
ONE_WRITER = "two would lose throws, so stop it first, or move to PostgreSQL with RPS_DATABASE_URL"
# By the variable that gives it away: its name, and its word for a disk that lasts, if it has any.
_PLATFORMS = {
    "RAILWAY_PROJECT_ID": ("Railway", "volume"),
    "RAILWAY_ENVIRONMENT": ("Railway", "volume"),
    "RAILWAY_ENVIRONMENT_NAME": ("Railway", "volume"),
    "RENDER": ("Render", "persistent disk"),
    "FLY_APP_NAME": ("Fly.io", "volume"),
    "DYNO": ("Heroku", None),
    "K_SERVICE": ("Cloud Run", None),
}


async def open_to_read(settings: Settings) -> Store:
    if url := settings.database_url():
        return await open_database(url)
    return TinyDBStore(settings.data_dir(), read_only=True)


async def open_to_write(settings: Settings, if_in_use: str, *, as_bot: bool = False) -> Store:
    if url := settings.database_url():
        database = await open_database(url, as_bot=as_bot)
        if as_bot:
            await _warn_if_not_migrated(settings, database)
        return database
    if as_bot:
        for warning in folder_warnings(settings.data_dir(), os.environ):
            log.warning("%s", warning)
    return open_folder(settings.data_dir(), if_in_use, as_bot=as_bot)


def open_folder(folder: Path, if_in_use: str, *, as_bot: bool = False) -> TinyDBStore:
    """Takes the folder for writing. `if_in_use` is the fix when another process has it."""
    try:
        return TinyDBStore(folder, lazy_index=not as_bot)
    except FolderInUse as error:
        raise UsageError(f"{error}; {if_in_use}") from None
    except Unavailable as error:
        raise UsageError(f"RPS_DATA_DIR: {error}; name a folder that you can write to") from None


async def open_database(url: str, *, as_bot: bool = False) -> "PostgresStore":
    try:
        from storage.postgres.errors import Misconfigured
        from storage.postgres_store import PostgresStore
    except ImportError:
        need = "RPS_DATABASE_URL needs the PostgreSQL driver"
        raise UsageError(missing_extra(need, "postgres")) from None
    try:
        return await PostgresStore.connect(url, as_bot=as_bot)
    except (NewerFormat, Misconfigured) as error:
        raise UsageError(f"RPS_DATABASE_URL: {error}") from None
    except Unavailable as error:  # it may pass, so keep-running.sh tries again
        raise Failure(f"RPS_DATABASE_URL: {error}") from None
    except ValueError:
        raise UsageError(BAD_DATABASE_URL) from None


async def _warn_if_not_migrated(settings: Settings, database: Store) -> None:
    with suppress(UsageError, StoreError):  # a bot on a database needs no usable folder
        async with TinyDBStore(settings.data_dir(), read_only=True) as folder:
            if not await database.players() and await folder.players():
                log.warning(
                    "The database has no players, but %s has. To bring them along, stop the bot "
                    "and run `rps-bot migrate --to postgresql`.",
                    settings.data_dir(),
                )


def folder_warnings(folder: Path, environment: Mapping[str, str]) -> list[str]:
    """For a bot that is about to keep its records in `folder`."""
    warnings = []
    name, disk = next((_PLATFORMS[v] for v in _PLATFORMS if environment.get(v)), (None, None))
    volume = environment.get("RAILWAY_VOLUME_MOUNT_PATH")
    if name == "Railway":
        lasts = bool(volume and folder.is_relative_to(Path(volume).resolve()))
    else:
        lasts = bool(disk) and _on_a_disk_of_its_own(folder)
    if name and not lasts:
        fix = "Set RPS_DATABASE_URL to a PostgreSQL database"
        if volume:
            fix = f"Set RPS_DATA_DIR={volume}, where the volume is"
        elif disk:
            fix += f", or attach a {disk} and set RPS_DATA_DIR to its path"
        warnings.append(f"{name} wipes {folder} at each deploy, and every round with it. {fix}.")
    if environment.get("DATABASE_URL", "").strip("\"' ").startswith("postgres"):
        warnings.append(
            f"DATABASE_URL is set, but the bot ignores it and keeps the rounds in {folder}. To use "
            "that database, set RPS_DATABASE_URL to the same address."
        )
    return warnings


def _on_a_disk_of_its_own(folder: Path) -> bool:
    return any(
        path.is_mount()
        for path in (folder, *folder.parents)
        if path not in (Path(folder.anchor), Path("/tmp"))
    )
