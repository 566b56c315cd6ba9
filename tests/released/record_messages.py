"""Records an open message of every kind that a release draws, with the data behind them.

    PYTHONPATH=CHECKOUT faketime '2025-06-02 12:00' python -P tests/released/record_messages.py NEW

CHECKOUT holds the release, whose own code and loopback do the work. NEW is the folder to write. The
date is a Monday, so that the morning post has a week's result. Its players are scripts.
"""

import asyncio
import json
import shutil
import sys
import tempfile
import time
from copy import deepcopy
from pathlib import Path

from storage.tinydb_store import TinyDBStore
from tests.loopback import LoopbackDiscord
from tests.loopback.clock import Clock
from tests.loopback.model import DEFAULT_GUILD, MANAGE_GUILD, MEMBER, walk
from tests.loopback.payloads import channel_of
from tests.process.observe import exported
from tests.support import new_game, rps_bot

PLAYERS = range(3001, 3013)
VETERAN, MATCHED, SOLVER, FINISHER, CHALLENGER, RIVAL, BUSY, LEAVER, *_LATER = PLAYERS
CHAMPION, HINTED, LEADER, ABSENT = _LATER
MANAGER = MEMBER | MANAGE_GUILD
DAY_S = 24 * 3600
_AFTER_A_DOUBLE_TAP_S = 1.1


def _ids(message):
    return [control["custom_id"] for control in walk(message.components) if "custom_id" in control]


def _takes_throws(message):
    return any(custom_id.endswith(":rock") for custom_id in _ids(message))


class Recorder:
    def __init__(self, discord, home):
        self.discord, self._home, self.messages = discord, home, {}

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

    async def play_out(self, message, user):
        while _takes_throws(message):
            await self.press(message, ":rock", user)

    async def win(self, puzzle, user, rounds=100):
        """Wins each round of a puzzle, by reading the sealed throw from the data folder."""
        key = _ids(puzzle)[0].split(":")[3]
        for _ in range(rounds):
            if not _takes_throws(puzzle):
                return
            async with TinyDBStore(self._home / "data", read_only=True) as store:
                sealed = (await new_game(store).puzzles.record(user)).find(key).pending.throw
            await self.press(puzzle, f":{sealed.counter}", user)

    async def day_before(self):
        line = f"rps-admin channel {channel_of(DEFAULT_GUILD)}"
        await self.command("rps-admin channel", VETERAN, "posts off", permissions=MANAGER)
        await self.command(line, VETERAN, "posts on", permissions=MANAGER)
        self.keep("greeting", self.discord.posts[0])
        await self.win(await self.command("rps daily", CHAMPION), CHAMPION)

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
        match = await self.command("rps play 3", LEADER)
        await self.press(match, ":rock", LEADER, "match under way")
        await self.command("rps play", ABSENT, "first board")

    async def pages(self):
        for page in ("home", "stats", "verify", "opponent", "help", "export", "forget"):
            await self.command(f"rps {page}", VETERAN, page)
        await self.command("rps stats", VETERAN, "private stats", options={"private": True})
        await self.command(f"rps stats {VETERAN}", MATCHED, "another's totals")
        await self.command("rps home", BUSY, "newcomer's home")
        await self.command("rps opponent markov", MATCHED, "opponent chosen")
        await self.command("rps-admin default", VETERAN, "default", permissions=MANAGER)
        await self.command(f"rps-admin block {ABSENT}", VETERAN, "blocked", permissions=MANAGER)
        await self.command(f"rps-admin unblock {ABSENT}", VETERAN, "back", permissions=MANAGER)
        await self.command("rps-admin settings", VETERAN, "settings", permissions=MANAGER)
        for *way, page in (
            ("read",),
            ("read", "share-read"),
            ("stats", "details"),
            ("verify", "more-proof"),
            ("help", "commands"),
            ("help", "data"),
        ):
            message = await self.command("rps home", VETERAN)
            for step in way:
                message = await self.press(message, f":{step}", VETERAN)
            await self.press(message, f":{page}", VETERAN, page)
        board = await self.command("rps play", VETERAN, options={"private": True})
        await self.press(board, ":home", VETERAN, "home from a private board")

    async def leaderboards(self):
        choices = {board: {"board": board} for board in ("week", "ladder", "duels")}
        for name, options in (choices | {"opponent": {"opponent": "adaptive"}}).items():
            await self.command("rps leaderboard", VETERAN, f"{name} ranks", options=options)
            options = options | {"private": True}
            await self.command("rps leaderboard", VETERAN, f"private {name} ranks", options=options)

    async def puzzles(self):
        for kind in ("daily", "ladder"):
            puzzle = await self.command(f"rps {kind}", SOLVER)
            await self.press(puzzle, ":rock", SOLVER, kind)
        daily = await self.command("rps daily", HINTED, "daily not begun")
        await self.win(daily, HINTED, rounds=9)
        await self.press(daily, "puzzle-hint", HINTED, "daily with a hint")
        daily = await self.command("rps daily", FINISHER)
        await self.win(daily, FINISHER, rounds=5)
        await self.play_out(daily, FINISHER)
        self.keep("end of a daily", daily)
        await self.press(daily, "puzzle-share", FINISHER, "shared daily")
        rung = await self.command("rps ladder", FINISHER)
        await self.press(rung, ":rock", FINISHER)
        await self.press(rung, "puzzle-ask", FINISHER)
        await self.press(rung, "puzzle-quit", FINISHER, "rung given up")
        await self.win(rung := await self.command("rps ladder", FINISHER), FINISHER)
        self.keep("rung passed", rung)
        rung = await self.command("rps ladder", HINTED)
        await self.press(rung, ":rock", HINTED)
        await self.press(rung, "puzzle-ask", HINTED, "asked to give up")
        for _ in range(10):
            await self.win(rung := await self.command("rps ladder", CHAMPION), CHAMPION)
        self.keep("ladder beaten", rung)
        home = await self.command("rps home", CHAMPION, "champion's home")
        await self.press(home, "share-ladder", CHAMPION, "shared ladder")

    async def party(self, bot):
        party = await self.command("rps party", VETERAN, "party to join")
        for number in range(1, 31):
            for user, throw in (VETERAN, "Rock"), (RIVAL, "Paper"):
                # A pick that counts is only acknowledged.
                await self.discord.click(party, throw, user=user, timeout=0)
            if number == 1:
                await self.discord.click(party, "Start", user=VETERAN, timeout=0)
            await bot.until(lambda played=f"Round {number}: my": played in party.text)
            if not _takes_throws(party):
                break
            self.keep("party under way", party)
        self.keep("end of a party", party)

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
        left = await self.command(f"rps duel {ABSENT} 2", LEADER)
        await self.press(left, ":rock", LEADER)
        await self.press(left, ":scissors", ABSENT)
        await asyncio.sleep(_AFTER_A_DOUBLE_TAP_S)
        await self.press(left, ":rock", LEADER, "duel left to expire")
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
        duel = await self.command("rps duel", LEAVER)
        await self.press(await self.command("rps forget", LEAVER), ":no", LEAVER, "not forgotten")
        await self.press(await self.command("rps forget", LEAVER), ":yes", LEAVER, "forgotten")
        await self.press(duel, ":rock", RIVAL, "deleted duel")
        await self.press(board, ":rock", LEAVER, "deleted game")


def _one_a_line(entries):
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


async def record(home):
    async with LoopbackDiscord() as discord:
        clock, recorder = Clock(discord, home / "clock"), Recorder(discord, home)
        clock.set(time.time() - DAY_S)
        bot = await discord.start_bot(clock.command("bot", "run"), cwd=home)
        await recorder.day_before()
        await bot.terminate()
        clock.set(time.time())
        await bot.start()
        await bot.until(lambda: len(discord.posts) == 2)
        recorder.keep("morning post", discord.posts[1])
        await recorder.boards()
        await recorder.puzzles()
        await recorder.duels()
        await recorder.party(bot)
        await recorder.pages()
        await recorder.leaving()
        await recorder.leaderboards()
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
    for needless in (home / "clock", home / "data/bot.lock"):
        needless.unlink(missing_ok=True)


def main(target):
    if target.exists():
        sys.exit(f"{target} exists, and a recording stays as it is: name a new folder")
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(record(Path(scratch)))
        shutil.copytree(scratch, target)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
