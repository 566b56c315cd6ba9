"""Records an open message of every kind that a release draws, with the data behind them.

    PYTHONPATH=CHECKOUT faketime '2025-06-02 12:00' python -P tests/released/record_messages.py NEW

CHECKOUT holds the release, whose own code and loopback do the work. NEW is the folder to write. The
date is in the past, so that tests can meet the messages both fresh and long expired. Its players
are scripts.
"""

import asyncio
import json
import shutil
import sys
import tempfile
import time
from copy import deepcopy
from pathlib import Path

from tests.loopback import RPS_BOT_RUN, LoopbackDiscord
from tests.loopback.model import MANAGE_GUILD, MEMBER, walk
from tests.process.observe import exported
from tests.support import rps_bot

PLAYERS = VETERAN, MATCHED, SOLVER, FINISHER, CHALLENGER, RIVAL, BUSY, LEAVER = range(3001, 3009)
_BEATS = {"rock": "paper", "paper": "scissors", "scissors": "rock"}
_AFTER_A_DOUBLE_TAP_S = 1.1


def _ids(message):
    return [control["custom_id"] for control in walk(message.components) if "custom_id" in control]


class Recorder:
    def __init__(self, discord):
        self.discord, self.messages = discord, {}

    def keep(self, name, message):
        self.messages[name] = deepcopy(message)

    async def command(self, line, user, name=None, **options):
        message = (await self.discord.slash(line, user=user, **options)).message
        if name:
            self.keep(name, message)
        return message

    async def press(self, message, part, user, name=None, values=None):
        """Presses the first control with `part` in its id."""
        custom_id = next(custom_id for custom_id in _ids(message) if part in custom_id)
        answer = (await self.discord.click(message, custom_id, user=user, values=values)).message
        if name:
            self.keep(name, answer)
        return answer

    async def play_out(self, message, user, throw="rock"):
        while any(custom_id.endswith(":rock") for custom_id in _ids(message)):
            await self.press(message, f":{throw}", user)

    async def boards(self):
        for throw in ["rock", "rock", "paper"] * 12:
            await self.command(f"rps {throw}", VETERAN)
        board = await self.command("rps rock", VETERAN, "typed throw")
        await self.press(board, ":rock", RIVAL, "offer to a stranger")
        await self.command("rps play", VETERAN, "board")
        await self.command("rps play", VETERAN, "private board", options={"private": True})
        await self.command("rps play", VETERAN, "board in a DM", guild=None)
        await self.command("rps play", VETERAN, "user install", guild=None, user_install=True)
        match = await self.command("rps play 1", MATCHED)
        await self.play_out(match, MATCHED)
        self.keep("end of a match", match)
        await self.press(match, "rps:rematch", MATCHED, "rematch")

    async def pages(self):
        for page in ("stats", "verify", "opponent", "leaderboard", "help", "export", "forget"):
            await self.command(f"rps {page}", VETERAN, page)
        for board in ("week", "ladder", "duels"):
            await self.command(
                "rps leaderboard", VETERAN, f"{board} ranks", options={"board": board}
            )
        await self.command(f"rps stats {VETERAN}", MATCHED, "another's totals")
        await self.command("rps opponent markov", MATCHED, "opponent chosen")
        await self.command(
            "rps-admin default", VETERAN, "default", permissions=MEMBER | MANAGE_GUILD
        )
        for page in ("read", "share-read", "details"):
            board = await self.command("rps play", VETERAN)
            await self.press(board, "rps:menu", VETERAN, page, [page])

    async def puzzles(self):
        for kind in ("daily", "ladder"):
            puzzle = await self.command(f"rps {kind}", SOLVER)
            await self.press(puzzle, ":rock", SOLVER, kind)
        daily = await self.command("rps daily", FINISHER)
        await self.play_out(daily, FINISHER)
        self.keep("end of a daily", daily)
        await self.press(daily, "puzzle-share", FINISHER, "shared daily")
        rung = await self.command("rps ladder", FINISHER)
        await self.press(rung, "puzzle-quit", FINISHER, "rung given up")
        rung = await self.command("rps ladder", FINISHER)
        await self.press(rung, ":rock", FINISHER)
        [first] = (await exported(self.discord, user=FINISHER))["puzzles"][-1]["rounds"]
        await self.play_out(rung, FINISHER, _BEATS[first["bot"]])  # the first rung never changes
        self.keep("rung passed", rung)

    async def duels(self):
        async def after_a_round(first_to):
            duel = await self.command(f"rps duel {RIVAL} {first_to}", CHALLENGER)
            await self.press(duel, ":rock", CHALLENGER)
            await self.press(duel, ":scissors", RIVAL)
            await asyncio.sleep(_AFTER_A_DOUBLE_TAP_S)
            return duel

        self.keep("end of a duel", await after_a_round(1))
        await self.press(await after_a_round(1), ":rematch", CHALLENGER, "duel rematch")
        await self.press(await after_a_round(2), ":rock", CHALLENGER, "duel under way")
        await self.command(f"rps duel {RIVAL}", CHALLENGER, "challenge")
        await self.command("rps duel", CHALLENGER, "open challenge")
        for action, user in ("decline", RIVAL), ("cancel", CHALLENGER):
            challenge = await self.command(f"rps duel {RIVAL}", CHALLENGER)
            await self.press(challenge, f":{action}", user, f"after {action}")
        while "rps:duel:cancel-all" not in _ids(refusal := await self.command("rps duel", BUSY)):
            pass
        self.keep("too many duels", refusal)

    async def leaving(self):
        board = await self.command("rps rock", LEAVER)
        await self.press(await self.command("rps forget", LEAVER), ":yes", LEAVER, "forgotten")
        await self.press(board, ":rock", LEAVER, "deleted game")


def _one_a_line(entries):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


async def record(home):
    async with LoopbackDiscord() as discord:
        bot = await discord.start_bot(RPS_BOT_RUN, cwd=home)
        recorder = Recorder(discord)
        await recorder.boards()
        await recorder.puzzles()
        await recorder.duels()
        await recorder.pages()
        await recorder.leaving()
        exports = {str(player): await exported(discord, user=player) for player in PLAYERS}
        await bot.terminate()
    # No press reads an attachment, and a chart would be most of the folder.
    messages = {
        name: vars(message) | {"files": {}, "chosen": {}}
        for name, message in recorder.messages.items()
    }
    played = {
        player: {key: export[key] for key in ("rounds", "puzzles", "duels") if key in export}
        for player, export in exports.items()
    }
    (home / "messages.json").write_text(_one_a_line(messages))
    (home / "expected.json").write_text(_one_a_line({"recorded_at": time.time(), **played}))
    rps_bot("backup", "backup.jsonl.gz", cwd=home, env=bot.env, check=True)
    (home / "data/bot.lock").unlink(missing_ok=True)
    for index in home.glob("data/ranking-index.*"):  # it is rebuilt when it is missing
        index.unlink()


if __name__ == "__main__":
    [target] = map(Path, sys.argv[1:])
    if target.exists():
        sys.exit(f"{target} exists, and a recording stays as it is: name a new folder")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(record(Path(scratch)))
        shutil.copytree(scratch, target)
