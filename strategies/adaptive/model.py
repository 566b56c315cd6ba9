"""Forecasts a player's next throw, and goes on learning from each one."""

import base64
import math
from typing import Any

import numpy as np

from strategies.adaptive.evidence import Evidence, Floats
from strategies.adaptive.weights import Weights

Chances = tuple[float, float, float]

# The net for people leads until the other has done better, and a lead can always be caught up.
_HEAD_START = 1.5
_KEENNESS = 0.8
_LEAD_DECAY = 0.998
_MOST_LEAD = 10.0
_DOUBT = 1e-3
_ZERO = np.array(0, np.float32)
_TO_DIGITS = bytes.maketrans(bytes(range(9)), b"012345678")


class Model:
    """Two nets, each with output weights of this player's own. The one that fits better leads.

    Throws are numbers here. Nothing in it is random, so it needs the guard.
    """

    active: Floats
    """The hidden layers, by throw and net and then by unit."""
    output: Floats
    """By net and unit: the fitted output weights plus this player's own."""
    share: float
    """How much of the forecast comes from the net for people."""
    chances: Chances
    expected: int
    """The throw that it pays best to beat. A close second can be likelier."""
    reply: int

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.evidence = Evidence()
        self._memories = np.zeros_like(weights.rate)
        self._lead = 0.0
        """How much better the net for people has forecast of late, in log likelihood."""
        self._forecast()

    def learn(self, yours: int, mine: int) -> None:
        people, programs = self._views
        gain = math.log((people[yours] + _DOUBT) / (programs[yours] + _DOUBT))
        self._lead = max(-_MOST_LEAD, min(_MOST_LEAD, _LEAD_DECAY * self._lead + gain))
        # One step of gradient descent on each net's log loss, at rates that training has chosen.
        errors = [people[0], 0, people[1], 0, people[2], 0]
        errors += 0, programs[0], 0, programs[1], 0, programs[2]
        errors[2 * yours] -= 1
        errors[2 * yours + 7] -= 1
        slopes = np.array(errors, np.float32).reshape(2, 6).dot(self.active)
        self._memories *= self.weights.decay
        self._memories -= self.weights.rate * slopes
        self.evidence.learn(yours, mine)
        self._forecast()

    def _forecast(self) -> None:
        weights = self.weights
        self.active = np.maximum(self.evidence.inputs.dot(weights.hidden), _ZERO).reshape(6, -1)
        self.output = weights.output + self._memories[0] + self._memories[1]
        (a, _, b, _, c, _), (_, x, _, y, _, z) = self.output.dot(self.active.T).tolist()
        self._views = _softmax(a, b, c), _softmax(x, y, z)
        self.share = share = 1 / (1 + math.exp(-_HEAD_START - _KEENNESS * self._lead))
        self.chances = _softmax(x + share * (a - x), y + share * (b - y), z + share * (c - z))
        rock, paper, scissors = self.chances
        gains = [rock - scissors, paper - rock, scissors - paper]
        self.expected = gains.index(max(gains))
        self.reply = (self.expected + 1) % 3

    def snapshot(self) -> dict[str, Any]:
        evidence = self.evidence
        return {
            "weights": self.weights.checksum,
            "lead": self._lead,
            "rounds": evidence.rounds,
            "form": list(evidence.form),
            "runs": list(evidence.run_lengths),
            "tape": evidence.tapes[2].translate(_TO_DIGITS).decode(),
            **{name: _pack(values) for name, values in self._arrays().items()},
        }

    def restore(self, state: dict[str, Any]) -> None:
        if state["weights"] != self.weights.checksum:
            raise ValueError("this state was learnt with other weights")
        evidence = self.evidence
        evidence.rounds, evidence.form = int(state["rounds"]), list(state["form"])
        self._lead = float(state["lead"])
        evidence.record(map(int, state["tape"]))
        evidence.run_lengths = list(state["runs"])
        for name, values in self._arrays().items():
            values[:] = np.frombuffer(base64.b64decode(state[name]), "<f4").reshape(values.shape)
        evidence.refresh()
        self._forecast()

    def _arrays(self) -> dict[str, Floats]:
        evidence = self.evidence
        return {"counts": evidence.counts, "scores": evidence.scores, "memories": self._memories}


def _pack(values: Floats) -> str:
    """Bit for bit, since rounding would change a later throw."""
    return base64.b64encode(values.astype("<f4").tobytes()).decode()


def _softmax(a: float, b: float, c: float) -> Chances:
    top = max(a, b, c)
    a, b, c = math.exp(a - top), math.exp(b - top), math.exp(c - top)
    total = a + b + c
    return a / total, b / total, c / total
