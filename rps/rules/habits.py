"""A player's sequence frequencies: what they tend to throw, whatever strategy they face.

They are counted on the "tape", which is the game as letters: for each round the player's throw and
then the bot's, as in `RSPS`.
"""

from dataclasses import dataclass

from rps.rules.throws import Throw

SEQUENCE_LENGTH = 5


@dataclass(frozen=True, slots=True)
class Habits:
    """Counts of the runs of 1, 3 and 5 letters of the tape that end with a player's throw."""

    throws: dict[str, int]
    transitions: dict[str, int]
    sequences: dict[str, int]
    guessed: float
    """Left over from formats 1 to 3, which counted the throws that these counts foresaw."""

    def add(self, tape: str, throw: Throw) -> "Habits":
        """Counts `throw`, given the last four letters of the tape before it."""
        letter = throw.letter
        return Habits(
            _counted(self.throws, letter, 1),
            _counted(self.transitions, tape[-2:] + letter, 3),
            _counted(self.sequences, tape + letter, SEQUENCE_LENGTH),
            self.guessed,
        )

    def frequencies(self) -> list[tuple[str, list[int]]]:
        """Each run of four letters, commonest first, with the counts of the throws after it."""
        rows = [
            (run, [self.sequences.get(run + letter, 0) for letter in "RPS"])
            for run in {sequence[:-1] for sequence in self.sequences}
        ]
        return sorted(rows, key=lambda row: (-sum(row[1]), row[0]))

    def validate(self) -> None:
        """Raises ValueError unless each key is a run of the right length with a count."""
        for counts, length in (self.throws, 1), (self.transitions, 3), (self.sequences, 5):
            if any(len(run) != length or run.strip("RPS") or n < 1 for run, n in counts.items()):
                raise ValueError(f"its counts of {length} letters hold something else")


def _counted(counts: dict[str, int], run: str, length: int) -> dict[str, int]:
    return {**counts, run: counts.get(run, 0) + 1} if len(run) == length else counts
