"""The `multi-sequence` strategy."""

from random import Random

from rps import THROWS, Decision, Round
from strategies.counting import NEVER_SEEN, Counting, likeliest, shares, tape_words

LENGTHS = range(3, 8)
# A context seen this often counts as much as all the shorter ones together.
_SIGHTINGS_FOR_HALF = 4.0


class MultiSequence(Counting):
    """Like sequence, for runs of 3 to 7 at once, each trusted as far as its evidence goes.

    Each length's counts are smoothed towards the forecast of the shorter ones (interpolated
    n-grams, as in language models). Like `sequence`, it never forgets a dropped habit.
    """

    _words = staticmethod(tape_words)

    def choose(self, rng: Random) -> Decision:
        # What each context adds to the chance of each throw. The even prior favours none.
        parts: dict[str, list[float]] = {}
        left = 1.0
        for context in reversed(self._contexts()):
            counts = self.followers(context)
            if seen := sum(counts):
                whole = seen + _SIGHTINGS_FOR_HALF
                parts[context] = [left * count / whole for count in counts]
                left *= _SIGHTINGS_FOR_HALF / whole
        if not parts:
            return Decision(rng.choice(THROWS), reason=NEVER_SEEN)
        chances = [sum(column) + left / 3 for column in zip(*parts.values(), strict=True)]
        expected = likeliest(chances, rng)
        reason = self._reason(list(reversed(parts)), expected)
        return Decision(expected.counter, expected, reason, shares(chances))

    def learn(self, played: Round, /) -> None:
        self._drop_inherited_if_misled(played)
        for context in self._contexts():
            self.count(context, played.opponent)
        self.tape = (self.tape + played.opponent.letter + played.own.letter)[1 - LENGTHS[-1] :]

    def _contexts(self) -> list[str]:
        return [self.tape[1 - n :] for n in LENGTHS if len(self.tape) >= n - 1]
