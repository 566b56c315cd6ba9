"""Reads what a player was shown."""

import hashlib
import json
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Shown:
    number: int
    throws: tuple[str, str]
    next_seal: str


def shown(reply):
    """The round on a board, or None if the reply is anything else."""
    throws = re.findall(r"\*\*(rock|paper|scissors)\*\*", reply.text)
    if not throws:
        return None
    number, seal = re.search(r"Seal for round ([\d,]+): (\w{64})", reply.text).groups()
    return Shown(int(number.replace(",", "")) - 1, tuple(throws), seal)


async def exported(discord, **who):
    return json.loads((await discord.slash("rps export", **who)).files["rps-export.json"])


def assert_kept(export, boards):
    """Each round that was shown is stored as it was shown, and each shown seal was honoured."""
    rounds = [(played["player"], played["bot"]) for played in export["rounds"]]
    seals = {
        opened["round"]: hashlib.sha256(f"{opened['throw']}:{opened['nonce']}".encode()).hexdigest()
        for opened in export["opened_seals"]
    }
    seals[len(rounds) + 1] = export["next_seal"]["seal"]
    assert len({board.number for board in boards}) == len(boards)
    for board in boards:
        assert rounds[board.number - 1] == board.throws
        assert seals.get(board.number + 1, board.next_seal) == board.next_seal
