"""A clock that a test can set, for a bot's process and its Discord alike.

`python clock.py FILE MODULE [ARGUMENTS]` runs the module with `time.time` moved by what FILE holds.
"""

import mmap
import runpy
import struct
import sys
import time
from pathlib import Path

_OFFSET = struct.Struct("d")


class Clock:
    def __init__(self, discord, path):
        self._discord, self._path = discord, path
        path.write_bytes(_OFFSET.pack(0))

    def command(self, module, *arguments):
        # -P keeps this folder's modules from hiding others.
        return [sys.executable, "-P", __file__, str(self._path), module, *arguments]

    def set(self, now):
        offset = now - time.time()
        with self._path.open("r+b") as file:
            file.write(_OFFSET.pack(offset))
        self._discord.set_clock(offset)


if __name__ == "__main__":
    with Path(sys.argv[1]).open("rb") as shared:
        memory = mmap.mmap(shared.fileno(), 0, access=mmap.ACCESS_READ)
    real_time = time.time
    time.time = lambda: real_time() + _OFFSET.unpack(memory)[0]
    sys.argv = sys.argv[2:]
    sys.path.insert(0, "")
    runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
