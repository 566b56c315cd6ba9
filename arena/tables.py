"""Lays out figures as plain text."""

import textwrap
from collections.abc import Sequence

from arena.intervals import Estimate

WIDTH = 100


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """The first column is a label. Columns that pass WIDTH go on below, with the labels again."""
    columns = list(zip(header, *rows, strict=True))
    widths = [max(map(len, column)) for column in columns]
    labels = [label.ljust(widths[0]) for label in columns[0]]
    parts = [labels]
    for column, width in zip(columns[1:], widths[1:], strict=True):
        if parts[-1] is not labels and len(parts[-1][0]) + 2 + width > WIDTH:
            parts.append(labels)
        parts[-1] = [
            f"{line}  {cell:>{width}}" for line, cell in zip(parts[-1], column, strict=True)
        ]
    return "\n\n".join("\n".join(line.rstrip() for line in part) for part in parts)


def paragraph(text: str) -> str:
    return textwrap.fill(text, WIDTH, break_on_hyphens=False)


def with_margin(value: Estimate, style: str) -> str:
    """`style` is a format such as `.3f`."""
    margin = "" if value.high is None else f" ±{value.high - value.mean:{style}}"
    return f"{value.mean:z{style}}{margin}"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
