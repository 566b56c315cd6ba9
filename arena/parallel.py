"""Runs seeded work on all cores, with a progress bar on stderr."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import closing, contextmanager, redirect_stdout
from random import Random
from typing import TypeVar

from threadpoolctl import threadpool_limits
from tqdm import tqdm

from arena.classroom.entry_process import descendants, kill_all, stop_entries
from arena.errors import ArenaError

Task = TypeVar("Task")
Result = TypeVar("Result")

_BLAS_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
)
MAX_WORKERS = 61  # the most that Windows can wait for
_MAX_BATCH = 8


def seeded(*labels: object) -> Random:
    """A random source that depends on the labels alone, so not on the worker or the order."""
    return Random("/".join(map(str, labels)))


def cores() -> int:
    """How many cores this process may use."""
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1


def run_all(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    *,
    workers: int | None = None,
    label: str = "",
    unit: str = "game",
) -> list[Result]:
    """`work(task)` for each task, in order. The first exception stops the rest and is raised.

    `work` and the tasks must pickle. One worker means this process; None means one per core.
    """
    results: list[Result] = []
    run_in_order(
        work,
        tasks,
        lambda task: True,
        lambda task, result: results.append(result),
        workers=workers,
        label=label,
        unit=unit,
    )
    return results


def run_in_order(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    wanted: Callable[[Task], bool],
    record: Callable[[Task, Result], None],
    *,
    workers: int | None,
    label: str,
    unit: str,
) -> None:
    """As `run_all`, where a recorded result may rule out later tasks for good.

    `record` hears what one process would have told it, whichever worker finishes first.
    """
    count = min(workers or cores(), len(tasks), MAX_WORKERS)
    finished = _in_workers(work, tasks, wanted, count) if count > 1 else _here(work, tasks, wanted)
    early: dict[int, Result] = {}
    due = 0
    # A log keeps every redraw, so it gets few.
    pause = 0.1 if sys.stderr.isatty() else 10
    bar = tqdm(total=len(tasks), desc=label, unit=unit, leave=False, mininterval=pause)
    with bar, closing(finished):
        for batch in finished:
            early.update(batch)
            while due < len(tasks) and (due in early or not wanted(tasks[due])):
                if wanted(tasks[due]):
                    record(tasks[due], early.pop(due))
                due += 1
                bar.update()


def _here(
    work: Callable[[Task], Result], tasks: Sequence[Task], wanted: Callable[[Task], bool]
) -> Generator[dict[int, Result], None, None]:
    try:
        # As in a worker: more threads add in another order, and would give other weights.
        with threadpool_limits(1):
            for index, task in enumerate(tasks):
                if wanted(task):
                    yield _run_batch(work, {index: task})
    finally:
        stop_entries()


def _in_workers(
    work: Callable[[Task], Result],
    tasks: Sequence[Task],
    wanted: Callable[[Task], bool],
    count: int,
) -> Generator[dict[int, Result], None, None]:
    size = max(1, min(_MAX_BATCH, len(tasks) // (count * 16)))
    waiting = list(reversed(range(0, len(tasks), size)))
    running: set[Future[dict[int, Result]]] = set()
    others = set(multiprocessing.active_children())
    with _inherited_by_workers():  # the pool's locks start a process too
        # Spawn everywhere: it is all that Windows has, and a fork would inherit the BLAS threads.
        pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _prepare_worker)

    def top_up() -> None:
        while waiting and len(running) < 4 * count:
            start = waiting.pop()
            batch = enumerate(tasks[start : start + size], start)
            running.add(pool.submit(_run_batch, work, {n: one for n, one in batch if wanted(one)}))

    try:
        with _inherited_by_workers():
            top_up()
        while running:
            # With no timeout, Windows would not notice Ctrl-C.
            for future in wait(running, 0.5, FIRST_COMPLETED).done:
                running.remove(future)
                yield future.result()
            top_up()
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            entries = descendants(worker.pid) if worker.pid else []
            worker.terminate()
            kill_all(entries)
        if isinstance(error, BrokenProcessPool):
            raise ArenaError(
                "a worker process died, from a crash in a player or a lack of memory; "
                "run fewer players or --workers to find which"
            ) from error
        raise
    finally:
        pool.shutdown()


def _run_batch(work: Callable[[Task], Result], tasks: dict[int, Task]) -> dict[int, Result]:
    # What a plug-in prints must not get into the JSON.
    with redirect_stdout(sys.stderr):
        return {index: work(task) for index, task in tasks.items()}


@contextmanager
def _inherited_by_workers() -> Iterator[None]:
    """Sets what must hold before a worker's first import: one BLAS thread, no Ctrl-C, and no
    module from the working folder, where a student's random.py would hide Python's own."""
    switches = (*_BLAS_LIMITS, "PYTHONSAFEPATH")
    before = {name: os.environ[name] for name in switches if name in os.environ}
    os.environ.update(dict.fromkeys(switches, "1"))
    on_main = threading.current_thread() is threading.main_thread()
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN) if on_main else None
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)
        for name in switches:
            del os.environ[name]
        os.environ.update(before)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        kill_all(descendants(os.getpid()))
        os._exit(1)
