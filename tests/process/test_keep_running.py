import os
import re
import subprocess
import sys

import pytest

from tests.loopback import RPS_BOT_RUN
from tests.support import ROOT

SCRIPT = ["sh", str(ROOT / "deploy/keep-running.sh")]
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a POSIX script")


def test_each_wait_doubles_up_to_a_quarter_of_an_hour(tmp_path):
    (tmp_path / "sleep").write_text("#!/bin/sh\n")
    (tmp_path / "sleep").chmod(0o755)
    fails_ten_times = ["sh", "-c", "echo >> tries; [ $(wc -l < tries) -gt 10 ]"]
    env = os.environ | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}"}
    log = subprocess.run(
        SCRIPT + fails_ten_times, env=env, capture_output=True, text=True, check=True, timeout=30
    ).stderr
    waits = [int(seconds) for seconds in re.findall(r"in (\d+) s", log)]
    assert waits == [5, 10, 20, 40, 80, 160, 320, 640, 900, 900]


async def test_it_hands_sigterm_to_the_bot_and_waits_for_it(discord, tmp_path):
    script = await discord.start_bot([*SCRIPT, *RPS_BOT_RUN], cwd=tmp_path)
    assert await script.terminate() == 0
    assert "Every round is saved" in script.output
