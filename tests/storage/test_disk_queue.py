import asyncio
import threading

import pytest

from storage.folder.disk_queue import DiskQueue


async def test_a_stuck_job_holds_up_neither_its_batch_nor_the_next():
    queue, release = DiskQueue(), threading.Event()
    before, stuck, after = queue.run(lambda: 1), queue.run(release.wait), queue.run(lambda: 2)
    try:
        assert await asyncio.wait_for(asyncio.gather(before, after), 10) == [1, 2]
        assert await asyncio.wait_for(queue.run(lambda: 3), 10) == 3
        assert not stuck.done()
    finally:
        release.set()
    assert await stuck
    await queue.close()


async def test_each_job_runs_once_off_the_loop_whatever_happens_to_the_others():
    queue, threads = DiskQueue(), []
    failing = queue.run(lambda: 1 / 0)
    jobs = [queue.run(lambda: threads.append(threading.current_thread())) for _ in range(100)]
    jobs[0].cancel()
    await queue.close()
    assert len(threads) == 100
    assert threading.current_thread() not in threads
    assert await asyncio.gather(*jobs[1:]) == [None] * 99
    with pytest.raises(ZeroDivisionError):
        await failing
