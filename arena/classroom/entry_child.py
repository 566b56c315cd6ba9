"""Plays an entry in its own process. It is told only a seed of its own, and finished rounds.

A request is one line: a sign for what to do, then its data. A reply is one line of JSON: null
once the file has loaded, a decision and its warning as a list, or the text of a fault.
"""

import json
import os
import random
import sys
import threading
import time
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from traceback import walk_stack
from typing import IO, Any

from rps import THROWS, Crowd, Round, Strategy
from rps.checks import CheckFailed
from strategies import spec as specs
from strategies.plugins.answers import FunctionStrategy, ask, place_of_choice
from strategies.plugins.files import describe_fault, is_beside, load_class, place_in
from strategies.plugins.processes import exit_after, take_pipes

NEW_GAME, LEARN, CHOOSE = b"N", b"L", b"C"
"""The data of the last is a crowd's counts as JSON, or nothing."""
ROUND_CODES = {
    Round(own, other): LEARN + (own.letter + other.letter).encode() + b"\n"
    for own in THROWS
    for other in THROWS
}
ROUNDS_PER_LIMIT = 1000
"""The time limit is for this many rounds."""
_ROUNDS = {code: played for played, code in ROUND_CODES.items()}
_CHECK_EVERY_S = 0.1
_ORPHAN_GRACE_S = 60
_MAX_REASON = 300


class _Player:
    def __init__(self, path: Path, parameters: str, limit: float, replies: IO[bytes]) -> None:
        self._path, self._parameters, self._limit, self._replies = path, parameters, limit, replies
        self._own_modules = set(sys.modules)
        self._doing, self._round = "", 0
        self._spent, self._deadline = 0.0, float("inf")
        self._replying = threading.Lock()
        self._strategy: Strategy

    def serve(self, requests: IO[bytes]) -> None:
        try:
            for request in requests:
                if request.startswith(CHOOSE):
                    is_function = isinstance(self._strategy, FunctionStrategy)
                    self._doing = "move" if is_function else "choose"
                    self._reply(self._timed(self._choose, request[1:].strip()))
                elif request.startswith(LEARN):
                    self._doing = "learn"
                    self._timed(self._strategy.learn, _ROUNDS[request])
                    if self._round % ROUNDS_PER_LIMIT == 0:
                        self._spent = 0
                    self._round += 1
                else:
                    self._doing, self._spent = "", 0
                    self._timed(self._begin, int(request[1:]))
                    self._round, self._spent = 1, 0
                    self._reply(_line(None))
        except (specs.SpecError, CheckFailed) as error:
            self._give_up("failed", str(error))
        except BaseException as error:
            self._give_up("failed", describe_fault(error, self._path))

    def enforce_limit(self, main: int) -> None:
        """Ends an entry that is out of time, and says on which line it was."""
        while True:
            exit_after(self._limit + _ORPHAN_GRACE_S)  # in case this thread never runs again
            time.sleep(_CHECK_EVERY_S)
            if time.perf_counter() > self._deadline:
                stack = walk_stack(sys._current_frames()[main])
                frames = [(frame.f_code.co_filename, line) for frame, line in stack]
                self._out_of_time(place_in([*reversed(frames)], self._path))

    def _timed(self, work: Callable[..., Any], *arguments: object) -> Any:
        """Runs the entry's code against its time limit. The wait for its rival does not count."""
        start = time.perf_counter()
        self._deadline = start + self._limit - self._spent
        try:
            result = work(*arguments)
        finally:
            self._deadline = float("inf")
        self._spent += time.perf_counter() - start
        if self._spent > self._limit:
            choosing = self._doing in ("choose", "move")
            self._out_of_time(place_of_choice(self._strategy) if choosing else "")
        return result

    def _begin(self, seed: int) -> None:
        """Loads the file and its helpers afresh for a game, so that no global outlives one."""
        for name in sys.modules.keys() - self._own_modules:
            file = getattr(sys.modules[name], "__file__", None)
            if file and is_beside(file, self._path):
                del sys.modules[name]
            else:
                self._own_modules.add(name)
        self._rng = random.Random(seed)
        random.seed(self._rng.getrandbits(128))
        numpy_seed = self._rng.getrandbits(32)
        if b"numpy" in self._path.read_bytes():
            import_module("numpy.random").seed(numpy_seed)
        factory = load_class(self._path)
        if "numpy" in sys.modules:  # a helper may have brought it
            import_module("numpy.random").seed(numpy_seed ^ 1)
        texts = specs.split(self._parameters)[1]
        self._strategy = factory(**specs.arguments(self._path.name, factory, texts))

    def _choose(self, counts: bytes) -> bytes:
        crowd = Crowd(json.loads(counts)) if counts else None
        decision, warning = ask(self._strategy, self._rng, crowd)
        reason = decision.reason[:_MAX_REASON]
        forecast = tuple(decision.forecast.values()) if decision.forecast else None
        return _line((decision.throw, decision.predicted, reason, forecast, warning))

    def _out_of_time(self, place: str) -> None:
        scope = f" for {ROUNDS_PER_LIMIT:,} rounds" if self._doing else ""
        self._give_up("ran out of time", f"the time limit is {self._limit:g} s{scope}{place}")

    def _give_up(self, what: str, why: str) -> None:
        when = f"in {self._doing}() in round {self._round}" if self._doing else "while loading"
        try:
            self._reply(_line(f"{what} {when} ({why})"))
        finally:
            os._exit(1)

    def _reply(self, line: bytes) -> None:
        with self._replying:
            self._replies.write(line)
            self._replies.flush()


@lru_cache(256)  # most entries have few answers, and encoding costs more than their thinking
def _line(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="replace") + b"\n"


def main(path: str, parameters: str, limit: str) -> None:
    requests, replies = take_pipes()
    sys.dont_write_bytecode = True  # the class's folder stays as it was handed in
    player = _Player(Path(path), parameters, float(limit), replies)
    threading.Thread(target=player.enforce_limit, args=[threading.get_ident()], daemon=True).start()
    player.serve(requests)
    os._exit(0)  # not waiting for the entry's own threads
