"""The model's log loss on a batch of games, and its gradient.

This is `strategies.adaptive.model` again, for many games at once. The gradient runs back through
each player's own learning, so it fits how fast to learn as well as what to expect.
"""

import numpy as np

from strategies.adaptive.evidence import Floats
from strategies.adaptive.weights import Net


def loss_and_gradient(
    net: Net, inputs: Floats, thrown: Floats, importance: Floats, kept: Floats
) -> tuple[float, Net]:
    """The weighted sum of the rounds' losses, and its slope along each weight.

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
