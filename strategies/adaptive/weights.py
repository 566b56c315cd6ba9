"""The fitted numbers, and their file."""

import zlib
from dataclasses import dataclass, fields
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

import numpy as np

from strategies.adaptive.evidence import INPUTS, Floats

MEMORIES = 2
"""A player's own output weights are the sum of this many, which fade at different speeds."""


@dataclass(frozen=True, eq=False)
class Net:
    """One hidden layer, and how its output weights adapt to a player."""

    hidden: Floats
    """By input and unit."""
    output: Floats
    """By unit: the output weights that every player starts from."""
    rate: Floats
    """By memory and unit: how far one round moves a player's own output weights."""
    decay: Floats
    """By memory and unit: the share of them that is left a round later."""


class Weights:
    """A net for people and one for programs, side by side so that one call runs both.

    All players share them, and nothing changes them.
    """

    def __init__(self, people: Net, programs: Net) -> None:
        self.people, self.programs = people, programs
        self.hidden = np.concatenate([people.hidden, programs.hidden], axis=1)
        self.output = np.stack([people.output, programs.output])
        self.rate = np.stack([people.rate, programs.rate], axis=1)
        self.decay = np.stack([people.decay, programs.decay], axis=1)
        self.checksum = zlib.crc32(b"".join(v.tobytes() for v in self._arrays().values()))

    def save(self, file: IO[bytes]) -> None:
        np.savez(file, **self._arrays())

    def _arrays(self) -> dict[str, Any]:
        return {
            f"{name}_{field.name}": getattr(net, field.name)
            for name, net in (("people", self.people), ("programs", self.programs))
            for field in fields(Net)
        }


@cache
def load(path: str | None = None) -> Weights:
    """The weights in a file; with no path, the shipped ones. Raises ValueError."""
    source = files(__package__) / "weights.npz" if path is None else Path(path)
    fix = "give a file that `rps-bot arena train --out` wrote"
    try:
        with source.open("rb") as file, np.lib.npyio.NpzFile(file) as stored:
            people, programs = (
                Net(*(stored[f"{name}_{field.name}"].astype(np.float32) for field in fields(Net)))
                for name in ("people", "programs")
            )
    except OSError as error:
        raise ValueError(f"cannot read {source} ({error.strerror}); {fix}") from error
    except (ValueError, KeyError, EOFError, BadZipFile, zlib.error) as error:
        raise ValueError(f"{source} holds no weights; {fix}") from error
    if not all(_is_sound(net, people.output.size) for net in (people, programs)):
        raise ValueError(f"{source} is damaged or from another version; {fix}")
    return Weights(people, programs)


def _is_sound(net: Net, units: int) -> bool:
    arrays = net.hidden, net.output, net.rate, net.decay
    shapes = [(INPUTS, units), (units,), (MEMORIES, units), (MEMORIES, units)]
    return (
        [values.shape for values in arrays] == shapes
        and all(np.isfinite(values).all() for values in arrays)
        and bool(((net.decay >= 0) & (net.decay < 1)).all())
    )
