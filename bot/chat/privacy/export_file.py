"""Writes an export a few rounds at a time, so that a long history is never in memory as text."""

import asyncio
import io
import zlib
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import Any

import msgspec

from rps.errors import Refused
from rps.records.export import round_entry
from rps.rules.history import History
from rps.rules.sentences import say
from rps.services.scheduling.fair_queue import Turn

# Some players may be sent far more, but the file is in memory until Discord has it.
_LARGEST_UNPACKED = 10 * 1024 * 1024
_ROUNDS_A_STEP = 5000
_GZIP_FORMAT = 16 + zlib.MAX_WBITS


async def write_export(
    export: dict[str, Any], history: History, size_limit: int, turn: Turn
) -> tuple[str, bytes]:
    """The name and data of `export` as JSON, with `history` for its rounds."""
    plain = io.BytesIO()
    if await _fill(plain, _pieces(export, history), min(size_limit, _LARGEST_UNPACKED), turn):
        return "rps-export.json", plain.getvalue()
    plain.close()
    packed = io.BytesIO()
    if await _fill(packed, _gzipped(_pieces(export, history)), size_limit, turn):
        return "rps-export.json.gz", packed.getvalue()
    raise Refused(say("Your record is too large for Discord to attach. Ask the host for a copy."))


async def _fill(file: io.BytesIO, pieces: Iterator[bytes], limit: int, turn: Turn) -> bool:
    """False as soon as it outgrows the limit."""
    while file.tell() <= limit:
        async with turn:
            piece = await asyncio.to_thread(next, pieces, None)
        if piece is None:
            return True
        file.write(piece)
    return False


def _gzipped(pieces: Iterator[bytes]) -> Iterator[bytes]:
    packer = zlib.compressobj(6, wbits=_GZIP_FORMAT)
    yield from map(packer.compress, pieces)
    yield packer.flush()


def _pieces(export: dict[str, Any], history: History) -> Iterator[bytes]:
    keys = list(export)
    place = keys.index("rounds")
    before = _as_json({key: export[key] for key in keys[:place]} | {"rounds": []})
    after = _as_json({"rounds": []} | {key: export[key] for key in keys[place + 1 :]})
    yield before.removesuffix(b"]}")
    text_of = cache(lambda *played: _as_json(round_entry(*played)))
    rounds, comma = map(text_of, history.player, history.bot, history.specs()), b""
    while step := b", ".join(islice(rounds, _ROUNDS_A_STEP)):
        yield comma + step
        comma = b", "
    yield after.removeprefix(b'{"rounds": [')


def _as_json(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)
