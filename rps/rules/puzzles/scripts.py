"""Fixed rules for throwing. Puzzles hide them, and the arena's scripted players follow them.

A rule's sentences are in the voice of whoever follows it.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from rps.rules.sentences import Plural, Sentence, Template, say
from rps.rules.throws import BY_LETTER, THROWS, Outcome, Round, Throw


class Script(ABC):
    @abstractmethod
    def throw(self, tick: int, past: Sequence[Round]) -> Throw | None:
        """None while the `past` is too short. `tick` rises by one a round, from any start."""

    @abstractmethod
    def explain(self) -> list[Sentence]:
        """The whole rule."""

    @abstractmethod
    def hints(self) -> list[Sentence]:
        """First where to look, then a part of the rule that wins rounds."""


_REPEATS_EVERY = Plural(
    "My throws repeat every {count} round, so beat my throw of {count} round ago.",
    "My throws repeat every {count} rounds, so beat my throw of {count} rounds ago.",
)


@dataclass(frozen=True, slots=True)
class Loop(Script):
    """Plays its throws in turn. One throw is a constant."""

    throws: Sequence[Throw]

    def throw(self, tick: int, past: Sequence[Round] = ()) -> Throw:
        return self.throws[tick % len(self.throws)]

    def explain(self) -> list[Sentence]:
        if len(self.throws) == 1:
            return [say("I always throw {throw}.", throw=self.throws[0])]
        return [say("I repeat this loop: {throws}.", throws=tuple(self.throws))]

    def hints(self) -> list[Sentence]:
        length = len(self.throws)
        where = say("I ignore your throws. Look for a pattern in mine alone.")
        return [where, _REPEATS_EVERY(length) if length > 1 else self.explain()[0]]


_COPY, _BEAT = THROWS, tuple(throw.counter for throw in THROWS)
_PLAIN_ANSWERS: dict[tuple[int, Sequence[Throw]], Sentence] = {
    (1, _COPY): say("I copy your last throw."),
    (1, _BEAT): say("I throw what beats your last throw."),
    (2, _COPY): say("I copy your throw of two rounds ago."),
    (2, _BEAT): say("I throw what beats your throw of two rounds ago."),
}
_ANSWERS = {
    1: Template("When you throw {yours}, I throw {mine} in the next round."),
    2: Template("When you throw {yours}, I throw {mine} two rounds later."),
}
_WHERE_ANSWERS_SHOW = {
    1: say("I answer you. Compare each throw of mine with yours one round before it."),
    2: say("I answer you, but late. Compare each throw of mine with yours two rounds before it."),
}


@dataclass(frozen=True, slots=True)
class Answer(Script):
    """Replies to the other side's throw of one or two rounds `ago`."""

    ago: int
    replies: tuple[Throw, ...]
    """To rock, paper and scissors."""

    def throw(self, tick: int, past: Sequence[Round]) -> Throw | None:
        return self.replies[past[-self.ago].opponent.number] if len(past) >= self.ago else None

    def explain(self) -> list[Sentence]:
        plain = _PLAIN_ANSWERS.get((self.ago, self.replies))
        return [plain] if plain else self._cases()

    def hints(self) -> list[Sentence]:
        return [_WHERE_ANSWERS_SHOW[self.ago], self._cases()[0]]

    def _cases(self) -> list[Sentence]:
        pairs = zip(THROWS, self.replies, strict=True)
        return [_ANSWERS[self.ago](yours=yours, mine=mine) for yours, mine in pairs]


# No puzzle keeps a throw that has just lost: one button would then win every round.
_REACTIONS = {
    (Outcome.LOSS, 1): say("After you win, I copy the throw that you won with."),
    (Outcome.LOSS, 2): say("After you win, I throw what beats your winning throw."),
    (Outcome.WIN, 0): say("After I win, I keep my throw."),
    (Outcome.WIN, 1): say("After I win, I take the throw that neither of us used."),
    (Outcome.WIN, 2): say("After I win, I copy the throw that you lost with."),
    (Outcome.DRAW, 0): say("After a draw, I keep my throw."),
    (Outcome.DRAW, 1): say("After a draw, I throw what beats the drawn throw."),
    (Outcome.DRAW, 2): say("After a draw, I throw what loses to the drawn throw."),
}


@dataclass(frozen=True, slots=True)
class Reaction(Script):
    """Steps from its last throw by how that went for it: 0 stays, 1 goes to its counter, 2 back."""

    steps: Mapping[Outcome, int]

    def throw(self, tick: int, past: Sequence[Round]) -> Throw | None:
        if not past:
            return None
        return THROWS[(past[-1].own.number + self.steps[past[-1].outcome]) % 3]

    def explain(self) -> list[Sentence]:
        order = Outcome.LOSS, Outcome.WIN, Outcome.DRAW
        return [_REACTIONS[outcome, self.steps[outcome]] for outcome in order]

    def hints(self) -> list[Sentence]:
        where = say("It matters who won the last round. Watch what I do after you win.")
        return [where, self.explain()[0]]


_IN_BETWEEN = (
    say("In the rounds between, I copy your last throw."),
    say("In the rounds between, I throw what beats your last throw."),
)


@dataclass(frozen=True, slots=True)
class Alternation(Script):
    """Takes turns between its favourite throw and copying or beating the other side's last."""

    favourite: Throw
    beats: bool

    def throw(self, tick: int, past: Sequence[Round]) -> Throw | None:
        return self.favourite if tick % 2 else Answer(1, (_COPY, _BEAT)[self.beats]).throw(0, past)

    def explain(self) -> list[Sentence]:
        favourite = say("In every second round I throw {throw}.", throw=self.favourite)
        return [favourite, _IN_BETWEEN[self.beats]]

    def hints(self) -> list[Sentence]:
        where = say("I take turns between two habits. Look at every second throw of mine.")
        return [where, _IN_BETWEEN[self.beats]]


def script_of(code: str) -> Script:
    """Stored puzzles name their rule by its code. Raises ValueError for anything else."""
    try:
        match code.split():
            case ["loop", letters]:
                return Loop(_throws(letters))
            case ["answer", "1" | "2" as ago, letters] if len(letters) == 3:
                return Answer(int(ago), _throws(letters))
            case ["react", "0" | "1" | "2" as win, "1" | "2" as loss, "0" | "1" | "2" as draw]:
                steps = {Outcome.WIN: int(win), Outcome.LOSS: int(loss), Outcome.DRAW: int(draw)}
                return Reaction(steps)
            case ["alternate", letter, "copy" | "beat" as between]:
                return Alternation(BY_LETTER[letter], between == "beat")
    except KeyError:
        pass
    raise ValueError("it names an unknown rule")  # not quoted: the log holds no hidden rule


def codes(family: str, details: str) -> tuple[str, ...]:
    """`details` are separated by commas."""
    return tuple(f"{family} {detail.strip()}" for detail in details.split(","))


def _throws(letters: str) -> tuple[Throw, ...]:
    return tuple(BY_LETTER[letter] for letter in letters)
