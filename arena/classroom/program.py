"""Plays an entry that is an executable file, with one line each way for a round."""

import time
import weakref
from contextlib import suppress
from random import Random
from signal import strsignal
from tempfile import TemporaryDirectory

from arena.classroom.entries import Entry
from arena.classroom.entry_child import ROUNDS_PER_LIMIT
from arena.classroom.entry_process import GRACE_S, Child, EntryFault
from rps import Decision, Round, Strategy, Throw

_LONGEST_ANSWER = 60
_TIME_TO_EXIT_S = 0.25
_TO_START = "it must be compiled for this computer, or a #! script with Unix line ends; chmod +x it"


class _Run(Child):
    """The program's process and folder for one game. Raises EntryFault."""

    def __init__(self, entry: Entry, seed: int) -> None:
        self._folder = TemporaryDirectory(prefix="rps-entry-", ignore_cleanup_errors=True)
        self._spent = 0.0
        try:
            super().__init__(entry, [str(entry.path), str(seed)], self._folder.name)
        except OSError as error:
            self._folder.cleanup()
            reason = f"could not start in round 1 ({error.strerror}: {_TO_START})"
            raise EntryFault(str(entry), reason) from error

    def ask(self, request: str) -> Throw:
        # The first round includes the start, so it has a limit of its own, as loading does.
        if self._asked == 1 or self._asked % ROUNDS_PER_LIMIT == 0:
            self._spent = 0
        start = time.perf_counter()
        line = self._exchange(f"{request}\n".encode(), self._limit - self._spent)
        self._spent += time.perf_counter() - start
        text, is_late = line.decode(errors="replace"), self._timed_out or self._spent > self._limit
        if not is_late and len(text) <= _LONGEST_ANSWER:
            with suppress(ValueError):
                return Throw.parse(text)
        printed = "it printed " + (repr(text[:_LONGEST_ANSWER].rstrip("\n")) if text else "nothing")
        if is_late:
            what = "ran out of time"
            why = f"the limit is {self._limit:g} s; end each answer's line, and flush the output"
        elif text:
            what, why = "gave no throw", "answer r, p or s, and print all else to standard error"
        else:
            status = self._exit_status(GRACE_S) or 0
            what = "ended early"
            why = str(strsignal(-status)) if status < 0 else "keep answering until the input closes"
        self.stop()
        raise EntryFault(str(self.entry), f"{what} in round {self._asked} ({printed}; {why})")

    def stop(self) -> None:
        self._close_pipes()
        self._exit_status(_TIME_TO_EXIT_S)
        super().stop()
        self._folder.cleanup()


class Program(Strategy):
    """Plays one game of a program, which the first `choose` starts."""

    def __init__(self, entry: Entry) -> None:
        self._entry, self._unsent = entry, ["-"]
        self._run: _Run | None = None

    def choose(self, rng: Random) -> Decision:
        if self._run is None:
            self._run = _Run(self._entry, rng.getrandbits(31))
            weakref.finalize(self, self._run.stop)
        # There are several where `stress` taught a copy without asking it.
        for request in self._unsent:
            self._throw = self._run.ask(request)
        self._unsent.clear()
        return Decision(self._throw)

    def learn(self, played: Round, /) -> None:
        self._unsent.append((played.own.letter + played.opponent.letter).lower())
