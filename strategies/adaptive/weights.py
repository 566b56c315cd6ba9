"""The fitted numbers, and their file."""

import zlib
from dataclasses import dataclass, fields
from functools import cache, cached_property
from importlib.resources import files
from pathlib import Path
from typing import IO
from zipfile import BadZipFile

import numpy as np

from strategies.adaptive.evidence import INPUTS, Floats

MEMORIES = 2
"""A player's own output weights are the sum of this many, which fade at different speeds."""


@dataclass(frozen=True, eq=False)
class Weights:
    """Shared by all players, and never changed."""

    hidden: Floats
    """By input and unit."""
    output: Floats
    """By unit: the output weights for people in general."""
    rate: Floats
    """By memory and unit: how far one round moves a player's own output weights."""
    decay: Floats
    """By memory and unit: the share of them that is left a round later."""

    @cached_property
    def checksum(self) -> int:
        return zlib.crc32(b"".join(values.tobytes() for values in self.arrays().values()))

    def arrays(self) -> dict[str, Floats]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def save(self, file: IO[bytes]) -> None:
        np.savez(file, hidden=self.hidden, output=self.output, rate=self.rate, decay=self.decay)


@cache
def load(path: str | None = None) -> Weights:
    """The weights in a file; with no path, the shipped ones. Raises ValueError."""
    source = files(__package__) / "weights.npz" if path is None else Path(path)
    fix = "give a file that `rps-bot arena train --out` wrote"
    try:
        with source.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            weights = Weights(*(stored[field.name].astype(np.float32) for field in fields(Weights)))
    except OSError as error:
        raise ValueError(f"cannot read {source} ({error.strerror}); {fix}") from error
    except (ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        raise ValueError(f"{source} holds no weights; {fix}") from error
    if not _fits(weights):
        raise ValueError(f"{source} is damaged or from another version; {fix}")
    return weights


def _fits(weights: Weights) -> bool:
    units, arrays = weights.output.size, weights.arrays().values()
    shapes = [(INPUTS, units), (units,), (MEMORIES, units), (MEMORIES, units)]
    return (
        [values.shape for values in arrays] == shapes
        and all(np.isfinite(values).all() for values in arrays)
        and bool(((weights.decay >= 0) & (weights.decay < 1)).all())
    )
