"""Reasons worded from pieces, as a subclass of `Counting` could. They cannot be translated."""

from random import Random
from typing import Any

from rps import THROWS, Decision, Throw
from rps.rules.throws import BY_LETTER


def guess(rng: Random, why: str) -> Decision:
    return Decision(rng.choice(THROWS), reason=f"{why}, so I threw at random.")


def describe_tape(context: str) -> str:
    """A piece of tape that ends with the bot's throw, in words."""
    words = [BY_LETTER[letter] for letter in context]
    pieces = [f"my {words.pop(0)}"] if len(words) % 2 else []
    pieces += [f"your {a} against my {b}" for a, b in zip(words[::2], words[1::2], strict=True)]
    return ", then ".join(pieces) + ","


def counting_situation(self: Any, context: str) -> str:
    """The context in words, to follow "After"."""
    raise NotImplementedError(f"{type(self).__name__} needs a situation() method")


def tape_situation(self: Any, context: str) -> str:
    return describe_tape(context)


def markov_situation(self: Any, context: str) -> str:
    throws = ", ".join(BY_LETTER[letter] for letter in context[: self.n - 1])
    endings = {"+": "a win", "-": "a loss", "=": "a draw"}
    return f"{throws}, ending in {endings[context[-1]]}," if self.outcome else throws


def counting_evidence(self: Any, context: str, expected: Throw) -> str:
    counts = self.followers(context)
    hits = counts[expected.number]
    return (
        f"After {self.situation(context)} you threw {expected} "
        f"{hits} time{'s' * (hits != 1)} out of {sum(counts)}."
    )


def counting_own_reason(self: Any, contexts: list[str], expected: Throw) -> str:
    """In the subclass's words, for the context in which `expected` is furthest ahead."""
    counts = {context: self.followers(context) for context in contexts}
    best = max(counts, key=lambda c: 3 * counts[c][expected.number] - sum(counts[c]))
    tied = len(contexts) == 1 and counts[best].count(max(counts[best])) > 1
    return str(self.evidence(best, expected)) + " That was a tie, which I broke at random." * tied
