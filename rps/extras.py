"""Says how to install an optional extra."""

import sys


def missing_extra(need: str, extra: str) -> str:
    """Ends `need` with a command. It never names `rps-bot`, which on PyPI is not this project."""
    command = f'{sys.executable} -m pip install -e ".[{extra}]"'
    return f"{need}, from the extra `{extra}`: run `{command}` in the project's folder"
