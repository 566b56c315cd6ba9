"""Fits weights to games by gradient descent."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from strategies.adaptive.evidence import BLENDS, INPUTS, Floats
from strategies.adaptive.weights import MEMORIES, Net

UNITS = 64
_INPUT_UNIT = 1 / 24
_SLOWEST_DECAY = 0.999


@dataclass(frozen=True, slots=True)
class Example:
    """One game: what the model saw before each round, and what the player then threw."""

    inputs: NDArray[np.int8]
    """In units of `_INPUT_UNIT`, which takes a quarter of the memory."""
    thrown: NDArray[np.int8]

    @staticmethod
    def of(inputs: Sequence[Floats], thrown: Sequence[int]) -> "Example":
        rounded = np.rint(np.array(inputs) / _INPUT_UNIT).clip(-127, 127)
        return Example(rounded.astype(np.int8), np.array(thrown, np.int8))


@dataclass(frozen=True, slots=True)
class Source:
    """Each batch takes `games` of these examples."""

    examples: Sequence[Example]
    games: int


@dataclass(frozen=True, slots=True)
class Fit:
    """One run of AdamW. Its learning rate rises to `pace` and falls along a cosine."""

    start: Net
    sources: Sequence[Source]
    span: int
    """How many rounds of a game go into a batch."""
    steps: int
    pace: float
    shrink: float
    """The weight decay."""
    dropout: float
    seed: int


def first_net(rng: np.random.Generator) -> Net:
    """Small random weights, but for one unit that follows the blends, so that it can play."""
    hidden = rng.normal(0, 0.5 / np.sqrt(INPUTS), (INPUTS, UNITS)).astype(np.float32)
    output = rng.normal(0, 0.15 / np.sqrt(UNITS), UNITS).astype(np.float32)
    hidden[:BLENDS, 0], output[0] = 0.3, 1
    rate = np.full((MEMORIES, UNITS), 0.02, np.float32)
    return Net(
        hidden, output, rate, np.repeat(np.array([[0.92], [0.992]], np.float32), UNITS, axis=1)
    )


def fit(plan: Fit) -> Net:
    start, steps, rng = plan.start, plan.steps, np.random.default_rng(plan.seed)
    # The rate and the decay are fitted as a logarithm and a logit, which keeps them in range.
    share = start.decay / _SLOWEST_DECAY
    parameters = [
        start.hidden.copy(),
        start.output.copy(),
        np.log(start.rate),
        np.log(share / (1 - share)),
    ]
    means, squares = ([np.zeros_like(values) for values in parameters] for _ in range(2))
    for step in range(1, steps + 1):
        net = _as_net(parameters)
        inputs, thrown, importance = _batch(plan, rng)
        kept = rng.random((importance.shape[1], len(net.output))) >= plan.dropout
        scale = (kept / (1 - plan.dropout)).astype(np.float32)
        _, slope = loss_and_gradient(net, inputs, thrown, importance, scale)
        d_logit = slope.decay * net.decay * (1 - net.decay / _SLOWEST_DECAY)
        slopes = [slope.hidden, slope.output, slope.rate * net.rate, d_logit]
        norm = float(np.sqrt(sum(np.square(values).sum() for values in slopes)))
        step_size = (
            plan.pace * min(1, step / 20) * float(1 + np.cos(np.pi * step / (steps + 1))) / 2
        )
        for values, mean, square, raw in zip(parameters, means, squares, slopes, strict=True):
            clipped = raw / max(1, norm)
            mean += 0.1 * (clipped - mean)
            square += 0.01 * (clipped**2 - square)
            values -= (
                step_size * mean / (1 - 0.9**step) / (np.sqrt(square / (1 - 0.99**step)) + 1e-8)
            )
        for values in parameters[:2]:
            values *= 1 - step_size * plan.shrink
    return _as_net(parameters)


def _as_net(parameters: list[Floats]) -> Net:
    hidden, output, log_rate, logit = parameters
    decay = (_SLOWEST_DECAY / (1 + np.exp(-np.minimum(logit, 10)))).astype(np.float32)
    return Net(hidden, output, np.exp(log_rate), decay)


def _batch(plan: Fit, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    picks = [
        source.examples[index]
        for source in plan.sources
        if source.examples
        for index in rng.integers(len(source.examples), size=source.games)
    ]
    span = min(plan.span, max(len(example.thrown) for example in picks))
    inputs = np.zeros((span, len(picks), 3, INPUTS), np.float32)
    thrown = np.zeros((span, len(picks), 3), np.float32)
    importance = np.zeros((span, len(picks)), np.float32)
    for game, example in enumerate(picks):
        length = min(span, len(example.thrown))
        # Drawn past both ends, so that a long game's first and last rounds get their share.
        latest_start = len(example.thrown) - length
        first = int(
            np.clip(rng.integers(-span // 2, latest_start + span // 2 + 1), 0, latest_start)
        )
        inputs[:length, game] = example.inputs[first : first + length] * np.float32(_INPUT_UNIT)
        thrown[np.arange(length), game, example.thrown[first : first + length]] = 1
        # Most players leave within 50 rounds.
        importance[:length, game] = 1 + 0.97 ** np.arange(first, first + length)
    return inputs, thrown, importance / importance.sum()


def loss_and_gradient(
    net: Net, inputs: Floats, thrown: Floats, importance: Floats, kept: Floats
) -> tuple[float, Net]:
    """The weighted sum of the rounds' losses, and its slope along each weight.

    This is `strategies.adaptive.model` again, for many games at once. The gradient runs back
    through each player's own learning, so it fits how fast to learn as well as what to expect.

    `inputs` is by round, game, throw and input. `thrown` is one-hot, by round, game and throw.
    `importance` is by round and game. `kept` scales the units, by game and unit, for dropout.
    """
    rounds, games = importance.shape
    units = len(net.output)
    rows = inputs.reshape(-1, inputs.shape[-1])
    active = (rows @ net.hidden).reshape(rounds, games, 3, units)
    np.maximum(active, 0, out=active)
    active *= kept[:, None]
    rate, decay = net.rate[:, None], net.decay[:, None]

    memories = np.zeros((rounds + 1, len(rate), games, units), np.float32)
    # For each round, the two vectors that multiply `active`; `by_throw` holds their partners.
    by_unit = np.empty((rounds, games, 2, units), np.float32)
    by_throw = np.empty((rounds, games, 3, 2), np.float32)
    chances = np.empty_like(thrown)
    steps = np.empty((rounds, games, units), np.float32)
    for t in range(rounds):
        by_unit[t, :, 0] = output = net.output + memories[t].sum(0)
        logits = np.einsum("gku,gu->gk", active[t], output)
        odds = np.exp(logits - logits.max(1, keepdims=True))
        chances[t] = odds / odds.sum(1, keepdims=True)
        steps[t] = np.einsum("gk,gku->gu", thrown[t] - chances[t], active[t])
        memories[t + 1] = decay * memories[t] + rate * steps[t]
    loss = -(importance * np.log((chances * thrown).sum(2) + 1e-12)).sum()

    by_throw[..., 1] = thrown - chances
    direct = -importance[..., None] * by_throw[..., 1]
    d_memories = np.zeros_like(memories)
    d_output = np.zeros((games, units), np.float32)
    for t in reversed(range(rounds)):
        by_unit[t, :, 1] = d_step = (rate * d_memories[t + 1]).sum(0)
        pull = chances[t] * np.einsum("gku,gu->gk", active[t], d_step)
        by_throw[t, :, :, 0] = d_logits = direct[t] - pull + chances[t] * pull.sum(1, keepdims=True)
        d_now = np.einsum("gk,gku->gu", d_logits, active[t])
        d_output += d_now
        d_memories[t] = decay * d_memories[t + 1] + d_now
    by_unit *= kept[:, None]
    d_active = by_throw @ by_unit
    d_active *= active > 0
    return float(loss), Net(
        hidden=rows.T @ d_active.reshape(-1, units),
        output=d_output.sum(0),
        rate=np.einsum("tmgu,tgu->mu", d_memories[1:], steps),
        decay=np.einsum("tmgu,tmgu->mu", d_memories[1:], memories[:-1]),
    )
