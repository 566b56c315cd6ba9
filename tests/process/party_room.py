"""A room full of people who play a party on the loopback Discord."""

import asyncio
import copy
import time
from contextlib import suppress
from dataclasses import dataclass

from rps.rules.party import MOST_PLAYERS

PICKED = "\u2705"
_EDITS = "PATCH .*@original"


def _late_answers(discord):
    """The first ten answers, and the first edit, land after those that follow them."""
    discord.inject("slow", path="/callback", delay=1.2, times=10)
    discord.inject("slow", path=_EDITS, delay=3.5)


def _slow_network(discord):
    discord.latency = 0.8


def _failing_edits(discord):
    discord.inject("reset", path=_EDITS)
    discord.inject("hang", path=_EDITS)


TROUBLES = {
    "a quick network": lambda discord: None,
    "slow answers": _slow_network,
    "answers out of order": _late_answers,
    "edits that fail": _failing_edits,
}
_LATE_EDIT_LANDS_BY_S = 5.5


@dataclass
class Rush:
    """What came of a round in which everyone pressed within one second."""

    acknowledged_s: list[float]
    """For each press that got a deferred update."""
    counted: int
    shown_after_s: float | None
    """From the last press until the message showed everyone's pick for good."""
    edits: int


async def press(discord, message, label, user, **options):
    """Returns at the first answer, since an accepted pick gets no other."""
    return await discord.click(message, label, user=user, name=f"P{user}", timeout=0, **options)


async def until(condition, within_s=10):
    async with asyncio.timeout(within_s):
        while not condition():  # the stand-in has no event for an edit
            await asyncio.sleep(0.01)


async def rush(discord, message, is_newest, settle_s):
    """Fifty people press rock within one second. `is_newest` knows the text that should result."""

    async def press_in_turn(user):
        await asyncio.sleep(user / MOST_PLAYERS)
        return await press(discord, message, "Rock", user + 1, as_seen=seen)

    seen, edits_before, began = copy.deepcopy(message), _edits(discord), time.perf_counter()
    presses = asyncio.gather(*map(press_in_turn, range(MOST_PLAYERS)))
    shown_at = None
    with suppress(TimeoutError):
        async with asyncio.timeout(settle_s + 10):
            while not (shown_at and time.perf_counter() > max(shown_at + 1, began + settle_s)):
                await asyncio.sleep(0.01)
                shown_at = (shown_at or time.perf_counter()) if is_newest(message.text) else None
    replies = await presses
    return Rush(
        [reply.ack_s for reply in replies if reply.callback_type == 6],
        _counted(message.text),
        shown_at and shown_at - max(reply.sent_at for reply in replies),
        _edits(discord) - edits_before,
    )


async def two_rushes(discord, trouble):
    """Fifty people join a party and then play its second round, each time under that trouble."""
    settle_s = _LATE_EDIT_LANDS_BY_S if TROUBLES[trouble] is _late_answers else 0
    message = (await discord.slash("rps party", user=1)).message
    TROUBLES[trouble](discord)
    joining = await rush(discord, message, lambda t: t.count(PICKED) == MOST_PLAYERS, settle_s)
    await press(discord, message, "Start", 1)
    await until(lambda: "Party: round 2" in message.text)
    TROUBLES[trouble](discord)
    playing = await rush(discord, message, lambda text: "Party: round 3" in text, settle_s)
    return joining, playing


def _counted(text):
    """The ticks of an open round, or else the rocks of the round before."""
    return text.count(PICKED) or sum(
        line.count("\U0001faa8") for line in text.splitlines() if " P" in line
    )


def _edits(discord):
    return sum(method == "PATCH" for method, _, _ in discord.requests)
