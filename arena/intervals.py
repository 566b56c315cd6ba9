"""Means with 95% confidence intervals, over games or people and never over rounds.

The rounds of one game depend on each other, so an interval over them would be too narrow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95


@dataclass(frozen=True, slots=True)
class Estimate:
    """`low` and `high` are None for a single sample."""

    mean: float
    low: float | None
    high: float | None
    samples: int


def estimate(samples: ArrayLike, confidence: float = CONFIDENCE) -> Estimate:
    """Student's interval for the mean of independent samples."""
    values = np.asarray(samples, float)
    mean, count = float(values.mean()), len(values)
    if count < 2:
        return Estimate(mean, None, None, count)
    error = float(values.std(ddof=1) / np.sqrt(count))
    margin = _student(confidence, count - 1) * error
    return Estimate(mean, mean - margin, mean + margin, count)


def largest_mean(groups: Sequence[ArrayLike]) -> tuple[int, Estimate]:
    """Which group has the largest mean, and an interval that allows for having picked it.

    The largest of many noisy means is too high, so each group's interval is widened until all hold
    at once (Bonferroni). The true largest then lies between the largest low and the largest high.
    """
    each = [estimate(group, 1 - (1 - CONFIDENCE) / len(groups)) for group in groups]
    index = max(range(len(each)), key=lambda i: each[i].mean)
    low = max((one.low for one in each if one.low is not None), default=None)
    high = max((one.high for one in each if one.high is not None), default=None)
    return index, Estimate(each[index].mean, low, high, each[index].samples)


@cache
def _student(confidence: float, freedom: int) -> float:
    # This spares the bot SciPy. With t = sqrt(freedom) * tan(a), the density is a power of cos(a).
    edges = np.linspace(0, np.pi / 2, 20_001)
    area = np.cumsum(np.cos((edges[:-1] + edges[1:]) / 2) ** (freedom - 1))
    return float(np.sqrt(freedom) * np.tan(np.interp(confidence, area / area[-1], edges[1:])))
