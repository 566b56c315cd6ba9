"""Runs seeded work on all cores, with a progress bar on stderr."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, redirect_stdout, suppress
from random import Random
from typing import Any, TypeVar

import joblib
import psutil
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arena.classroom.entry_process import kill_descendants, stop_entries
from arena.errors import ArenaError

Task = TypeVar("Task")
Result = TypeVar("Result")

MAX_WORKERS = 61  # the most that Windows can wait for


def seeded(*labels: object) -> Random:
    """A random source that depends on the labels alone, so not on the worker or the order."""
    return Random("/".join(map(str, labels)))


def run_all(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    workers: int | None = None,
    label: str = "",
    unit: str = "game",
    wanted: Callable[[Task], bool] = lambda task: True,
    record: Callable[[Task, Result], None] = lambda task, result: None,
) -> list[Result]:
    """`work(task)` for each task, in order. The first exception stops the rest and is raised.

    `work` and the tasks must pickle. One worker means this process; None means one per core.
    `record` hears each result as one process would have told it, whichever worker finishes first,
    and may make later tasks not `wanted` for good.
    """
    kept = []
    count = min(workers or joblib.cpu_count(), len(tasks), MAX_WORKERS) or 1
    calls = (joblib.delayed(_run)(work, n, task) for n, task in enumerate(tasks) if wanted(task))
    # A log keeps every redraw, so it gets few.
    pause = 0.1 if sys.stderr.isatty() else 10
    bar = tqdm(
        total=len(tasks), desc=label, unit=unit, leave=False, disable=not tasks, mininterval=pause
    )
    with bar, _pool(count) as pool, closing(_started(pool, calls)) as results:
        for index, result in results:
            if wanted(tasks[index]):
                record(tasks[index], result)
                kept.append(result)
            bar.update(index + 1 - bar.n)
    return kept


@contextmanager
def _pool(count: int) -> Iterator[joblib.Parallel]:
    # Workers must import nothing from the working folder, where a student may have a random.py.
    before = os.environ.get("PYTHONSAFEPATH", "")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        # One thread here and in each worker: more would add in another order, to other weights.
        with threadpool_limits(1), joblib.parallel_config("loky", inner_max_num_threads=1):
            yield joblib.Parallel(
                count,
                return_as="generator",
                max_nbytes=None,
                initializer=_prepare_worker,
                initargs=(os.getpid(),),
            )
    except BrokenProcessPool as error:
        raise ArenaError(
            "a worker process died, from a crash in a player or a lack of memory; "
            "run fewer players or --workers to find which"
        ) from error
    finally:
        os.environ["PYTHONSAFEPATH"] = before
        stop_entries()


def _started(pool: joblib.Parallel, calls: Iterator[object]) -> Any:
    # Workers inherit this. Otherwise Ctrl-C during their imports would print their tracebacks.
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        return pool(calls)
    finally:
        signal.signal(signal.SIGINT, before)


def _run(work: Callable[[Task], Result], index: int, task: Task) -> tuple[int, Result]:
    # What a plug-in prints must not get into the JSON.
    with redirect_stdout(sys.stderr):
        return index, work(task)


def _prepare_worker(parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends the workers and their entries
    threading.Thread(target=_end_with, args=[parent], daemon=True).start()


def _end_with(parent: int) -> None:
    """Ends this worker if its parent is killed, which joblib would leave running."""
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()
    kill_descendants(os.getpid())
    os._exit(1)
