"""The watchdog that plug-ins' and entries' processes share."""

import os
import signal
import subprocess
import sys
import time
from queue import SimpleQueue

import pytest

from strategies.plugins.processes import Watchdog, command

PAUSED = """
import os, signal, time
from strategies.plugins.processes import Watchdog
watchdog = Watchdog(print)
watchdog.expect(1, 0.5, "late")
os.kill(os.getpid(), signal.SIGSTOP)
time.sleep(0.15)
"""


def test_only_a_reply_that_is_still_awaited_times_out_and_never_early():
    reasons, start = SimpleQueue(), time.monotonic()
    watchdog = Watchdog(reasons.put)
    watchdog.expect(1, 60, "patient")
    watchdog.expect(2, 0.2, "answered")
    watchdog.expect(3, 0.3, "late")
    watchdog.cancel(2)
    assert reasons.get(timeout=30) == "late"
    assert time.monotonic() - start >= 0.29


@pytest.mark.skipif(sys.platform == "win32", reason="pauses a process")
def test_a_pause_of_the_whole_program_makes_nobody_late():
    with subprocess.Popen([sys.executable, "-c", PAUSED], stdout=subprocess.PIPE) as process:
        os.waitpid(process.pid, os.WUNTRACED)
        time.sleep(0.6)
        process.send_signal(signal.SIGCONT)
        assert process.communicate(timeout=30)[0] == b""
    assert process.returncode == 0


def test_a_child_that_is_stuck_in_c_ends_without_its_parent(tmp_path, monkeypatch):
    (tmp_path / "orphan.py").write_text(
        "from strategies.plugins.processes import exit_after\n"
        "def main(): exit_after(0.1); sum(range(10**15))"
    )
    monkeypatch.syspath_prepend(tmp_path)
    result = subprocess.run(command("orphan"), capture_output=True, timeout=30)
    assert (result.returncode, result.stderr) == (1, b"")
