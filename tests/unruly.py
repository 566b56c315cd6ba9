"""A plug-in that goes wrong as it is told, and a way to install it."""

import os
import re
import time
from pathlib import Path

from rps import Decision, Strategy, Throw


class Unruly(Strategy):
    """Claims to be quick."""

    quick = True
    history_needed = 50

    def __init__(self, where: str = "nowhere", how: str = "loop"):
        self.where, self.how, self.seen = where, how, ""
        self._reach("constructor")

    def choose(self, rng):
        print("It prints, too.")
        self._reach("choose")
        return Decision(Throw.PAPER, reason=f"Seen {self.seen}.")

    def learn(self, played):
        self._reach("learn")
        self.seen += played.opponent.letter

    def learn_inherited(self, played):
        self.seen += played.opponent.letter.lower()

    def snapshot(self):
        return self.seen

    def restore(self, state):
        self.seen = state + "|"

    def _reach(self, place):
        if place == self.where:
            go_wrong(self.how)


def go_wrong(how):
    # It is never emptied, since another thread may end the process between that and the write.
    descriptor = os.open("unruly.pid", os.O_WRONLY | os.O_CREAT, 0o600)
    os.write(descriptor, b"%10d" % os.getpid())
    os.close(descriptor)
    if how == "raise":
        raise RuntimeError("a bug")
    if how == "crash":
        os._exit(3)
    if how == "sleep":
        time.sleep(60)
    if how == "c":  # never lets go of the interpreter's lock
        re.match("(a+)+b", "a" * 64)
    while True:
        try:
            while True:
                pass
        except BaseException:
            continue


def install(folder):
    """Put the folder on the path for `unruly`, and for `stuck`, whose import never ends."""
    (folder / "stuck.py").write_text("from tests.unruly import go_wrong\ngo_wrong('loop')")
    (info := folder / "unruly-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: unruly\nVersion: 1.0\n")
    entries = "[rps.strategies]\nunruly = tests.unruly:Unruly\nstuck = stuck:Stuck\n"
    (info / "entry_points.txt").write_text(entries)


def is_running():
    """Whether the process that went wrong still is, given a moment to end."""
    import psutil

    try:
        process = psutil.Process(int(Path("unruly.pid").read_text()))
        for _ in range(500):
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            time.sleep(0.01)
    except psutil.NoSuchProcess:
        return False
    return True
