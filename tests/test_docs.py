"""The examples in the docs work as written."""

import re
import shlex
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from pkgutil import resolve_name
from types import SimpleNamespace

import pytest
from discord.app_commands import Group

from bot.chat import cog
from bot.chat.ui import screen
from bot.text import language
from rps.errors import Refused
from rps.records import kinds
from rps.rules.sentences import say
from tests.support import ROOT, doc_blocks, new_game, rps_bot, throw_all

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]


@pytest.mark.parametrize("game", [0, 1])
def test_the_transcripts_are_what_the_command_prints(game):
    command, _, printed = doc_blocks("transcripts.md", "console")[game].partition("\n")
    typed, arguments = re.fullmatch(r"\$ echo (.*) \| rps-bot (.*)", command).groups()
    random_hex = re.compile(r"[0-9a-f]{32,}")
    output = rps_bot(*arguments.split(), stdin=typed).stdout
    assert random_hex.sub("", output) == random_hex.sub("", printed)


def test_the_readmes_frequencies_are_what_its_commands_print():
    [example] = doc_blocks("README.md", "console")
    steps = re.findall(r"^\$ (?:echo (.*) \| )?\S*rps-bot (.*)\n([^$]*)", example, re.MULTILINE)
    assert len(steps) == 2
    for typed, arguments, printed in steps:
        result = rps_bot(*arguments.split(), stdin=typed)
        assert result.returncode == 0
        pattern = ".*".join(re.escape(part.strip()) for part in printed.split("..."))
        assert re.fullmatch(pattern, result.stdout.replace("\\", "/").strip(), re.DOTALL)


def test_the_readmes_flags_choose_the_strategies_that_it_says():
    text = (ROOT / "README.md").read_text(encoding="utf-8")
    rows = re.findall(r'^\| `(\w+)` .* `make run ARGS="?(.*?)"?` \|$', text, re.MULTILINE)
    assert [name for name, _ in rows] == ["sequence", "markov", "random"]
    for name, flags in rows:  # `play` shares these flags with `run`, and needs no token
        assert rps_bot("play", *flags.split(), stdin="r").stdout.startswith(f"Opponent: {name}")
        shutil.rmtree("data")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(target):
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    broken = []
    for link in re.findall(r'(?:\]\(|src=")(?!https?:)([^)"]+)', page.read_text(encoding="utf-8")):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert broken == []


def test_the_listed_interface_exists_and_its_example_plays():
    text = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    names = re.findall(r"`((?:rps|strategies|storage)\.[\w.]+)`", text)
    assert len(names) > 15
    for name in names:
        resolve_name(name)
    [example] = doc_blocks("api.md", "python")
    printed = subprocess.check_output([sys.executable, "-c", example], text=True)
    assert re.match("(win|loss|draw) .+", printed)


async def test_the_developers_examples_work(tinydb, monkeypatch):
    page, command, kind, sentence = doc_blocks("development.md", "python")
    scope = (
        vars(kinds)
        | vars(cog)
        | vars(screen)
        | vars(language)
        | {"Refused": Refused, "say": say, "rps": Group(name="rps", description="-")}
    )
    exec(page, scope)
    game = new_game(tinydb, "fixed")
    await throw_all(game, "PP")
    request = SimpleNamespace(game=game, player=1)
    assert (await scope["streak"](request)).content == "Best run: 2 wins"
    exec(f"class Cog:\n{textwrap.indent(command, '    ')}", scope)
    assert scope["rps"].get_command("streak")

    exec(kind, scope)
    monkeypatch.setattr(kinds, "KINDS", [*kinds.KINDS, scope["NOTE"]])
    await tinydb.save_document(scope["NOTE"], 1, scope["Note"]("hello"), None)
    assert (await game.export(1))["notes"] == ["hello"]
    with pytest.raises(Refused, match="picked rock"):
        exec(sentence, scope)


@pytest.mark.skipif(sys.platform == "win32", reason="the commands are for a Unix shell")
async def test_the_hosts_backup_and_its_trial_restore_work(tinydb):
    await throw_all(new_game(tinydb), "RP")
    backup, trial = doc_blocks("backups.md", "sh")
    script = backup + trial.replace("FILE", "rps-backup-*")
    script = re.sub(r"\S*\.venv/bin/rps-bot", f"{shlex.quote(sys.executable)} -m bot", script)
    printed = subprocess.check_output(["sh", "-ec", script], text=True)
    saved, checked = re.findall(r"(?:Saved|Undamaged:) (1 player, .* records?)", printed)
    assert saved == checked
    assert str(Path("restore-test", "data")) in printed
