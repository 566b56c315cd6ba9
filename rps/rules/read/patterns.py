"""The habits that are looked for, and the sentence that names each."""

from dataclasses import dataclass
from enum import Enum, auto
from itertools import product

from rps.rules.sentences import Sentence, Template, templates
from rps.rules.throws import BY_LETTER, THROWS, Outcome, Throw


class Cue(Enum):
    """What came before a throw. It sorts throws into three choices, each as likely by luck."""

    # The choices are rock, paper and scissors.
    NOTHING = auto()
    YOUR_THROW = auto()
    MY_THROW = auto()
    YOUR_TWO_THROWS = auto()
    # The choices are your last throw, what beats it, and what loses to it.
    ANY_ROUND = auto()
    WIN = auto()
    LOSS = auto()
    DRAW = auto()
    TWO_WINS = auto()
    TWO_LOSSES = auto()
    SAME_TWICE = auto()
    # The same three, counted from my last throw, or from yours of some rounds before.
    ANY_THROW_OF_MINE = auto()
    CYCLE = auto()
    # The choices are your last throw, the one before it, and the third.
    TWO_DIFFERENT = auto()


_OUTCOMES = {
    Cue.ANY_ROUND: (),
    Cue.WIN: (Outcome.WIN,),
    Cue.LOSS: (Outcome.LOSS,),
    Cue.DRAW: (Outcome.DRAW,),
    Cue.TWO_WINS: (Outcome.WIN, Outcome.WIN),
    Cue.TWO_LOSSES: (Outcome.LOSS, Outcome.LOSS),
}
_TWO_ROUNDS = {Cue.YOUR_TWO_THROWS, Cue.TWO_WINS, Cue.TWO_LOSSES, Cue.SAME_TWICE, Cue.TWO_DIFFERENT}
STEPS_FROM = {"R": "RPS", "P": "PSR", "S": "SRP"}
"""A throw, what beats it, and what loses to it."""


@dataclass(frozen=True, slots=True)
class Situation:
    cue: Cue
    throws: tuple[Throw, ...] = ()
    """Those that the cue names. For a cycle, its throws, if it keeps to the same ones."""
    period: int = 0
    """Of a cycle, in rounds."""

    @property
    def depth(self) -> int:
        """How many rounds it looks back."""
        return self.period or (
            0 if self.cue is Cue.NOTHING else 2 if self.cue in _TWO_ROUNDS else 1
        )

    def choices(self, tape: str) -> str:
        """The letters of the three choices after `tape`; empty if this is another situation."""
        yours = tuple(BY_LETTER[letter] for letter in tape[0::2])
        mine = tuple(BY_LETTER[letter] for letter in tape[1::2])
        start = len(yours) - self.depth
        if start < 0:
            return ""
        match self.cue:
            case Cue.NOTHING | Cue.YOUR_THROW | Cue.YOUR_TWO_THROWS:
                return "RPS" if yours[start:] == self.throws else ""
            case Cue.MY_THROW:
                return "RPS" if mine[start:] == self.throws else ""
            case Cue.ANY_THROW_OF_MINE:
                return STEPS_FROM[tape[-1]]
            case Cue.CYCLE:
                return STEPS_FROM[yours[start].letter]
            case Cue.SAME_TWICE:
                return STEPS_FROM[tape[-2]] if tape[-2] == tape[-4] else ""
            case Cue.TWO_DIFFERENT:
                order = "".join(dict.fromkeys(tape[-2] + tape[-4] + "RPS"))
                return order if tape[-2] != tape[-4] else ""
            case _:
                outcomes = tuple(map(Throw.against, yours, mine))
                wanted = _OUTCOMES[self.cue]
                return (
                    STEPS_FROM[tape[-2]] if outcomes[len(yours) - len(wanted) :] == wanted else ""
                )


SITUATIONS = (
    Situation(Cue.NOTHING),
    *map(Situation, (Cue.WIN, Cue.LOSS, Cue.DRAW, Cue.ANY_ROUND, Cue.ANY_THROW_OF_MINE)),
    *(Situation(cue, (throw,)) for cue in (Cue.YOUR_THROW, Cue.MY_THROW) for throw in THROWS),
    *map(Situation, (Cue.SAME_TWICE, Cue.TWO_DIFFERENT, Cue.TWO_WINS, Cue.TWO_LOSSES)),
    *(Situation(Cue.YOUR_TWO_THROWS, pair) for pair in product(THROWS, repeat=2)),
)
"""All but cycles, which a player's counts cannot show. The earlier wins a tie."""


@dataclass(frozen=True, slots=True)
class Pattern:
    """In a situation, a player favours one of its three choices, or avoids it."""

    situation: Situation
    counts: tuple[int, ...]
    """How often each choice was made."""
    choice: int
    avoided: bool = False
    in_step: tuple[int, int] | None = None
    """For a loop that is named: the throws that fit it, and all throws. A cycle's `counts` compare
    each throw with the lap before, which suits a test, but there one slip is two misses."""

    @property
    def hits(self) -> int:
        return self.counts[self.choice]

    @property
    def chances(self) -> int:
        return sum(self.counts)

    @property
    def figure(self) -> dict[str, int]:
        """The `hits` and `chances` that a player gets by counting what the sentence says."""
        hits, chances = self.in_step or (self.hits, self.chances)
        return {"hits": hits, "chances": chances}

    @property
    def sentence(self) -> Sentence:
        cue, before, count = self.situation.cue, self.situation.throws, self.figure
        if cue is Cue.CYCLE and before:
            return _LOOP(throws=before, **count)
        if cue is Cue.CYCLE:
            return _ECHO(rounds=self.situation.period, **count)
        if cue is Cue.NOTHING:
            return (_SHUNNED if self.avoided else _FAVOURITE)(throw=THROWS[self.choice], **count)
        if cue is Cue.YOUR_TWO_THROWS:
            return _AFTER_TWO(first=before[0], second=before[1], throw=THROWS[self.choice], **count)
        if before:
            return _AFTER_ONE[cue](before=before[0], throw=THROWS[self.choice], **count)
        return (_RARE_REPEATS[cue] if self.avoided else _STEPS[cue][self.choice])(**count)

    def __str__(self) -> str:
        """Plain English, which any encoder takes."""
        return str(self.sentence)


# No habit of under three hits is named, and no cycle is under two rounds, so plurals are safe.
_FAVOURITE = Template("You favour {throw}: {hits} times out of {chances}.")
_SHUNNED = Template("You avoid {throw}: {hits} out of {chances} throws.")
_LOOP = Template("You throw {throws} in a loop: you kept to it {hits} times out of {chances}.")
_ECHO = Template("You throw what you threw {rounds} rounds before: {hits} times out of {chances}.")
_AFTER_TWO = Template(
    "After your {first} and then {second} you throw {throw}: {hits} times out of {chances}."
)
_AFTER_ONE = {
    Cue.YOUR_THROW: Template(
        "After your {before} you throw {throw}: {hits} times out of {chances}."
    ),
    Cue.MY_THROW: Template("After my {before} you throw {throw}: {hits} times out of {chances}."),
}
_RARE_REPEATS = {
    Cue.ANY_ROUND: Template("You rarely repeat your throw: {hits} out of {chances}."),
    Cue.WIN: Template("After a win you rarely repeat your throw: {hits} out of {chances}."),
    Cue.LOSS: Template("After a loss you rarely repeat your throw: {hits} out of {chances}."),
    Cue.DRAW: Template("After a draw you rarely repeat your throw: {hits} out of {chances}."),
    Cue.SAME_TWICE: Template(
        "After the same throw twice you rarely make it three: {hits} out of {chances}."
    ),
}
_STEPS = {
    Cue.ANY_ROUND: templates(
        "You repeat your throw: {hits} times out of {chances}.",
        "You switch to what beats your last throw: {hits} times out of {chances}.",
        "You switch to what loses to your last throw: {hits} times out of {chances}.",
    ),
    Cue.WIN: templates(
        "After a win you repeat your throw: {hits} times out of {chances}.",
        "After a win you switch to what beats your last throw: {hits} times out of {chances}.",
        "After a win you switch to what loses to your last throw: {hits} times out of {chances}.",
    ),
    Cue.LOSS: templates(
        "After a loss you repeat your throw: {hits} times out of {chances}.",
        "After a loss you switch to what beats your last throw: {hits} times out of {chances}.",
        "After a loss you switch to what loses to your last throw: {hits} times out of {chances}.",
    ),
    Cue.DRAW: templates(
        "After a draw you repeat your throw: {hits} times out of {chances}.",
        "After a draw you switch to what beats your last throw: {hits} times out of {chances}.",
        "After a draw you switch to what loses to your last throw: {hits} times out of {chances}.",
    ),
    Cue.TWO_WINS: templates(
        "After two wins you repeat your throw: {hits} times out of {chances}.",
        "After two wins you switch to what beats your last throw: {hits} times out of {chances}.",
        "After two wins you switch to what loses to your last throw: "
        "{hits} times out of {chances}.",
    ),
    Cue.TWO_LOSSES: templates(
        "After two losses you repeat your throw: {hits} times out of {chances}.",
        "After two losses you switch to what beats your last throw: {hits} times out of {chances}.",
        "After two losses you switch to what loses to your last throw: "
        "{hits} times out of {chances}.",
    ),
    Cue.SAME_TWICE: templates(
        "After the same throw twice you make it three: {hits} times out of {chances}.",
        "After the same throw twice you switch to what beats it: {hits} times out of {chances}.",
        "After the same throw twice you switch to what loses to it: {hits} times out of {chances}.",
    ),
    Cue.ANY_THROW_OF_MINE: templates(
        "You copy my last throw: {hits} times out of {chances}.",
        "You throw what beats my last throw: {hits} times out of {chances}.",
        "You throw what loses to my last throw: {hits} times out of {chances}.",
    ),
    Cue.TWO_DIFFERENT: templates(
        "After two different throws you repeat the second: {hits} times out of {chances}.",
        "After two different throws you go back to the first: {hits} times out of {chances}.",
        "After two different throws you pick the third: {hits} times out of {chances}.",
    ),
}
