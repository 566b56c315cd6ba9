"""The net that forecasts a player's next throw, and goes on learning from each one."""

import base64
import math
from typing import Any

import numpy as np

from strategies.adaptive.evidence import Evidence, Floats
from strategies.adaptive.weights import Weights

_ZERO = np.array(0, np.float32)
_TO_DIGITS = bytes.maketrans(bytes(range(9)), b"012345678")


class Model:
    """One hidden layer, whose output weights are those of people in general plus this player's.

    Throws are numbers here. Nothing in it is random, so it needs the guard.
    """

    active: Floats
    """The hidden layer, by throw and unit."""
    personal: Floats
    chances: tuple[float, float, float]
    expected: int
    """The throw that it pays best to beat. A close second can be likelier."""

    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.evidence = Evidence()
        self._memories = np.zeros_like(weights.rate)
        self._forecast()

    @property
    def reply(self) -> int:
        return (self.expected + 1) % 3

    def learn(self, yours: int, mine: int) -> None:
        # One step of gradient descent on the log loss, at rates that training has chosen.
        surprise = [-chance for chance in self.chances]
        surprise[yours] += 1
        self._memories *= self.weights.decay
        self._memories += self.weights.rate * np.array(surprise, np.float32).dot(self.active)
        self.evidence.learn(yours, mine)
        self._forecast()

    def _forecast(self) -> None:
        self.active = np.maximum(self.evidence.inputs.dot(self.weights.hidden), _ZERO)
        self.personal = self._memories[0] + self._memories[1]
        a, b, c = self.active.dot(self.weights.output + self.personal).tolist()
        top = max(a, b, c)
        rock, paper, scissors = math.exp(a - top), math.exp(b - top), math.exp(c - top)
        total = rock + paper + scissors
        self.chances = rock / total, paper / total, scissors / total
        gains = [rock - scissors, paper - rock, scissors - paper]
        self.expected = gains.index(max(gains))

    def snapshot(self) -> dict[str, Any]:
        evidence = self.evidence
        return {
            "weights": self.weights.checksum,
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
