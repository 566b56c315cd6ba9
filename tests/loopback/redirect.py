"""Points a bot's process at the stand-in, and keeps it from reaching anything else."""

from __future__ import annotations

import re
import shutil
from collections.abc import Sequence
from pathlib import Path

SITECUSTOMIZE = '''\
"""Keeps this process on loopback."""
import importlib.machinery
import sys

PORT = {port}
LOCAL = ("127.0.0.1", "::1", "localhost", b"127.0.0.1", b"localhost", "", None)


def guard(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        host = args[1][0] if isinstance(args[1], tuple) else None
    elif event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr"):
        host = args[0]
    else:
        return
    if host not in LOCAL:
        raise PermissionError("loopback: refused to reach %r" % (host,))


class Redirect:
    """Patches discord.py just after the bot imports it, so start-up cost is unchanged."""

    @staticmethod
    def find_spec(name, path=None, target=None):
        spec = name == "discord" and importlib.machinery.PathFinder.find_spec(name, path)
        if not spec or spec.loader is None:
            return None
        execute = spec.loader.exec_module

        def exec_module(discord):
            execute(discord)
            import yarl

            discord.http.Route.BASE = "http://127.0.0.1:%d/api/v10" % PORT
            discord.asset.Asset.BASE = "http://127.0.0.1:%d/cdn" % PORT
            gateway = yarl.URL("ws://127.0.0.1:%d/ws" % PORT)
            discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = gateway

        spec.loader.exec_module = exec_module
        return spec


sys.addaudithook(guard)
sys.meta_path.insert(0, Redirect)
'''


def refuse_isolated_python(command: Sequence[str], cwd: Path) -> None:
    """Python's -E, -I and -S skip sitecustomize, and the bot would dial the real Discord."""
    words = list(command)
    program = cwd / command[0] if "/" in command[0] else Path(shutil.which(command[0]) or "")
    if program.is_file():
        with program.open("rb") as file:
            if file.read(2) == b"#!":
                words = file.readline(500).decode(errors="replace").split() + words
    if any(re.fullmatch(r"-[bBdOPqsuv]*[EIS][A-Za-z]*", word) for word in words):
        raise ValueError("-E, -I and -S would turn off the loopback redirect")
