"""Notices a host on which the data folder will not last, by the variables that it sets."""

from collections.abc import Mapping
from pathlib import Path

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
