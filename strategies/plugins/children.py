"""How a process for somebody else's strategy is started, by the bot and by the arena."""

import os
import sys
from typing import IO

# Not multiprocessing, which would run the main script of a host's own bot again in the child.
_START = (
    "import sys; sys.path[:] = sys.argv[{0}:]; given = sys.argv[1:{0}]; del sys.argv[1:]; "
    "from {1} import main; main(*given)"
)


def command(module: str, *arguments: str) -> list[str]:
    """Runs `main(*arguments)` of the module in a new Python that finds what this one does."""
    start = _START.format(len(arguments) + 1, module)
    return [sys.executable, "-c", start, *arguments, *map(str, sys.path)]


def take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """In the child: requests and replies, moved out of the way of whatever prints or reads."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies
