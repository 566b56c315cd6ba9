"""Reads what releases wrote into `tests/fixtures`. All its players are scripts."""

import json

from tests.loopback.model import DISCORD_EPOCH_MS, Message, walk
from tests.support import ROOT

FIXTURES = ROOT / "tests/fixtures"
FORMATS = sorted(FIXTURES.glob("format-*"))
EVERY_KIND = sorted(FIXTURES.glob("*/every-kind"))
[INTERFACE] = [json.loads(path.read_text()) for path in FIXTURES.glob("*/interface.json")]


def name_of(folder):
    return folder.relative_to(FIXTURES).as_posix()


def expected(folder):
    return json.loads((folder / "expected.json").read_text())


def recorded(folder):
    messages = json.loads((folder / "messages.json").read_text())
    return {name: Message(**fields) for name, fields in messages.items()}


def a_minute_after(folder):
    """The time a minute after the newest message, by its id."""
    newest = max(message.id for message in recorded(folder).values())
    return ((newest >> 22) + DISCORD_EPOCH_MS) / 1000 + 60


def controls(message):
    """Each button as its id and None, and each entry of a menu as the menu's id and its value."""
    return [
        (control["custom_id"], option.get("value"))
        for control in walk(message.components)
        if "custom_id" in control
        for option in control.get("options", [{}])
    ]


async def exported_by(game, player):
    """A player's export, with its rounds as letters."""
    export = await game.export(int(player))
    export["rounds"] = " ".join(r["player"].letter + r["bot"].letter for r in export["rounds"])
    return json.loads(json.dumps(export))
