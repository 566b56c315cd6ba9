"""Fifty people who press a party's buttons within one second, on a good network and bad ones."""

from pathlib import Path

from benchmarks.rig import report, running
from rps.rules.party import MOST_PLAYERS
from tests.process.party_room import TROUBLES, two_rushes


async def party(home: Path) -> None:
    for trouble in TROUBLES:
        # A new bot each time, or the party before would meet the faults meant for this one.
        async with running(home / "party") as rig:
            rushes = await two_rushes(rig.discord, trouble)
        for name, rush in zip(("join", "pick"), rushes, strict=True):
            answered, after = rush.acknowledged_s, rush.shown_after_s
            shown = "never shown" if after is None else f"shown {after:.1f} s after the last"
            figure = (
                f"{rush.counted} counted, {len(answered)} answered, the slowest in "
                f"{1000 * max(answered, default=0):.0f} ms; {shown}; edits: {rush.edits}"
            )
            met = rush.counted == len(answered) == MOST_PLAYERS and after is not None
            target = "all counted, answered within 3 s and shown"
            report(f"Fifty {name} in a second, with {trouble}", figure, target, met)
