"""Reads what releases recorded, and what a running bot serves."""

import json
import socket

import aiohttp
from prometheus_client.parser import text_string_to_metric_families

from tests.loopback.model import Message, walk
from tests.support import ROOT

FIXTURES = ROOT / "tests/fixtures"
RECORDINGS = sorted(path.parent for path in FIXTURES.rglob("messages.json"))
EVERY_KIND = sorted(FIXTURES.glob("*/every-kind"))


def pinned(key):
    """That part of each release's interface that has it. At least one does."""
    interfaces = [json.loads(path.read_text()) for path in FIXTURES.glob("*/interface.json")]
    parts = [interface[key] for interface in interfaces if key in interface]
    assert parts
    return parts


def recorded(folder):
    messages = json.loads((folder / "messages.json").read_text())
    return {name: Message(**fields) for name, fields in messages.items()}


def controls(message):
    """Each button as its id and None, and each entry of a menu as the menu's id and its value."""
    return [
        (control["custom_id"], option.get("value"))
        for control in walk(message.components)
        if "custom_id" in control
        for option in control.get("options", [{}])
    ]


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return f"127.0.0.1:{free.getsockname()[1]}"


async def metrics(address):
    """The sum of each metric's samples, by the name that the page gives it."""
    async with aiohttp.request("GET", f"http://{address}/metrics") as response:
        families = text_string_to_metric_families(await response.text())
    return {
        family.name + "_total" * (family.type == "counter"): sum(s.value for s in family.samples)
        for family in families
        if not family.name.endswith("_created")
    }
