"""Says how to install an optional extra into the Python that is running."""

import os
import re
import shlex
import sys
from importlib.metadata import distributions
from pathlib import Path


def missing_extra(need: str, extra: str) -> str:
    """Ends `need` with a command. It never names `rps-bot`, which on PyPI is not this project."""
    wanted, installer = ["-e", f"{Path(__file__).resolve().parents[1]}[{extra}]"], ""
    if installed := next(iter(distributions(name="rps-bot")), None):
        # The extra's own packages, as the wheel or the clone that the bot came from may be gone.
        marker = re.compile(rf"""extra == ['"]{extra.replace("_", "[-_]")}['"]""")
        lines = filter(marker.search, installed.requires or [])
        wanted = [line.partition(";")[0].strip() for line in lines]
        installer = (installed.read_text("INSTALLER") or "").strip()
    if Path(sys.prefix, "pipx_metadata.json").exists():
        words = ["pipx", "inject", Path(sys.prefix).name, *wanted]
    elif installer == "uv":  # its environments have no pip
        words = ["uv", "pip", "install", "--python", sys.executable, *wanted]
    else:
        words = [sys.executable, "-m", "pip", "install", *wanted]
    return f"{need}, from the extra `{extra}`: run `{' '.join(map(_quoted, words))}`"


def _quoted(word: str) -> str:
    if os.name == "posix":
        return shlex.quote(word)
    return word if re.fullmatch(r"[\w\\:.-]+", word) else f'"{word}"'
