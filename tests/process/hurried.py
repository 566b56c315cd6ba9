"""`python hurried.py N run` is `rps-bot run`, with its waits for Discord divided by N."""

import sys

from bot.cli import main
from bot.connection import pacing, watched_bot

times = int(sys.argv[1])
pacing.BASE_WAIT_S /= times
pacing.LONGEST_WAIT_S /= times
pacing.LOGIN_GAP_S /= times
watched_bot.STALL_S /= times
sys.exit(main(sys.argv[2:]))
