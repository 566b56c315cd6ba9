"""`faulty_disk.py ORDERS run`: the real bot, on a disk that fails as the JSON file ORDERS says.

`slow` is part of the paths whose writes take `seconds`. `open_error` and `write_error` are errnos.
"""

import json
import os
import sys
import time
from pathlib import Path

from bot.cli import main


def fail_to_order(orders):
    real_open, real_write = os.open, os.write

    def faulty_open(path, flags, *args, **options):
        if flags & os.O_WRONLY:
            order = json.loads(orders.read_text())
            if "slow" in order and order["slow"] in str(path):
                time.sleep(order["seconds"])
            if number := order.get("open_error"):
                raise OSError(number, os.strerror(number))
        return real_open(path, flags, *args, **options)

    def faulty_write(descriptor, data):
        if number := json.loads(orders.read_text()).get("write_error"):
            real_write(descriptor, data[: len(data) // 2])
            raise OSError(number, os.strerror(number))
        return real_write(descriptor, data)

    os.open, os.write = faulty_open, faulty_write


if __name__ == "__main__":
    fail_to_order(Path(sys.argv[1]))
    sys.exit(main(sys.argv[2:]))
