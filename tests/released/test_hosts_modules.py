"""The aliases of released names leave a host's own modules alone, whatever they are called."""

import sys

import pytest

from tests.process.observe import exported

# Each has the name of a module of ours that has moved, or has lost names.
OWN = ["bot.words", "bot.terminal", "bot.chat.screen", "bot.chat.help", "bot.text.words"]
OWN += ["arena.players", "arena.errors"]
ABSENT = ["bot.reports", "bot.chat.wire", "arena.roster"]
HOST = """
import importlib, importlib.util, os, sys
import discord, discord.ext.commands

own, absent, when = sys.argv[1].split(), sys.argv[2].split(), sys.argv[3]


def check():
    for name in own:
        exec(f"from {name} import *", taken := {})
        assert taken.keys() - {"__builtins__"} == {"OWNER"}, (name, list(taken))
        assert taken["OWNER"] == name
    for name in {*own, "bot", "bot.chat", "bot.text", "arena"}:
        assert "__getattr__" not in vars(sys.modules[name]), name
    for name in absent:
        assert importlib.util.find_spec(name) is None, name


class Host(discord.ext.commands.Bot):
    async def setup_hook(self):
        if when == "before":
            check()
        await self.load_extension("rps_bot")
        check()
        from rps.ranking import rating  # our own released names still work

        assert rating(2, 1, 0) > rating(1, 2, 0)
        for name in own:
            importlib.reload(sys.modules[name])
        check()
        await self.tree.sync()


Host("!", intents=discord.Intents(guilds=True)).run(os.environ["DISCORD_TOKEN"])
"""


@pytest.mark.parametrize("imported", ["before", "after"])
async def test_a_hosts_own_modules_stay_its_own_and_the_game_plays(discord, tmp_path, imported):
    for name in OWN:
        module = tmp_path / f"{name.replace('.', '/')}.py"
        module.parent.mkdir(parents=True, exist_ok=True)
        (module.parent / "__init__.py").touch()
        module.write_text(f"OWNER = {name!r}\n")
    (tmp_path / "host.py").write_text(HOST)
    command = [sys.executable, "host.py", " ".join(OWN), " ".join(ABSENT), imported]
    host = await discord.start_bot(command, cwd=tmp_path)
    for line in ("rps rock", "rps stats", "rps help"):
        assert (await discord.slash(line)).ok
    assert len((await exported(discord))["rounds"]) == 1
    assert "Traceback" not in host.output
