"""A player's sequence frequencies: what they tend to throw, whatever strategy they face.

They are counted on the "tape", which is the game as letters: for each round the player's throw and
then the bot's, as in `RSPS`.
"""

from dataclasses import dataclass

from rps.rules.throws import THROWS, Throw

SEQUENCE_LENGTH = 5
# How many rounds of evidence it takes for a longer context to count as much as the shorter ones.
_SMOOTHING_ROUNDS = 3.0


@dataclass(frozen=True, slots=True)
class Frequency:
    """How often a player made each throw after one run of letters."""

    run: str
    """Two rounds, oldest first, each as the player's letter and then the bot's: `RSPS`."""
    next_throws: dict[Throw, int]
    """For rock, paper and scissors, in that order."""

    @property
    def times(self) -> int:
        return sum(self.next_throws.values())


@dataclass(frozen=True, slots=True)
class Habits:
    """Counts of the runs of 1, 3 and 5 letters of the tape that end with a player's throw."""

    throws: dict[str, int]
    transitions: dict[str, int]
    sequences: dict[str, int]
    guessed: float
    """Rounds in which the counts so far named the player's throw. A tie earns a share."""

    def add(self, tape: str, throw: Throw) -> "Habits":
        """Counts `throw`, given the last four letters of the tape before it."""
        letter = throw.letter
        guesses = self._guesses(tape)
        return Habits(
            _counted(self.throws, letter, 1),
            _counted(self.transitions, tape[-2:] + letter, 3),
            _counted(self.sequences, tape + letter, SEQUENCE_LENGTH),
            round(self.guessed + (letter in guesses) / len(guesses), 3),
        )

    def most_frequent(self, limit: int) -> list[tuple[str, int]]:
        return sorted(self.sequences.items(), key=lambda item: (-item[1], item[0]))[:limit]

    def frequencies(self) -> list[Frequency]:
        """What the player threw after each run of four letters, the commonest run first."""
        rows = [
            Frequency(run, {throw: self.sequences.get(run + throw.letter, 0) for throw in THROWS})
            for run in {sequence[:-1] for sequence in self.sequences}
        ]
        return sorted(rows, key=lambda row: (-row.times, row.run))

    def validate(self) -> None:
        """Raises ValueError unless each key is a run of the right length with a count."""
        for counts, length in (self.throws, 1), (self.transitions, 3), (self.sequences, 5):
            if any(len(run) != length or run.strip("RPS") or n < 1 for run, n in counts.items()):
                raise ValueError(f"its counts of {length} letters hold something else")

    def _guesses(self, tape: str) -> list[str]:
        weights = [1.0, 1.0, 1.0]
        for counts, context in (
            (self.throws, ""),
            (self.transitions, tape[-2:]),
            (self.sequences, tape),
        ):
            prior = _SMOOTHING_ROUNDS / sum(weights)
            weights = [
                counts.get(context + letter, 0) + prior * weight
                for letter, weight in zip("RPS", weights, strict=True)
            ]
        best = max(weights)
        return [letter for letter, weight in zip("RPS", weights, strict=True) if weight == best]


def _counted(counts: dict[str, int], run: str, length: int) -> dict[str, int]:
    return {**counts, run: counts.get(run, 0) + 1} if len(run) == length else counts
