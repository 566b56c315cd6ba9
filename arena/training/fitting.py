"""Fits weights to games by gradient descent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.training.gradient import loss_and_gradient
from strategies.adaptive.evidence import BLENDS, INPUTS, Floats
from strategies.adaptive.weights import MEMORIES, Weights

UNITS = 64
SPAN = 300
"""How many rounds of a game go into a batch."""
_DROPOUT = 0.1
_SHRINK = 0.3
_SLOWEST_DECAY = 0.999
_EARLY = 1.0


@dataclass(frozen=True, slots=True)
class Lesson:
    """One game: what the model saw before each round, and what the player then threw."""

    inputs: NDArray[np.float16]
    thrown: NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class Source:
    """Each batch takes `games` of these lessons, and each counts for `importance`."""

    lessons: Sequence[Lesson]
    games: int
    importance: float = 1.0


def first_weights(rng: np.random.Generator) -> Weights:
    """Small random weights, but for one unit that follows the blends, so that it can play."""
    hidden = rng.normal(0, 0.5 / np.sqrt(INPUTS), (INPUTS, UNITS)).astype(np.float32)
    output = rng.normal(0, 0.15 / np.sqrt(UNITS), UNITS).astype(np.float32)
    hidden[:BLENDS, 0], output[0] = 0.3, 1
    rate = np.full((MEMORIES, UNITS), 0.02, np.float32)
    return Weights(
        hidden, output, rate, np.repeat(np.array([[0.92], [0.992]], np.float32), UNITS, axis=1)
    )


def fit(
    start: Weights, sources: Sequence[Source], steps: int, pace: float, rng: np.random.Generator
) -> Weights:
    """AdamW, with a learning rate that rises to `pace` and falls along a cosine."""
    # The rate and the decay are fitted as a logarithm and a logit, which keeps them in range.
    share = start.decay / _SLOWEST_DECAY
    free = [
        start.hidden.copy(),
        start.output.copy(),
        np.log(start.rate),
        np.log(share / (1 - share)),
    ]
    means, squares = ([np.zeros_like(values) for values in free] for _ in range(2))
    for step in range(1, steps + 1):
        weights = _bounded(free)
        _, slope = loss_and_gradient(weights, *_batch(sources, len(weights.output), rng))
        d_logit = slope.decay * weights.decay * (1 - weights.decay / _SLOWEST_DECAY)
        slopes = [slope.hidden, slope.output, slope.rate * weights.rate, d_logit]
        norm = float(np.sqrt(sum(np.square(values).sum() for values in slopes)))
        stride = pace * min(1, step / 20) * float(1 + np.cos(np.pi * step / (steps + 1))) / 2
        for values, mean, square, raw in zip(free, means, squares, slopes, strict=True):
            clipped = raw / max(1, norm)
            mean += 0.1 * (clipped - mean)
            square += 0.01 * (clipped**2 - square)
            values -= stride * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
        for values in free[:2]:
            values *= 1 - stride * _SHRINK
    return _bounded(free)


def _bounded(free: list[Floats]) -> Weights:
    hidden, output, log_rate, logit = free
    decay = (_SLOWEST_DECAY / (1 + np.exp(-np.minimum(logit, 10)))).astype(np.float32)
    return Weights(hidden, output, np.exp(log_rate), decay)


def _batch(
    sources: Sequence[Source], units: int, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats, Floats]:
    picks = [
        (source.lessons[index], source.importance)
        for source in sources
        if source.lessons
        for index in rng.integers(len(source.lessons), size=source.games)
    ]
    span = min(SPAN, max(len(lesson.thrown) for lesson, _ in picks))
    inputs = np.zeros((span, len(picks), 3, INPUTS), np.float32)
    thrown = np.zeros((span, len(picks), 3), np.float32)
    importance = np.zeros((span, len(picks)), np.float32)
    for game, (lesson, weight) in enumerate(picks):
        length = min(span, len(lesson.thrown))
        # Drawn past both ends, so that a long game's first and last rounds get their share.
        spare = len(lesson.thrown) - length
        first = int(np.clip(rng.integers(-span // 2, spare + span // 2 + 1), 0, spare))
        inputs[:length, game] = lesson.inputs[first : first + length]
        thrown[np.arange(length), game, lesson.thrown[first : first + length]] = 1
        # Most players leave within 50 rounds.
        importance[:length, game] = weight * (1 + _EARLY * 0.97 ** np.arange(first, first + length))
    kept = (rng.random((len(picks), units)) >= _DROPOUT) / (1 - _DROPOUT)
    return inputs, thrown, importance / importance.sum(), kept.astype(np.float32)
