"""Plug-ins that misbehave in ways that only the arena's workers meet."""

import os
import time
from pathlib import Path

from rps import Decision, Strategy, Throw


class Unruly(Strategy):
    def __init__(self, how: str = "print"):
        self.how = how
        print("a plug-in's own output")

    def choose(self, rng):
        if self.how == "die":
            os._exit(1)
        if self.how == "wait":
            Path(f"{os.getpid()}.pid").touch()
            time.sleep(60)
        return Decision(Throw.PAPER)

    def learn(self, played):
        pass
